"""Classify photos: once, or again and again from their kept features."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import torch
from fastapi import APIRouter, Response

from kgzsl._util.errors import KgzslError
from kgzsl._util.render import csv_text
from kgzsl.classify import formats
from kgzsl.classify.decision import Decider
from kgzsl.classify.inputs import Encoded
from kgzsl.classify.results import Prediction
from kgzsl.classify.review import review_order
from kgzsl.encoders.batches import embed_at_once
from kgzsl.store.catalogue import Json
from kgzsl.web.server.album import Answered, answered
from kgzsl.web.server.parameters import MEDIA_TYPES, Chosen, Current, Kept, Uploaded
from kgzsl.web.server.workspace import Choice, State

router = APIRouter(prefix="/api", tags=["photos"])

Format = Literal["json", "csv", "turtle", "jsonld"]


@router.post("/predict")
def predict(
    photos: Uploaded,
    state: Current,
    choice: Chosen,
    album: Kept,
    explain: bool = False,
    format: Format = "json",
) -> Response:
    """What `kgzsl predict` prints for these photos. They are not kept."""
    classifier = state.classifier(choice)

    def classify() -> list[Prediction]:
        batch = embed_at_once(classifier.encoder.approximate, photos)
        if batch.broken:
            raise KgzslError(" ".join(batch.broken))
        encoded = Encoded([Path(photo.name) for photo in photos], [*photos], batch.features)
        return list(choice.decide(classifier, encoded, explain))

    predictions = album.in_turn(classify)
    return Response(_text(predictions, format, state, choice), media_type=MEDIA_TYPES[format])


@router.post("/photos")
def upload(photos: Uploaded, state: Current, choice: Chosen, album: Kept) -> Json:
    """Classify photos, and keep them in memory. The same file twice is one photo."""
    state.classifier(choice)  # a bad choice is refused before anything is kept
    uploads, broken = album.add(photos, state.trained.backbone)
    return {
        "photos": [_entry(each) for each in answered(uploads, state, choice)],
        "unreadable": [{"image": photo.name, "detail": cause} for photo, cause in broken],
    }


@router.get("/photos")
def kept_photos(state: Current, choice: Chosen, album: Kept) -> Json:
    """The answers for all kept photos. `review` orders the unconfirmed ones, doubtful first."""
    classifier = state.classifier(choice)
    every = list(answered(album.uploads(state), state, choice))
    return {
        "generation": state.store.generation,
        "candidates": len(classifier.candidates.choices),
        "photos": [_entry(each) for each in every],
        "review": _to_review(every, classifier.decider),
    }


@router.get("/photos/{id}")
def explained_photo(id: str, state: Current, choice: Chosen, album: Kept) -> Json:
    """One photo with its reasons, if the run gives any, and its probabilities by ancestor."""
    classifier, one = state.classifier(choice), album.explained(id, state, choice)
    along, classes = one.prediction.probabilities, state.store.classes
    depths = {node: len(classifier.hierarchy.lineage(node)) for node in along}
    return _entry(one) | {
        "candidates": len(classifier.candidates.choices),
        "hierarchy": [
            classes.ref(node).to_dict()
            | {
                "probability": along[node],
                "parents": [ref.id for ref in classes.refs(classes.parents(node))],
            }
            for node in sorted(along, key=lambda node: (depths[node], -along[node], node.value))
        ],
    }


@router.get("/photos/{id}/picture", response_class=Response)
def picture(id: str, album: Kept) -> Response:
    """The photo as a small JPEG."""
    return Response(album[id].picture, media_type="image/jpeg")


@router.delete("/photos/{id}", status_code=204)
def forget_photo(id: str, album: Kept) -> None:
    """Forget a kept photo. If it is an example, that stays in the store."""
    album.forget(id)


@router.delete("/photos", status_code=204)
def forget_photos(album: Kept) -> None:
    """Forget all kept photos."""
    album.forget()


@router.get("/results")
def results(state: Current, choice: Chosen, album: Kept, format: Format = "csv") -> Response:
    """The answers for all kept photos, as a file. The CSV tells which were confirmed."""
    every = list(answered(album.uploads(state), state, choice))
    if format == "csv":
        rows = (
            [*row, "yes" if each.example else "no"]
            for each in every
            for row in formats.rows(each.prediction)
        )
        text = csv_text([*formats.COLUMNS, "confirmed"], rows) + "\n"
    else:
        text = _text((each.prediction for each in every), format, state, choice)
    name = f"kgzsl-results.{'ttl' if format == 'turtle' else format}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(text, headers=headers, media_type=MEDIA_TYPES[format])


def _entry(one: Answered) -> Json:
    ref = one.example and one.example.source.ref
    verdict = ref.label if ref else one.prediction.verdict
    own = {"verdict": verdict, "confirmed": ref and ref.to_dict()}
    return {"id": one.upload.id} | one.prediction.to_dict() | own


def _to_review(every: list[Answered], decider: Decider) -> list[str]:
    if not (left := [each.upload for each in every if not each.example]):
        return []
    order = review_order(decider, torch.stack([upload.features for upload in left]))
    return [left[number].id for number in order]


def _text(predictions: Iterable[Prediction], format: str, state: State, choice: Choice) -> str:
    classifier = state.classifier(choice)
    pieces = formats.lines(predictions, format, classifier.run, classifier.templates)
    return "".join(f"{piece}\n" for piece in pieces)
