"""Train any network of `dgl.nn` layers, and find the IMSCs of a network without attention."""

from collections.abc import Mapping

from torch import Tensor, nn
from torch.nn.functional import normalize

from kgzsl.learn.loop import minimise, regression_loss
from kgzsl.learn.propagation import neighbourhoods
from kgzsl.learn.task import Fit, Task
from kgzsl.store.runs import Setting

_SHARPNESS = 20  # a seen class whose cosine is 0.06 lower gets under a third of the weight


def nearest_seen(task: Task, classifiers: Tensor, found: Mapping[str, Setting]) -> Fit:
    """A fit whose impressive seen classes are those with the most similar classifiers."""
    cosines = normalize(classifiers[len(task.seen) :]) @ task.classifiers.T
    derivation = "A softmax over the cosines between the unseen classifier and the seen ones."
    return Fit((_SHARPNESS * cosines).softmax(dim=1), derivation, classifiers, found)


def fit_module(
    task: Task,
    module: nn.Module,
    epochs: int,
    learning_rate: float = 1e-3,
    weight_decay: float = 5e-4,
) -> Fit:
    """Train a model of `dgl.nn` layers, called as `module(graph, vectors)`, on the whole graph.

    It runs on the CPU, since DGL's wheels on PyPI have no CUDA kernels.
    """
    graph = neighbourhoods(task.graph)
    vectors = task.vectors(graph.nodes())

    def outputs(nodes: Tensor) -> Tensor:
        return normalize(module(graph, vectors)[nodes])

    def loss() -> Tensor:
        return regression_loss(outputs(task.seen), task.classifiers)

    final = minimise(module, loss, epochs, learning_rate, weight_decay)
    return nearest_seen(task, outputs(task.nodes).detach(), {"loss": final})
