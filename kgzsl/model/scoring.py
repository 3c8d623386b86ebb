"""From features to scores and ranks, as both `learn` and `classify` compute them."""

from collections.abc import Callable, Iterable
from hashlib import sha256

import torch
from torch import Tensor
from torch.nn.functional import layer_norm, normalize


def _top_softmax(x: Tensor, top: int) -> Tensor:
    """The softmax of the largest few in each row, and 0 for the others."""
    values, columns = x.topk(min(top, x.shape[1]))
    return x.new_zeros(x.shape).scatter(1, columns, values.softmax(dim=1))


# The functions that a learner can put between its affine maps.
LINKS: dict[str, Callable[[Tensor], Tensor]] = {
    "identity": lambda x: x,
    "softmax": lambda x: x.softmax(dim=1),
    "top-10-softmax": lambda x: _top_softmax(x, 10),
    "standardise": lambda x: layer_norm(x, x.shape[1:], eps=1e-12),
    "normalise": normalize,
    "log": Tensor.log,
}


def affine(x: Tensor, rows: Tensor) -> Tensor:
    """Apply rows of weights, each with its bias appended."""
    return x @ rows[:, :-1].T + rows[:, -1]


def through(x: Tensor, stages: Iterable[tuple[Tensor, str]]) -> Tensor:
    """Apply affine maps in turn, each followed by the function that it names."""
    for rows, link in stages:
        x = LINKS[link](affine(x, rows))
    return x


def true_ranks(scores: Tensor, truths: Tensor) -> Tensor:
    """Where each row's true column ranks, 1 being first. A tie or a NaN counts against it."""
    return (~(scores < scores.gather(1, truths[:, None]))).sum(dim=1)


def digests(texts: Iterable[str]) -> Tensor:
    """A number for each text, by which an array can refer to it."""
    starts = (sha256(text.encode()).digest()[:8] for text in texts)
    return torch.tensor([int.from_bytes(start, signed=True) for start in starts], dtype=torch.long)
