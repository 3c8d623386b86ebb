"""Fit the seen classifiers to labelled photos: their class means, in a whitened space."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl.learn.linear import without_bias
from kgzsl.model.scoring import true_ranks

_SHRINKAGES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)  # in units of the mean variance
_VALIDATION_ROWS = 4096


@dataclass(frozen=True)
class Examples:
    """Photos. Those of a `Task` have unit features, and labels that are positions in its `seen`."""

    features: Tensor
    labels: Tensor

    def of(self, classes: Tensor) -> "Examples":
        """The photos of some classes, labelled by position among those."""
        rows, labels = torch.where(self.labels[:, None] == classes)
        return Examples(self.features[rows], labels)

    def to(self, device: torch.device) -> "Examples":
        return Examples(self.features.to(device), self.labels.to(device))


@dataclass(frozen=True)
class Whitening:
    """Centres features, evens out how they vary within a class, and leaves them about 1 long."""

    mean: Tensor
    matrix: Tensor  # symmetric
    shrinkage: float

    def __call__(self, features: Tensor) -> Tensor:
        return (features - self.mean) @ self.matrix

    def fold(self, rows: Tensor) -> Tensor:
        """Rows of weights and bias for whitened features, rewritten for the plain features."""
        weights = rows[:, :-1] @ self.matrix
        return torch.column_stack([weights, rows[:, -1] - weights @ self.mean])


class _Moments:
    """Running sums, which keep the memory constant however many photos there are."""

    def __init__(self, classes: int, width: int) -> None:
        self.counts = torch.zeros(classes, dtype=torch.float64)
        self.sums = torch.zeros(classes, width, dtype=torch.float64)
        self.squares = torch.zeros(width, width, dtype=torch.float64)

    def add(self, features: Tensor, labels: Tensor) -> None:
        features = features.double()
        self.counts += labels.bincount(minlength=len(self.counts))
        self.sums.index_add_(0, labels, features)
        self.squares.addmm_(features.T, features)

    @property
    def means(self) -> Tensor:
        return self.sums / self.counts.clamp(min=1)[:, None]

    def whitenings(self, shrinkages: Iterable[float]) -> Iterable[Whitening]:
        within, axes = torch.linalg.eigh((self.squares - self.sums.T @ self.means).float())
        within = within.clamp(min=0)
        means = self.means[self.counts > 0].float()
        mean = means.mean(dim=0)
        total = within / self.counts.sum() + ((means - mean) @ axes).square().mean(dim=0)
        for shrinkage in shrinkages:
            squared_gains = 1 / (within / within.mean().clamp(min=1e-6) + shrinkage)
            gains = (squared_gains / (squared_gains @ total).clamp(min=1e-12)).sqrt()
            yield Whitening(mean, axes * gains @ axes.T, shrinkage)


def fit_whitening(examples: Examples, shrinkage: float) -> Whitening:
    moments = _Moments(int(examples.labels.max()) + 1, examples.features.shape[1])
    moments.add(examples.features, examples.labels)
    (whitening,) = moments.whitenings([shrinkage])
    return whitening


@dataclass(frozen=True)
class SeenModel:
    classifiers: Tensor  # unit rows in the whitened space, with a bias of 0 appended
    whitening: Whitening
    counts: Tensor  # of photos, for each class
    examples: Examples | None


def fit_seen(batches: Iterable[tuple[Tensor, Tensor]], classes: int, keep: bool) -> SeenModel:
    """Fit in one pass. The shrinkage is chosen on held-out photos.

    `keep` holds on to all features, for a learner that trains on them.
    """
    moments, kept = None, []
    held_out: list[tuple[Tensor, Tensor]] = []
    # Every fourth photo of a class is held out, up to an even share of the validation rows.
    numbers, most = torch.zeros(classes, dtype=torch.long), 4 * max(_VALIDATION_ROWS // classes, 1)
    for features, labels in batches:
        features = normalize(features)
        moments = moments or _Moments(classes, features.shape[1])
        ordinals = numbers[labels] + (labels[:, None] == labels).tril().sum(dim=1)
        numbers += labels.bincount(minlength=classes)
        held = (ordinals % 4 == 0) & (ordinals <= most)
        moments.add(features[~held], labels[~held])
        if held.any() or not held_out:  # empty tensors would pile up, but one must be there to join
            held_out.append((features[held], labels[held]))
        kept += [(features, labels)] if keep else []
    assert moments, "the caller has checked that there are photos"
    validation = _joined(held_out)
    shrinkage = _best_shrinkage(moments, validation) if len(validation.labels) else 1.0
    moments.add(validation.features, validation.labels)
    (whitening,) = moments.whitenings([shrinkage])
    centres = normalize(whitening(moments.means.float()))
    classifiers = without_bias(centres)
    return SeenModel(classifiers, whitening, moments.counts, _joined(kept) if keep else None)


def _joined(batches: list[tuple[Tensor, Tensor]]) -> Examples:
    return Examples(*map(torch.cat, zip(*batches, strict=True)))


def _best_shrinkage(moments: _Moments, validation: Examples) -> float:
    """The largest that is within a standard error of the best: new classes prefer more."""
    trials = {}
    for whitening in moments.whitenings(_SHRINKAGES):
        scores = whitening(validation.features) @ normalize(whitening(moments.means.float())).T
        trials[whitening.shrinkage] = reciprocal_ranks(scores, validation.labels)
    best = max(trials.values(), key=lambda ranks: ranks.mean().item())
    floor = best.mean() - best.std(correction=0) / len(best) ** 0.5
    return max(shrinkage for shrinkage, ranks in trials.items() if ranks.mean() >= floor)


def reciprocal_ranks(scores: Tensor, labels: Tensor) -> Tensor:
    """1 / the true class's rank, whose mean is a steadier guide than accuracy."""
    return 1 / true_ranks(scores, labels)
