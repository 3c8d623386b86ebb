"""IAP: Lampert et al. 2014, "Attribute-based classification for zero-shot visual object
categorization".

Departures: the seen classes' probabilities come from the task's classifiers, not from a kernel
logistic regression, and each attribute is cut into yes and no at its own mean over seen classes.
"""

import torch
from torch import Tensor

from kgzsl.learn.attributes import signatures
from kgzsl.learn.linear import without_bias
from kgzsl.learn.methods.baselines.posteriors import fit_posteriors
from kgzsl.learn.registry import register
from kgzsl.learn.task import Fit, Task

_DOUBT = 0.01  # the chance that a photo contradicts its class's signature; it keeps logs finite


@register("iap", needs="attributes")
def iap(task: Task) -> Fit:
    """Indirect attribute prediction: a photo has the attributes of its likely seen classes."""
    return fit_posteriors(task, signatures(task), "softmax", _likelihoods, "attribute signature")


def _likelihoods(seen: Tensor, candidates: Tensor) -> tuple[tuple[Tensor, str], Tensor]:
    """Each yes and no gets a log probability, and a class sums its own, less their log priors."""
    chances = torch.cat([seen, 1 - seen], dim=1).clamp(_DOUBT, 1 - _DOUBT)
    answers = torch.cat([candidates, 1 - candidates], dim=1)
    rows = torch.column_stack([answers, -answers @ chances.mean(dim=0).log()])
    return (without_bias(chances.T), "log"), rows
