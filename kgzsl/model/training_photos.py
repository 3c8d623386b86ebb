"""Recognise the photos that a run learned from, by their features."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
import torch
from pyoxigraph import NamedNode
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl._util.traversal import grouped
from kgzsl.model.scoring import digests
from kgzsl.model.stored import load_arrays
from kgzsl.store import KnowledgeStore, Run
from kgzsl.store.examples import of_backbone, stored_examples

_SKETCH_WIDTH = 32  # which keeps a distance to within about an eighth
# The same photo, computed in another precision, lies within this share of the typical distance
# between two photos. Two frames of one scene lie several times as far apart.
_SAME = 0.05
_CHUNK = 2**14


@dataclass(frozen=True)
class TrainingPhotos:
    """A short sketch of each photo's features, and a digest of its class."""

    sketches: Tensor
    classes: Tensor

    @classmethod
    def of(cls, features: Tensor, classes: Tensor) -> Self:
        return cls(_sketch(features).half(), classes)

    @classmethod
    def joined(cls, parts: Sequence["TrainingPhotos"]) -> Self:
        sketches = [torch.empty(0, _SKETCH_WIDTH).half(), *(part.sketches for part in parts)]
        return cls(torch.cat(sketches), torch.cat([digests([]), *(p.classes for p in parts)]))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Tensor]) -> Self:
        found = "sketches" in arrays
        return cls(arrays["sketches"], arrays["sketch_classes"]) if found else cls.joined([])

    def arrays(self) -> dict[str, Tensor]:
        own = {"sketches": self.sketches, "sketch_classes": self.classes}
        return own if len(self.classes) else {}

    def recognises(self, features: Tensor, nodes: Sequence[NamedNode]) -> Tensor:
        """For each photo, and its class: whether it is one of that class's training photos."""
        found, sketches = torch.zeros(len(features), dtype=torch.bool), _sketch(features).double()
        classes = class_digests(nodes)
        for key in classes[torch.isin(classes, self._distinct)].unique():
            rows = classes == key
            for chunk in self.sketches[self.classes == key].split(_CHUNK):
                nearest = torch.cdist(sketches[rows], chunk.double()).amin(dim=1)
                found[rows] |= nearest <= self._tolerance
        return found

    @cached_property
    def _distinct(self) -> Tensor:
        return self.classes.unique()

    @cached_property
    def _tolerance(self) -> float:
        sample = self.sketches[:: len(self.sketches) // _CHUNK + 1].float()
        typical = (2 * sample.var(dim=0, correction=0).sum()).sqrt().item()
        return max(_SAME * typical, torch.finfo(torch.half).eps)


def training_photos(run: Run) -> TrainingPhotos:
    """Those that it was trained on, and those that `add` was given."""
    added = [
        TrainingPhotos.of(features, class_digests([node]).expand(len(features)))
        for node, features in example_photos(run.store, run.backbone).items()
    ]
    return TrainingPhotos.joined([TrainingPhotos.from_arrays(load_arrays(run)), *added])


def class_digests(nodes: Iterable[NamedNode]) -> Tensor:
    return digests(node.value for node in nodes)


def example_photos(store: KnowledgeStore, backbone: str) -> dict[NamedNode, Tensor]:
    """The features of the photos that `add` was given, with this backbone, by class."""
    examples = of_backbone(stored_examples(store), backbone)
    rows = grouped((each.source.ref.node, each.features) for each in examples)
    return {node: torch.from_numpy(np.stack(own)) for node, own in rows.items()}


def _sketch(features: Tensor) -> Tensor:
    return normalize(features) @ _projection(features.shape[1])


@cache
def _projection(width: int) -> Tensor:
    """Random directions. NumPy promises never to change this generator's numbers."""
    numbers = np.random.RandomState(0).standard_normal((width, _SKETCH_WIDTH))
    return torch.from_numpy(numbers / _SKETCH_WIDTH**0.5).float()
