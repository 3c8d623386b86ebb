"""Read any file of classes into a table."""

import re
from collections.abc import Mapping
from pathlib import Path

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.tables import Row, below, column_key, is_json, read_outline, read_rows, read_text
from kgzsl.sources.taxonomy.documents import json_table
from kgzsl.sources.taxonomy.lists import headerless_table, list_table
from kgzsl.sources.taxonomy.table import ROLES, Table, heading_key, is_heading, limit_rows
from kgzsl.store.class_lists import is_list_heading

MAX_FILE = 2**27  # bytes; a table is held in memory while it loads
_TITLE_ROWS = 100  # the most that may stand above the header
# The headings of a single column. Others, such as `key` and `title`, could as well be classes.
_ALONE = {"path", "category", "species", *ROLES["scientific_name"], *ROLES["common_name"]}
_OTHER_FORMATS = {
    ".zip .gz .bz2 .xz .tar .tgz": "an archive. Unpack it, and give its table of classes",
    ".xls .ods .numbers .parquet .sqlite .db": "in a format that is not read. Save it as CSV",
    ".yaml .yml .toml .xml .html": "in a format that is not read. Save it as JSON or CSV",
}


def read_table(path: StrPath, chosen: Mapping[str, str]) -> Table:
    """`chosen` has the columns that the user named, by role."""
    _check_file(Path(path))
    if is_json(path):
        return json_table(path, chosen)
    rows = read_rows(path)
    if not rows:
        raise KgzslError(f"{path} is empty. Write one class on each line.")
    if re.match(r'[\[{]\s*($|[\[{"])|<[?!a-z]|@prefix', rows[0][0]):
        raise KgzslError(
            f"{path} looks like JSON, XML or RDF, and not like a table. Give it its own extension."
        )
    named = {column_key(part) for given in chosen.values() for part in [given, *given.split(",")]}
    position = _header(rows, named - {""})
    if position is None:
        if any(map(str.isdigit, named)) and chosen != {"path": "1"}:
            return Table.of(path, [], rows)
        return headerless_table(path, rows)
    header = rows[position]
    titles = [" ".join(filter(None, row)) for row in rows[:position]]
    notes = [f"Passed over what stands above the header: {some(titles)}"] if titles else []
    if sum(map(bool, header)) == 1 or _has_bare_paths(path, rows[position:]):
        heading = next(filter(None, header))
        notes.append(f"Took {heading!r} as the heading.")
        is_known = heading_key(heading) in _ALONE or column_key(heading) in named
        table = list_table(
            path, read_outline(path)[position + 1 :], heading if is_known else "name"
        )
    else:
        table = Table.of(path, header, below(path, rows, position))
    table.notes += notes
    return table


def _check_file(path: Path) -> None:
    for suffixes, what in _OTHER_FORMATS.items():
        if path.suffix.lower() in suffixes.split():
            raise KgzslError(f"{path} is {what}.")
    if path.is_file() and path.stat().st_size > MAX_FILE:
        raise KgzslError(f"{path} has more than {MAX_FILE:,} bytes. Keep the rows that you need.")
    if path.is_file() and not is_json(path):
        limit_rows(path, path.read_bytes().count(b"\n"), "lines")


def _header(rows: list[Row], named: set[str]) -> int | None:
    """The row with the most headings. One heading could be a class, unless it leads the table."""
    start = rows[:_TITLE_ROWS]
    named = {key for key in named if not key.isdigit()}
    counts = [len({c for c in row if is_heading(c) or column_key(c) in named}) for row in start]
    if max(counts) > 1:
        return counts.index(max(counts))
    wide = [number for number, row in enumerate(start) if sum(map(bool, row)) > 1]
    if len(wide) > len(start) / 2 and counts[wide[0]]:
        return wide[0]
    first = "".join(start[0])
    if is_list_heading(first) or heading_key(first) in _ALONE or column_key(first) in named:
        return 0
    return next((n for n, row in enumerate(start[:4]) if heading_key("".join(row)) == "name"), None)


def _has_bare_paths(path: StrPath, rows: list[Row]) -> bool:
    """Whether a list of paths was pasted under a header, so that its commas are parts of names."""
    header, *body = rows
    if len(header) != 2 or not any(" > " in row[0] for row in body):
        return False
    is_ragged = {len(row) > 1 for row in body} == {True, False}
    return is_ragged and not re.search(r" > .*([\t;|]|,\S)", read_text(path))
