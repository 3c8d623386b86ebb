"""GCNZ, from Wang et al. 2018, "Zero-shot recognition via semantic embeddings and KGs".

A layer takes the mean over a neighbourhood, as in the DGP authors' version of this network,
where the paper normalises the adjacency matrix on both sides.
"""

from kgzsl.learn.methods.graph.network import plain_network
from kgzsl.learn.registry import register
from kgzsl.learn.task import Fit, Task

HIDDEN = (2048, 2048, 1024, 1024, 512)


@register("gcnz", uses_dgl=True)
def gcnz(
    task: Task,
    epochs: int = 300,
    learning_rate: float = 1e-3,
    weight_decay: float = 5e-4,
    dropout: float = 0.5,
) -> Fit:
    """Six graph convolutions."""
    network = plain_network(task, HIDDEN, dropout)
    return network.fit(epochs, learning_rate, weight_decay)
