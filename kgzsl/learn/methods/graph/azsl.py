"""AZSL, from Geng et al. 2021, "Explainable zero-shot learning via attentive GCN and KGs".

It follows the authors' released code, which gave the published figures, where that departs from
the paper: a plain two-layer encoder, attention over all classes of the task and not over graph
neighbours, and cosines scaled before the softmax. `own_matrix` restores the paper's Equation 1.
"""

from kgzsl.learn.methods.graph.gcnz import HIDDEN
from kgzsl.learn.methods.graph.network import plain_network
from kgzsl.learn.registry import register
from kgzsl.learn.task import Fit, Task


@register("azsl-d", uses_dgl=True)
def azsl_d(
    task: Task,
    epochs: int = 680,
    learning_rate: float = 2e-4,
    weight_decay: float = 5e-4,
    dropout: float = 0.5,
    attention_scale: float = 98.0,
    own_matrix: bool = False,
) -> Fit:
    """Two graph convolutions, then attention over the task's classes."""
    network = plain_network(task, [2048], dropout, attention_scale, own_matrix)
    return network.fit(epochs, learning_rate, weight_decay)


@register("azsl-g", uses_dgl=True)
def azsl_g(
    task: Task,
    epochs: int = 300,
    learning_rate: float = 2e-4,
    weight_decay: float = 5e-4,
    dropout: float = 0.5,
    attention_scale: float = 98.0,
    own_matrix: bool = False,
) -> Fit:
    """Six graph convolutions, then attention over the task's classes."""
    network = plain_network(task, HIDDEN, dropout, attention_scale, own_matrix)
    return network.fit(epochs, learning_rate, weight_decay)
