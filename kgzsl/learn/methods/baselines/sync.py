"""SynC: Changpinyo et al. 2016, "Synthesized classifiers for zero-shot learning".

The phantom classes lie at the seen classes' embeddings, as in the paper's basic form. Departures:
their classifiers are regressed from the seen classifiers, not trained on photos with a hinge loss,
the seen classes keep their own classifiers, and each synthesized one is scaled to unit length.
"""

from collections.abc import Callable
from itertools import product

from torch import Tensor

from kgzsl.learn.attributes import class_embeddings
from kgzsl.learn.linear import RIDGES, ridge_weights
from kgzsl.learn.registry import register
from kgzsl.learn.selection import Fold, best, classifier_folds
from kgzsl.learn.task import Fit, Task
from kgzsl.store.runs import Setting

_BANDWIDTHS = (1.0, 0.5, 2.0, 0.25, 4.0)


@register("sync", needs="attributes or text")
def sync(task: Task, knowledge: str = "auto") -> Fit:
    """Each classifier is a convex combination of the classifiers of nearby phantom classes."""
    embeddings, used = class_embeddings(task, knowledge)

    def scorer(fold: Fold) -> Callable[[tuple[float, float]], Tensor]:
        kept, held, classifiers = embeddings[fold.kept], embeddings[fold.held], fold.train.features
        responses = fold.test.features @ classifiers.T
        return lambda settings: responses @ synthesize(held, kept, classifiers, *settings).T

    seen = len(task.seen)
    bandwidth, ridge = best(list(product(_BANDWIDTHS, RIDGES)), classifier_folds(task), scorer)
    classifiers = task.classifiers.to(task.device)
    weights = synthesize(embeddings[seen:], embeddings[:seen], classifiers, bandwidth, ridge)
    derivation = (
        "The weights of the seen classifiers whose sum, by way of the phantom classes, "
        "is the unseen classifier."
    )
    found: dict[str, Setting] = {"bandwidth": bandwidth, "ridge": ridge, "knowledge_used": used}
    return Fit(weights.cpu(), derivation, found=found)


def synthesize(
    new: Tensor, seen: Tensor, classifiers: Tensor, bandwidth: float, ridge: float
) -> Tensor:
    """For each `new` embedding, the weights of the seen classifiers that sum to its classifier."""

    def closeness(embeddings: Tensor) -> Tensor:
        """The paper's Equation 1. The seen mean is left out, as it is from the classifiers."""
        return (2 * embeddings @ seen.T / bandwidth).softmax(dim=1) - 1 / len(seen)

    weights = ridge_weights(closeness(new), closeness(seen), ridge)
    return weights / (weights @ classifiers).norm(dim=1, keepdim=True).clamp(min=1e-12)
