"""What all labelled data has in common, and how its names become classes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Literal

import torch
from torch import Tensor

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.local_files import content_of
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl._util.tables import read_records
from kgzsl.defaults import UNKNOWN_BACKBONE
from kgzsl.store import ClassRef
from kgzsl.store.names import name_key
from kgzsl.store.vocab import is_synset

Purpose = Literal["train", "test"]

UNLABELLED = ""  # the one name of photos that have no labels


class Dataset(ABC):
    """Photos or their features, each under the name of a class as the data spells it."""

    path: Path
    names: list[str]
    backbone: str | None = None  # the one that made the features, where the file says so
    unseen: Collection[str] = ()  # the names that the data's own split keeps for testing
    blanks: Collection[str] = ()  # the names that mean no class, unless the user has such a one
    unreadable: list[str]  # a message for each broken photo that `batches` came across

    @abstractmethod
    def batches(
        self, names: Collection[str], purpose: Purpose, backbone: str, device: torch.device
    ) -> Iterator[tuple[Tensor, list[str]]]:
        """The features under `names`, a few rows at a time, with each row's name."""

    def require_backbone(self, name: str) -> None:
        """Refuse features that another backbone made."""
        if self.backbone and content_of(name) not in (content_of(self.backbone), UNKNOWN_BACKBONE):
            raise KgzslError(
                f"{self.path} holds features of {self.backbone}, not of {name}. "
                f"Compute them again with `kgzsl embed --backbone {name}`."
            )

    def classes(
        self, labels: StrPath | None, find: Callable[[str], ClassRef]
    ) -> dict[str, ClassRef]:
        """The class of each name. `labels`, a table of `name` and `wnid`, limits the names."""
        classes = {}
        targets = self._mapped(labels) if labels else {name: name for name in self.names}
        for name, target in targets.items():
            if target in self.blanks and not _is_users(target, find):
                log.warning("Leaving out the photos of %s that are %s", self.path, name)
                continue
            try:
                classes[name] = find(target)
            except KgzslError as error:
                raise KgzslError(
                    f"Cannot tell the class of {name} in {self.path}. "
                    f"Rename it, or map it with --labels. {error}"
                ) from error
        return classes

    def _mapped(self, labels: StrPath) -> dict[str, str]:
        records = read_records(labels, ["name", "wnid"])
        if not records or not all(row["name"] and row["wnid"] for row in records):
            raise KgzslError(f"{labels} needs rows that each have a name and a wnid. Fill them in.")
        by_key = {name_key(name): name for name in self.names}
        if missing := [row["name"] for row in records if name_key(row["name"]) not in by_key]:
            raise KgzslError(f"{self.path} has nothing for {some(missing)}. Correct {labels}.")
        mapped: dict[str, str] = {}
        for row in records:  # the exact name first, since "1.10" and "11.0" have one key
            name = row["name"] if row["name"] in self.names else by_key[name_key(row["name"])]
            if mapped.setdefault(name, row["wnid"]) != row["wnid"]:
                raise KgzslError(f"{labels} gives {row['name']} two classes. Keep one of its rows.")
        return mapped


def _is_users(name: str, find: Callable[[str], ClassRef]) -> bool:
    try:
        return not is_synset(find(name).node)
    except KgzslError:
        return False
