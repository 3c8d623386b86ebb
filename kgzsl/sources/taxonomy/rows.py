"""What each row of a table says of its class, apart from its place."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from kgzsl.sources.taxonomy.cells import OPAQUE_ID, SEVERAL
from kgzsl.sources.taxonomy.entries import Entry
from kgzsl.sources.taxonomy.layout import Layout
from kgzsl.sources.taxonomy.scientific import without_author

_DISUSED = re.compile(r"synonym|misapplied|invalid|(not |un)accepted|^false$", re.IGNORECASE)
_ROLES = """name scientific_name author common_name language id rank description synonyms wnid
status accepted_id accepted_name"""


class ClassRow(NamedTuple):
    """The row of a synonym speaks of the accepted class. One that is `disused` names none."""

    number: int
    entry: Entry
    status: Literal["accepted", "synonym", "disused"]


def rows_of(layout: Layout) -> Iterator[ClassRow]:
    roles = [role for role in _ROLES.split() if layout.has(role)]
    columns = [layout.cells(role) for role in roles]
    for number in range(len(layout.table)):
        cells = {role: column[number] for role, column in zip(roles, columns, strict=True)}
        entry = _entry(cells)
        if not layout.is_plain and OPAQUE_ID.fullmatch(entry.name):
            entry.name, entry.id = "", entry.id or entry.name
        accepted_id = cells.get("accepted_id", "")
        accepted = without_author(cells.get("accepted_name", ""))
        is_disused = bool(_DISUSED.search(cells.get("status", "")))
        if accepted_id not in ("", entry.id) or (is_disused and accepted):
            names = (entry.name, *entry.synonyms)
            other = Entry(accepted, accepted_id, common_names=entry.common_names, synonyms=names)
            yield ClassRow(number, other, "synonym")
        else:
            yield ClassRow(number, entry, "disused" if is_disused else "accepted")


def _entry(cells: dict[str, str]) -> Entry:
    name, id, full = (cells.get(role, "") for role in ("name", "id", "scientific_name"))
    scientific = without_author(full, cells.get("author", "")) if full else ""
    common = _items(cells.get("common_name", ""), ";|")  # "Ducks, Geese, and Swans" is one
    if not re.match(r"$|en(g|glish)?\b|unspecified", cells.get("language", ""), re.IGNORECASE):
        common = ()
    if name and scientific and not full.casefold().startswith(name.split()[0].casefold()):
        name, common = scientific, (name, *common)
    name = name or scientific
    return Entry(
        name,
        id,
        cells.get("rank", ""),
        cells.get("description", "").replace(SEVERAL, " "),
        cells.get("wnid", ""),
        common_names=common,
        synonyms=_items(cells.get("synonyms", ""), ";|,"),
        codes=(full,) if full not in ("", name) else (),
    )


def _items(cell: str, separators: str) -> tuple[str, ...]:
    parts = re.split(f"[{separators}{SEVERAL}]", cell) if cell else ()
    return tuple(filter(None, map(str.strip, parts)))
