"""Gather a table's rows into classes, and tie each to its parents by name or by id."""

import re
from collections.abc import Container, Hashable, Sequence

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.traversal import grouped
from kgzsl.sources.taxonomy.cells import SEVERAL, are_numbers
from kgzsl.sources.taxonomy.entries import Entries, Entry
from kgzsl.sources.taxonomy.layout import Layout
from kgzsl.sources.taxonomy.places import by_place, paths_of
from kgzsl.sources.taxonomy.rows import ClassRow, rows_of
from kgzsl.sources.taxonomy.scientific import without_author
from kgzsl.sources.taxonomy.table import ROLES, Table
from kgzsl.store.keys import identity_key, name_key

_NO_PARENT = {"0", "-1"}  # unless a row has it as its id


def entries_of(layout: Layout) -> Entries:
    table = layout.table
    if not len(table):
        raise KgzslError(f"{table.path} has no rows below its header. Add one for each class.")
    if layout.has("parent_id", "ancestor_ids") and layout.levels and _levels_say_more(layout):
        layout.drop("parent_id", "ancestor_ids")
    rows = list(rows_of(layout))
    accepted = [row for row in rows if row.status == "accepted"]
    gather = {"names": _by_name, "ids": _by_id, "places": by_place}[layout.form]
    # Where the accepted class has no row, the row of its synonym may tell its name and place.
    ids = {row.entry.id for row in accepted} - {""}
    names = {row.entry.name for row in accepted}
    others = [row for row in rows if row.status == "synonym"]
    stand_ins = [
        row
        for row in others
        if row.entry.name and row.entry.name not in names and row.entry.id not in ids
    ]
    entries = gather(layout, [*accepted, *stand_ins])
    found = {key: e for e in entries.values() for key in (e.name, e.id) if key} if others else {}
    left_out = [row for row in rows if row.status == "disused"]
    for row in others:
        if entry := found.get(row.entry.id) or found.get(row.entry.name):
            entry.absorb(Entry(synonyms=row.entry.synonyms), table.path)
        else:
            left_out.append(row)
    if left_out:
        shown = (
            next(iter(row.entry.synonyms), "") if row.status == "synonym" else row.entry.name
            for row in left_out
        )
        table.notes.append(f"Left out the names that are not accepted: {some(shown)}")
    if not entries:
        raise KgzslError(f"{table.path} has no accepted name. Add the rows of those.")
    return entries


def add_names(entries: Entries, names: Layout) -> int:
    """Name the classes by a second table with their ids, and count those that it has."""
    # iNaturalist's parents are URLs, and its common names have only the numbers that end them.
    by_id = {e.id.rpartition("/")[2]: e for e in entries.values() if e.id.startswith("http")}
    by_id |= {entry.id: entry for entry in entries.values() if entry.id}
    named = set()
    for _, given, _ in rows_of(names):
        if entry := by_id.get(given.id):
            if entry.name:
                given.name, given.synonyms = "", (*filter(None, [given.name]), *given.synonyms)
            entry.absorb(given, names.table.path)
            named.add(entry)
    if not named:
        raise KgzslError(
            f"{names.table.path} has no id of a class. Give it a column of ids, as the taxonomy "
            "has them, and one of names or common names."
        )
    return len(named)


def _by_name(layout: Layout, rows: Sequence[ClassRow]) -> Entries:
    """One name is one class. A parent without a row is left for the store to match."""
    entries: Entries = {}
    parents = _parents(layout)
    keys = [identity_key(row.entry.name or row.entry.label) for row in rows]
    known = set(keys)
    for key, (number, entry, _) in zip(keys, rows, strict=True):
        names = [name for name in _listed(parents[number], known) if name_key(name)]
        entry.parents = tuple(k for k in map(identity_key, names) if k in known)
        entry.outside = tuple(name for name in names if identity_key(name) not in known)
        _add(layout.table, entries, key, ClassRow(number, entry, "accepted"))
    return entries


def _listed(cell: str, known: Container[str]) -> list[str]:
    """The parents in a cell. A semicolon or a bar divides them only if each then has a row."""
    parts = re.split(" ?[;|] ?", cell)
    is_list = len(parts) > 1 and all(identity_key(part) in known for part in parts)
    return parts if is_list and identity_key(cell) not in known else cell.split(SEVERAL)


def _by_id(layout: Layout, rows: Sequence[ClassRow]) -> Entries:
    """One id is one class. A parent may still be given by a name that only one row has."""
    entries: Entries = {}
    for row in rows:
        _add(layout.table, entries, row.entry.id or (row.entry.label,), row)
    parents, missing = _parents(layout), {}
    named = grouped((identity_key(entry.name), key) for key, entry in entries.items())
    takes_names = layout.has("parent") or layout.key("parent_id") in ROLES["parent"]
    for number, given, status in rows:
        entry = entries[key := given.id or (given.label,)]
        for parent in filter(None, parents[number].split(SEVERAL)) if status == "accepted" else ():
            found = [parent] if parent in entries else named.get(identity_key(parent), [])
            if len(found) > 1:
                raise KgzslError(
                    f"Several rows of {layout.table.path} are called {parent}. Give that parent "
                    "by its id."
                )
            if found:  # some tables make the top class its own parent
                entry.parents += () if found[0] in (key, *entry.parents) else (found[0],)
            elif takes_names and name_key(parent) and not are_numbers([parent]):
                entry.outside += (parent,)
            elif parent not in _NO_PARENT:
                missing[parent] = entry.label
    if missing:
        shown = some(f"{parent} (of {child})" for parent, child in missing.items())
        layout.table.notes.append(f"Left out the parents whose ids have no row: {shown}")
    for entry in entries.values():
        entry.id = "" if entry.id.startswith("#") else entry.id  # those only mark a place
    return entries


def _parents(layout: Layout) -> Sequence[str]:
    """Each row's, as names or ids."""
    if layout.has("parent_id"):
        return layout.cells("parent_id")
    if layout.has("parent") or not layout.has("ancestor_ids"):
        names = layout.cells("parent")
        return (
            list(map(without_author, names)) if layout.key("parent") == "parentnameusage" else names
        )
    lineages = zip(layout.cells("ancestor_ids"), layout.cells("id"), strict=True)
    above = ([id for id in re.split(r"\W+", ids) if id not in ("", own)] for ids, own in lineages)
    return ["".join(ids[-1:]) for ids in above]


def _levels_say_more(layout: Layout) -> bool:
    """As in an excerpt of a checklist, where the higher taxa have no rows."""
    ids = {id for id in layout.cells("id") if id}
    rows = zip(_parents(layout), paths_of(layout), strict=True)
    orphans = sum(p not in ids and sum(map(bool, path)) > 1 for p, path in rows)
    layout.forget(layout.levels)
    return orphans > 0 and orphans >= len(ids) / 100  # a stray row does not undo all other ids


def _add(table: Table, entries: Entries, key: Hashable, row: ClassRow) -> None:
    entry = row.entry
    if not entry.plain_label:
        raise KgzslError(
            f"The row '{table.row(row.number)}' of {table.path} has no name. Add its name."
        )
    if entries.setdefault(key, entry) is not entry:
        entries[key].absorb(entry, table.path)
