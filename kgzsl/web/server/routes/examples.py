"""Make photos examples of classes, and take that back. The run follows before the answer."""

from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Query

from kgzsl._util.errors import KgzslError
from kgzsl.adding.teaching import forget, teach
from kgzsl.store import ClassRef
from kgzsl.store.catalogue import Json
from kgzsl.store.examples import Example, stored_examples
from kgzsl.web.server.album import examples_among
from kgzsl.web.server.parameters import Current, Kept, Served, Uploaded, current

router = APIRouter(prefix="/api", tags=["examples"])


@router.put("/photos/{id}/class")
def confirm(
    id: str,
    name: Annotated[str, Body(alias="class", embed=True, min_length=1)],
    workspace: Served,
    album: Kept,
) -> Json:
    """Confirm or correct a kept photo: it becomes an example of this class, and of no other."""
    with workspace.writing() as store:
        state = current(workspace)
        ref, (upload,) = state.find(name), album.uploads(state, [id])
        (earlier,) = examples_among(features := upload.features[None], state)
        if {example.source.ref for example in earlier} != {ref}:
            teach(store, [ref], [upload.name], features, state.trained)
    return _change(id, ref, earlier)


@router.delete("/photos/{id}/class")
def take_back(id: str, workspace: Served, album: Kept) -> Json:
    """Undo that: the photo is an example no longer."""
    with workspace.writing() as store:
        state = current(workspace)
        (upload,) = album.uploads(state, [id])
        (earlier,) = examples_among(upload.features[None], state)
        if earlier:
            forget(store, earlier, state.run)
    return _change(id, None, earlier)


@router.get("/examples")
def examples(
    state: Current, name: Annotated[str | None, Query(alias="class")] = None
) -> list[Json]:
    """What `kgzsl examples` prints: the examples of one class, or of all."""
    found = stored_examples(state.store, state.find(name) if name else None)
    return [example.to_dict() for example in found]


@router.post("/examples", status_code=201)
def add_examples(
    name: Annotated[str, Query(alias="class")], photos: Uploaded, workspace: Served, album: Kept
) -> list[Json]:
    """Make photos examples of a class, and list all that it then has."""
    with workspace.writing() as store:
        state = current(workspace)
        ref, batch = state.find(name), album.encode(photos, state.trained.backbone)
        if batch.broken:
            raise KgzslError(f"Nothing was added. {batch.broken[0]}")
        names = [photo.name for photo in photos]
        teach(store, [ref] * len(photos), names, batch.features, state.trained)
        return [example.to_dict() for example in stored_examples(store, ref)]


@router.delete("/examples/{id}")
def remove_example(id: str, workspace: Served) -> list[Json]:
    """Take an example out of the store, by the id that the list gives it."""
    with workspace.writing() as store:
        state = current(workspace)
        found = [example for example in stored_examples(state.store) if example.id == id]
        if not found:
            raise HTTPException(404, "The store has no such example. List them again.")
        forget(store, found, state.run)
    return [example.to_dict() for example in found]


def _change(id: str, ref: ClassRef | None, earlier: list[Example]) -> Json:
    previous = earlier[0].source.ref.to_dict() if earlier else None
    return {"id": id, "confirmed": ref and ref.to_dict(), "previous": previous}
