"""DAP: Lampert et al. 2014, "Attribute-based classification for zero-shot visual object
categorization".

Departures: an attribute's classifier is a logistic regression, not a kernel SVM with Platt
scaling, and each attribute is cut into yes and no at its own mean over the seen classes.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from kgzsl.learn.attributes import signatures
from kgzsl.learn.linear import transfer_derivation, transfer_shares
from kgzsl.learn.moments import Examples
from kgzsl.learn.registry import register
from kgzsl.learn.selection import FeatureMap, fit_stopping_early
from kgzsl.learn.task import Fit, Task
from kgzsl.model.scoring import affine


@register("dap", needs="attributes, photos", trains_on_photos=True)
def dap(task: Task, epochs: int = 100, learning_rate: float = 0.02) -> Fit:
    """Direct attribute prediction: one classifier for each attribute, combined by Bayes' rule."""
    answers, seen = signatures(task), len(task.seen)
    model = AttributeClassifiers(answers[:seen].mean(dim=0), task.classifiers.shape[1] - 1)
    found = fit_stopping_early(task, model, answers, epochs, learning_rate)
    classifiers = model.classifiers(answers).detach()
    transfer = transfer_shares(classifiers[:, :-1], seen)
    return Fit(transfer, transfer_derivation("classifier"), classifiers, found)


class AttributeClassifiers(FeatureMap):
    """Each row gives what a photo adds to the log odds of an attribute's prior."""

    def __init__(self, priors: Tensor, width: int) -> None:
        super().__init__()
        self.prior_odds = priors.logit(eps=1e-3)
        self.rows = nn.Parameter(torch.zeros(len(priors), width + 1))

    def loss(self, examples: Examples, embeddings: Tensor) -> Tensor:
        odds = affine(examples.features, self.rows) + self.prior_odds
        return binary_cross_entropy_with_logits(odds, embeddings[examples.labels])

    def classifiers(self, embeddings: Tensor) -> Tensor:
        """The log of the product of p(a | photo) / p(a), but for a term that all classes share."""
        return embeddings @ self.rows
