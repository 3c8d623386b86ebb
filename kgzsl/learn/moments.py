"""Sums over labelled photos, which keep the memory constant however many there are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import normalize

_SAMPLE_ROWS = 4096  # enough to fit a few settings on, in a second or two
_SAMPLE_PER_CLASS = (2, 32)  # the least, so that one can be held out, and the most


@dataclass(frozen=True)
class Examples:
    """Photos. Those of a `Task` have unit features, and labels that are positions in its `seen`."""

    features: Tensor
    labels: Tensor

    @classmethod
    def joined(cls, batches: Iterable[tuple[Tensor, Tensor]]) -> Self:
        return cls(*map(torch.cat, zip(*batches, strict=True)))

    def of(self, classes: Tensor) -> "Examples":
        """The photos of some classes, labelled by position among those."""
        rows, labels = torch.where(self.labels[:, None] == classes)
        return Examples(self.features[rows], labels)

    def to(self, device: torch.device) -> "Examples":
        return Examples(self.features.to(device), self.labels.to(device))


class Moments:
    """For each class a count and a sum, and over all classes the sum of outer products."""

    ARRAYS = ("photo_classes", "photo_counts", "photo_sums", "photo_squares")

    def __init__(self, classes: int, width: int) -> None:
        self.counts = torch.zeros(classes, dtype=torch.float64)
        self.sums = torch.zeros(classes, width, dtype=torch.float64)
        self.squares = torch.zeros(width, width, dtype=torch.float64)

    def add(self, features: Tensor, labels: Tensor) -> Self:
        features = features.double()
        self.counts += labels.bincount(minlength=len(self.counts))
        self.sums.index_add_(0, labels, features)
        self.squares.addmm_(features.T, features)
        return self

    def arrays(self, classes: Tensor) -> dict[str, Tensor]:
        """For a run to keep. `classes` has a digest of each class."""
        shown = self.counts > 0
        own = classes[shown], self.counts[shown], self.sums[shown], self.squares
        return dict(zip(self.ARRAYS, own, strict=True))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Tensor], classes: Tensor) -> Self | None:
        """In the order of `classes`, which may have gained some and lost some.

        The scatter of those that are lost cannot be told from the others', so it is scaled down.
        """
        if "photo_classes" not in arrays:
            return None
        keys, counts, sums, squares = (arrays[name] for name in cls.ARRAYS)
        moments = cls(len(classes), len(squares))
        kept, rows = torch.where(keys[:, None] == classes)
        moments.counts[rows], moments.sums[rows] = counts[kept], sums[kept]
        moments.squares = squares
        if len(kept) < len(keys):
            scatter = squares - sums.T @ (sums / counts[:, None])
            share = (counts[kept] - 1).sum() / (counts - 1).sum().clamp(min=1)
            moments.squares = share * scatter + moments.sums.T @ moments.means
        return moments

    @property
    def means(self) -> Tensor:
        return self.sums / self.counts.clamp(min=1)[:, None]

    @property
    def scatter(self) -> Tensor:
        """The sum of outer products around each class's mean."""
        return self.squares - self.sums.T @ self.means


def ordinals(labels: Tensor, counts: Tensor) -> Tensor:
    """Each photo's number within its class, from 1, after `counts` earlier photos of each.

    >>> ordinals(torch.tensor([1, 0, 1]), torch.tensor([0, 5])).tolist()
    [6, 1, 7]
    """
    in_order, order = labels.sort(stable=True)
    within = torch.arange(len(labels)) - torch.searchsorted(in_order, in_order)
    return counts.long()[labels] + 1 + within[order.argsort()]


class Sampler:
    """Keeps a random sample of each class's photos as they pass."""

    def __init__(self, classes: int) -> None:
        least, most = _SAMPLE_PER_CLASS
        self._each = min(max(_SAMPLE_ROWS // classes, least), most)
        self._none_before = torch.zeros(classes)
        self._generator = torch.Generator().manual_seed(0)
        self._draws = torch.empty(0)  # a random number for each sampled photo; the lowest stay
        self.sample: Examples | None = None

    def add(self, features: Tensor, labels: Tensor) -> None:
        earlier = [(self.sample.features, self.sample.labels)] if self.sample else []
        new = torch.rand(len(labels), generator=self._generator)
        pool = Examples.joined([*earlier, (normalize(features), labels)])
        draws, order = torch.cat([self._draws, new]).sort()
        kept = ordinals(pool.labels[order], self._none_before) <= self._each
        self.sample = Examples(pool.features[order[kept]], pool.labels[order[kept]])
        self._draws = draws[kept]


def moments_of(batches: Iterable[tuple[Tensor, Tensor]], classes: int) -> Moments | None:
    """Of the photos' unit features."""
    moments = None
    for features, labels in batches:
        moments = (moments or Moments(classes, features.shape[1])).add(normalize(features), labels)
    return moments
