"""Fit the blend's weights on seen classes and photos that are held out."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from kgzsl.learn.loop import fit_logs
from kgzsl.learn.methods.blend.process import Relations, expected_photos, precision
from kgzsl.learn.moments import Examples, Moments, ordinals
from kgzsl.model.blend import directions

_FOLDS = 4
_USUAL = (50.0, 0.5, 4.0)  # the three weights that a fit starts from
_SHRINKAGES = (0.6, 0.3, 0.9)  # the first is the default, and wins ties
_MOST_CLASSES = 256  # which bounds the time and memory for a large set
_FEWEST_CLASSES = 4  # with fewer, a fold tells nothing
_PRIOR_PHOTOS = 4.0  # as how many photos the usual weights count against the held-out ones


@dataclass(frozen=True)
class Settings:
    """The defaults serve where there are too few photos to hold out."""

    text_weight: float = 70.0
    photo_weight: float = 0.3
    allowance: float = 0.0
    shrinkage: float = _SHRINKAGES[0]


@dataclass(frozen=True)
class _Trial:
    """Photos that a fold did not learn from."""

    terms: Tensor  # photos by classes by the three terms of a score
    labels: Tensor
    is_unseen: Tensor  # whether the photo's whole class was held out


def fit_settings(relations: Relations, sample: Examples, unseen: int) -> Settings:
    """The settings under which the held-out photos' own classes are likeliest.

    So a softmax of the scores is calibrated. `unseen` counts the most specific classes that have
    no photos, which the held-out classes stand for.
    """
    if relations.seen < _FEWEST_CLASSES:
        return Settings()
    share = _unseen_share(relations.seen, unseen)
    trials = zip(_SHRINKAGES, zip(*_trials(relations, sample), strict=True), strict=True)
    return min((_fit(*pair, share) for pair in trials), key=lambda fit: fit[0])[1]


def _unseen_share(seen: int, unseen: int) -> float:
    """How much the held-out classes' photos count: at most as much as the kept classes'.

    The more unseen classes there are, the less each may be favoured, or together they would take
    the seen ones' photos. With none, a little still counts for those that `add` may bring.
    """
    return min(max(0.75 * seen / (seen + unseen), 0.1), 0.5) if unseen else 0.05


def _trials(relations: Relations, sample: Examples) -> Iterator[list[_Trial]]:
    """For each fold, a trial at each shrinkage. A fold lacks some classes, and some of each's."""
    classes = torch.randperm(relations.seen)[:_MOST_CLASSES]
    own = sample.of(classes)
    x, texts, labels = own.features, relations.texts[classes], own.labels
    numbers = ordinals(labels, torch.zeros(len(classes)))
    has_several = labels.bincount(minlength=len(classes))[labels] > 1
    for fold in range(_FOLDS):
        is_unseen = labels % _FOLDS == fold
        held = is_unseen | (has_several & (numbers % _FOLDS == fold))
        moments = Moments(relations.seen, x.shape[1]).add(x[~held], classes[labels[~held]])
        expected = expected_photos(relations, classes, moments)
        offsets, trials = expected.offsets(texts), []
        for shrinkage in _SHRINKAGES:
            pulls = directions(offsets, precision(moments, shrinkage))
            towards = (x[held] - expected.centre) @ pulls.T
            terms = [x[held] @ texts.T, towards, expected.variances.expand_as(towards)]
            trials.append(_Trial(torch.stack(terms, dim=-1), labels[held], is_unseen[held]))
        yield trials


def _fit(shrinkage: float, trials: tuple[_Trial, ...], share: float) -> tuple[float, Settings]:
    """The loss, and the settings. Each weight is its usual value times a fitted positive factor."""
    usual = torch.tensor(_USUAL)
    terms = torch.cat([trial.terms for trial in trials]) * usual
    labels = torch.cat([trial.labels for trial in trials])
    sides = torch.cat([trial.is_unseen for trial in trials]).long()
    weights = torch.tensor([1 - share, share])[sides] / sides.bincount()[sides]
    logs = torch.zeros(len(usual), requires_grad=True)

    def loss() -> Tensor:
        losses = cross_entropy(terms @ logs.exp(), labels, reduction="none")
        return losses @ weights + _PRIOR_PHOTOS * logs.square().sum() / (2 * len(labels))

    least = fit_logs([logs], loss, steps=30)
    text_weight, photo_weight, allowance = (usual * logs.exp()).tolist()
    return least, Settings(text_weight, photo_weight, allowance, shrinkage)
