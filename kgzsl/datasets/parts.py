"""The work of `embed` in parts: each is saved once it is done, and all are joined at the end."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from typing import BinaryIO

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from kgzsl._util.errors import KgzslError
from kgzsl.datasets.photos import PhotoSet
from kgzsl.encoders.batches import Batch

Part = tuple[str, list[Path]]  # a name, and photos

_LARGEST = 1024  # photos, which is the most work that an interruption loses
_ARRAYS = {"labels": ("I64", 8), "features": ("F32", 4), "images": ("U8", 1)}  # type and bytes


def is_embedding(path: Path) -> bool:
    """Whether `embed` wrote this file."""
    try:
        with safe_open(path, "np") as file:
            has_metadata = set(file.metadata() or ()) >= {"backbone", "classes"}
            return has_metadata and set(file.keys()) == set(_ARRAYS)
    except SafetensorError:
        return False


class Parts:
    """A hidden folder beside `output`. A part's name is a digest of all that it depends on."""

    def __init__(self, data: PhotoSet, backbone: str, output: Path) -> None:
        self.photos = data.count(data.names)
        self._data = data
        self._labels = {name: number for number, name in enumerate(data.names)}
        self._metadata = {"backbone": backbone, "classes": json.dumps(data.names)}
        self._output = output
        self._folder = output.with_name(f".{output.name}.parts")
        self._names: list[str] = []

    def __iter__(self) -> Iterator[Part]:
        """Small jobs have small parts, so that several workers can share them."""
        photos = self._data.photos(self._data.names)
        size = min(8 * (self.photos // 256 + 1), _LARGEST)
        common = hashlib.sha256(json.dumps(self._metadata).encode())
        self._names = []
        for paths in batched(photos, size):
            digest = common.copy()
            for path in paths:
                stat = path.stat() if path.exists() else path.lstat()
                facts = str(path), self._data.name_of(path), stat.st_size, stat.st_mtime_ns
                digest.update(ascii(facts).encode())
            self._names.append(digest.hexdigest()[:32])
            yield self._names[-1], list(paths)

    def count_done(self) -> int:
        """How many photos an interrupted call has finished."""
        if not self._folder.exists():
            return 0
        return sum(len(paths) for name, paths in self if self.is_done(name, paths))

    def is_done(self, name: str, paths: list[Path]) -> bool:
        """A part with a broken photo is not, since that may be readable now."""
        try:
            return self._shapes(name)["labels"] == [len(paths)]
        except (OSError, SafetensorError):
            return False

    def save(self, name: str, batch: Batch[Path]) -> None:
        names = "".join(f"{os.path.relpath(path, self._data.folder)}\0" for path in batch.photos)
        labels = [self._labels[self._data.name_of(path)] for path in batch.photos]
        arrays = {
            "labels": np.array(labels, np.int64),
            "features": batch.features.numpy(),
            "images": np.frombuffer(os.fsencode(names), np.uint8),
        }
        with self._writing(self._folder / name) as file:
            file.write(save(arrays))

    def join(self) -> int:
        """Write the output, and return its number of rows.

        safetensors' own writer would need all rows in memory, so this one appends them.
        """
        shapes: dict[str, list[int]] = {}
        for part in map(self._shapes, self._names):
            for array, (rows, *width) in part.items() if part["labels"][0] else ():
                shapes[array] = [shapes.get(array, [0])[0] + rows, *width]
        header: dict[str, object] = {"__metadata__": self._metadata}
        end = 0
        for array, (kind, size) in _ARRAYS.items():
            start, end = end, end + size * int(np.prod(shapes[array]))
            header[array] = {"dtype": kind, "shape": shapes[array], "data_offsets": [start, end]}
        text = json.dumps(header).encode()
        text += b" " * (-len(text) % 8)
        with self._writing(self._output) as output:
            output.write(len(text).to_bytes(8, "little") + text)
            for array in _ARRAYS:
                for name in self._names:
                    with safe_open(self._folder / name, "np") as file:
                        output.write(file.get_tensor(array).tobytes())
        shutil.rmtree(self._folder)
        return shapes["labels"][0]

    @contextmanager
    def _writing(self, target: Path) -> Iterator[BinaryIO]:
        """A file that takes the name `target` once it is whole and on disk."""
        draft = self._folder / "draft"
        try:
            self._folder.mkdir(exist_ok=True)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise KgzslError(
                f"Cannot write {self._output}: {error.strerror}. Check its folder's permissions "
                "and free space, and run the command again to resume."
            ) from error

    def _shapes(self, name: str) -> dict[str, list[int]]:
        with safe_open(self._folder / name, "np") as file:
            return {array: file.get_slice(array).get_shape() for array in _ARRAYS}
