"""The layers that the graph learners share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, normalize

from kgzsl._util.errors import KgzslError
from kgzsl.learn.propagation import Mean

_SLOPE = 0.2
_MIN_ATTENTION = 0.001
# Logits further below the largest give weights so small that a CPU computes with them slowly.
_LOGIT_RANGE = 30


def dropout(x: Tensor, rate: float) -> Tensor:
    """Dropout from one random byte for each element, which is several times as fast as torch's."""
    if not rate:
        return x
    words = torch.empty(x.numel() // 8 + 1, dtype=torch.int64, device=x.device)
    dice = words.random_(-(2**63), None).view(torch.uint8)[: x.numel()].view_as(x)
    dropped = round(rate * 256)
    return x * (dice >= dropped).to(x.dtype).mul_(256 / (256 - dropped))


def linear(inputs: int, outputs: int, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.xavier_uniform_(layer.weight)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


class GraphConv(nn.Module):
    """The mean over a neighbourhood, then one linear map.

    With `own_matrix`, the node's own row goes through a second map, as in X-ZSL's Equation 1.
    """

    def __init__(self, inputs: int, outputs: int, own_matrix: bool = False) -> None:
        super().__init__()
        self.neighbours = linear(inputs, outputs)
        self.own = linear(inputs, outputs, bias=False) if own_matrix else None

    def forward(self, mean: Mean, x: Tensor) -> Tensor:
        output = self.neighbours(mean(x))  # the mean comes first, since it leaves fewer rows
        return output if self.own is None else output + self.own(x[: mean.size])


class Encoder(nn.Module):
    """Graph convolutions from node vectors to unit classifiers."""

    def __init__(self, convolutions: Sequence[nn.Module], rate: float) -> None:
        super().__init__()
        if not 0 <= rate <= 0.99:
            raise KgzslError(f"A dropout of {rate} is out of range. Give one from 0 to 0.99.")
        self.convolutions = nn.ModuleList(convolutions)
        self.rate = rate

    def forward(self, means: Sequence[nn.Module], x: Tensor) -> Tensor:
        for depth, (convolution, mean) in enumerate(zip(self.convolutions, means, strict=True)):
            x = leaky_relu(x, _SLOPE) if depth else x
            x = convolution(mean, dropout(x, self.rate if self.training else 0))
        return normalize(x.float())


def attention_weights(cosines: Tensor, scale: float) -> Tensor:
    """X-ZSL's Equation 2 on scaled cosines, without the negligible weights.

    Each row must have the cosine of a class with itself, 1, as its largest value.
    """
    weights = (scale * (cosines - 1)).clamp(min=-_LOGIT_RANGE).softmax(dim=1)
    return weights * (weights >= _MIN_ATTENTION)


def attend(rows: Tensor, keys: Tensor, scale: float) -> Tensor:
    """X-ZSL's Equation 3: each row, which is among `keys`, becomes a mix of those like it."""
    return normalize((attention_weights((rows @ keys.T).float(), scale) @ keys).float())
