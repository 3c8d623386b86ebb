"""Lay out rows as a table for the terminal, or as CSV that is safe in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from kgzsl._util.errors import KgzslError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_WIDEST_PADDING = 60  # one long cell should not push the next column off the screen


def table_text(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """
    >>> print(table_text(["class", "weight"], [["zebra", 0.9]]))
    class  weight
    zebra  0.9
    """
    return "\n".join(table_lines(columns, rows))


def table_lines(
    columns: Sequence[str], rows: Iterable[Iterable[object]], measured: int | None = None
) -> Iterator[str]:
    """The columns are as wide as the first `measured` rows need, or else all."""
    cells = ([" ".join(str(cell).split()) for cell in row] for row in rows)
    first = [list(columns), *islice(cells, measured)]
    widths = [min(max(map(len, own)), _WIDEST_PADDING) for own in zip(*first, strict=True)]
    return ("  ".join(map(str.ljust, line, widths)).rstrip() for line in chain(first, cells))


def csv_text(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    return "\n".join(csv_lines(columns, rows))


def csv_lines(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """CSV in which text that a spreadsheet would run as a formula starts with an apostrophe."""
    for row in chain([columns], rows):
        csv.writer(line := io.StringIO()).writerow(map(_as_text, row))
        yield line.getvalue().removesuffix("\r\n")


def unknown_format(format: str, choices: str) -> KgzslError:
    return KgzslError(f"Unknown format {format!r}. Choose {choices}.")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
