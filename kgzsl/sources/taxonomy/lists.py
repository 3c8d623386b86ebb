"""Give headings to a file that has none, where its content leaves no doubt."""

import re
from collections.abc import Sequence

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.tables import Row, is_sheet, read_outline, read_text
from kgzsl.sources.taxonomy.cells import OPAQUE_ID
from kgzsl.sources.taxonomy.table import Table, is_heading
from kgzsl.store.vocab import leading_wnid

Outline = Sequence[tuple[int, str]]  # lines, each with its indentation

_SPECIESNET = ["id", "class", "order", "family", "genus", "specific epithet", "common name"]
_ID = re.compile(rf"{OPAQUE_ID.pattern}|\d+")
_ID_AND_NAME = re.compile(rf"({_ID.pattern})(?: ?[,;:] ?| [-|\u2013\u2014] |[.)] )(.+)")
_ID_PAIR = re.compile(rf"({_ID.pattern})[\s,;|]+({_ID.pattern})")
_ARROW_PAIR = re.compile(r"([^>\u2192]+?) *(?:->|\u2192) *([^>\u2192]+)")
_BULLET = re.compile(r"^[-*\u2022] ")
_DELIMITED = re.compile(r"\S *[\t;|]+ *[^\s;|]|,[^\s,]")  # a comma of prose has a space after it
_STRAY_INDENT = 1  # spaces


def headerless_table(path: StrPath, rows: list[Row]) -> Table:
    """A table or a list."""
    lines = [line for _, line in read_outline(path)]
    header = "".join(lines[:1]).split()
    if len(header) == 2 and all(map(is_heading, header)) and (links := _links(lines[1:])):
        return Table.of(path, header, list(map(list, links)))  # in columns that spaces divide
    if links := _links(lines):
        return _link_table(path, links)
    if _is_tabular(path, rows):
        return rows_table(path, rows)
    return list_table(path, read_outline(path))


def rows_table(path: StrPath, rows: list[Row]) -> Table:
    """One of the tables that are published without a header: SpeciesNet's, names, or levels."""
    has_ids = all(_ID.fullmatch(row[0]) for row in rows)
    if has_ids and all(len(row[0]) == 36 and len(row) > 6 and not any(row[7:]) for row in rows):
        return Table.of(path, _SPECIESNET, rows, f"Took the columns as {', '.join(_SPECIESNET)}.")
    if has_ids and not any(any(row[2:]) or _ID.fullmatch("".join(row[1:])) for row in rows):
        return id_table(path, [(row[0], "".join(row[1:])) for row in rows])
    # In a table of levels, the row of each class repeats that of its parent.
    paths = {tuple(filter(None, row[has_ids:])) for row in rows}
    if all(len(one) == 1 or one[:-1] in paths for one in paths):
        levels = [f"level {number}" for number in range(1, max(map(len, rows)) + 1 - has_ids)]
        header = ["id", *levels] if has_ids else levels
        return Table.of(path, header, rows, "Took the columns as levels, from the top down.")
    widest = max(rows[:10], key=lambda row: sum(map(bool, row)))
    raise KgzslError(
        f"{path} has no header row that says what the columns of '{', '.join(widest)}' hold. Add "
        "one, such as name,parent, or give the columns of the name and the parent, or of the "
        "levels, by heading or number, as in --name 1 --parent 2."
    )


def list_table(path: StrPath, outline: Outline, heading: str = "name") -> Table:
    """A class on each line: a name or a path, maybe after an id, or indented under its parent."""
    lines = [_BULLET.sub("", line) for _, line in outline]
    if any(map(leading_wnid, lines)):
        return id_table(path, [leading_wnid(line) or ("", line) for line in lines])
    if pairs := _numbered(path, lines):
        return id_table(path, pairs)
    indents = [indent + 2 * bool(_BULLET.match(line)) for indent, line in outline]
    if lines and max(indents) - indents[0] > _STRAY_INDENT:
        note = "Took each indented line as a kind of the line that it stands under."
        names = (line.removesuffix(":") for line in lines)
        rows = [[f"#{n}", *row] for n, row in enumerate(zip(names, _above(indents), strict=True))]
        return Table.of(path, ["nested id", "name", "nested in"], rows, note)
    notes = [f"Took each line as a class, from {lines[0]!r} on."] if lines else []
    return Table(path, {heading: lines}, notes)


def id_table(path: StrPath, pairs: Sequence[tuple[str, str]]) -> Table:
    """Ids and names. After a WordNet id come all names of its synset, as ImageNet lists them."""
    rows = []
    for id, text in pairs:
        if leading_wnid(id) and (leading_wnid(text) or re.search(r"[;|]|,\S", text)):
            raise KgzslError(
                f"The line '{id} {text}' of {path} has more than a WordNet id and its names. "
                "Add a header row, such as wnid,name,parent."
            )
        names = text.replace("_", " ").partition(",")[::2] if leading_wnid(id) else (text, "")
        rows.append([id, *map(str.strip, names)])
    notes = ["Took each line as an id and a name."]
    if bare := [text for id, text in pairs if not id]:
        notes.append(f"These have no id: {some(bare)}")
    return Table.of(path, ["id", "name", "synonyms"], rows, *notes)


def _links(lines: list[str]) -> list[tuple[str, str]]:
    """The two classes on each line of an edge list, such as ImageNet's `wordnet.is_a.txt`."""
    matches = [_ID_PAIR.fullmatch(line) or _ARROW_PAIR.fullmatch(line) for line in lines]
    if not all(matches):
        return []
    pairs = [(match[1], match[2]) for match in matches if match]
    firsts, seconds = ({pair[side] for pair in pairs if pair[0] != pair[1]} for side in (0, 1))
    is_chained = not firsts.isdisjoint(seconds)  # as paths, or numbers with their codes, are not
    return pairs if is_chained or all(map(OPAQUE_ID.fullmatch, firsts | seconds or {""})) else []


def _link_table(path: StrPath, links: list[tuple[str, str]]) -> Table:
    """There are fewer parents than children. Where that does not tell, the parent comes first."""
    firsts, seconds = map(set, zip(*links, strict=True))
    is_downward = len(firsts) <= len(seconds)
    rows = [list(link[::-1] if is_downward else link) for link in links]
    tops = firsts - seconds if is_downward else seconds - firsts
    header = ["id", "parent id"] if all(map(_ID.fullmatch, firsts)) else ["name", "parent"]
    note = f"Took each line as a link: {rows[0][0]} is a kind of {rows[0][1]}."
    return Table.of(path, header, [*rows, *([top, ""] for top in sorted(tops))], note)


def _is_tabular(path: StrPath, rows: list[Row]) -> bool:
    widths = [sum(map(bool, row)) for row in rows]
    if sum(width > 1 for width in widths) < len(rows) / 2:
        return False
    if is_sheet(path):
        return True
    lines = read_text(path).splitlines()
    if sum(bool(_DELIMITED.search(line)) for line in lines) >= len(rows) / 2:
        return True
    # Commas with spaces are those of names, unless they make columns.
    is_list = any(" > " in row[0] or leading_wnid(row[0]) for row in rows)
    return not is_list and len({width for width in widths if width > 1}) == 1


def _numbered(path: StrPath, lines: list[str]) -> list[tuple[str, str]]:
    """The id and the rest of each line, if all start with one, as in `7 - Toys` and `7: Toys`."""
    matches = [_ID_AND_NAME.fullmatch(line) for line in lines]
    pairs = [(match[1], match[2]) for match in matches if match]
    if len(pairs) <= len(lines) / 2:
        before = [line.partition(" ")[::2] for line in lines]
        return _counted(before) or _counted([line.rpartition(" ")[::-2] for line in lines])
    if len(pairs) < len(lines):
        raise KgzslError(
            f"The line {lines[matches.index(None)]!r} of {path} has no id, as the others have. "
            "Give it one or, if it is a title, start it with #."
        )
    return pairs


def _counted(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A number by a bare space is part of a name, as in "2 euro coin", unless it counts lines."""
    counts = [[str(first + n) for n in range(len(pairs))] for first in (0, 1)]
    are_distinct = len({name for _, name in pairs} - {""}) == len(pairs) > 2
    return pairs if are_distinct and [number for number, _ in pairs] in counts else []


def _above(indents: list[int]) -> list[str]:
    """For each line, the number of the last one that is indented less."""
    parents: list[str] = []
    open_lines: list[int] = []
    for number, indent in enumerate(indents):
        while open_lines and indents[open_lines[-1]] >= indent - _STRAY_INDENT:
            open_lines.pop()
        parents.append(f"#{open_lines[-1]}" if open_lines else "")
        open_lines.append(number)
    return parents
