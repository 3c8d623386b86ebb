"""Features that were computed before: safetensors, `.npz`, or xlsa17's `res101.mat`."""

import itertools
import json
import math
import os
import re
import shutil
import weakref
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Literal
from zipfile import BadZipFile, ZipFile

import numpy as np
import scipy  # which loads its parts on first use
import torch
from numpy.lib import format as npy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl._util.tables import limit_unpacked
from kgzsl.datasets.dataset import Dataset, Purpose
from kgzsl.sources.xlsa import read_splits

MAX_UNPACKED = 2**33  # of an .npz file
MAX_MAT = 2**30  # unpacked, since it is read whole
_TOO_LARGE = "Save the features as safetensors, which are read in slices."
_BATCH = 2048


class FeatureFile(Dataset):
    """A matrix `features` with a row for each photo, and the `labels` of the rows.

    Labels are names, or positions in a list `classes`. Only `.mat` is read whole.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unreadable = []
        self._splits: dict[Purpose, NDArray[np.int64]] = {}
        readers = {".safetensors": self._safetensors, ".npz": self._npz, ".mat": self._xlsa}
        if path.suffix.lower() not in readers:
            raise KgzslError(
                f"{path} is neither labelled photos nor a file of features. Give a folder, a table "
                "or COCO file of labels, or a .safetensors, .npz or .mat file."
            )
        try:
            self._matrix, self._labels, classes = readers[path.suffix.lower()]()
            self._classes: list[str] = np.asarray(classes).astype(str).ravel().tolist()
            used = {float(label) for _, labels in self._labelled() for label in np.unique(labels)}
            if any(label % 1 != 0 for label in used):
                raise ValueError("a label is neither a name nor a whole number")
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            MemoryError,
            zlib.error,
            EOFError,
            scipy.io.matlab.MatReadError,
            NotImplementedError,
            BadZipFile,
            SafetensorError,
        ) as error:
            raise KgzslError(
                f"Cannot read features from {path}: {error}. It needs the arrays `features` and "
                "`labels`, as `kgzsl embed` writes them, and no pickled objects."
            ) from error
        shape, count = tuple(self._matrix.shape), math.prod(self._labels.shape)
        is_list = count in self._labels.shape  # flat, a column or a row
        if len(shape) != 2 or shape[0] != count or not all(shape) or not is_list:
            raise KgzslError(
                f"{path} has {count} labels for features of the shape {shape}. "
                "Save one row of features for each label."
            )
        if min(used) < 0 or max(used) >= len(self._classes):
            raise KgzslError(
                f"The labels of {path} are not positions in its {len(self._classes)} `classes`. "
                "Save the labels as class names, or add the list of names as `classes`."
            )
        self.names = sorted({self._classes[int(label)] for label in used})

    def batches(
        self, names: Collection[str], purpose: Purpose, backbone: str, device: torch.device
    ) -> Iterator[tuple[Tensor, list[str]]]:
        wanted = np.isin(self._classes, list(names))
        for start, labels in self._labelled():
            rows = np.flatnonzero(wanted[labels := labels.astype(np.int64)])
            if purpose in self._splits:
                rows = rows[np.isin(start + rows, self._splits[purpose])]
            if len(rows):
                features = self._features(start, len(labels), rows)
                yield features, [self._classes[label] for label in labels[rows]]

    def named_rows(self) -> Iterator[tuple[list[Path], Tensor]]:
        """All rows, each with its photo's path as `embed` saved it, or else with its number."""
        names = itertools.chain(
            self.images(), (f"{self.path.name} row {n}" for n in itertools.count(1))
        )
        for start, labels in self._labelled():
            rows = np.arange(len(labels))
            yield (
                list(map(Path, itertools.islice(names, len(rows)))),
                self._features(start, len(rows), rows),
            )

    def images(self) -> Iterator[str]:
        """The paths of the rows' photos within their folder, if the file has them."""
        if self.path.suffix.lower() == ".safetensors":
            with safe_open(self.path, "np") as file:
                text = file.get_tensor("images").tobytes() if "images" in set(file.keys()) else b""
            yield from (os.fsdecode(name[0]) for name in re.finditer(rb"[^\0]+", text))

    def _features(self, start: int, size: int, rows: NDArray[np.int64]) -> Tensor:
        """Some `rows` of the batch that begins at `start`."""
        features = torch.as_tensor(self._matrix[start : start + size])[rows].float()
        if len(broken := rows[~features.isfinite().all(dim=1).numpy()]):
            raise KgzslError(
                f"Row {start + broken[0] + 1} of {self.path} has a NaN or an infinity. "
                "Compute its features again, or remove it."
            )
        return features

    def _labelled(self) -> Iterator[tuple[int, NDArray[Any]]]:
        """The first row of each batch, and the batch's labels."""
        count = self._labels.shape[0]
        for start in range(0, count, _BATCH):
            yield start, np.asarray(self._labels[start : min(start + _BATCH, count)]).ravel()

    def _safetensors(self) -> tuple[Any, ...]:
        with safe_open(self.path, "pt") as file:
            metadata = file.metadata() or {}
        self.backbone = metadata.get("backbone")
        classes = json.loads(metadata.get("classes", "[]"))
        return _Slices(self.path, "features"), _Slices(self.path, "labels"), classes

    def _npz(self) -> tuple[Any, ...]:
        limit_unpacked(self.path, MAX_UNPACKED, _TOO_LARGE)
        with np.load(self.path, allow_pickle=False) as file:
            self.backbone = str(file["backbone"].item()) if "backbone" in file else None
            labels, classes = file["labels"].ravel(), file.get("classes", [])
            if labels.dtype.kind in "US":
                classes, labels = np.unique(labels.astype(str), return_inverse=True)
            return _NpzRows(file.zip, "features.npy"), labels, classes

    def _xlsa(self) -> tuple[Any, ...]:
        """Features are columns there, and labels count from 1."""
        if sum(8 * math.prod(shape) for _, shape, _ in scipy.io.whosmat(self.path)) > MAX_MAT:
            raise KgzslError(f"{self.path} unpacks to more than {MAX_MAT:,} bytes. {_TOO_LARGE}")
        content = scipy.io.loadmat(self.path, variable_names=["features", "labels"])
        matrix, labels = content["features"].T, content["labels"].ravel().astype(np.int64) - 1
        splits = read_splits(self.path.with_name("att_splits.mat"))
        parts = splits.locations
        if any(
            len(rows) and not 0 <= rows.min() <= rows.max() < len(labels) for rows in parts.values()
        ):
            raise KgzslError(
                f"att_splits.mat has rows that {self.path} lacks. Use files of one data set."
            )
        if missing := sorted({"trainval_loc", "test_unseen_loc"} - parts.keys()):
            raise KgzslError(
                f"{self.path.with_name('att_splits.mat')} lacks {' and '.join(missing)}. "
                "Give xlsa17's own, which has the split."
            )
        self._splits["train"] = parts["trainval_loc"]
        tests = [parts[name] for name in ("test_seen_loc", "test_unseen_loc") if name in parts]
        self._splits["test"] = np.concatenate(tests)
        self.unseen = {splits.classes[label] for label in labels[parts["test_unseen_loc"]]}
        return matrix, labels, splits.classes


class _Slices:
    """An array in a safetensors file. Each slice maps the file anew, so that no pages pile up."""

    def __init__(self, path: Path, name: str) -> None:
        self._path = path
        self._name = name
        with safe_open(path, "pt") as file:
            self.shape = file.get_slice(name).get_shape()

    def __getitem__(self, rows: slice) -> Tensor:
        with safe_open(self._path, "pt") as file:
            return file.get_slice(self._name)[rows].clone()


class _NpzRows:
    """An array of an `.npz` file, unpacked to a temporary file that each slice maps anew."""

    def __init__(self, archive: ZipFile, name: str) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        with archive.open(name) as packed:
            is_first = npy.read_magic(packed) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            self.shape, is_by_column, self._dtype = read_header(packed)
            if self._dtype.kind not in "biuf":
                raise ValueError("the features are not numbers")
            shutil.copyfileobj(packed, self._file)
        self._file.flush()
        self._order: Literal["C", "F"] = "F" if is_by_column else "C"
        if self._file.tell() < math.prod(self.shape) * self._dtype.itemsize:
            raise ValueError("the features are cut short")

    def __getitem__(self, rows: slice) -> NDArray[np.float32]:
        whole = np.memmap(self._file, self._dtype, "r", shape=self.shape, order=self._order)
        return np.array(whole[rows], np.float32)
