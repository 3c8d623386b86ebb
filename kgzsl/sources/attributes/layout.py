"""Find the header of a user's table, and the column that names the classes."""

from itertools import zip_longest
from pathlib import Path

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.tables import Row, below, column_key
from kgzsl.sources.attributes.cells import amount, answer, is_blank, is_mark
from kgzsl.sources.attributes.headings import Heading

# The headings that each role goes by, as `column_key` writes them.
_HEADINGS = {
    "class": "class classes classname",
    "name": "name species animal animalname label",  # the classes, unless another column may be
    "category": "category",  # the classes, or else a group of them
    "wnid": "wnid wordnetid",
    "attribute": "attribute attributes attributename trait traits feature property predicate",
    "relation": "relation",
    "value": "value",
    "strength": "strength score confidence",
    "ignored": "id classid index no note notes comment comments remarks description parent",
}
_ROLES = {heading: role for role, names in _HEADINGS.items() for heading in names.split()}
_NAMING = {"class", "name", "category", "wnid"}
_MOST_TITLE_ROWS = 20  # further down, a row of words is more likely data than a header


def role(text: str) -> str | None:
    heading = Heading.parse(text)
    return None if heading.literal else _ROLES.get(column_key(heading.name))


def locate(path: Path, rows: list[Row]) -> tuple[Row, list[Row]]:
    """The header and the rows below it, turned if the table has a column for each class."""
    candidates = [i for i, row in enumerate(rows) if any(row[1:])]
    for position in candidates:
        if _names_classes(rows, position, is_first=position == candidates[0]):
            return rows[position], below(path, rows, position)
    # Classes need no heading where a row of words stands over every column, and one has marks.
    for position in candidates[:_MOST_TITLE_ROWS]:
        row, later = rows[position], rows[position + 1 :]
        columns = list(zip_longest(row, *later, fillvalue=""))[1:]
        is_full = all(not is_mark(top) or not any([top, *cells]) for top, *cells in columns)
        if is_full and any(any(cells) and _are_marks(cells) for _, *cells in columns):
            if role(row[0]) != "attribute":
                return row, below(path, rows, position)
            turned = zip_longest(["class", *row[1:]], *below(path, rows, position), fillvalue="")
            header, *classes = (list(line) for line in turned if any(line))
            return header, classes
    first = f" Its first row is '{', '.join(rows[candidates[0]])}'." if candidates else ""
    raise KgzslError(
        f"Cannot tell which column of {path} holds the classes, or it has no header row.{first} "
        "Head that column 'class'. Beside it put a column 'attribute', or one for each attribute."
    )


def class_column(path: Path, header: Row, cells: list[list[str]], is_long: bool) -> int | None:
    """The one column that can hold the classes, or None where WordNet ids alone give them."""
    roles = [role(heading) for heading in header]
    free = [i for i, found in enumerate(roles) if found in (None, "class", "name", "category")]
    words = [i for i in free if not _are_marks(cells[i]) and not Heading.parse(header[i]).is_aspect]
    headed = [i for i in free if roles[i] == "class"]
    named = [i for i in words if roles[i] in ("class", "name")]
    if "wnid" in roles and not named:
        return None
    # A wide table has a row for each class, so a column that repeats itself holds groups.
    distinct = len(set(zip(*cells, strict=True)))
    keys = [i for i in words if is_long or len({*cells[i]}) == distinct]
    if not words:  # the classes are numbered, or missing
        is_numbered = all(map(str.isdecimal, cells[0])) and len({*cells[0]}) == distinct
        rivals = headed or ([0] if is_numbered else [])
    elif named:
        is_settled = bool({*headed} & {*named}) or is_long
        unnamed = [i for i in keys if not roles[i] and not is_settled]
        named_keys = [i for i in named if i in keys]
        rivals = named_keys + [i for i in unnamed if i < named_keys[0]] if named_keys else []
        rivals = rivals or named + unnamed
    else:
        rivals = [*headed, words[0], *keys]
    if len({*rivals}) == 1:
        return rivals[0]
    if not rivals:
        raise KgzslError(f"No column of {path} names the classes. Add one headed 'class'.")
    columns = (f"{header[i] or i + 1} ({some(cells[i], 2)})" for i in sorted({*rivals}))
    raise KgzslError(
        f"Cannot tell which column of {path} holds the classes: {' or '.join(columns)}. "
        "Head that one 'class', and end the others' headings with = to keep them as values."
    )


def _are_marks(cells: list[str]) -> bool:
    return all(map(is_mark, set(cells)))


def _names_classes(rows: list[Row], position: int, is_first: bool) -> bool:
    """Whether a row is a header with a heading for the classes, and no data that says "animal"."""
    filled = [cell for cell in rows[position] if cell]
    roles = [found for found in map(role, filled) if found]
    if len(filled) < 2 or not _NAMING & {*roles}:
        return False
    if is_first or "class" in roles or "wnid" in roles:
        return True
    if any(answer(cell) is not None or amount(cell) is not None for cell in filled):
        return False
    marks = (cell for row in rows[position + 1 :] for cell in row if not is_blank(cell))
    return len(roles) > 1 or any(map(is_mark, marks))
