"""Choose a learner's settings on seen classes that are held out, as if they were unseen."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn

from kgzsl._util.progress import track
from kgzsl.learn.examples import fit_whitening, reciprocal_ranks
from kgzsl.learn.loop import adam_step, minimise
from kgzsl.learn.moments import Examples
from kgzsl.learn.task import Task
from kgzsl.model.scoring import affine
from kgzsl.store.runs import Setting

_FOLDS = 3
_CHECK_EVERY = 5  # epochs


@dataclass(frozen=True)
class Fold:
    """A zero-shot problem within the seen classes. Labels are positions in `kept` and `held`."""

    kept: Tensor  # positions in `Task.seen`
    held: Tensor
    train: Examples
    test: Examples

    def quality(self, scores: Tensor) -> float:
        """How well scores, of the test photos by the held classes, rank the true classes."""
        return reciprocal_ranks(scores, self.test.labels).mean().item()


def photos(task: Task) -> Examples:
    """The training photos in the space of the classifiers, on the task's device."""
    assert task.examples and task.whitening, "the learner must be one that trains on photos"
    return Examples(task.whitening(task.examples.features), task.examples.labels).to(task.device)


def photo_folds(task: Task) -> Iterator[Fold]:
    """Each fold is whitened by its own training photos, which keeps its test photos new."""
    assert task.examples and task.whitening, "the learner must be one that trains on photos"
    for kept, held in _class_folds(task):
        train, test = task.examples.of(kept), task.examples.of(held)
        whiten = fit_whitening(train, task.whitening.shrinkage)
        parts = (Examples(whiten(p.features), p.labels).to(task.device) for p in (train, test))
        yield Fold(kept, held, *parts)


def classifier_folds(task: Task) -> Iterator[Fold]:
    """For a learner without photos: each class's weights stand in for a photo of it, in order."""
    weights = Examples(task.classifiers[:, :-1], torch.arange(len(task.seen)))
    for kept, held in _class_folds(task):
        yield Fold(kept, held, weights.of(kept).to(task.device), weights.of(held).to(task.device))


def _class_folds(task: Task) -> list[tuple[Tensor, Tensor]]:
    """No folds, where there are too few classes to keep two and hold out two."""
    order = torch.randperm(len(task.seen))
    count = min(_FOLDS, len(order) // 2)
    parts = order.tensor_split(count) if count > 1 else ()
    return [(order[~torch.isin(order, held)].sort()[0], held.sort()[0]) for held in parts]


def best[Candidate](
    candidates: Sequence[Candidate],
    folds: Iterator[Fold],
    scorer: Callable[[Fold], Callable[[Candidate], Tensor]],
) -> Candidate:
    """The candidate whose scores do best over the folds. In a tie, or with no fold, the first."""
    totals = torch.zeros(len(candidates), dtype=torch.float64)
    for fold in folds:
        scores = scorer(fold)
        totals += torch.tensor([fold.quality(scores(candidate)) for candidate in candidates])
    return candidates[int(totals.argmax())]


class FeatureMap(nn.Module, ABC):
    """A linear model of features. In both methods, `embeddings` has a row for each class."""

    @abstractmethod
    def loss(self, examples: Examples, embeddings: Tensor) -> Tensor: ...

    @abstractmethod
    def classifiers(self, embeddings: Tensor) -> Tensor:
        """Rows of weights, with the bias appended."""


def fit_stopping_early(
    task: Task, model: FeatureMap, embeddings: Tensor, epochs: int, learning_rate: float
) -> dict[str, Setting]:
    """Train for the number of epochs, up to `epochs`, that did best for a copy on one fold."""
    model.to(task.device)
    if epochs > _CHECK_EVERY and (fold := next(photo_folds(task), None)):
        epochs = _best_epoch(deepcopy(model), fold, embeddings, epochs, learning_rate)
    loss = partial(model.loss, photos(task), embeddings[: len(task.seen)])
    return {"epochs_trained": epochs, "loss": minimise(model, loss, epochs, learning_rate, 0)}


def _best_epoch(
    model: FeatureMap, fold: Fold, embeddings: Tensor, epochs: int, learning_rate: float
) -> int:
    """In a tie, the latest."""
    step = adam_step(
        model, partial(model.loss, fold.train, embeddings[fold.kept]), learning_rate, 0
    )
    trials = []
    for epoch in track(range(1, epochs + 1), "Validating"):
        step()
        if epoch % _CHECK_EVERY == 0:
            with torch.no_grad():
                scores = affine(fold.test.features, model.classifiers(embeddings[fold.held]))
            trials.append((fold.quality(scores), epoch))
    return max(trials)[1]
