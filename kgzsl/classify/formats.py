"""Write predictions as text, piece by piece, so that any number of them takes little memory."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from itertools import batched, chain
from typing import TYPE_CHECKING, Any

from kgzsl._util.render import csv_lines, table_lines, unknown_format
from kgzsl.explain.explanation import Sentence
from kgzsl.explain.wording import Templates
from kgzsl.store import Run
from kgzsl.store.results import rdf_text

if TYPE_CHECKING:
    from kgzsl.classify.results import Contribution, Observation, Prediction

COLUMNS = ["image", "rank", "class", "label", "score", "probability"]
COLUMNS += ["status", "answer", "answer_label", "answer_probability"]
_TOGETHER = 8  # photos, which arrive in batches of at least this many


def lines(
    predictions: Iterable["Prediction"], format: str, run: Run, templates: Templates
) -> Iterator[str]:
    """Pieces of text, each to be ended by a new line."""

    def rdf(some: Iterable["Prediction"]) -> str:
        return rdf_text(templates.triples("predictions.ttl", predictions=some, run=run), format)

    match format:
        case "table":
            return _table(iter(predictions), templates)
        case "csv":
            return csv_lines(COLUMNS, (row for each in predictions for row in rows(each)))
        case "json":
            return _json(predictions)
        case "turtle":
            return map(rdf, batched(predictions, _TOGETHER))
        case "jsonld":
            return iter([rdf(list(predictions))])
    raise unknown_format(format, "table, csv, json, turtle or jsonld")


def rows(prediction: "Prediction") -> Iterator[list[Any]]:
    """One for each guess, with the `COLUMNS`."""
    answer = prediction.answer
    given = [answer.ref.id, answer.ref.label, answer.probability] if answer else [None] * 3
    for rank, guess in enumerate(prediction.guesses, 1):
        own = [guess.ref.id, guess.ref.label, guess.score, guess.probability]
        yield [str(prediction.image), rank, *own, prediction.status, *given]


def as_json(prediction: "Prediction") -> dict[str, Any]:
    answer, runner_up = prediction.answer, prediction.runner_up
    entry: dict[str, Any] = {
        "image": str(prediction.image),
        "answer": answer and answer.ref.to_dict() | {"probability": answer.probability},
        "status": prediction.status,
        "predictions": [
            guess.ref.to_dict() | {"score": guess.score, "probability": guess.probability}
            for guess in prediction.guesses
        ],
    }
    if reasons := prediction.reasons:
        entry["explanation"] = {
            "summary": _text(reasons.summary),
            "resembles": reasons.resembles,
            "traits": [_observed(each) for each in reasons.observations],
            "checked": _text(reasons.checked),
            "contributions": [_part(part) | {"heat": part.heat} for part in reasons.contributions],
            "remainder": round(reasons.remainder, 4),
            "runner_up": runner_up
            and runner_up.ref.to_dict()
            | {
                "score": runner_up.score,
                "differences": [_part(part) for part in reasons.differences],
                "remainder": round(reasons.other_differences, 4),
            },
            "measured": _text(reasons.measured),
            "known": [sentence.to_dict() for sentence in reasons.known],
        }
    return entry


def _table(predictions: Iterator["Prediction"], templates: Templates) -> Iterator[str]:
    """With reasons, a few paragraphs for each photo take the place of its row."""
    first = next(predictions, None)
    every = chain([first] if first else [], predictions)
    if first and first.reasons:
        for each in every:
            gap = "" if each is first else "\n"
            yield gap + templates.render("predictions.txt", predictions=[each])
    else:
        cells = ([each.image, each.verdict, each.best_scores] for each in every)
        yield from table_lines(["image", "answer", "best scores"], cells, _TOGETHER)


def _json(predictions: Iterable["Prediction"]) -> Iterator[str]:
    """Each entry waits for the next, which tells whether it needs a comma."""
    earlier = "["
    for number, each in enumerate(predictions):
        yield earlier + ("," if number else "")
        earlier = textwrap.indent(json.dumps(as_json(each), ensure_ascii=False, indent=1), " ")
    yield f"{earlier}\n]"


def _part(part: "Contribution") -> dict[str, Any]:
    return {"kind": part.kind} | part.ref.to_dict() | {"contribution": part.amount}


def _observed(each: "Observation") -> dict[str, Any]:
    cited = [f"{triple} ." for triple in each.triples]
    required = {"trait": each.trait, "verdict": each.verdict, "triples": cited}
    return required | each.ref.to_dict() | {"score": each.score, "heat": each.heat}


def _text(sentences: Iterable[Sentence]) -> str:
    return " ".join(sentence.text for sentence in sentences)
