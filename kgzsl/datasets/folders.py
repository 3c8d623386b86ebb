"""Labelled photos: one folder for each class."""

from collections.abc import Collection, Iterator
from pathlib import Path

import torch
from torch import Tensor

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl.datasets.dataset import Dataset, Purpose
from kgzsl.encoders.batches import embed_photos
from kgzsl.encoders.finding import is_visible, photos_under


class PhotoFolders(Dataset):
    def __init__(self, path: Path) -> None:
        self.path = path
        folders = [child for child in path.iterdir() if child.is_dir() and is_visible(child.name)]
        self._folders = {folder.resolve() for folder in folders}
        self.names = sorted(folder.name for folder in folders if any(self._under(folder.name)))
        self.unreadable = []
        if not self.names:
            raise KgzslError(f"{path} has no folders of photos. Give it one folder for each class.")
        if empty := sorted({folder.name for folder in folders} - set(self.names)):
            log.warning("Leaving out %s in %s: it holds no photos", some(empty), path)

    def batches(
        self, names: Collection[str], purpose: Purpose, backbone: str, device: torch.device
    ) -> Iterator[tuple[Tensor, list[str]]]:
        photos, count = self.photos(names), self.count(names)
        for batch in embed_photos(backbone, device, photos, count, self.unreadable):
            yield batch.features, list(map(self.name_of, batch.photos))

    def photos(self, names: Collection[str]) -> Iterator[Path]:
        return (path for name in sorted(names) for path in self._under(name))

    def count(self, names: Collection[str]) -> int:
        return sum(1 for _ in self.photos(names))

    def name_of(self, photo: Path) -> str:
        return photo.parts[len(self.path.parts)]

    def _under(self, name: str) -> Iterator[Path]:
        return photos_under(self.path / name, self._folders)
