"""The order in which a person had best review photos."""

from collections.abc import Sequence

import torch
from torch import Tensor

from kgzsl.classify.results import Prediction


def review_order(
    predictions: Sequence[Prediction], features: Tensor, examples: Tensor
) -> list[int]:
    doubts = torch.tensor([1 - each.guesses[0].probability for each in predictions])
    return doubts.argsort(descending=True, stable=True).tolist()
