"""Fit the seen classifiers to labelled photos: their class means, in a whitened space."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl.learn.linear import without_bias
from kgzsl.learn.moments import Examples, Moments, ordinals
from kgzsl.model.scoring import true_ranks

_SHRINKAGES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)  # in units of the mean variance
_VALIDATION_ROWS = 4096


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


def _whitenings(moments: Moments, shrinkages: Iterable[float]) -> Iterable[Whitening]:
    within, axes = torch.linalg.eigh(moments.scatter.float())
    within = within.clamp(min=0)
    means = moments.means[moments.counts > 0].float()
    mean = means.mean(dim=0)
    total = within / moments.counts.sum() + ((means - mean) @ axes).square().mean(dim=0)
    for shrinkage in shrinkages:
        squared_gains = 1 / (within / within.mean().clamp(min=1e-6) + shrinkage)
        gains = (squared_gains / (squared_gains @ total).clamp(min=1e-12)).sqrt()
        yield Whitening(mean, axes * gains @ axes.T, shrinkage)


def fit_whitening(examples: Examples, shrinkage: float) -> Whitening:
    moments = Moments(int(examples.labels.max()) + 1, examples.features.shape[1])
    moments.add(examples.features, examples.labels)
    (whitening,) = _whitenings(moments, [shrinkage])
    return whitening


@dataclass(frozen=True)
class SeenModel:
    classifiers: Tensor  # unit rows in the whitened space, with a bias of 0 appended
    whitening: Whitening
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
        moments = moments or Moments(classes, features.shape[1])
        own = ordinals(labels, numbers)
        numbers += labels.bincount(minlength=classes)
        held = (own % 4 == 0) & (own <= most)
        moments.add(features[~held], labels[~held])
        if held.any() or not held_out:  # empty tensors would pile up, but one must be there to join
            held_out.append((features[held], labels[held]))
        kept += [(features, labels)] if keep else []
    assert moments, "the caller has checked that there are photos"
    validation = Examples.joined(held_out)
    shrinkage = _best_shrinkage(moments, validation) if len(validation.labels) else 1.0
    moments.add(validation.features, validation.labels)
    (whitening,) = _whitenings(moments, [shrinkage])
    centres = normalize(whitening(moments.means.float()))
    classifiers = without_bias(centres)
    return SeenModel(classifiers, whitening, Examples.joined(kept) if keep else None)


def _best_shrinkage(moments: Moments, validation: Examples) -> float:
    """The largest that is within a standard error of the best: new classes prefer more."""
    trials = {}
    for whitening in _whitenings(moments, _SHRINKAGES):
        scores = whitening(validation.features) @ normalize(whitening(moments.means.float())).T
        trials[whitening.shrinkage] = reciprocal_ranks(scores, validation.labels)
    best = max(trials.values(), key=lambda ranks: ranks.mean().item())
    floor = best.mean() - best.std(correction=0) / len(best) ** 0.5
    return max(shrinkage for shrinkage, ranks in trials.items() if ranks.mean() >= floor)


def reciprocal_ranks(scores: Tensor, labels: Tensor) -> Tensor:
    """1 / the true class's rank, whose mean is a steadier guide than accuracy."""
    return 1 / true_ranks(scores, labels)
