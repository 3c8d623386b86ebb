"""A model with a classifier of its own for each class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl.model.base import Model
from kgzsl.model.scoring import affine, through


@dataclass(frozen=True)
class LinearModel(Model):
    kind = "linear"

    classifiers: Tensor  # rows of weights, with the bias appended
    unit_features: bool  # as classifiers that were fitted to photos take, but not a head's
    stages: Sequence[tuple[Tensor, str]] = ()  # what features go through first; see `through`

    @property
    def width(self) -> int:
        return (self.stages[0][0] if self.stages else self.classifiers).shape[1] - 1

    def scores(self, features: Tensor) -> Tensor:
        x = normalize(features) if self.unit_features else features
        return affine(through(x, self.stages), self.classifiers)

    def among(self, classes: Sequence[int]) -> Self:
        return replace(self, classifiers=self.classifiers[list(classes)])

    def class_vectors(self) -> Tensor:
        return self.classifiers[:, :-1]

    def arrays(self) -> dict[str, Tensor]:
        own = {"classifiers": self.classifiers, "unit_features": torch.tensor(self.unit_features)}
        return own | {f"stage {n} {link}": rows for n, (rows, link) in enumerate(self.stages)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Tensor]) -> Self:
        names = sorted(name for name in arrays if name.startswith("stage "))
        stages = [(arrays[name], name.split()[-1]) for name in names]
        return replace(super().from_arrays(arrays), stages=stages)
