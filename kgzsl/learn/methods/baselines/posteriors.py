"""Score classes through the probabilities of the seen classes, as ConSE and IAP do."""

from collections.abc import Callable

import torch
from torch import Tensor

from kgzsl.learn.linear import transfer_derivation, transfer_shares, without_bias
from kgzsl.learn.selection import Fold, best, classifier_folds
from kgzsl.learn.task import Fit, Task
from kgzsl.model.scoring import affine, through

# From the seen and the candidate classes' embeddings: the stage that follows the probabilities,
# and the candidates' classifiers.
Readout = Callable[[Tensor, Tensor], tuple[tuple[Tensor, str], Tensor]]

_SHARPNESSES = (2.0, 1.0, 4.0, 0.5, 8.0)


def fit_posteriors(
    task: Task, embeddings: Tensor, softmax: str, readout: Readout, what: str
) -> Fit:
    """The probabilities are a `softmax` of the seen classifiers' standardised scores.

    Standardising makes them independent of the features' scale, so the softmax's sharpness can be
    chosen without photos. `what` names an embedding in the run's derivation.
    """

    def model(
        classifiers: Tensor, seen: Tensor, candidates: Tensor, sharpness: float
    ) -> tuple[list[tuple[Tensor, str]], Tensor]:
        sharpen = without_bias(sharpness * torch.eye(len(seen), device=task.device))
        stage, rows = readout(seen, candidates)
        return [(classifiers, "standardise"), (sharpen, softmax), stage], rows

    def scorer(fold: Fold) -> Callable[[float], Tensor]:
        classifiers = without_bias(fold.train.features)

        def scores(sharpness: float) -> Tensor:
            stages, rows = model(
                classifiers, embeddings[fold.kept], embeddings[fold.held], sharpness
            )
            return affine(through(fold.test.features, stages), rows)

        return scores

    seen = len(task.seen)
    sharpness = best(_SHARPNESSES, classifier_folds(task), scorer)
    stages, rows = model(task.classifiers, embeddings[:seen], embeddings, sharpness)
    transfer = transfer_shares(embeddings, seen)
    return Fit(transfer, transfer_derivation(what), rows, {"sharpness": sharpness}, stages)
