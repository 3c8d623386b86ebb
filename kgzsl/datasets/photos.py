"""Labelled photos: in a folder for each class, or listed one by one."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import torch
from torch import Tensor

from kgzsl._util.errors import some
from kgzsl._util.progress import log
from kgzsl.datasets.dataset import Dataset, Purpose
from kgzsl.encoders.batches import embed_photos
from kgzsl.encoders.finding import is_photo, is_visible, photos_under


class PhotoSet(Dataset):
    folder: Path  # where the photos' names start, in a file of their features

    @abstractmethod
    def photos(self, names: Collection[str]) -> Iterator[Path]:
        """The photos under these names, always in one order."""

    @abstractmethod
    def name_of(self, photo: Path) -> str: ...

    def count(self, names: Collection[str]) -> int:
        return sum(1 for _ in self.photos(names))

    def batches(
        self, names: Collection[str], purpose: Purpose, backbone: str, device: torch.device
    ) -> Iterator[tuple[Tensor, list[str]]]:
        photos, count = self.photos(names), self.count(names)
        for batch in embed_photos(backbone, device, photos, count, self.unreadable):
            yield batch.features, list(map(self.name_of, batch.photos))


class PhotoFolders(PhotoSet):
    """The folders are read as they are needed, so that any number of photos fits in memory."""

    def __init__(self, path: Path) -> None:
        self.path = self.folder = path
        folders = subfolders(path)
        self._folders = {folder.resolve() for folder in folders}
        self.names = sorted(folder.name for folder in folders if any(self._under(folder.name)))
        self.unreadable = []
        loose = (child.name for child in path.iterdir() if is_visible(child.name))
        if self.names and (stray := sorted(filter(is_photo, loose))):
            log.warning("Leaving out %s in %s: it is in no class's folder", some(stray), path)
        if self.names and (empty := sorted({folder.name for folder in folders} - set(self.names))):
            log.warning("Leaving out %s in %s: it holds no photos", some(empty), path)

    def photos(self, names: Collection[str]) -> Iterator[Path]:
        return (path for name in sorted(names) for path in self._under(name))

    def name_of(self, photo: Path) -> str:
        return photo.parts[len(self.path.parts)]

    def _under(self, name: str) -> Iterator[Path]:
        return photos_under(self.path / name, self._folders)


class PhotoList(PhotoSet):
    """The photos come in the order that they would have in folders, which gives the same run."""

    def __init__(self, path: Path, folder: Path, labels: Mapping[Path, str]) -> None:
        self.path, self.folder = path, folder
        self._labels = dict(sorted(labels.items(), key=lambda pair: pair[::-1]))
        self.names = sorted(set(labels.values()))
        # That is what camera traps' data sets call a frame without an animal.
        self.blanks = {name for name in self.names if name.casefold() in ("empty", "blank")}
        self.unreadable = []

    def photos(self, names: Collection[str]) -> Iterator[Path]:
        wanted = set(names)
        return (photo for photo, name in self._labels.items() if name in wanted)

    def name_of(self, photo: Path) -> str:
        return self._labels[photo]


def subfolders(folder: Path) -> list[Path]:
    return sorted(child for child in folder.iterdir() if is_visible(child.name) and child.is_dir())
