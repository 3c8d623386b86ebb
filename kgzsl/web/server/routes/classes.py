"""Search, explain, add and edit classes."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field

import kgzsl
from kgzsl._util.errors import KgzslError
from kgzsl.adding.sentence import name_and_description, parents_in
from kgzsl.store.catalogue import Json
from kgzsl.web.server.parameters import MEDIA_TYPES, Current, Served, classes_in, current

router = APIRouter(prefix="/api", tags=["classes"])

Name = Annotated[str, Field(min_length=1, max_length=500)]
Names = Annotated[list[Name], Field(max_length=100)]
Text = Annotated[str, Field(max_length=5000)]


class NewClass(BaseModel):
    """A `sentence` gives the name and the description, and a description can give the parent."""

    model_config = ConfigDict(extra="forbid")

    sentence: Annotated[Text, Field(examples=["An okapi is a giraffe with striped legs."])] = ""
    name: Annotated[str, Field(max_length=500)] = ""
    parents: Names = []
    description: Text = ""
    attributes: Names = []


class Changes(BaseModel):
    """The name, parents and description replace the class's own. The attributes add to them."""

    model_config = ConfigDict(extra="forbid")

    name: Name | None = None
    parents: Names = []
    description: Text | None = None
    attributes: Names = []
    lacks: Annotated[Names, Field(alias="not")] = []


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
    if new.sentence and (new.name or new.description):
        raise KgzslError("A sentence gives the name and the description. Leave those out.")
    name, text = name_and_description(new.sentence) if new.sentence else (new.name, new.description)
    with workspace.writing() as store:
        state = current(workspace)
        parents = list(map(state.find, new.parents))
        if not (parents or state.store.classes.called(name)):
            parents = parents_in(text, name, state.find)
        ref = kgzsl.add(
            store,
            name,
            parent=[parent.iri for parent in parents],
            description=text,
            attributes=new.attributes,
            run=state.run,
        )
        return current(workspace).catalogue.details(ref)


@router.patch("/classes/{name:path}")
def edit(name: str, changes: Changes, workspace: Served) -> Json:
    """Correct a class, as `kgzsl edit` does. The answer is the edit, which can be undone."""
    with workspace.writing() as store:
        state, given = current(workspace), changes.model_dump(exclude={"parents"})
        made = kgzsl.edit(store, state.find(name), parent=changes.parents, run=state.run, **given)
    return made.to_dict()


@router.delete("/classes/{name:path}")
def remove(name: str, workspace: Served) -> list[str]:
    """Remove a class, and name all that went. One from a loaded source goes by an edit."""
    with workspace.writing() as store:
        state = current(workspace)
        return kgzsl.remove(store, state.find(name).iri, run=state.run)


@router.get("/edits")
def edits(state: Current, name: Annotated[str | None, Query(alias="class")] = None) -> list[Json]:
    """What `kgzsl edits` prints: the edits of one class, or of all."""
    return [edit.to_dict() for edit in kgzsl.edits(state.store, name)]


@router.delete("/edits/{number}")
def undo(number: int, workspace: Served) -> Json:
    """Undo an edit."""
    with workspace.writing() as store:
        return kgzsl.undo(store, number, run=current(workspace).run).to_dict()


@router.get("/explain")
def explain(
    names: Annotated[list[str], Query(alias="class", min_length=1, max_length=100)],
    state: Current,
    seen: Annotated[list[str] | None, Query(alias="from")] = None,
    against: Annotated[list[str] | None, Query()] = None,
    format: Literal["json", "turtle", "jsonld"] = "json",
) -> Response:
    """What `kgzsl explain` prints for these classes."""
    refs, sources, others = (classes_in(given or (), state) for given in (names, seen, against))
    explanations = kgzsl.explain(state.store, refs, seen=sources, against=others, run=state.run)
    return Response(explanations.render(format) + "\n", media_type=MEDIA_TYPES[format])
