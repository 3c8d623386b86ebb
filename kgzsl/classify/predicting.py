"""Name the classes of photos."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pyoxigraph import NamedNode
from torch import Tensor

from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl.classify.prediction import Guess, Prediction
from kgzsl.classify.predictions import Predictions
from kgzsl.classify.reasons import Reasoner
from kgzsl.classify.scorer import Scorer
from kgzsl.encoders.backbone import Backbone
from kgzsl.encoders.photos import find_photos
from kgzsl.explain.taxonomy import Taxonomy
from kgzsl.explain.wording import Templates
from kgzsl.store import KnowledgeStore, Run


def predict(
    store: KnowledgeStore,
    photos: StrPath | Iterable[StrPath],
    *,
    classes: Iterable[str] | None = None,
    top: int = 3,
    explain: bool = False,
    run: str | None = None,
    templates: StrPath | None = None,
    device: str = "auto",
) -> Predictions:
    """Classify photos and folders of photos, among `classes` or else all that the run knows.

    `explain` adds the reasons for each photo's best class.
    """
    if top < 1:
        raise KgzslError(f"Cannot show the top {top} classes. Give a positive number.")
    trained = Run(store, run)
    paths = find_photos([photos] if isinstance(photos, str | os.PathLike) else photos)
    scorer = Scorer(
        trained, list(trained.classes) if classes is None else _candidates(trained, classes)
    )
    backbone = Backbone(trained.settings["backbone"], choose_device(device))
    predictions = Predictions(trained, Templates(templates))
    reasoner = Reasoner(trained, scorer, backbone, predictions.templates) if explain else None
    for batch in backbone.embed(paths, len(paths), predictions.unreadable):
        for path, features, scores in zip(
            batch.paths, batch.features, scorer(batch.features), strict=True
        ):
            prediction = _prediction(trained, scorer, path, scores, top)
            if reasoner:
                prediction = replace(prediction, reasons=reasoner.reasons(prediction, features))
            predictions.append(prediction)
    return predictions


def _prediction(run: Run, scorer: Scorer, path: Path, scores: Tensor, top: int) -> Prediction:
    classes = run.store.classes
    values, columns = scores.topk(min(max(top, 2), len(scores)))
    nodes = [scorer.candidates[column] for column in columns.tolist()]
    guesses = [
        Guess(classes.ref(node), round(score, 4), run.is_seen(node))
        for node, score in zip(nodes, values.tolist(), strict=True)
    ]
    prediction = Prediction(path, guesses[:top], guesses[1] if len(guesses) > 1 else None)
    related = prediction.is_close_call and Taxonomy(run.store).relation(nodes[0], nodes[1])
    if related and related[0] == "sibling":
        return replace(prediction, fallback=classes.ref(related[1]))
    return prediction


def _candidates(run: Run, names: Iterable[str]) -> list[NamedNode]:
    refs = run.find_all(names)
    if missing := [ref for ref in refs if ref.node not in run.classes]:
        raise KgzslError(
            f"The run {run.name} has no classifier for {some(missing)}. Train again with them."
        )
    return [ref.node for ref in refs]
