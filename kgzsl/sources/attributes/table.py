"""Read a user's table: long, with a row for each attribute, or wide, with a column for each."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.tables import Row, below, column_key, number, read_rows
from kgzsl.sources.attributes.facts import MISSING, AttributeData, Fact, Raw, Subject

# The headings that each role goes by, as `column_key` writes them.
_HEADINGS = {
    "class": "class classes classname name species animal animalname label category",
    "wnid": "wnid wordnetid",
    "attribute": "attribute attributes attributename trait traits feature property predicate",
    "relation": "relation",
    "value": "value",
    "strength": "strength score confidence",
    "ignored": "id classid index no note notes comment comments remarks description parent",
}
_ROLES = {heading: role for role, names in _HEADINGS.items() for heading in names.split()}
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_YES = {"yes", "y", "true", "x", "✓", "✔", "+", "present"}
_NO = {"no", "n", "false", "none", "✗", "absent"}
_BLANK = {"", "-", "\N{EN DASH}", "?", "na", "n/a", "#n/a", "nan", "null", "unknown"}


def read_table(path: Path) -> AttributeData:
    """The facts of a CSV, TSV or xlsx file."""
    header, rows = _locate(path, read_rows(path))
    roles = [_role(heading) for heading in header]
    columns = {role: roles.index(role) for role in roles if role}
    if "class" not in columns and "wnid" not in columns:
        columns["class"] = 0
    reading = AttributeData(path)
    if rows and _SUMMARY.fullmatch(last := next(filter(None, rows[-1]))):
        reading.notes.append(f"Ignored the last row, {last}.")
        rows = rows[:-1]
    records = [{role: row[column] for role, column in columns.items()} for row in rows]
    subjects = [_subject(path, record, row) for record, row in zip(records, rows, strict=True)]
    if "attribute" in columns or {"relation", "value"} <= columns.keys():
        used = {column for role, column in columns.items() if role != "ignored"}
        _read_long(reading, subjects, records)
    else:
        used = {columns[role] for role in ("class", "wnid") if role in columns}
        for column, heading in enumerate(header):
            if heading and column not in used and roles[column] != "ignored":
                used.add(column)
                cells = zip(subjects, (row[column] for row in rows), strict=True)
                _read_column(reading, heading, [(s, Raw.parse(heading), cell) for s, cell in cells])
    filled = (column for column in range(len(header)) if any(row[column] for row in rows))
    if ignored := [header[i] or f"column {i + 1}" for i in filled if i not in used]:
        reading.notes.append(f"Ignored the columns: {some(ignored)}")
    return reading


def _role(heading: str) -> str | None:
    return _ROLES.get(column_key(heading))


def _locate(path: Path, rows: list[Row]) -> tuple[Row, list[Row]]:
    """The header and the rows below it, turned if the table has a column for each class."""
    candidates = [(i, row) for i, row in enumerate(rows) if any(row[1:])]
    for position, row in candidates:
        if {"class", "wnid"} & set(map(_role, row)) and sum(map(bool, row)) > 1:
            return row, below(path, rows, position)
    # A matrix needs no heading for its classes, since its header is the last row of words.
    for position, row in candidates:
        body = [cell for later in rows[position + 1 :] for cell in later[1:] if cell]
        if body and all(map(_is_mark, body)) and not any(map(_is_mark, filter(None, row[1:]))):
            if _role(row[0]) != "attribute":
                return row, below(path, rows, position)
            turned = zip_longest(["class", *row[1:]], *below(path, rows, position), fillvalue="")
            header, *classes = (list(line) for line in turned if any(line))
            return header, classes
        if position > 20:
            break
    raise KgzslError(
        f"{path} has no header row. Add one with the columns class and attribute, "
        "or with class and then one column for each attribute."
    )


def _is_mark(cell: str) -> bool:
    return cell.casefold() in _YES | _NO | _BLANK or number(cell.removesuffix("%")) is not None


def _subject(path: Path, record: dict[str, str], row: Row) -> Subject:
    wnid = record.get("wnid", "")
    if name := record.get("class") or wnid:
        return Subject(name, wnid)
    raise KgzslError(
        f"The row '{', '.join(row)}' of {path} has no class. Name the class in every row."
    )


def _read_long(
    reading: AttributeData, subjects: list[Subject], records: list[dict[str, str]]
) -> None:
    for subject, record in zip(subjects, records, strict=True):
        name, relation = record.get("attribute", ""), record.get("relation", "")
        value, strength = record.get("value"), record.get("strength")
        if value is not None and (not name or not _is_mark(value)):  # colour, red
            name, relation = value, name or relation
        elif value and (not strength or value.casefold() in _NO):  # stripes, yes
            strength = value
        if strength and not _is_mark(strength):
            raise KgzslError(
                f"{reading.path} gives {subject.name} the strength {strength!r}. "
                "Write a number, yes or no."
            )
        named = list(_split(name, relation))
        reading.empty += not named
        for raw in named:
            if strength is None or (not strength and name == value):
                reading.facts.append(Fact(subject, raw, holds=True))
            else:
                _read_mark(reading, subject, raw, strength)


def _read_column(
    reading: AttributeData, heading: str, cells: list[tuple[Subject, Raw, str]]
) -> None:
    """Read a column of strengths, of yes and no, or of values such as red."""
    numbers = {number(cell) for *_, cell in cells} - {None, MISSING}
    for subject, raw, cell in cells:
        if numbers <= {0, 1} and number(cell) in (0, 1):
            reading.facts.append(Fact(subject, raw, holds=number(cell) == 1))
        elif _is_mark(cell):
            _read_mark(reading, subject, raw, cell)
        elif numbers:
            raise KgzslError(
                f"The column {heading} of {reading.path} has numbers, but {cell!r} for "
                f"{subject.name}. Write a number there, or leave the cell empty."
            )
        else:
            reading.facts += [Fact(subject, value, holds=True) for value in _split(cell, heading)]


def _read_mark(reading: AttributeData, subject: Subject, raw: Raw, cell: str) -> None:
    strength = number(cell.removesuffix("%"))
    if cell.casefold() in _BLANK or strength == MISSING:
        reading.empty += 1
    elif strength is None:
        reading.facts.append(Fact(subject, raw, holds=cell.casefold() in _YES))
    else:
        reading.facts.append(Fact(subject, raw, strength))
        reading.scale = 100 if cell.endswith("%") else reading.scale


def _split(cell: str, relation: str) -> Iterator[Raw]:
    """The attributes in a cell, which may list several."""
    parts = (Raw.parse(part, relation) for part in re.split(r"[;,|]", cell))
    return (raw for raw in parts if raw.value.casefold() not in _BLANK | _NO)
