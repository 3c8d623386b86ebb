"""What several routes take from a request."""

import csv
from collections.abc import Iterable, Iterator
from typing import Annotated

from fastapi import Depends, HTTPException, Query, Request, UploadFile

from kgzsl import defaults
from kgzsl._util.errors import KgzslError, some
from kgzsl.encoders.photos import HeldPhoto
from kgzsl.store import ClassRef
from kgzsl.store.class_lists import find_each
from kgzsl.store.names import UnknownClassError
from kgzsl.web.server.album import Album
from kgzsl.web.server.limits import Limits, megabytes
from kgzsl.web.server.workspace import Choice, State, Workspace

MEDIA_TYPES = {  # for the parameter `format`
    "json": "application/json",
    "csv": "text/csv",
    "turtle": "text/turtle",
    "jsonld": "application/ld+json",
}
_LONGEST_NAME = 500  # characters of a file's name, with its folders


async def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


async def _album(request: Request) -> Album:
    return request.app.state.album


async def _limits(request: Request) -> Limits:
    return request.app.state.limits


Served = Annotated[Workspace, Depends(_workspace)]
Kept = Annotated[Album, Depends(_album)]
Limited = Annotated[Limits, Depends(_limits)]


def current(workspace: Served) -> State:
    if state := workspace.state():
        return state
    raise HTTPException(409, "The store is empty. Load some classes first.")


Current = Annotated[State, Depends(current)]


def _choice(
    state: Current,
    classes: Annotated[
        list[str] | None, Query(description="The candidates. By default, all of the run's.")
    ] = None,
    under: Annotated[list[str] | None, Query(description="All classes under these.")] = None,
    confidence: Annotated[
        float, Query(gt=0, le=1, description="The probability that an answer must reach.")
    ] = defaults.CONFIDENCE,
    top: Annotated[int, Query(ge=1, le=100, description="Classes to show for each photo.")] = 3,
) -> Choice:
    return Choice(classes_in(classes or (), state), classes_in(under or (), state), confidence, top)


Chosen = Annotated[Choice, Depends(_choice)]


def classes_in(values: Iterable[str], state: State) -> tuple[ClassRef, ...]:
    """Each value is a class, or several with commas. The library would take text for a path."""

    def names(value: str) -> Iterator[str | ClassRef]:
        try:
            yield state.find(value)
        except UnknownClassError:
            rows = csv.reader(value.splitlines(), skipinitialspace=True)
            yield from (cell for row in rows for cell in row if cell.strip())

    def find(name: str | ClassRef) -> ClassRef:
        return name if isinstance(name, ClassRef) else state.find(name)

    given = [name for value in values if value.strip() for name in names(value)]
    return tuple(dict.fromkeys(find_each(given, find)))


async def _photos(request: Request, photos: list[UploadFile], limits: Limited) -> list[HeldPhoto]:
    if others := set(await request.form()) - {"photos"}:
        raise KgzslError(f"The form takes only photos. Put {some(sorted(others))} in the address.")
    if len(photos) > limits.photos_at_once:
        raise HTTPException(413, f"Send at most {limits.photos_at_once} photos at once.")
    held = []
    for number, photo in enumerate(photos, 1):
        name = (photo.filename or f"photo {number}")[-_LONGEST_NAME:]
        if (photo.size or 0) > limits.photo_bytes:
            most = megabytes(limits.photo_bytes)
            raise HTTPException(413, f"The photo {name} is over {most}. Scale it down.")
        held.append(HeldPhoto(name, await photo.read()))
    return held


Uploaded = Annotated[list[HeldPhoto], Depends(_photos)]


async def refuse_unknown(request: Request) -> None:
    """A misspelt parameter would otherwise be passed over in silence."""
    operation = request.app.openapi()["paths"][request.scope["route"].path_format]
    declared = operation[request.method.lower()].get("parameters", ())
    known = [each["name"] for each in declared if each["in"] == "query"]
    if unknown := sorted(request.query_params.keys() - known):
        choices = ", ".join(known) or "none"
        raise KgzslError(f"There is no parameter {unknown[0]!r} here. It takes: {choices}.")
