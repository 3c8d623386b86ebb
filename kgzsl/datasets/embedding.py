"""Compute the features of labelled photos once, and save them."""

import hashlib
import json
import os
import shutil
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file

from kgzsl import defaults
from kgzsl.datasets.cluster import check_cluster, cluster_batches
from kgzsl.datasets.folders import PhotoFolders
from kgzsl.devices import choose_device
from kgzsl.encoders.backbone import Backbone, report
from kgzsl.encoders.photos import photos_under
from kgzsl.encoders.pretrained import full_name
from kgzsl.errors import KgzslError
from kgzsl.paths import StrPath
from kgzsl.progress import log, track


@dataclass(frozen=True)
class Embedding:
    """What `embed` wrote."""

    path: Path
    photos: int
    backbone: str
    unreadable: list[str]

    def __repr__(self) -> str:
        return f"Wrote the {self.backbone} features of {self.photos:,} photos to {self.path}"


def embed(
    folder: StrPath,
    output: StrPath,
    *,
    backbone: str = defaults.BACKBONE,
    device: str = "auto",
    workers: int | None = None,
    ray: str | None = None,
) -> Embedding:
    """Save the features of a folder of class folders as safetensors, tagged with the backbone.

    Rows go to disk as they are computed, and an interrupted call resumes where it stopped.
    `workers` spreads the work over that many Ray workers: on this machine, or on the cluster at
    the address `ray`, whose machines must all see `folder` at the same path.
    """
    check_cluster(workers, ray)
    output = Path(output)
    if output.suffix != ".safetensors" or not output.parent.is_dir():
        raise KgzslError(f"Cannot write {output}. Give a .safetensors file in an existing folder.")
    if not Path(folder).is_dir():
        raise KgzslError(f"{folder} is not a folder. Give one that has a folder for each class.")
    data, backbone = PhotoFolders(Path(folder).absolute()), full_name(backbone)
    photos = [str(photo) for name in data.names for photo in photos_under(data.path / name)]
    journal = _Journal(output, backbone, photos)
    done = journal.positions()
    if len(done):
        log.info("Resuming after %d photos", len(done))
    position = {photos[n]: int(n) for n in np.setdiff1d(np.arange(len(photos)), done)}
    if workers and position:
        batches = cluster_batches(list(position), backbone, device, workers, ray)
    else:
        batches = Backbone(backbone, choose_device(device)).batches(map(Path, position))

    def saved() -> Iterator[object]:
        for batch in batches:
            report(batch, data.unreadable, len(photos))
            if batch.paths:
                journal.append([position[str(photo)] for photo in batch.paths], batch.features)
            yield from (*batch.paths, *batch.broken)

    with closing(batches):
        deque(track(saved(), "Reading photos", len(position)), maxlen=0)
    start = len(str(data.path / "_")) - 1
    names = [photos[number][start:] for number in np.sort(journal.positions())]
    label = {name: number for number, name in enumerate(data.names)}
    tensors = {
        "features": journal.features(),
        "labels": torch.tensor([label[name.partition(os.sep)[0]] for name in names]),
        "images": torch.frombuffer(bytearray(os.fsencode("\0".join(names))), dtype=torch.uint8),
    }
    draft = journal.folder / output.name
    save_file(tensors, draft, {"backbone": backbone, "classes": json.dumps(data.names)})
    draft.replace(output)
    shutil.rmtree(journal.folder)
    return Embedding(output, len(names), backbone, data.unreadable)


class _Journal:
    """Rows of features, appended to a hidden folder whose name changes with the photos."""

    def __init__(self, output: Path, backbone: str, photos: Sequence[str]) -> None:
        digest = hashlib.sha256(backbone.encode())
        for photo in map(Path, photos):
            stat = photo.lstat()
            digest.update(ascii((str(photo.resolve()), stat.st_size, stat.st_mtime_ns)).encode())
        self.folder = output.with_name(f".{output.name}.{digest.hexdigest()[:12]}")
        self._rows, self._index = self.folder / "rows", self.folder / "index"

    def _entries(self) -> Any:
        """A photo's position and its row's width, for each row that was written whole."""
        if not self._index.exists():
            return np.empty((0, 2), np.int64)
        count = self._index.stat().st_size // 16
        return np.fromfile(self._index, np.int64, 2 * count).reshape(-1, 2)

    def positions(self) -> Any:
        return self._entries()[:, 0]

    def append(self, positions: list[int], features: torch.Tensor) -> None:
        self.folder.mkdir(exist_ok=True)
        self._rows.touch()
        self._index.touch()
        count, width = self._index.stat().st_size // 16, features.shape[1]
        entries = np.array([(position, width) for position in positions], np.int64)
        # The index is written last, so whatever an interruption left beyond it is overwritten.
        for path, offset, array in [
            (self._rows, count * width * 4, features.numpy()),
            (self._index, count * 16, entries),
        ]:
            with path.open("r+b") as file:
                file.seek(offset)
                file.write(array.tobytes())

    def features(self) -> torch.Tensor:
        """All rows in the order of the photos, mapped from disk."""
        entries = self._entries()
        shape, order = (len(entries), entries[0, 1]), entries[:, 0].argsort()
        rows = np.memmap(self._rows, np.float32, "r+", shape=shape)
        if (np.diff(order) == 1).all():
            return torch.from_numpy(rows)
        ordered = np.memmap(self.folder / "ordered", np.float32, "w+", shape=shape)
        return torch.from_numpy(rows.take(order, axis=0, out=ordered, mode="clip"))  # unbuffered
