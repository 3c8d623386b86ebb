"""Lists of classes as users give them: in a file, in a text with commas, or one by one."""

import csv
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl._util.tables import column_key, read_lines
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


def read_class_list(path: StrPath) -> list[str]:
    """One class a line, without the heading that a spreadsheet's column has."""
    lines = read_lines(path)
    if lines and _HEADING.fullmatch(column_key(lines[0])):
        log.warning("Taking %r as the heading of %s. For a class, give its id.", lines.pop(0), path)
    return lines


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
