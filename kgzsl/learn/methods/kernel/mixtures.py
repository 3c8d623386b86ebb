"""Classifiers that are weighted sums of the seen ones.

A mixture is a row of weights. `overlaps` holds the cosines between the seen classifiers, and is
all that is needed to measure lengths and angles of mixtures.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

# On the typical photo of a seen class, an unrelated unseen class may score this share of its score.
_CEILING = 0.95
_BOOSTS = torch.arange(0.6, 2.01, 0.05).tolist()
_SIMULATED_PHOTOS = 4000
_NOISE = 0.1  # of a simulated photo's responses, where its own class responds with 1
_RIDGE = 1.0
_KNOWLEDGE_WEIGHT = 2.0  # where n example photos weigh the square root of n


def unit(mixtures: Tensor, overlaps: Tensor) -> Tensor:
    """Scale each mixture so that the classifier that it stands for has length 1."""
    squares = ((mixtures @ overlaps) * mixtures).sum(dim=1, keepdim=True)
    return mixtures / squares.clamp(min=1e-30).sqrt()


def held_out(inverse: Tensor, overlaps: Tensor, fold: Tensor) -> Tensor:
    """What ridge regression gives for a fold from the other classes, without fitting again."""
    weights = -torch.linalg.solve(inverse[fold][:, fold], inverse[fold])
    return unit(weights.index_fill(1, fold.to(weights.device), 0), overlaps)


def spread(overlaps: Tensor, power: float) -> Tensor:
    """The map that passes some of each seen class's weight on to the classes that look like it.

    A head is trained to tell look-alikes apart, which a new class's photos give it no help with.
    """
    values, vectors = torch.linalg.eigh(overlaps)
    return vectors * values.clamp(min=0) ** power @ vectors.T


def balanced_boost(
    inverse: Tensor, overlaps: Tensor, folds: Sequence[Tensor], power: float
) -> float:
    """The factor on unseen scores that best balances seen and unseen accuracy.

    A predicted classifier fits its photos less well than a trained one, and so loses to the seen
    classes. The factor is found with held-out seen classes, on photos that are simulated as the
    responses to a class's own classifier, plus noise.
    """
    truths = torch.randint(len(overlaps), (_SIMULATED_PHOTOS,))
    noise = torch.randn(len(truths), len(overlaps), dtype=overlaps.dtype) @ overlaps
    responses = overlaps[truths] + _NOISE * noise / noise.std()
    responses = responses.relu() if power else responses
    hits = torch.zeros(len(_BOOSTS), 2)
    totals = torch.zeros(2)
    for fold in folds:
        rival, rival_class = responses.index_fill(1, fold, -torch.inf).max(dim=1)
        kept = torch.ones(len(overlaps), dtype=torch.bool).index_fill(0, fold, False)
        weights = held_out(inverse, overlaps, fold)[:, kept] @ spread(
            overlaps[kept][:, kept], power
        )
        best, best_row = (responses[:, kept] @ weights.T).max(dim=1)
        wins = torch.tensor(_BOOSTS)[:, None] * best > rival
        hits[:, 0] += (~wins & (rival_class == truths)).sum(dim=1)
        hits[:, 1] += (wins & (fold[best_row] == truths)).sum(dim=1)
        totals += torch.isin(truths, fold).long().bincount(minlength=2)
    harmonic_means = 2 / (totals / hits.clamp(min=1)).sum(dim=1)
    return round(_BOOSTS[int(harmonic_means.argmax())], 2)


def boosts(mixtures: Tensor, overlaps: Tensor, boost: float, covers: Tensor) -> Tensor:
    """Each class's factor: `boost`, unless the class would then take a seen class's photos.

    `covers` marks the seen classes under each unseen one. To take their photos is no mistake.
    """
    closest = (mixtures @ overlaps).masked_fill(covers, 0).amax(dim=1)
    return (_CEILING / closest.clamp(min=1e-6)).clamp(max=boost)


def refined(mixture: Tensor, overlaps: Tensor, responses: Tensor) -> Tensor:
    """Move a mixture towards the one that best matches the seen `responses` to some photos."""
    ridge = _RIDGE * torch.eye(len(overlaps))
    shown = unit(torch.linalg.solve(overlaps + ridge, responses.mean(dim=0))[None], overlaps)
    return unit(_KNOWLEDGE_WEIGHT * mixture + len(responses) ** 0.5 * shown, overlaps)[0]
