"""Train a graph network to give the seen classifiers, with or without attention."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from kgzsl._util.devices import has_bfloat16
from kgzsl.learn.loop import minimise, regression_loss
from kgzsl.learn.methods.graph.layers import Encoder, GraphConv, attend, attention_weights
from kgzsl.learn.network import nearest_seen
from kgzsl.learn.propagation import Mean, blocks, neighbourhoods
from kgzsl.learn.task import Fit, Task

# For some nodes: the input nodes that their outputs depend on, and each layer's propagation.
Plan = Callable[[Tensor], tuple[Tensor, Sequence[nn.Module]]]

_CHUNK = 2048


class Network:
    """An encoder on a task. An epoch computes only the rows that the loss depends on.

    Attention with a positive `scale` runs over the task's seen and unseen classes. Training
    multiplies in bfloat16 where the device does so natively; the results are in float32.
    """

    def __init__(self, task: Task, encoder: nn.Module, plan: Plan, scale: float) -> None:
        self.task = task
        self.encoder = encoder.to(task.device)
        self.plan = plan
        self.scale = scale
        self.keys = _attended(task) if scale else task.seen
        self._inputs = self._prepare(self.keys)
        self._targets = task.classifiers.to(task.device)

    def seen_outputs(self) -> Tensor:
        device = self.task.device
        with torch.autocast(
            device.type, torch.bfloat16, self.encoder.training and has_bfloat16(device)
        ):
            keys = self.encoder(*self._inputs)
            return attend(keys[: len(self.task.seen)], keys, self.scale) if self.scale else keys

    def loss(self) -> Tensor:
        return regression_loss(self.seen_outputs(), self._targets)

    def fit(self, epochs: int, learning_rate: float, weight_decay: float) -> Fit:
        loss = minimise(self.encoder, self.loss, epochs, learning_rate, weight_decay)
        with torch.no_grad():
            keys = self.encoder(*self._inputs)
            outputs = [self._finish(nodes, keys) for nodes in self.task.nodes.split(_CHUNK)]
        classifiers, transfer = (torch.cat(part).cpu() for part in zip(*outputs, strict=True))
        if not self.scale:
            return nearest_seen(self.task, classifiers, {"loss": loss})
        derivation = "The attention weights of the unseen class on the seen classes."
        return Fit(transfer[len(self.task.seen) :], derivation, classifiers, {"loss": loss})

    def _prepare(self, nodes: Tensor) -> tuple[list[nn.Module], Tensor]:
        inputs, means = self.plan(nodes)
        device = self.task.device
        return [mean.to(device) for mean in means], self.task.vectors(inputs).to(device)

    def _finish(self, nodes: Tensor, keys: Tensor) -> tuple[Tensor, Tensor]:
        """The classifiers of any nodes, and their attention on the seen classes."""
        rows = self.encoder(*self._prepare(nodes))
        if not self.scale:
            return rows, rows[:, :0]
        # A class that is not among the keys attends to itself through an extra column.
        own = torch.where(torch.isin(nodes, self.keys), -1.0, 1.0).to(rows.device)
        weights = attention_weights(torch.column_stack([rows @ keys.T, own]), self.scale)
        mixed = weights[:, :-1] @ keys + weights[:, -1:] * rows
        return normalize(mixed), weights[:, : len(self.task.seen)].clone()  # a view keeps all


def plain_network(
    task: Task, hidden: Sequence[int], dropout: float, scale: float = 0, own_matrix: bool = False
) -> Network:
    """A network whose every layer takes the mean over a class's parents and children."""
    graph = neighbourhoods(task.graph, with_self=not own_matrix)

    def plan(nodes: Tensor) -> tuple[Tensor, list[Mean]]:
        inputs, layers = blocks(graph, nodes, len(hidden) + 1)
        return inputs, [Mean(block) for block in layers]

    convolutions = [GraphConv(a, b, own_matrix) for a, b in pairwise(task.widths(hidden))]
    return Network(task, Encoder(convolutions, dropout), plan, scale)


def _attended(task: Task) -> Tensor:
    """The classes that attention runs over, the seen ones first.

    Where no unseen classes were chosen, those next to a seen class stand for them, as in the paper.
    """
    if not task.whole_graph:
        return task.nodes
    nearby, _ = blocks(neighbourhoods(task.graph), task.seen, layers=1)
    return nearby
