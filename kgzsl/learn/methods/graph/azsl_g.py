"""AZSL-G, from Geng et al. 2021: GCNZ with attention. See `azsl_d` for its departures."""

from kgzsl.learn.methods.graph.gcnz import HIDDEN
from kgzsl.learn.methods.graph.network import plain_network
from kgzsl.learn.registry import register
from kgzsl.learn.task import Fit, Task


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
