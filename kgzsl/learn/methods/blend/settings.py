"""Fit the blend's weights on seen classes and photos that are held out."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from kgzsl.learn.methods.blend.process import Relations, expected_photos, precision
from kgzsl.learn.moments import Examples, Moments, ordinals

_FOLDS = 4
_SHRINKAGES = (0.7, 0.4, 0.9)  # the first is the default, and wins ties
_MOST_CLASSES = 256  # which bounds the time and memory for a large set
_FEWEST_CLASSES = 4  # with fewer, a fold tells nothing
_PRIOR_PHOTOS = 10.0  # as how many photos the defaults count against the held-out ones


@dataclass(frozen=True)
class Settings:
    """The defaults serve where there are too few photos to hold out."""

    text_weight: float = 60.0
    photo_weight: float = 0.018
    allowance: float = 1.5
    shrinkage: float = _SHRINKAGES[0]


@dataclass(frozen=True)
class _Trial:
    """Photos that a fold did not learn from."""

    terms: Tensor  # photos by classes by the three terms of a score
    labels: Tensor
    is_unseen: Tensor  # whether the photo's whole class was held out


def fit_settings(relations: Relations, sample: Examples) -> Settings:
    """The settings under which the held-out photos' own classes are likeliest.

    So a softmax of the scores is calibrated. Held-out and kept classes weigh the same.
    """
    if relations.seen < _FEWEST_CLASSES:
        return Settings()
    trials = _trials(relations, sample)
    fits = [_fit(*pair) for pair in zip(_SHRINKAGES, zip(*trials, strict=True), strict=True)]
    return min(fits, key=lambda fit: fit[0])[1]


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
            pulls = offsets @ precision(moments, shrinkage)
            gaussian = (x[held] - expected.centre) @ pulls.T - (pulls * offsets).sum(dim=1) / 2
            terms = [x[held] @ texts.T, gaussian, expected.variances.expand_as(gaussian)]
            trials.append(_Trial(torch.stack(terms, dim=-1), labels[held], is_unseen[held]))
        yield trials


def _fit(shrinkage: float, trials: tuple[_Trial, ...]) -> tuple[float, Settings]:
    """The loss, and the settings. Each weight is its default times a fitted positive factor."""
    usual = torch.tensor([Settings.text_weight, Settings.photo_weight, Settings.allowance])
    terms = torch.cat([trial.terms for trial in trials]) * usual
    labels = torch.cat([trial.labels for trial in trials])
    sides = torch.cat([trial.is_unseen for trial in trials]).long()
    weights = 1 / (2 * sides.bincount()[sides])
    logs = torch.zeros(len(usual), requires_grad=True)
    optimiser = torch.optim.LBFGS([logs], max_iter=30, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimiser.zero_grad()
        losses = cross_entropy(terms @ logs.exp(), labels, reduction="none")
        loss = losses @ weights + _PRIOR_PHOTOS * logs.square().sum() / (2 * len(labels))
        loss.backward()
        return loss.detach()

    optimiser.step(objective)
    text_weight, photo_weight, allowance = (usual * logs.exp()).tolist()
    return objective().item(), Settings(text_weight, photo_weight, allowance, shrinkage)
