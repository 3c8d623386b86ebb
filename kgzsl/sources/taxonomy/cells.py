"""What the cells of a column hold: nothing, numbers, ids or paths."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from decimal import Decimal

SEVERAL = "\n"  # joins the items of a list within one cell; no other cell has a line break
NOTHING = {"NA", "N/A", "#N/A", "NULL", "null", "None", "none", "NaN", "nan", "\\N", "-"}  # exports

# An id that is surely no name: Open Images' /m/0bl9f, Shopify's gid://..., a UUID, or WordNet's.
OPAQUE_ID = re.compile(r"/[mgt]/\w+|\w+://[^\s,;]+|[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4}|n\d{8}")

ARROWS = [" > ", "\u203a", "\u00bb", "\u2192", "->", ">>"]
_SEPARATORS = [SEVERAL, *ARROWS, "::", ">", "|", "\\", ";", "/"]  # the last ones occur in names
_WHOLE_FLOAT = re.compile(r"-?\d+\.0|\d(\.\d+)?E\+\d\d")


def values(cells: Iterable[str]) -> set[str]:
    return set(cells) - NOTHING - {""}


def are_numbers(cells: Iterable[str]) -> bool:
    filled = values(cells)
    return bool(filled) and all(re.fullmatch(r"-?\d+(\.\d+)?", as_id(cell)) for cell in filled)


def are_words(cells: Iterable[str]) -> bool:
    filled = values(cells)
    return bool(filled) and not are_numbers(filled)


def as_id(cell: str) -> str:
    """pandas and spreadsheets write whole numbers as floats, in a column that has a blank.

    >>> as_id("12.0"), as_id("1.2E+01"), as_id("1.10")
    ('12', '12', '1.10')
    """
    cell = unicodedata.normalize("NFKC", cell)
    return str(int(Decimal(cell))) if _WHOLE_FLOAT.fullmatch(cell) else cell


def any_separator(cells: Collection[str]) -> str:
    """What splits cells that are known to be paths."""
    return next((mark for mark in _SEPARATORS if any(mark in cell for cell in cells)), "")


def path_separator(cells: Iterable[str]) -> tuple[str, bool]:
    """What may split these names into paths, and whether it surely does.

    >>> path_separator(["fruit", "fruit/fig"]), path_separator(["1/2 in nut", "1/4 in nut"])
    (('/', True), ('/', False))
    """
    names = {cell for cell in values(cells) if not OPAQUE_ID.fullmatch(cell)}
    for mark in (mark for mark in _SEPARATORS if any(mark in name for name in names)):
        paths = {tuple(map(str.strip, name.strip(mark).split(mark))) for name in names}
        long = [path for path in paths if len(path) > 1]
        is_usual = len(long) >= len(paths) / 2
        have_parents = bool(long) and all(path[:-1] in paths for path in long)
        if mark in ARROWS and (is_usual or have_parents):
            return mark, True
        if is_usual and max(Counter(path[0] for path in paths).values()) > 1:
            is_deep = len(long) == len(paths) and max(map(len, paths)) > 2
            return mark, have_parents or (is_deep and not any(p[0].isdigit() for p in paths))
    return "", False
