"""ACPSG: Chai et al. 2020, "Prior knowledge about attributes: learning a more effective potential
space for zero-shot recognition".

This is a reconstruction from the paper's prose, without its equations or code. Our own choices:
the autoencoder has one tanh layer and one linear layer, the attributes and the code are each
centred and scaled to unit length before they are joined, the encoder and the decoder have a ridge
penalty, and training stops early.
"""

import torch
from pyoxigraph import NamedNode
from torch import Tensor, nn
from torch.nn.functional import normalize

from kgzsl._util.errors import KgzslError
from kgzsl.learn.attributes import AttributeTable, centred, complete_table
from kgzsl.learn.linear import positive_shares, transfer_derivation, transfer_shares, without_bias
from kgzsl.learn.methods.acpsg.diffusion import attribute_graph, diffusion, latent_codes
from kgzsl.learn.moments import Examples
from kgzsl.learn.registry import register
from kgzsl.learn.selection import FeatureMap, fit_stopping_early
from kgzsl.learn.task import Fit, Task

_LATENT_WIDTH, _HOPS, _ALPHA = 64, 2, 0.8
_AUTOENCODER_EPOCHS = 200
_MOST_DECISIVE = 5


@register("acpsg", needs="attributes, photos", trains_on_photos=True)
def acpsg(
    task: Task,
    epochs: int = 60,
    learning_rate: float = 0.002,
    direction: str = "decoder",
    latent: bool = True,
    latent_width: int = _LATENT_WIDTH,
    hops: int = _HOPS,
    alpha: float = _ALPHA,
    reconstruction: float = 1.0,
    ridge: float = 3.0,
) -> Fit:
    """Maps features to attributes and to a latent space of the class-attribute graph, and back."""
    if direction not in ("encoder", "decoder"):
        raise KgzslError(f"{direction!r} does not suit direction. Give encoder or decoder.")
    if latent_width < 1 or hops < 0 or not 0 <= alpha <= 1 or reconstruction <= 0 or ridge < 0:
        raise KgzslError(
            "latent_width and reconstruction must be above 0, hops and ridge at least 0, "
            "and alpha from 0 to 1. Correct the setting."
        )
    table = complete_table(task)
    space = centred(table.strengths, len(task.seen)).to(task.device)
    if latent:
        space = _joint_space(task, table, latent_width, hops, alpha)
    model = Codec(task.classifiers.shape[1] - 1, space.shape[1], direction, reconstruction, ridge)
    found = fit_stopping_early(task, model, space, epochs, learning_rate)
    model.requires_grad_(False)
    classifiers, seen = model.classifiers(space), len(task.seen)
    return Fit(
        transfer_shares(classifiers, seen),
        transfer_derivation("classifier"),
        classifiers,
        found,
        decisive=_decisive(model.contributions(space[seen:]).cpu(), table, seen),
    )


def class_spaces(task: Task) -> dict[str, Tensor]:
    """A unit row for each of `Task.nodes`: its `attributes` alone, and `joint` with its code.

    The codes depend on torch's random state. It needs no photos.
    """
    table = complete_table(task)
    return {
        "attributes": centred(table.strengths, len(task.seen)),
        "joint": _joint_space(task, table, _LATENT_WIDTH, _HOPS, _ALPHA).cpu(),
    }


def _joint_space(task: Task, table: AttributeTable, width: int, hops: int, alpha: float) -> Tensor:
    graph = attribute_graph(table.strengths)
    spread = diffusion(graph, hops, alpha)
    features = graph[:, len(task.nodes) :].contiguous()  # a node's weights on the attributes
    codes = latent_codes(
        spread.to(task.device), features.to(task.device), width, _AUTOENCODER_EPOCHS
    )
    parts = table.strengths.to(task.device), codes[: len(task.nodes)]
    return normalize(torch.cat([centred(part, len(task.seen)) for part in parts], dim=1))


class Codec(FeatureMap):
    """A linear encoder from features to the classes' space, and a linear decoder back."""

    def __init__(
        self, width: int, dimensions: int, direction: str, reconstruction: float, ridge: float
    ) -> None:
        super().__init__()
        self.encoder = nn.Parameter(torch.zeros(dimensions, width))
        self.decoder = nn.Parameter(torch.zeros(dimensions, width))
        self.direction = direction
        self.reconstruction = reconstruction
        self.ridge = ridge

    def loss(self, examples: Examples, embeddings: Tensor) -> Tensor:
        encoded = examples.features @ self.encoder.T
        missed = (encoded - embeddings[examples.labels]).square().sum()
        lost = (encoded @ self.decoder - examples.features).square().sum()
        dimensions, width = self.encoder.shape
        size = self.encoder.square().sum() / width + self.decoder.square().sum() / dimensions
        return (missed + self.reconstruction * lost) / len(encoded) + self.ridge * size

    def classifiers(self, embeddings: Tensor) -> Tensor:
        """They rank classes by cosine: in the classes' space, or else among features."""
        if self.direction == "encoder":
            return without_bias(embeddings @ self.encoder)
        return without_bias(normalize(embeddings @ self.decoder))

    def contributions(self, embeddings: Tensor) -> Tensor:
        """Each class's score on the photo that the decoder expects of it, split by dimension."""
        reader = self.encoder if self.direction == "encoder" else self.decoder
        return embeddings * (embeddings @ self.decoder @ reader.T)


def _decisive(
    contributions: Tensor, table: AttributeTable, seen: int
) -> list[list[tuple[NamedNode, float]]]:
    """Of the attributes that a class has, and more than is usual, those that add most to its score.

    What it lacks and its code add to the score too, so the shares sum to less than 1.
    """
    unusual = table.strengths[seen:] > table.strengths[:seen].mean(dim=0)
    shares = positive_shares(contributions)[:, : len(table.attributes)] * (
        table.held[seen:] & unusual
    )
    top = (part.tolist() for part in shares.topk(min(_MOST_DECISIVE, len(table.attributes))))
    return [
        [(table.attributes[column], share) for share, column in zip(*row, strict=True) if share > 0]
        for row in zip(*top, strict=True)
    ]
