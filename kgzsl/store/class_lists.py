"""Lists of classes as users give them: in a file, in a text with commas, or one by one."""

import csv
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl._util.tables import column_key, is_json, is_sheet, read_json, read_lines, read_rows
from kgzsl.store.names import ClassRef

# A file with one class a line, or the classes themselves.
ClassList = StrPath | Iterable[str | ClassRef]

_HEADING = re.compile(r"((un)?seen)?(class(es)?)?(names?|labels?|(wn)?ids?)?")


def find_each(
    names: Iterable[str | ClassRef], find: Callable[[str | ClassRef], ClassRef]
) -> list[ClassRef]:
    """The class of each name. One error tells of all the bad ones."""
    refs, errors = [], []
    for name in names:
        try:
            refs.append(find(name))
        except KgzslError as error:
            errors.append(error)
    if errors:
        raise type(errors[0])("\n".join(dict.fromkeys(map(str, errors))))
    return refs


def is_list_heading(cell: str) -> bool:
    """Such as `class`, `Names` and `Unseen classes:`."""
    return bool(column_key(cell) and _HEADING.fullmatch(column_key(cell)))


def read_class_list(path: StrPath) -> list[str]:
    """One class a line, a JSON list, or the column of a table that is headed as classes."""
    if is_json(path):
        names = read_json(path)
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            return names
        raise KgzslError(f'{path} is no list of classes. Write it as ["okapi", "zebra"].')
    lines = read_lines(path)
    if lines and (is_sheet(path) or re.search(r"[,;| ]", lines[0])) and (cells := _column(path)):
        return cells
    if lines and is_list_heading(lines[0]):
        log.warning("Taking %r as the heading of %s. For a class, give its id.", lines.pop(0), path)
    return lines


def _column(path: StrPath) -> list[str]:
    """The classes of a table: each row's WordNet id, or else its name."""
    with suppress(KgzslError):  # a list need not be a valid table
        header, *rows = read_rows(path)
        keys = {n: column_key(cell) for n, cell in enumerate(header) if is_list_heading(cell)}
        columns = [n for n, key in keys.items() if "wn" in key or not key.endswith(("id", "ids"))]
        columns.sort(key=lambda n: ("wn" not in keys[n], "name" not in keys[n]))
        if columns and sum(map(bool, header)) > 1 and not any(any(r[len(header) :]) for r in rows):
            cells = ([row[n] for n in columns if n < len(row) and row[n]] for row in rows)
            return [filled[0] for filled in cells if filled]
    return []


def class_names(classes: ClassList) -> list[str | ClassRef]:
    """The lines of a file, the cells of a text with commas, or the items of a list."""
    names: Iterable[str | ClassRef]
    if not isinstance(classes, str | os.PathLike):
        names = classes
    elif isinstance(classes, os.PathLike) or os.path.isfile(classes):  # noqa: PTH113 (any text)
        names = read_class_list(Path(classes))
    else:
        rows = csv.reader(classes.splitlines(), skipinitialspace=True)
        names = (cell for row in rows for cell in row)
    if found := [name for name in names if isinstance(name, ClassRef) or name.strip()]:
        return found
    raise KgzslError("The list of classes is empty. Name some, or give no list.")
