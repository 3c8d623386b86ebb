"""What a learner is given, and what it returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import torch
from pyoxigraph import NamedNode
from torch import Tensor

from kgzsl.learn.examples import Whitening
from kgzsl.learn.moments import Examples, Moments
from kgzsl.learn.vectors import NodeVectors
from kgzsl.model.base import Model
from kgzsl.model.mixture import MixtureModel
from kgzsl.model.training_photos import TrainingPhotos
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.graph import ClassGraph
from kgzsl.store.runs import Setting

if TYPE_CHECKING:
    import dgl


@dataclass(frozen=True)
class Task:
    """A zero-shot problem. `seen` and `unseen` are node ids of `hierarchy`, in ascending order."""

    store: KnowledgeStore
    hierarchy: ClassGraph
    seen: Tensor
    unseen: Tensor
    vectors: NodeVectors  # call it with node ids
    device: torch.device
    whole_graph: bool  # whether `unseen` is every other class, rather than a chosen list
    # Of the seen classes: unit rows of weights, with the bias appended.
    classifiers: Tensor = field(default_factory=lambda: torch.empty(0, 0))
    # Where the seen classifiers were fitted to photos: the space that they apply to, and, for a
    # learner that trains on photos, the photos' features before whitening.
    whitening: Whitening | None = None
    examples: Examples | None = None
    moments: Moments | None = None  # what a learner that starts from prompts gets instead
    sample: Examples | None = None  # a few photos of each seen class, to hold out
    training_photos: TrainingPhotos | None = None

    @cached_property
    def graph(self) -> dgl.DGLGraph:
        """The hierarchy for DGL, with an edge from each class to each of its parents."""
        return self.hierarchy.to_dgl()

    @property
    def nodes(self) -> Tensor:
        """The seen classes, then the unseen: the order of a run's classifiers."""
        return torch.cat([self.seen, self.unseen])

    def widths(self, hidden: Sequence[int] = ()) -> list[int]:
        """The widths of a network from node vectors, through `hidden`, to classifiers."""
        return [self.vectors(self.seen).shape[1], *hidden, self.classifiers.shape[1]]

    def classes(self, nodes: Tensor) -> Sequence[ClassRef]:
        return [self.hierarchy.classes[node] for node in nodes.tolist()]

    def leaves(self, nodes: Tensor) -> Tensor:
        """Those of `nodes` that have no subclasses."""
        return nodes[self.hierarchy.parents.sum(axis=0)[nodes.numpy()] == 0]

    def unwhitened(self, rows: Tensor) -> Tensor:
        """Rows of weights and bias in the space of `classifiers`, rewritten for plain features."""
        return self.whitening.fold(rows) if self.whitening else rows

    def mixture(self, weights: Tensor) -> MixtureModel:
        """The model whose unseen classifiers are these weighted sums of the seen ones."""
        rows, overlaps = self.unwhitened(self.classifiers), self.classifiers @ self.classifiers.T
        return MixtureModel(rows, overlaps, weights, unit_features=bool(self.whitening))


@dataclass(frozen=True)
class Fit:
    """What a learner learned."""

    transfer: Tensor  # unseen by seen: how much each unseen class draws on each seen class
    derivation: str  # a sentence on what `transfer` is, which the run records
    # One row for each of `Task.nodes`. None says that `transfer` is the model itself: each
    # unseen classifier is exactly that weighted sum of the seen ones.
    classifiers: Tensor | None = None
    found: Mapping[str, Setting] = field(default_factory=dict)  # chosen settings, final loss
    # What features go through before `classifiers`: affine maps (rows of weights and bias), each
    # followed by a function that `kgzsl.model.scoring` names.
    stages: Sequence[tuple[Tensor, str]] = ()
    # For each unseen class: the attributes that carry its decisions, each with its share.
    decisive: Sequence[Sequence[tuple[NamedNode, float]]] = ()
    model: Model | None = None  # from a learner that builds its own
