"""Read a user's table: long, with a row for each attribute, or wide, with a column for each."""

import re
from collections import defaultdict
from pathlib import Path

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.tables import Row, read_rows
from kgzsl.sources.attributes.cells import ABSENT, amount, answer, is_blank, is_mark
from kgzsl.sources.attributes.columns import Cell, ColumnReader, listed
from kgzsl.sources.attributes.facts import AttributeData, Fact, Raw, Subject, limit_filled
from kgzsl.sources.attributes.headings import Heading
from kgzsl.sources.attributes.layout import class_column, locate, role
from kgzsl.sources.attributes.scales import needs_no_scale

_Column = tuple[list[Subject], list[str]]  # whose each cell is, and its text

_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_LONG_ROLES = ("attribute", "relation", "value", "strength")


def read_table(path: Path, scale: float | None = None) -> AttributeData:
    """The facts of a CSV, TSV or xlsx file. `scale` is the full strength, if the user gave it."""
    rows = read_rows(path)
    limit_filled(path, sum(len(row) - row.count("") for row in rows))
    header, rows = locate(path, rows)
    reading = AttributeData(path)
    if rows and _is_summary(last := [cell for cell in rows[-1] if not is_blank(cell)]):
        reading.notes.append(f"Ignored the last row, {last[0]}.")
        rows = rows[:-1]
    if not rows:
        return reading
    roles = [role(heading) for heading in header]
    cells = [[row[column] for row in rows] for column in range(len(header))]
    long = {name: roles.index(name) for name in _LONG_ROLES if name in roles}
    # A column "property" of yes and no is itself an attribute.
    is_long = {"relation", "value"} <= long.keys() or (
        "attribute" in long and not _are_ratings(cells[long["attribute"]])
    )
    name = class_column(path, header, cells, is_long)
    wnid = roles.index("wnid") if "wnid" in roles else None
    subjects = [_subject(path, row, name, wnid) for row in rows]
    rest = [i for i in range(len(header)) if i not in (name, wnid)]
    reader = ColumnReader(reading, scale)
    if is_long:
        ignored = [i for i in rest if i not in long.values()]
        for i in ignored:
            if roles[i] != "ignored" and not long.keys() & {"value", "strength"}:
                _check_unused(path, header[i], cells[i])
        records = [{name: row[column] for name, column in long.items()} for row in rows]
        strength = Heading.parse(header[long["strength"]] if "strength" in long else "")
        _read_long(reader, list(zip(subjects, records, strict=True)), strength)
    else:
        ignored = [i for i in rest if not header[i] or roles[i] == "ignored"]
        columns = {(header[i], False): (subjects, cells[i]) for i in rest if i not in ignored}
        _read_columns(reader, columns)
    reading.notes += [f"Read as {how}: {some(names)}" for how, names in reader.read_as.items()]
    if unread := [header[i] or f"column {i + 1}" for i in ignored if any(cells[i])]:
        reading.notes.append(f"Ignored the columns: {some(unread)}")
    return reading


def _is_summary(cells: list[str]) -> bool:
    """A row of totals has only numbers. One with words is of a class that is called Total."""
    is_named = bool(cells and _SUMMARY.fullmatch(cells[0]))
    return is_named and all(amount(cell) is not None for cell in cells[1:])


def _subject(path: Path, row: Row, name: int | None, wnid: int | None) -> Subject:
    label, id = ("" if column is None else row[column] for column in (name, wnid))
    if label or id:
        return Subject(label or id, id)
    raise KgzslError(
        f"The row '{', '.join(row)}' of {path} has no class. Name the class in every row."
    )


def _are_ratings(cells: list[str]) -> bool:
    return all(map(is_mark, cells)) and not all(map(is_blank, cells))


def _check_unused(path: Path, heading: str, cells: list[str]) -> None:
    """To pass over a column of yes and no would turn its every no into a yes."""
    if _are_ratings(cells):
        raise KgzslError(
            f"The column {heading} of {path}, with cells such as {max(cells)!r}, may say whether "
            "each attribute holds. If so head it 'value' or 'strength', and otherwise 'notes'."
        )


def _read_columns(reader: ColumnReader, columns: dict[tuple[str, bool], _Column]) -> None:
    """Each key is a heading, and whether the table calls it a relation."""
    reader.beside_fractions = any(needs_no_scale(set(texts)) for _, texts in columns.values())
    for (heading, is_relation), (subjects, texts) in columns.items():
        filled = [Cell(whose, text) for whose, text in zip(subjects, texts, strict=True) if text]
        reader.reading.empty += len(texts) - len(filled)
        reader.read(Heading.parse(heading), filled, is_relation)


def _read_long(
    reader: ColumnReader, records: list[tuple[Subject, dict[str, str]]], strengths: Heading
) -> None:
    """The values of one attribute are read together, as its column in a wide table would be."""
    columns: defaultdict[tuple[str, bool], _Column] = defaultdict(lambda: ([], []))
    rated = []
    for subject, record in records:
        name, relation = record.get("attribute", ""), record.get("relation", "")
        value, strength = record.get("value"), record.get("strength")
        if value and answer(value) is not None and name and (relation or strength):
            strength = strength if strength and answer(value) else value  # stripes, yes, 0.9
        elif value and (name or relation):
            if not strength:
                for heading in listed(name) if name and not relation else [name or relation]:
                    subjects, texts = columns[heading, not name]
                    subjects.append(subject)
                    texts.append(value)
                continue
            name, relation = value, name or relation  # colour, red, 0.9
        elif value:
            name, strength = value, strength or None
        elif value is not None and strength is None:
            strength = ""  # a missing value is no yes
        named = [Raw(item, relation) for item in listed(name) if item.casefold() not in ABSENT]
        reader.reading.empty += not named
        if strength is None:
            reader.reading.facts += [Fact(subject, raw, holds=True) for raw in named]
        else:
            rated += [(raw, Cell(subject, strength)) for raw in named]
    _read_columns(reader, columns)
    reader.strengths(strengths._replace(name=strengths.name or "value"), rated)
