"""What `predict` finds for one photo."""

from dataclasses import dataclass, field
from pathlib import Path

from kgzsl.explain.explanation import Sentence
from kgzsl.store import ClassRef

_CLOSE_CALL = 0.03  # of the best score


@dataclass(frozen=True)
class Guess:
    ref: ClassRef
    score: float
    seen: bool  # whether the class had training photos


@dataclass(frozen=True)
class Contribution:
    """One seen class's part in a score, or in a lead over the runner-up."""

    ref: ClassRef
    amount: float
    # Where in `Reasons.picture` the part comes from: rows of cells whose mean is about `amount`.
    heat: list[list[float]] = field(default_factory=list, repr=False)


@dataclass(frozen=True)
class Reasons:
    """Why a photo got its best class. What was `measured` is kept apart from what is `known`."""

    contributions: list[Contribution]  # with `remainder`, these add up to the score
    remainder: float
    differences: list[Contribution]  # with `other_differences`, to the lead over the runner-up
    other_differences: float
    measured: list[Sentence]
    known: list[Sentence]
    picture: bytes = field(repr=False)  # the part of the photo that the backbone saw, as JPEG


@dataclass(frozen=True)
class Prediction:
    """The best classes for one photo, the likeliest first."""

    image: Path
    guesses: list[Guess]
    runner_up: Guess | None = None
    # In a close call between siblings: their parent.
    fallback: ClassRef | None = None
    reasons: Reasons | None = None

    @property
    def label(self) -> str:
        return self.guesses[0].ref.label

    @property
    def is_close_call(self) -> bool:
        """Whether the best class's lead is too small to tell it from the runner-up."""
        best = self.guesses[0].score
        return bool(self.runner_up and best - self.runner_up.score < _CLOSE_CALL * abs(best))
