"""Read `att_splits.mat`, of the zero-shot benchmark of Xian et al. (xlsa17)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy  # which loads its parts on first use
from numpy.typing import NDArray

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath


@dataclass(frozen=True)
class Splits:
    """A data set's classes, their attributes' strengths, and which photos each split has."""

    classes: list[str]  # a label of the features file is a position here, counted from 1
    matrix: NDArray[np.float64]  # a row for each class, with NaN for a missing strength
    locations: dict[str, NDArray[np.int64]]  # "trainval_loc" and so on, counted from 0


def read_splits(path: StrPath) -> Splits:
    """Read the file. The matrix is `original_att`, or else the normalised `att`."""
    try:
        with Path(path).open("rb") as file:
            content = scipy.io.loadmat(file)
    except Exception as error:  # SciPy raises many kinds for a damaged file
        raise KgzslError(
            f"Cannot read {path} as a MATLAB file ({error}). Fetch it again, or save it with -v7."
        ) from error
    try:
        classes = [str(np.squeeze(name)).strip() for name in content["allclasses_names"].ravel()]
        matrix = np.array(content.get("original_att", content.get("att")).T, dtype=np.float64)
    except (KeyError, AttributeError, ValueError, TypeError) as error:
        raise KgzslError(
            f"{path} lacks allclasses_names or the matrix att. Give xlsa17's att_splits.mat."
        ) from error
    if matrix.ndim != 2 or len(matrix) != len(classes):
        raise KgzslError(
            f"{path} names {len(classes)} classes, but its matrix has the shape {matrix.T.shape}. "
            "Save it with one column for each class."
        )
    matrix[matrix < 0] = np.nan  # AwA's -1, which `att` holds rescaled
    locations = {
        name: rows.ravel().astype(np.int64) - 1
        for name, rows in content.items()
        if name.endswith("_loc")
    }
    return Splits(classes, matrix, locations)
