"""What every trained model can do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import ClassVar, Self

import torch
from torch import Tensor

ALLOWANCE = "allowance"  # the part that is the same for every photo


@dataclass(frozen=True)
class Parts:
    """The terms of one class's score, for each of some photos. Together they are the score."""

    facts: Mapping[str, Tensor]  # what the class's name, parent and so on add
    seen: Tensor  # photos by seen classes
    weights: Tensor  # the class's weight on each seen class

    def __sub__(self, other: "Parts") -> "Parts":
        """The terms of one class's lead over another.

        Their prompts count as one term, since a class with fewer gives each a larger share.
        """
        facts: dict[str, Tensor] = {}
        for sign, side in [(1, self), (-1, other)]:
            for kind, amount in side.facts.items():
                kind = kind if kind == ALLOWANCE else "prompts"
                facts[kind] = facts.get(kind, 0) + sign * amount
        return Parts(facts, self.seen - other.seen, self.weights - other.weights)


@dataclass(frozen=True)
class Model(ABC):
    """Scores features against classes: the seen ones of its run, and then the unseen."""

    kind: ClassVar[str]  # by which a run says which model its arrays are of

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of features of a photo."""

    @property
    def splits_scores(self) -> bool:
        """Whether it has `parts`."""
        return False

    @property
    def takes_new_classes(self) -> bool:
        """Whether its learner can follow a change of the store without training again."""
        return False

    @property
    def logit_scale(self) -> float | None:
        """The factor that makes logits of its scores, if the model itself knows it."""
        return None

    @abstractmethod
    def scores(self, features: Tensor) -> Tensor:
        """A row for each photo, with a column for each class."""

    @abstractmethod
    def among(self, classes: Sequence[int]) -> Self:
        """The model for when only these classes compete, in this order."""

    @abstractmethod
    def class_vectors(self) -> Tensor:
        """A row for each class's classifier. The cosine of unrelated ones is about 0."""

    def parts(self, features: Tensor, column: int) -> Parts:
        raise NotImplementedError

    def noun_leads(self, features: Tensor, nouns: int = 1, classes: int = 1) -> Tensor:
        """For each photo: how far so many of the best general nouns beat the best classes' texts.

        The unit is a hundredth of a cosine.
        """
        return torch.full([len(features)], -torch.inf)

    def arrays(self) -> dict[str, Tensor]:
        """All that `from_arrays` needs."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: torch.as_tensor(v) for name, v in values.items() if v is not None}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Tensor]) -> Self:
        """Arrays that are not the model's own are passed over."""
        own = {field.name: arrays[field.name] for field in fields(cls) if field.name in arrays}
        return cls(**{name: array if array.ndim else array.item() for name, array in own.items()})
