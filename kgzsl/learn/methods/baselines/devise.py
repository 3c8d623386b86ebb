"""DeViSE: Frome et al. 2013, "DeViSE: a deep visual-semantic embedding model".

Departures: the backbone stays fixed, the embeddings are attributes or node vectors, and the hinge
sums over all wrong classes, where the paper stops at the first that violates the margin.
"""

import torch
from torch import Tensor, nn

from kgzsl.learn.attributes import class_embeddings
from kgzsl.learn.linear import transfer_derivation, transfer_shares, without_bias
from kgzsl.learn.moments import Examples
from kgzsl.learn.registry import register
from kgzsl.learn.selection import FeatureMap, fit_stopping_early
from kgzsl.learn.task import Fit, Task


@register("devise", needs="attributes or text, photos", trains_on_photos=True)
def devise(
    task: Task,
    epochs: int = 100,
    learning_rate: float = 2e-4,
    margin: float = 0.1,
    knowledge: str = "auto",
) -> Fit:
    """A linear map from features to class embeddings, trained to rank the true class first."""
    embeddings, used = class_embeddings(task, knowledge)
    model = Projection(embeddings.shape[1], task.classifiers.shape[1] - 1, margin)
    found = fit_stopping_early(task, model, embeddings, epochs, learning_rate)
    classifiers = model.classifiers(embeddings).detach()
    transfer = transfer_shares(classifiers, len(task.seen))
    return Fit(
        transfer, transfer_derivation("classifier"), classifiers, found | {"knowledge_used": used}
    )


class Projection(FeatureMap):
    def __init__(self, dimensions: int, width: int, margin: float) -> None:
        super().__init__()
        self.matrix = nn.Parameter(torch.zeros(dimensions, width))
        self.margin = margin

    def loss(self, examples: Examples, embeddings: Tensor) -> Tensor:
        scores = examples.features @ (embeddings @ self.matrix).T
        hinges = (self.margin + scores - scores.gather(1, examples.labels[:, None])).relu()
        return hinges.sum(dim=1).mean() - self.margin  # the true class always adds the margin

    def classifiers(self, embeddings: Tensor) -> Tensor:
        return without_bias(embeddings @ self.matrix)
