"""Search, explain, add and edit classes."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field

import kgzsl
from kgzsl.web.server.parameters import Current, Served, classes_in, current
from kgzsl.web.server.routes.photos import MEDIA_TYPES, Json

router = APIRouter(prefix="/api", tags=["classes"])

Name = Annotated[str, Field(min_length=1, max_length=500)]
Names = Annotated[list[Name], Field(max_length=100)]
Text = Annotated[str, Field(max_length=5000)]


class NewClass(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Name
    parents: Names = []
    description: Text = ""
    attributes: Names = []


@router.get("/classes")
def classes(
    state: Current,
    search: Annotated[str, Query(max_length=500)] = "",
    parent: str | None = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> Json:
    """What `kgzsl classes` prints: the matches, a parent's children, or else the top classes."""
    return state.catalogue.listing(search, state.find(parent) if parent else None, offset, limit)


@router.get("/classes/{name:path}")
def one_class(name: str, state: Current) -> Json:
    """What `kgzsl find` prints for a name, a WordNet id or an IRI."""
    return state.catalogue.details(state.find(name))


@router.post("/classes", status_code=201)
def add(new: NewClass, workspace: Served) -> Json:
    """Add a class, which the run can use at once."""
    with workspace.writing() as store:
        state = current(workspace)
        ref = kgzsl.add(
            store,
            new.name,
            parent=[state.find(parent).iri for parent in new.parents],
            description=new.description,
            attributes=new.attributes,
            run=state.run,
        )
        return current(workspace).catalogue.details(ref)


@router.get("/explain")
def explain(
    names: Annotated[list[str], Query(alias="class", min_length=1, max_length=100)],
    state: Current,
    seen: Annotated[list[str] | None, Query(alias="from")] = None,
    format: Literal["json", "turtle", "jsonld"] = "json",
) -> Response:
    """What `kgzsl explain` prints for these classes."""
    refs, sources = classes_in(names, state), classes_in(seen or (), state)
    run = state.run if sources else state.trained
    explanations = kgzsl.explain(state.store, refs, seen=sources, run=run)
    return Response(explanations.render(format) + "\n", media_type=MEDIA_TYPES[format])
