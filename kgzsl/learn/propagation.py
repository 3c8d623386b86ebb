"""Pass messages over DGL blocks with torch's sparse kernels.

DGL's wheels on PyPI have no CUDA kernels. So DGL works out on the CPU which nodes each layer
needs, and the products run in torch on any device.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from kgzsl._util.dgl import import_dgl

if TYPE_CHECKING:
    from dgl import DGLGraph


class Mean(nn.Module):
    """Gives each destination of a block the mean of its sources' rows, over all or some `edges`.

    A block lists its destinations first among its sources, so `x[: mean.size]` is their own rows.
    """

    def __init__(self, block: DGLGraph, edges: Tensor | slice = slice(None)) -> None:
        super().__init__()
        self.size: int = block.num_dst_nodes()
        sources, destinations = (ends[edges] for ends in block.edges())
        shares = 1 / destinations.bincount()[destinations]
        self.matrix = _SparseMatrix(destinations, sources, shares, self.size)
        self.transposed = _SparseMatrix(sources, destinations, shares, block.num_src_nodes())

    def forward(self, x: Tensor) -> Tensor:
        return _SparseProduct.apply(self, x)


class _SparseMatrix(nn.Module):
    """A matrix in compressed rows. `embedding_bag` multiplies by one in any precision."""

    columns: Tensor
    values: Tensor
    starts: Tensor

    def __init__(self, rows: Tensor, columns: Tensor, values: Tensor, height: int) -> None:
        super().__init__()
        rows, order = rows.sort(stable=True)
        self.register_buffer("columns", columns[order])
        self.register_buffer("values", values[order])
        self.register_buffer("starts", torch.searchsorted(rows, torch.arange(height)))

    def forward(self, x: Tensor) -> Tensor:
        values = self.values.to(x.dtype)
        return embedding_bag(
            self.columns, x.contiguous(), self.starts, mode="sum", per_sample_weights=values
        )


class _SparseProduct(torch.autograd.Function):
    """Uses the transpose that is at hand, which torch would work out in every backward pass."""

    @staticmethod
    def forward(ctx: Any, mean: Mean, x: Tensor) -> Tensor:
        ctx.transposed = mean.transposed
        return mean.matrix(x.detach())

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, ctx.transposed(gradients[0])


def neighbourhoods(hierarchy: DGLGraph, with_self: bool = True) -> DGLGraph:
    """The graph in which each class hears from its parents, its children and itself."""
    graph = import_dgl().to_bidirected(hierarchy)
    return graph.add_self_loop() if with_self else graph


def blocks(graph: DGLGraph, nodes: Tensor, layers: int) -> tuple[Tensor, list[DGLGraph]]:
    """The input nodes, and one block for each layer, that give outputs for `nodes` alone."""
    dgl = import_dgl()
    found: list[DGLGraph] = []
    for _ in range(layers):
        found.insert(0, dgl.to_block(dgl.in_subgraph(graph, nodes), nodes))
        nodes = found[0].srcdata[dgl.NID]
    return nodes, found
