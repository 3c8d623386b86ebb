"""A model in which each unseen classifier is a weighted sum of the seen ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl.model.base import Model, Parts
from kgzsl.model.scoring import affine

# The best of many unseen classes scores high by chance, so their boost shrinks with their number.
# The power keeps accuracy on seen classes about level, from tens of candidates to thousands.
_FEW_RIVALS = 40
_DISCOUNT = 0.065


@dataclass(frozen=True)
class MixtureModel(Model):
    kind = "mixture"

    classifiers: Tensor  # of the seen classes: rows of weights, with the bias appended
    overlaps: Tensor  # the cosines between them
    mixtures: Tensor  # unseen by seen
    unit_features: bool  # as classifiers that were fitted to photos take, but not a head's
    likeness_only: bool = False  # for a smoothed run: how unlike a zebra a photo is says little
    refittable: bool = False
    boosts: Tensor | None = None  # each unseen class's factor where seen classes compete
    columns: Tensor | None = None  # the classes that compete, if not all

    @property
    def width(self) -> int:
        return self.classifiers.shape[1] - 1

    @property
    def splits_scores(self) -> bool:
        return True

    @property
    def takes_new_classes(self) -> bool:
        return self.refittable

    def scores(self, features: Tensor) -> Tensor:
        return self._responses(features) @ self._weights.T

    def among(self, classes: Sequence[int]) -> Self:
        return replace(self, columns=torch.tensor(classes))

    def class_vectors(self) -> Tensor:
        """In the span of the seen classifiers, which is narrower than the features."""
        values, axes = torch.linalg.eigh(self.overlaps)
        return torch.cat([torch.eye(len(axes)), self.mixtures]) @ (axes * values.clamp(0).sqrt())

    def parts(self, features: Tensor, column: int) -> Parts:
        return Parts({}, self._responses(features) * self._weights[column], self._weights[column])

    def outputs(self, features: Tensor) -> Tensor:
        """What the seen classifiers give."""
        return affine(normalize(features) if self.unit_features else features, self.classifiers)

    def _responses(self, features: Tensor) -> Tensor:
        return self.outputs(features).relu() if self.likeness_only else self.outputs(features)

    @cached_property
    def _weights(self) -> Tensor:
        seen, unseen = len(self.classifiers), self.mixtures
        columns = torch.arange(seen + len(unseen)) if self.columns is None else self.columns
        rivals = int((columns >= seen).sum())
        if self.boosts is not None and rivals < len(columns):
            unseen = unseen * (self.boosts[:, None] * max(rivals / _FEW_RIVALS, 1) ** -_DISCOUNT)
        return torch.cat([torch.eye(seen), unseen])[columns]
