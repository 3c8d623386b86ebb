"""Put any learner's scores on the scale of logits."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from kgzsl.model.base import Model
from kgzsl.store import Run

SETTING = "logits_per_deviation"
# For a run with no photos to hold out. Chosen on training photos; see docs/accuracy.md.
_USUAL = 1.2
_TRIED = torch.logspace(-1, 1.5, 51)


def unit_of(run: Run, model: Model, scores: Tensor) -> Tensor:
    """For each photo's scores among all classes of the run: the difference that is one logit."""
    if model.logit_scale:
        return torch.full((len(scores), 1), 1 / model.logit_scale)
    return _deviations(scores) / float(run.settings.get(SETTING, _USUAL))


def fit_unit(scores: Tensor, truths: Tensor, among: Tensor) -> float:
    """The `SETTING` under which held-out photos' own classes are likeliest `among` some columns."""
    standard = (scores / _deviations(scores))[:, among]
    # Smoothing keeps a few easy photos from making the run sure of everything.
    smoothing = 1 / (len(truths) + 2)
    losses = [
        cross_entropy(factor * standard, truths, label_smoothing=smoothing) for factor in _TRIED
    ]
    return _TRIED[torch.stack(losses).argmin()].item()


def _deviations(scores: Tensor) -> Tensor:
    """Learners' scores have any scale, but how far they spread for a photo is comparable."""
    return scores.std(dim=1, correction=0, keepdim=True).clamp(min=1e-12)
