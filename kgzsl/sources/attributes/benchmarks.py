"""Read the benchmarks' matrices: AwA's and CUB's text files, and xlsa17's MATLAB file."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kgzsl._util.errors import KgzslError
from kgzsl._util.tables import number, read_lines
from kgzsl.sources.attributes.dialect import parse
from kgzsl.sources.attributes.facts import MISSING, AttributeData, Fact, Raw, Subject, limit_filled
from kgzsl.sources.xlsa import read_splits
from kgzsl.store.names import name_key

Matrix = NDArray[np.float64]

_SCALES = (1, 5, 10, 100)  # those in use for ratings
SPLITS = "att_splits.mat"
_CLASSES = "classes.txt"
_AWA_NAMES, _CUB_NAMES = "predicates.txt", "attributes.txt"
_AWA_BINARY = "predicate-matrix-binary.txt"
_AWA_MATRIX = "predicate-matrix-continuous.txt"
_CUB_MATRIX = "class_attribute_labels_continuous.txt"
MATRICES = (_AWA_MATRIX, _AWA_BINARY, _CUB_MATRIX, SPLITS)
FILES = (*MATRICES, _CLASSES, _AWA_NAMES, _CUB_NAMES)


def matrix_in(folder: Path) -> Path | None:
    """The file with a data set's matrix. CUB's own archive keeps it in a sub-folder."""
    paths = (folder / name for name in (*MATRICES, f"attributes/{_CUB_MATRIX}"))
    return next((path for path in paths if path.is_file()), None)


def read_benchmark(path: Path, scale: float | None = None) -> AttributeData:
    """Read a matrix, with the names that lie beside it. All forms of a data set are one source."""
    folder = path.parent
    if path.name == _CUB_MATRIX and not (folder / _CLASSES).exists():
        folder = folder.parent if (folder.parent / _CLASSES).exists() else folder
    places = [path.parent, folder, folder.parent] if folder != path.parent else [folder]
    lists = (place / name for place in places for name in (_AWA_NAMES, _CUB_NAMES))
    names = next((file for file in lists if file.is_file()), None)
    reading = AttributeData(folder if path.name in FILES else path, benchmark=True)
    if path.suffix.lower() == ".mat":
        splits = read_splits(path)
        classes, matrix = splits.classes, splits.matrix
        limit_filled(path, matrix.size)
    else:
        classes = _names(folder / _CLASSES)
        matrix = _matrix(path, len(classes))
        scale = scale or (1 if path.name == _AWA_BINARY else 100)
    attributes = _attributes(names, path, matrix)
    scale = _full_strength(path, matrix, scale)
    reading.notes.append(f"The strengths are divided by {scale:g}.")
    if not names:
        reading.notes.append(
            "The attributes are numbered, and explanations skip them. "
            f"To name them, put a list called {_CUB_NAMES} beside {path.name}."
        )
    verdicts = _awa_verdicts(folder, classes, matrix, reading) if _is_awa(names, path) else None
    subjects = list(map(Subject, classes))
    for (row, column), strength in np.ndenumerate(matrix):
        if np.isnan(strength):
            reading.empty += 1
        else:
            holds = None if verdicts is None else bool(verdicts[row, column])
            fact = Fact(subjects[row], attributes[column], float(strength) / scale, holds)
            reading.facts.append(fact)
    return reading


def _full_strength(path: Path, matrix: Matrix, stated: float | None) -> float:
    """What a matrix is divided by: `stated`, or else the first usual scale that holds it."""
    scales = [stated] if stated else _SCALES
    known = np.nan_to_num(matrix)
    if outside := known[(known < 0) | (known > scales[-1])].tolist():
        raise KgzslError(
            f"{path} has the strength {outside[0]:g}, outside 0 to {scales[-1]:g}. "
            "Correct it, or give the full strength with --scale."
        )
    return next(scale for scale in scales if known.max(initial=0) <= scale)


def _is_awa(names: Path | None, path: Path) -> bool:
    return (names or path).name in (_AWA_NAMES, _AWA_MATRIX, _AWA_BINARY)


def _awa_verdicts(
    folder: Path, classes: Sequence[str], matrix: Matrix, reading: AttributeData
) -> NDArray[np.bool_]:
    """AwA's own yes or no, in the order of `classes`."""
    if not ((folder / _AWA_BINARY).exists() and (folder / _CLASSES).exists()):
        reading.verdict = "AwA's rule decides: an attribute holds above the matrix's mean."
        return matrix > np.nan_to_num(matrix).mean()
    listed = _names(folder / _CLASSES)
    rows = dict(zip(map(name_key, listed), _matrix(folder / _AWA_BINARY, len(listed)), strict=True))
    if any(len(rows.get(name_key(name), ())) != matrix.shape[1] for name in classes):
        raise KgzslError(
            f"{folder / _AWA_BINARY} has other classes or attributes than the matrix of strengths. "
            "Keep each data set in a folder of its own."
        )
    reading.verdict = f"{_AWA_BINARY} decides which attributes hold."
    return np.array([rows[name_key(name)] for name in classes]) > 0


def _attributes(names: Path | None, path: Path, matrix: Matrix) -> list[Raw]:
    count = matrix.shape[1]
    if not names:
        digest = hashlib.sha256(matrix.tobytes()).hexdigest()[:12]
        return [Raw(str(column + 1), matrix=digest) for column in range(count)]
    attributes = [parse(name) for name in _names(names)]
    if len(attributes) != count:
        raise KgzslError(
            f"{names} has {len(attributes)} names, but {path.name} has {count} attributes. "
            "List one name a line, and keep each data set in a folder of its own."
        )
    return attributes


def _names(path: Path) -> list[str]:
    """A list of names. If all lines are numbered, the numbers give the order."""
    lines = read_lines(path)
    numbered = [match for line in lines if (match := re.fullmatch(r"(\d+)\s+(.+)", line))]
    if len(numbered) < len(lines):
        return lines
    return [match[2] for match in sorted(numbered, key=lambda match: int(match[1]))]


def _matrix(path: Path, classes: int) -> Matrix:
    lines = read_lines(path)
    limit_filled(path, sum(line.count(" ") + 1 for line in lines))
    rows = [[number(cell) for cell in line.split()] for line in lines]
    for position, row in enumerate(rows, 1):
        if None in row or len(row) != len(rows[0]):
            raise KgzslError(
                f"Row {position} of {path} is not {len(rows[0])} numbers. Correct that row."
            )
    if len(rows) != classes or not rows:
        raise KgzslError(
            f"{path} has {len(rows)} rows, but {_CLASSES} has {classes} classes. "
            "Give one row for each class."
        )
    matrix = np.array(rows, dtype=np.float64)
    return np.where(matrix == MISSING, np.nan, matrix)
