"""SGCN and DGP, from Kampffmeyer et al. 2019, "Rethinking knowledge graph propagation for ZSL".

In DGP each class is linked to all its descendants and ancestors, with a learned weight for each
distance. The paper's second stage, which fine-tunes the backbone, is left out.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy.sparse import identity
from torch import Tensor, nn

from kgzsl._util.dgl import import_dgl
from kgzsl.learn.methods.graph.layers import Encoder, linear
from kgzsl.learn.methods.graph.network import Network, plain_network
from kgzsl.learn.propagation import Mean, blocks
from kgzsl.learn.registry import register
from kgzsl.learn.task import Fit, Task

if TYPE_CHECKING:
    from dgl import DGLGraph

_FARTHEST = 4  # this distance and all greater ones share a weight


@register("sgcn", uses_dgl=True)
def sgcn(
    task: Task,
    epochs: int = 300,
    learning_rate: float = 1e-3,
    weight_decay: float = 5e-4,
    dropout: float = 0.5,
) -> Fit:
    """Two graph convolutions."""
    network = plain_network(task, [2048], dropout)
    return network.fit(epochs, learning_rate, weight_decay)


@register("dgp", uses_dgl=True)
def dgp(
    task: Task,
    epochs: int = 300,
    learning_rate: float = 1e-3,
    weight_decay: float = 5e-4,
    dropout: float = 0.5,
    attention_scale: float = 0.0,
) -> Fit:
    """One convolution over all descendants, then one over all ancestors."""
    return dense_network(task, dropout, attention_scale).fit(epochs, learning_rate, weight_decay)


def dense_network(task: Task, dropout: float, scale: float = 0) -> Network:
    upward = ancestor_links(task.graph)
    downward = upward.reverse(copy_edata=True)

    def plan(nodes: Tensor) -> tuple[Tensor, list[nn.Module]]:
        middle, (second,) = blocks(downward, nodes, layers=1)
        inputs, (first,) = blocks(upward, middle, layers=1)
        return inputs, [_means_by_distance(first), _means_by_distance(second)]

    convolutions = [DenseConv(a, b) for a, b in pairwise(task.widths([2048]))]
    return Network(task, Encoder(convolutions, dropout), plan, scale)


class DenseConv(nn.Module):
    """A weighted sum of the means at each distance, then one linear map."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.map = linear(inputs, outputs)
        self.importance = nn.Parameter(torch.ones(_FARTHEST + 1))

    def forward(self, means: Sequence[Mean], x: Tensor) -> Tensor:
        weights = self.importance.softmax(dim=0)
        return self.map(sum(weight * mean(x) for weight, mean in zip(weights, means, strict=True)))


def ancestor_links(hierarchy: DGLGraph) -> DGLGraph:
    """An edge from each class to itself and to each ancestor, with its shortest `distance`."""
    step = hierarchy.adj_external(scipy_fmt="csr").astype(bool)
    known = frontier = identity(hierarchy.num_nodes(), dtype=bool, format="csr")
    levels = []
    while frontier.nnz:
        levels.append(torch.from_numpy(np.stack(frontier.nonzero())).long())
        frontier = (frontier @ step) > known
        known = known + frontier
    edges = tuple(torch.cat(levels, dim=1))
    graph = import_dgl().graph(edges, num_nodes=hierarchy.num_nodes())
    sizes = torch.tensor([level.shape[1] for level in levels])
    graph.edata["distance"] = torch.repeat_interleave(sizes).clamp(max=_FARTHEST)
    return graph


def _means_by_distance(block: DGLGraph) -> nn.ModuleList:
    distances = block.edata["distance"]
    return nn.ModuleList(Mean(block, distances == distance) for distance in range(_FARTHEST + 1))
