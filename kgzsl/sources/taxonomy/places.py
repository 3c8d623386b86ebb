"""Gather rows into classes by their places, which a path or a column for each level gives."""

import re
from collections.abc import Sequence

from kgzsl._util.errors import KgzslError
from kgzsl._util.traversal import grouped
from kgzsl.sources.taxonomy.entries import Entries, Entry
from kgzsl.sources.taxonomy.layout import Layout
from kgzsl.sources.taxonomy.rows import ClassRow
from kgzsl.sources.taxonomy.scientific import joined, without_author
from kgzsl.sources.taxonomy.table import heading_key
from kgzsl.store.keys import identity_key

Place = tuple[str, ...]  # names from the top down; a level that a row leaves out is blank

_UNPLACED = re.compile(r"incertae sedis|not assigned|unassigned|unranked", re.IGNORECASE)


def by_place(layout: Layout, rows: Sequence[ClassRow]) -> Entries:
    """One place is one class, unless ids tell two apart. Every level above it is a class too."""
    table, paths = layout.table, _mended(_filled_down(layout, paths_of(layout)))
    _match_names(layout, rows, paths)
    if _names_species(layout, rows, paths):
        for _, entry, _ in rows:
            entry.common_names, entry.name = (*filter(None, [entry.name]), *entry.common_names), ""
    entries: Entries = {}
    keys: dict[tuple[int, str], int] = {}  # of each name under each parent
    places: dict[Place, int] = {(): 0}

    def place(path: Place) -> int:
        if path not in places:
            parent, name = place(path[:-1]), path[-1]
            if not name or (parent and identity_key(name) == identity_key(entries[parent].name)):
                return places.setdefault(path, parent)  # short rows are padded by repeating a name
            places[path] = key = keys.setdefault((parent, identity_key(name)), len(keys) + 1)
            entry = entries.setdefault(key, Entry(name, parents=(parent,) if parent else ()))
            if entry.name != name:
                entry.absorb(Entry(name), table.path)
        return places[path]

    placed = []
    for number, entry, _ in rows:
        path = paths[number]
        key = place((*path, entry.name)) or place(entry.common_names[:1])
        if not key:
            raise KgzslError(
                f"The row '{table.row(number)}' of {table.path} has no name. Add its name."
            )
        placed.append((key, entry))
    # Where places repeat all the time, the ids are those of sightings or products.
    if len({entry.id for _, entry in placed}) > 2 * len({key for key, _ in placed}):
        layout.drop("id")
    for key, entry in placed:
        entry.id, first = entry.id if layout.has("id") else "", entries[key]
        if entry.name and entry.id and first.id not in ("", entry.id):
            first = entries.setdefault((key, entry.id), Entry(first.name, parents=first.parents))
        first.absorb(entry, table.path)
    return entries


def paths_of(layout: Layout) -> list[Place]:
    """The path that each row gives. Its own name may be the last, or lie below it."""
    if not layout.levels:
        cells = layout.cells("path")
        return [tuple(filter(None, map(str.strip, c.split(layout.separator)))) for c in cells]
    levels: dict[str, Sequence[str]] = {}
    for heading in layout.levels:
        cells = layout.column(heading)
        unplaced = set(filter(_UNPLACED.fullmatch, set(cells)))
        levels[heading_key(heading)] = ["" if cell in unplaced else cell for cell in cells]
    has_names = layout.has("name") or layout.has("scientific_name")
    if "genus" in levels and "species" not in levels and layout.has("epithet"):
        levels["species"] = layout.cells("epithet")
    if "species" in levels and layout.has("lower_epithet") and not has_names:
        levels.setdefault("subspecies", layout.cells("lower_epithet"))
    if "genus" in levels and "species" in levels:
        levels["species"] = list(map(_in_genus, levels["genus"], levels["species"]))
    for above, rank in [("genus", "species"), ("species", "subspecies"), ("species", "variety")]:
        if above in levels and rank in levels:
            levels[rank] = list(map(joined, levels[above], levels[rank]))
    return list(zip(*levels.values(), strict=True))


def _filled_down(layout: Layout, paths: list[Place]) -> list[Place]:
    """A sheet with merged cells names each top class once, and leaves the cells below it blank."""
    tops = [path[0] for path in paths if path and path[0]]
    is_first = layout.levels[:1] == list(layout.table.columns)[:1]
    is_merged = is_first and paths[0][0] and len(set(tops)) == len(tops) <= len(paths) * 2 / 3
    if not is_merged or not (len(layout.levels) == 1 or any(any(p) and not p[0] for p in paths)):
        return paths
    layout.table.notes.append("Took a blank at the start of a row to repeat the cell above it.")
    filled = paths[:1]
    for path in paths[1:]:
        blanks = next((level for level, name in enumerate(path) if name), len(path))
        filled.append(filled[-1][:blanks] + path[blanks:])
    return filled


def _mended(paths: list[Place]) -> list[Place]:
    """Fill a gap, such as the missing order of a family, where the other rows leave no doubt."""
    starts = {path[:end] for path in set(paths) for end, name in enumerate(path, 1) if name}
    if all(map(all, starts)):
        return paths
    namesakes = grouped(((len(start), start[-1]), start) for start in starts)

    def mend(path: Place) -> Place:
        for end in range(len(path), 1, -1):
            if path[end - 1] and not all(start := path[:end]):
                fuller = [one for one in namesakes[end, start[-1]] if _fits(start, one)]
                fullest = max(fuller, key=lambda one: sum(map(bool, one)))
                if fullest != start and all(_fits(one, fullest) for one in fuller):
                    return fullest + path[end:]
        return path

    mended = {path: mend(path) for path in set(paths)}
    return [mended[path] for path in paths]


def _fits(gappy: Place, full: Place) -> bool:
    return all(name in ("", other) for name, other in zip(gappy, full, strict=True))


def _match_names(layout: Layout, rows: Sequence[ClassRow], paths: list[Place]) -> None:
    """A row's name may have an author or, as in GBIF's sightings, be a synonym of its species."""
    ranks = list(map(heading_key, layout.levels))
    for number, entry, _ in rows if "genus" in ranks else ():
        taxa = dict(zip(ranks, paths[number], strict=False))
        name = _in_genus(taxa["genus"], entry.name)
        entry.codes += (entry.name,) if name != entry.name else ()
        entry.name, accepted = name, taxa.get(entry.rank.lower())
        if accepted and name and name != accepted and layout.has("scientific_name"):
            entry.name, entry.id, entry.synonyms = accepted, "", (name, *entry.synonyms)


def _in_genus(genus: str, name: str) -> str:
    return without_author(name) if genus and name.startswith(f"{genus} ") else name


def _names_species(layout: Layout, rows: Sequence[ClassRow], paths: list[Place]) -> bool:
    """Whether the names are the species' common names, and not those of breeds or subspecies."""
    if "species" not in map(heading_key, layout.levels) or layout.has("scientific_name"):
        return False
    pairs = {(paths[number], entry.name) for number, entry, _ in rows if entry.name}
    lowest = ((next(filter(None, reversed(path)), ""), name) for path, name in pairs)
    is_latin = any(
        taxon and identity_key(name).startswith(identity_key(taxon)) for taxon, name in lowest
    )
    return not is_latin and len(pairs) == len({path for path, _ in pairs})
