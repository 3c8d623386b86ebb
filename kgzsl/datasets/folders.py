"""Labelled photos: one folder for each class."""

from collections.abc import Collection, Iterator
from pathlib import Path

import torch
from torch import Tensor

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl.datasets.dataset import Dataset, Purpose
from kgzsl.encoders.backbone import Backbone
from kgzsl.encoders.photos import is_visible, photos_under


class PhotoFolders(Dataset):
    def __init__(self, path: Path) -> None:
        self.path = path
        folders = [child for child in path.iterdir() if child.is_dir() and is_visible(child.name)]
        self.names = sorted(folder.name for folder in folders if any(photos_under(folder)))
        self.unreadable = []
        if not self.names:
            raise KgzslError(f"{path} has no folders of photos. Give it one folder for each class.")
        if empty := sorted({folder.name for folder in folders} - set(self.names)):
            log.warning("Leaving out %s in %s: it holds no photos", some(empty), path)

    def batches(
        self, names: Collection[str], purpose: Purpose, backbone: str, device: torch.device
    ) -> Iterator[tuple[Tensor, list[str]]]:
        network = Backbone(backbone, device)
        for batch in network.embed(self.photos(names), self.count(names), self.unreadable):
            yield batch.features, list(map(self.name_of, batch.paths))

    def photos(self, names: Collection[str]) -> Iterator[Path]:
        return (path for name in sorted(names) for path in photos_under(self.path / name))

    def count(self, names: Collection[str]) -> int:
        return sum(1 for _ in self.photos(names))

    def name_of(self, photo: Path) -> str:
        return photo.parts[len(self.path.parts)]
