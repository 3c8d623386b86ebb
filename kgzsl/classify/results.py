"""What `predict` returns."""

from __future__ import annotations

from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyoxigraph import NamedNode, Triple

from kgzsl.classify import formats
from kgzsl.explain.explanation import Sentence, fingerprint
from kgzsl.explain.nouns import definite
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, Run
from kgzsl.store.results import rdflib_graph

if TYPE_CHECKING:
    import pandas
    import rdflib
    from torch import Tensor

    from kgzsl.encoders.photos import Photo

SEEN_CLASS = "seen class"
SEEN, NOT_SEEN, UNCLEAR = "seen", "not seen", "unclear"

Heat = list[list[float]]  # rows of cells on `Reasons.picture`


def as_heat(cells: Tensor) -> Heat:
    return cells.double().round(decimals=3).tolist()


def percent(probability: float) -> str:
    """Never rounded to certainty.

    >>> percent(0.941), percent(0.9999), percent(0.001), percent(0.005)
    ('94%', '>99%', '<1%', '1%')
    """
    if probability >= 0.995:
        return ">99%"
    return "<1%" if probability < 0.005 else f"{max(probability, 0.01):.0%}"


@dataclass(frozen=True)
class Guess:
    """A candidate. Its probability includes its descendants'."""

    ref: ClassRef
    score: float
    seen: bool  # whether the `member` had training photos
    probability: float
    member: ClassRef  # whose score it is: its own, or that of the best class that it stands for


@dataclass(frozen=True)
class Answer:
    """The most specific class that is likely enough."""

    ref: ClassRef
    probability: float
    is_broad: bool  # whether it is a category of several candidates
    perhaps: Guess | None = None  # the likeliest guess within a broad answer

    def __str__(self) -> str:
        text = f"{self.ref.label} ({percent(self.probability)})"
        if guess := self.perhaps:
            return f"{text}, perhaps {definite(guess.ref.label)} ({percent(guess.probability)})"
        return text


@dataclass(frozen=True)
class Contribution:
    """One part of a score, or of a lead over the runner-up."""

    kind: str  # `seen class`, `allowance`, one of `FACTS`, or in a lead `prompts` for them all
    ref: ClassRef  # the seen class, or else the scored one
    amount: float
    # Where in `Reasons.picture` the part comes from: rows of cells whose mean is about `amount`.
    heat: Heat = field(default_factory=list, repr=False)


@dataclass(frozen=True)
class Observation:
    """A visible trait that the store gives a class, and whether the photo shows it."""

    trait: str  # as its source words it
    ref: ClassRef  # the first of the answer and the two likeliest guesses to have it
    verdict: str  # `SEEN`, `NOT_SEEN` or `UNCLEAR`
    score: float | None  # None where the model cannot tell such a trait, and was not asked
    triples: tuple[Triple, ...] = field(repr=False)  # where the store gives the class the trait
    wording: str = field(default="", repr=False)  # for a sentence
    heat: Heat = field(default_factory=list, repr=False)  # the score of each cell, if it is seen


@dataclass(frozen=True)
class Reasons:
    """Why a photo got its answer.

    After the `summary`, three things are kept apart: what was `checked` in the photo, what was
    `measured` as its score, and what is only `known` of the classes.
    """

    contributions: list[Contribution]  # with `remainder`, these add up to the score
    remainder: float  # what the seen classes that are not listed add
    differences: list[Contribution]  # with `other_differences`, to the lead over the runner-up
    other_differences: float
    measured: list[Sentence]
    known: list[Sentence]
    picture: bytes = field(repr=False)  # the photo as the backbone saw it, as JPEG, if it did
    summary: list[Sentence]
    observations: list[Observation]
    checked: list[Sentence]
    resembles: list[str]  # what fits better, for "none of these"


@dataclass(frozen=True)
class Prediction:
    """The answer for one photo, and the candidates with the best scores."""

    image: Path  # for one in memory, its place among those given: "photo 2"
    guesses: list[Guess]
    runner_up: Guess | None = None
    answer: Answer | None = None  # None for "none of these"
    reasons: Reasons | None = None
    photo: Photo | None = field(default=None, repr=False, compare=False)  # None for saved features
    among: int = 0  # how many candidates there were
    # Of the guesses and of the classes above them.
    probabilities: dict[NamedNode, float] = field(default_factory=dict, repr=False, compare=False)

    @property
    def label(self) -> str:
        """That of the best guess, however unlikely it is."""
        return self.guesses[0].ref.label

    @property
    def status(self) -> str:
        return "none" if not self.answer else "broad" if self.answer.is_broad else "specific"

    @property
    def verdict(self) -> str:
        return str(self.answer or "none of these")

    @property
    def best_scores(self) -> str:
        """Without an answer, probabilities among the candidates would only mislead."""
        labels = [guess.ref.label for guess in self.guesses]

        def shown(guess: Guess) -> str:
            mark = f" [{guess.ref.id}]" if labels.count(guess.ref.label) > 1 else ""
            share = f" ({percent(guess.probability)})" if self.answer else ""
            return f"{guess.ref.label}{mark} {guess.score:.2f}{share}"

        return ", ".join(map(shown, self.guesses))

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """As in JSON."""
        return formats.as_json(self)


class Predictions(list[Prediction]):
    """One prediction for each photo that could be read. `unreadable` tells of the others."""

    def __init__(self, run: Run, templates: Templates) -> None:
        super().__init__()
        self.run = run
        self.templates = templates
        self.unreadable: list[str] = []

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self.templates.render(
            "report/notebook-predictions.html", predictions=self, base64=b64encode
        )

    def render(self, format: str = "table") -> str:
        """As `table`, `csv`, `json`, `turtle` or `jsonld`. `Report` makes a page of them."""
        return "\n".join(formats.lines(self, format, self.run, self.templates))

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each guess, with the columns of the CSV."""
        import pandas

        rows = [row for each in self for row in formats.rows(each)]
        return pandas.DataFrame(rows, columns=formats.COLUMNS)

    def triples(self) -> list[Triple]:
        return self.templates.triples("predictions.ttl", predictions=self, run=self.run)

    def to_rdflib(self) -> rdflib.Graph:
        return rdflib_graph(self.triples())
