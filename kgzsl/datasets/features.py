"""Features that were computed before: safetensors, `.npz`, or xlsa17's `res101.mat`."""

import json
import math
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from scipy.io import loadmat, whosmat
from scipy.io.matlab import MatReadError
from torch import Tensor

from kgzsl.datasets.dataset import Dataset, Purpose
from kgzsl.errors import KgzslError
from kgzsl.sources.xlsa import read_splits
from kgzsl.tables import limit_unpacked

MAX_UNPACKED = 2**33  # of the formats that are read whole
_TOO_LARGE = "Save the features as safetensors, which are read in slices."
_BATCH = 2048


class FeatureFile(Dataset):
    """A matrix `features` with a row for each photo, and the `labels` of the rows.

    Labels are names, or positions in a list `classes`. A safetensors file is read in slices.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unreadable = []
        self._splits: dict[Purpose, NDArray[np.int64]] = {}
        readers = {".safetensors": self._safetensors, ".npz": self._npz, ".mat": self._xlsa}
        if path.suffix.lower() not in readers:
            raise KgzslError(
                f"{path} is neither a folder of classes nor a file of features. "
                "Give a folder, or a .safetensors, .npz or .mat file."
            )
        try:
            self._matrix, shape, labels, classes = readers[path.suffix.lower()]()
            labels = np.asarray(labels).ravel()
            if labels.dtype.kind in "US":
                classes, labels = np.unique(labels.astype(str), return_inverse=True)
            if (labels % 1 != 0).any():
                raise ValueError("a label is neither a name nor a whole number")
            self._labels = labels.astype(np.int64)
            self._classes: list[str] = np.asarray(classes).astype(str).ravel().tolist()
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            MemoryError,
            zlib.error,
            EOFError,
            MatReadError,
            NotImplementedError,
            BadZipFile,
            SafetensorError,
        ) as error:
            raise KgzslError(
                f"Cannot read features from {path}: {error}. It needs the arrays `features` and "
                "`labels`, as `kgzsl embed` writes them, and no pickled objects."
            ) from error
        if len(shape) != 2 or shape[0] != len(labels) or not all(shape):
            raise KgzslError(
                f"{path} has {len(labels)} labels for features of the shape {tuple(shape)}. "
                "Save one row of features for each label."
            )
        if self._labels.min() < 0 or self._labels.max() >= len(self._classes):
            raise KgzslError(
                f"The labels of {path} are not positions in its {len(self._classes)} `classes`. "
                "Save the labels as class names, or add the list of names as `classes`."
            )
        self.names = sorted({self._classes[label] for label in np.unique(self._labels)})

    def batches(
        self, names: Collection[str], purpose: Purpose, backbone: str, device: torch.device
    ) -> Iterator[tuple[Tensor, list[str]]]:
        wanted = np.isin(self._classes, list(names))[self._labels]
        if purpose in self._splits:
            wanted &= np.isin(np.arange(len(wanted)), self._splits[purpose])
        for start in range(0, len(wanted), _BATCH):
            stop = min(start + _BATCH, len(wanted))
            if len(rows := np.flatnonzero(wanted[start:stop])):
                features = torch.as_tensor(self._matrix(start, stop))[rows].float()
                if len(broken := rows[~features.isfinite().all(dim=1).numpy()]):
                    raise KgzslError(
                        f"Row {start + broken[0] + 1} of {self.path} has a NaN or an infinity. "
                        "Compute its features again, or remove it."
                    )
                yield features, [self._classes[label] for label in self._labels[start + rows]]

    def _safetensors(self) -> tuple[Any, ...]:
        def rows(start: int, stop: int) -> Tensor:  # maps the file anew, so that no pages pile up
            with safe_open(self.path, "pt") as file:
                return file.get_slice("features")[start:stop].clone()

        with safe_open(self.path, "pt") as file:
            metadata = file.metadata() or {}
            self.backbone = metadata.get("backbone")
            classes = json.loads(metadata.get("classes", "[]"))
            return rows, file.get_slice("features").get_shape(), file.get_tensor("labels"), classes

    def _npz(self) -> tuple[Any, ...]:
        limit_unpacked(self.path, MAX_UNPACKED, _TOO_LARGE)
        with np.load(self.path, allow_pickle=False) as file:
            matrix = file["features"].astype(np.float32, copy=False)
            self.backbone = str(file["backbone"].item()) if "backbone" in file else None
            return lambda a, b: matrix[a:b], matrix.shape, file["labels"], file.get("classes", [])

    def _xlsa(self) -> tuple[Any, ...]:
        """Features are columns there, and labels count from 1."""
        if sum(8 * math.prod(shape) for _, shape, _ in whosmat(self.path)) > MAX_UNPACKED:
            raise KgzslError(
                f"{self.path} unpacks to more than {MAX_UNPACKED:,} bytes. {_TOO_LARGE}"
            )
        content = loadmat(self.path, variable_names=["features", "labels"])
        matrix, labels = content["features"].T, content["labels"].ravel().astype(np.int64) - 1
        splits = read_splits(self.path.with_name("att_splits.mat"))
        parts = splits.locations
        if any(
            len(rows) and not 0 <= rows.min() <= rows.max() < len(labels) for rows in parts.values()
        ):
            raise KgzslError(
                f"att_splits.mat has rows that {self.path} lacks. Use files of one data set."
            )
        self._splits["train"] = parts["trainval_loc"]
        self._splits["test"] = np.concatenate([parts["test_seen_loc"], parts["test_unseen_loc"]])
        self.unseen = {splits.classes[label] for label in labels[parts["test_unseen_loc"]]}
        return lambda a, b: matrix[a:b], matrix.shape, labels, splits.classes
