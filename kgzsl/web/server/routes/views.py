"""A photo or a class as the report holds it, so that the page draws it with the same components."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query

from kgzsl._util.errors import KgzslError
from kgzsl.explain import explain
from kgzsl.explain.explanation import Explanation
from kgzsl.store.catalogue import Json
from kgzsl.web.content import Content
from kgzsl.web.server.parameters import Chosen, Current, Kept

router = APIRouter(prefix="/views", include_in_schema=False)


@router.get("/photos/{id}")
def photo_view(id: str, state: Current, choice: Chosen, album: Kept) -> Json:
    prediction = album.explained(id, state, choice).prediction
    return Content(state.store, state.run).data([], [prediction], None)


@router.get("/class")
def class_view(name: Annotated[str, Query(alias="class")], state: Current) -> Json:
    ref = state.find(name)
    explanations: list[Explanation] = []
    with suppress(KgzslError):  # there is no run, or it has nothing to explain of this class
        explanations = explain(state.store, [ref], run=state.run)
    return Content(state.store, state.run).data(explanations, [], None)
