"""SGCN, from Kampffmeyer et al. 2019, "Rethinking knowledge graph propagation for ZSL".

The paper's second stage, which fine-tunes the backbone, is left out.
"""

from kgzsl.learn.methods.graph.network import plain_network
from kgzsl.learn.registry import register
from kgzsl.learn.task import Fit, Task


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
