"""Lay out rows as a table for the terminal, or as CSV that is safe in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence

from kgzsl._util.errors import KgzslError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_WIDEST_PADDING = 60  # one long cell should not push the next column off the screen


def table_text(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """
    >>> print(table_text(["class", "weight"], [["zebra", 0.9]]))
    class  weight
    zebra  0.9
    """
    lines = [list(columns), *([" ".join(str(cell).split()) for cell in row] for row in rows)]
    widths = [min(max(map(len, cells)), _WIDEST_PADDING) for cells in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def csv_text(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """CSV in which text that a spreadsheet would run as a formula starts with an apostrophe."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerows(map(_as_text, row) for row in [columns, *rows])
    return output.getvalue().removesuffix("\n")


def unknown_format(format: str, choices: str) -> KgzslError:
    return KgzslError(f"Unknown format {format!r}. Choose {choices}.")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
