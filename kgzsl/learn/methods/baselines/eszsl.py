"""ESZSL: Romera-Paredes and Torr 2015, "An embarrassingly simple approach to zero-shot learning".

The paper's closed form, V = (X'X + gamma I)^-1 X'Y S (S'S + lambda I)^-1, with Y of 1 and 0.
Departures: features and embeddings are centred, and each classifier is scaled to unit length.
"""

from collections.abc import Callable
from functools import cache, partial
from itertools import product

import torch
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from kgzsl.learn.attributes import class_embeddings
from kgzsl.learn.linear import RIDGES, positive_shares, ridge_weights, without_bias
from kgzsl.learn.moments import Examples
from kgzsl.learn.registry import register
from kgzsl.learn.selection import Fold, best, photo_folds, photos
from kgzsl.learn.task import Fit, Task
from kgzsl.store.runs import Setting

_FEATURE_RIDGES = (10.0, 1.0, 100.0)  # large, since the features are whitened already


@register("eszsl", needs="attributes or text, photos", trains_on_photos=True)
def eszsl(task: Task, knowledge: str = "auto") -> Fit:
    """A bilinear map between features and class embeddings, by least squares in closed form."""
    embeddings, used = class_embeddings(task, knowledge)

    def scorer(fold: Fold) -> Callable[[tuple[float, float]], Tensor]:
        against_rest = cache(one_against_rest(fold.train))
        mixtures = cache(partial(ridge_weights, embeddings[fold.held], embeddings[fold.kept]))
        return lambda ridges: (
            fold.test.features @ normalize(mixtures(ridges[1]) @ against_rest(ridges[0])).T
        )

    seen = len(task.seen)
    feature_ridge, class_ridge = best(
        list(product(_FEATURE_RIDGES, RIDGES)), photo_folds(task), scorer
    )
    weights = ridge_weights(embeddings, embeddings[:seen], class_ridge)
    classifiers = normalize(weights @ one_against_rest(photos(task))(feature_ridge))
    derivation = (
        "The positive weights, as shares, of the seen classes' least-squares classifiers "
        "whose sum is the unseen classifier."
    )
    found: dict[str, Setting] = {
        "feature_ridge": feature_ridge,
        "class_ridge": class_ridge,
        "knowledge_used": used,
    }
    return Fit(positive_shares(weights[seen:]), derivation, without_bias(classifiers), found)


def one_against_rest(examples: Examples) -> Callable[[float], Tensor]:
    """Y'X (X'X + gamma I)^-1 for a gamma in units of the mean eigenvalue: a row for each class."""
    x = examples.features
    gram, sums = x.T @ x, one_hot(examples.labels).T.float() @ x
    unit = gram.diagonal().mean().clamp(min=1e-12) * torch.eye(len(gram), device=x.device)
    return lambda ridge: torch.cholesky_solve(sums.T, torch.linalg.cholesky(gram + ridge * unit)).T
