"""The order in which a person had best review photos: the doubtful first."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl.classify.decision import Decider

_TEMPERATURE = 1.5  # gives the runners-up more of a say. It was chosen on training photos
_DOUBT_OF_NONE = 0.5  # a photo of no candidate comes after those whose guess is likelier wrong
_CHUNK = 256


def review_order(decider: Decider, features: Tensor) -> list[int]:
    """The photos' positions, by how likely each one's best guess is to be wrong.

    A model's worst mistakes are confident ones: a class with a misleading name loses its photos to
    another. So each class's probability is divided by how many of these photos it claims. That
    changes the order, and no answer.
    """
    shares, is_none = _by_candidate(decider, features)
    softened = normalize(shares ** (1 / _TEMPERATURE), p=1)
    evened = normalize(softened / (1 + softened[~is_none].sum(dim=0)), p=1)
    doubts = 1 - evened.gather(1, shares.argmax(dim=1, keepdim=True))[:, 0]
    doubts[is_none] = _DOUBT_OF_NONE
    return doubts.argsort(descending=True, stable=True).tolist()


def _by_candidate(decider: Decider, features: Tensor) -> tuple[Tensor, Tensor]:
    """For each photo: the candidates' own probabilities, and whether it is of none."""
    choices = [decider.choice_for(outcome) for outcome in range(len(decider.scorer.candidates))]
    columns = {node: column for column, node in enumerate(dict.fromkeys(choices))}
    index = torch.tensor([columns[node] for node in choices])
    shares, is_none = torch.zeros(len(features), len(columns)), []
    for rows, part in zip(shares.split(_CHUNK), features.split(_CHUNK), strict=True):
        decided = decider(part)
        rows.index_add_(1, index, decided.shares.float())
        is_none.append(decided.is_none)
    return shares, torch.cat(is_none)
