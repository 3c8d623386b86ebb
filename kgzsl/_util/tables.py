"""Read users' tables and lists: CSV, TSV, xlsx, JSON and plain lines."""

import csv
import json
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import dropwhile
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log

Row = list[str]

MAX_WORKBOOK = 2**28  # bytes, unpacked
MAX_CELLS = 10_000_000
_SAMPLE = 2**17  # the characters that decide the delimiter; csv takes no longer cell

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_QUOTED_LINE = re.compile(r'^"(?:[^"]|"")*+"$', re.MULTILINE)  # it may hold a line break
_NOT_BLANK = re.compile(r"\S")
_INVISIBLE = re.compile(r"[\0\x1a\u200b\ufeff]")


def read_text(path: StrPath) -> str:
    """The content of a UTF-8 file."""
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise KgzslError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise KgzslError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def is_json(path: StrPath) -> bool:
    return Path(path).suffix.lower() in (".json", ".jsonl", ".ndjson")


def is_sheet(path: StrPath) -> bool:
    return Path(path).suffix.lower() in (".xlsx", ".xlsm")


def read_json(path: StrPath) -> Any:
    """A JSON document, or the list of the documents on the lines of JSON Lines."""

    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) < len(pairs):
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise KgzslError(f"An object in {path} has the key {key!r} twice. Keep one.")
        return members

    text, decoder = read_text(path), json.JSONDecoder(object_pairs_hook=unrepeated)
    documents, end = [], 0
    try:
        while start := _NOT_BLANK.search(text, end):
            document, end = decoder.raw_decode(text, start.start())
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise KgzslError(f"{path} is not valid JSON ({error}). Correct it.") from error
    return documents[0] if len(documents) == 1 else documents


def read_lines(path: StrPath) -> list[str]:
    """The lines of a list, or the first column of a sheet, without blanks and `#` comments."""
    return [line for _, line in read_outline(path)]


def read_outline(path: StrPath) -> list[tuple[int, str]]:
    """As `read_lines`, each with its indentation. An empty cell counts as a tab, and so as 8."""
    if is_sheet(path):
        firsts = (next((n, cell) for n, cell in enumerate(row) if cell) for row in read_rows(path))
        lines = [(8 * column, cell) for column, cell in firsts]
    else:
        text = _QUOTED_LINE.sub(lambda cell: clean(cell[0]), _without_hint(read_text(path)))
        lines = list(map(_indented, text.splitlines()))
    if numbered := [line for _, line in lines if re.match(r"# ?\d", line)]:
        log.warning("Took these lines of %s as comments: %s", path, some(map(repr, numbered)))
    return [(depth, line) for depth, line in lines if line and not line.startswith(("#", "```"))]


def read_rows(path: StrPath) -> list[Row]:
    """The rows of a table, with their cells stripped, and without blanks and comments.

    A row that starts with `# ` is a comment above the table, or where it has no second value or
    too many for the table. Otherwise it is data, such as `# 2 pencil,pencil`.
    """
    rows = _sheet_rows(path) if is_sheet(path) else _text_rows(path)
    shared = lru_cache(2**16)(clean)  # a cell that is repeated is then held once
    stripped = (list(map(shared, row)) for row in rows)
    filled = (row for row in stripped if any(row) and not _is_markdown(row))
    rows = list(dropwhile(_is_marked, filled))
    width = max((len(row) for row in rows if not _is_marked(row)), default=0)

    def is_comment(row: Row) -> bool:
        return _is_marked(row) and (not any(row[1:]) or any(row[width:]))

    if comments := [row[0] for row in rows if is_comment(row)]:
        log.warning("Took these rows of %s as comments: %s", path, some(map(repr, comments)))
    return [row for row in rows if not is_comment(row)]


def read_records(path: StrPath, columns: Collection[str]) -> list[dict[str, str]]:
    """The rows below the header that has `columns`, keyed by `column_key`."""
    rows = read_rows(path)
    wanted = {column_key(column): column for column in columns}
    for position, row in enumerate(rows):
        header = [wanted.get(key, key) for key in map(column_key, row)]
        if all(column in header for column in columns):
            return [dict(zip(header, line, strict=True)) for line in below(path, rows, position)]
    raise KgzslError(f"{path} has no header row. Add one with the columns {', '.join(columns)}.")


def below(path: StrPath, rows: list[Row], position: int) -> list[Row]:
    """The rows below the header at `position`, as wide as it is, and without repeats of it."""
    header = rows[position]
    keys = [column_key(heading) for heading in header]
    for heading, count in Counter(filter(None, map(str.casefold, header))).items():
        if count > 1:
            raise KgzslError(f"{path} has two columns called {heading}. Rename or remove one.")
    body = []
    for row in rows[position + 1 :]:
        if any(row[len(header) :]):
            raise KgzslError(
                f"The row '{', '.join(row)}' of {path} has more cells than the header. "
                "Put quotes around a cell that holds the delimiter, or name every column."
            )
        if len(row) != len(header):
            row = (row + [""] * len(header))[: len(header)]
        if column_key(row[0]) != keys[0] or list(map(column_key, row)) != keys:
            body.append(row)
    return body


def clean(cell: str) -> str:
    """A cell with composed accents and plain spaces, and without invisible characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())


def column_key(heading: str) -> str:
    """A heading without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def number(cell: str) -> float | None:
    """The small number in a cell, whose comma is thus a decimal one, or None for other text.

    >>> number("0,62"), number("1e-2"), number("nan")
    (0.62, 0.01, None)
    """
    text = (
        unicodedata.normalize("NFKC", cell).strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    )
    return float(text) if _NUMBER.fullmatch(text) else None


def limit_unpacked(archive: StrPath, limit: int, fix: str) -> None:
    """Refuse a zip file, such as xlsx or npz, that unpacks to more than `limit` bytes."""
    with ZipFile(archive) as members:  # which never unpacks more than a member declares
        if sum(member.file_size for member in members.infolist()) > limit:
            raise KgzslError(f"{archive} unpacks to more than {limit:,} bytes. {fix}")


def _is_markdown(row: Row) -> bool:
    """A fence, or the rule below a header."""
    return row[0].startswith("```") or all(re.fullmatch("(:?-{3,}:?)?", cell) for cell in row)


def _is_marked(row: Row) -> bool:
    return row[0].startswith("# ")


def _indented(line: str) -> tuple[int, str]:
    """A spreadsheet pads a list with delimiters, and quotes some of its lines."""
    margin = line[: len(line) - len(line.lstrip(" \t,;"))]
    text = clean(line).strip(",; ")
    if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', text):
        text = quoted[1].replace('""', '"').strip()
    return len(re.sub("[,;]", "\t", margin).expandtabs()), text


def _without_hint(text: str) -> str:
    """Excel may name the delimiter on the first line."""
    return re.sub(r'\A"?sep=."?\n', "", text)


def _text_rows(path: StrPath) -> Iterator[Row]:
    text = _without_hint(read_text(path))

    def split(text: str, delimiter: str, **dialect: Any) -> Iterator[Row]:
        lines = (line[0] for line in re.finditer(r".*\n?", text))
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect)

    try:
        # The delimiter splits the most rows. Commas lose ties, since they also occur in numbers.
        start = text[:_SAMPLE]
        delimiter = max("\t;|,", key=lambda mark: sum(len(row) > 1 for row in split(start, mark)))
        text = re.sub(rf'" +(?=[{delimiter}\n])', '"', text)
        if delimiter == "\t" and _is_unquoted(text):
            yield from split(text, delimiter, quoting=csv.QUOTE_NONE)
        else:  # strictly, or an open quote would swallow the rows below it
            yield from split(text, delimiter, strict=True)
    except csv.Error as error:
        raise KgzslError(
            f"{path} is not a table ({error}). Check its quotes, or save it again as CSV or xlsx."
        ) from error


def _is_unquoted(text: str) -> bool:
    """Whether quotes are mere text, as in GBIF's TSV: every line is a row, and some are stray."""
    if not re.search(r'(?:^|\t)"(?:[^"\t\n]|"")*+(?!"(?:\t|$))', text, re.MULTILINE):
        return False
    return len({line[0].count("\t") for line in re.finditer(".+", text)}) == 1


def _sheet_rows(path: StrPath) -> list[Row]:
    """The first visible sheet, passing over those with a single column of notes."""
    from openpyxl import load_workbook

    try:
        limit_unpacked(path, MAX_WORKBOOK, "Save the table alone, as CSV.")
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            filled = [(sheet.title, rows) for sheet in visible if (rows := _cells(path, sheet))]
    except (OSError, BadZipFile, zlib.error, LookupError, ValueError, SyntaxError) as error:
        raise KgzslError(f"Cannot read {path} ({error}). Save it again as xlsx.") from error
    filled.sort(key=lambda sheet: len(sheet[1][0]) == 1)
    if len(filled) > 1:
        log.warning("Reading only the sheet %r of %s", filled[0][0], path)
    return filled[0][1] if filled else []


def _cells(path: StrPath, sheet: Any) -> list[Row]:
    """The rows of a sheet that are not blank, all as wide as the widest."""
    sheet.reset_dimensions()  # the stated size may count cells that were only formatted
    rows, width, visited = [], 0, 0
    for cells in sheet.rows:
        if any(row := [_shown(cell) for cell in cells]):
            rows.append(row)
            width = max(width, max(column for column, text in enumerate(row, 1) if text))
        visited += len(row) or 1
        if max(visited, width * len(rows)) > MAX_CELLS:
            raise KgzslError(f"{path} has more than {MAX_CELLS:,} cells. Save the table as CSV.")
    return [(row + [""] * width)[:width] for row in rows]


def _shown(cell: Any) -> str:
    if cell.value is None:
        return ""
    is_share = cell.data_type == "n" and "%" in cell.number_format
    return f"{cell.value * 100:.12g}%" if is_share else str(cell.value)
