"""What `predict` returns, and the formats that it is rendered in."""

import json
from base64 import b64encode
from typing import Any

from kgzsl._util.render import csv_text, table_text, unknown_format
from kgzsl.classify.prediction import Contribution, Prediction
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, Run
from kgzsl.store.results import rdf_text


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
                rows = [
                    [str(each.image), rank, guess.ref.id, guess.ref.label, guess.score]
                    for each in self
                    for rank, guess in enumerate(each.guesses, 1)
                ]
                return csv_text(["image", "rank", "class", "label", "score"], rows)
            case "json":
                return json.dumps([_as_json(each) for each in self], ensure_ascii=False, indent=1)
            case "turtle" | "jsonld":
                triples = self.templates.triples("predictions.ttl", predictions=self, run=self.run)
                return rdf_text(triples, format)
        raise unknown_format(format, "table, csv, json, turtle or jsonld")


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
    return _named(part.ref) | {"contribution": part.amount}
