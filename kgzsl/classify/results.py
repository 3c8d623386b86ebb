"""What `predict` returns, and the formats that it is rendered in."""

from __future__ import annotations

import json
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyoxigraph import Triple

from kgzsl._util.render import csv_text, table_text, unknown_format
from kgzsl.explain.explanation import Sentence
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, Run
from kgzsl.store.results import rdf_text, rdflib_graph

if TYPE_CHECKING:
    import pandas
    import rdflib

    from kgzsl.encoders.photos import Photo

SEEN_CLASS = "seen class"
_COLUMNS = ["image", "rank", "class", "label", "score"]
_CLOSE_CALL = 0.03  # of the best score


@dataclass(frozen=True)
class Guess:
    ref: ClassRef
    score: float
    seen: bool  # whether the class had training photos


@dataclass(frozen=True)
class Contribution:
    """One part of a score, or of a lead over the runner-up."""

    kind: str  # `seen class`; or one of the scored class's `FACTS`, or its `allowance`
    ref: ClassRef  # the seen class, or else the scored one
    amount: float
    # Where in `Reasons.picture` the part comes from: rows of cells whose mean is about `amount`.
    heat: list[list[float]] = field(default_factory=list, repr=False)


@dataclass(frozen=True)
class Reasons:
    """Why a photo got its best class. What was `measured` is kept apart from what is `known`."""

    contributions: list[Contribution]  # with `remainder`, these add up to the score
    remainder: float  # what the seen classes that are not listed add
    differences: list[Contribution]  # with `other_differences`, to the lead over the runner-up
    other_differences: float
    measured: list[Sentence]
    known: list[Sentence]
    picture: bytes = field(repr=False)  # the photo as the backbone saw it, as JPEG, if it did


@dataclass(frozen=True)
class Prediction:
    """The best classes for one photo, the likeliest first."""

    image: Path  # for one in memory, its place among those given: "photo 2"
    guesses: list[Guess]
    runner_up: Guess | None = None
    # In a close call between siblings: their parent.
    fallback: ClassRef | None = None
    reasons: Reasons | None = None
    photo: Photo | None = field(default=None, repr=False, compare=False)  # None for saved features

    @property
    def label(self) -> str:
        return self.guesses[0].ref.label

    @property
    def is_close_call(self) -> bool:
        """Whether the best class's lead is too small to tell it from the runner-up."""
        best = self.guesses[0].score
        return bool(self.runner_up and best - self.runner_up.score < _CLOSE_CALL * abs(best))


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
        match format:
            case "table" if any(each.reasons for each in self):
                return self.templates.render("predictions.txt", predictions=self)
            case "table":
                rows = [row for each in self for row in _table_rows(each)]
                return table_text(["image", "class", "score", "note"], rows)
            case "csv":
                return csv_text(_COLUMNS, self._rows())
            case "json":
                return json.dumps([_as_json(each) for each in self], ensure_ascii=False, indent=1)
            case "turtle" | "jsonld":
                return rdf_text(self.triples(), format)
        raise unknown_format(format, "table, csv, json, turtle or jsonld")

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each guess, with the columns of the CSV."""
        import pandas

        return pandas.DataFrame(self._rows(), columns=_COLUMNS)

    def triples(self) -> list[Triple]:
        return self.templates.triples("predictions.ttl", predictions=self, run=self.run)

    def to_rdflib(self) -> rdflib.Graph:
        return rdflib_graph(self.triples())

    def _rows(self) -> list[list[Any]]:
        return [
            [str(each.image), rank, guess.ref.id, guess.ref.label, guess.score]
            for each in self
            for rank, guess in enumerate(each.guesses, 1)
        ]


def _table_rows(prediction: Prediction) -> list[list[Any]]:
    rows = [
        ["", g.ref.label, f"{g.score:.2f}", "seen class" if g.seen else ""]
        for g in prediction.guesses
    ]
    rows[0][0] = str(prediction.image)
    if prediction.fallback and prediction.runner_up:
        rows[0][3] = (
            f"or {prediction.runner_up.ref.label}: some kind of {prediction.fallback.label}"
        )
    return rows


def _as_json(prediction: Prediction) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "image": str(prediction.image),
        "predictions": [_named(guess.ref) | {"score": guess.score} for guess in prediction.guesses],
    }
    if prediction.fallback:
        entry["common_ancestor"] = _named(prediction.fallback)
    if reasons := prediction.reasons:
        runner_up = prediction.runner_up
        entry["explanation"] = {
            "contributions": [_part(part) | {"heat": part.heat} for part in reasons.contributions],
            "remainder": round(reasons.remainder, 4),
            "runner_up": runner_up
            and _named(runner_up.ref)
            | {
                "score": runner_up.score,
                "differences": [_part(part) for part in reasons.differences],
                "remainder": round(reasons.other_differences, 4),
            },
            "measured": " ".join(sentence.text for sentence in reasons.measured),
            "known": [sentence.to_dict() for sentence in reasons.known],
        }
    return entry


def _named(ref: ClassRef) -> dict[str, Any]:
    return {"class": ref.id, "label": ref.label}


def _part(part: Contribution) -> dict[str, Any]:
    return {"kind": part.kind} | _named(part.ref) | {"contribution": part.amount}
