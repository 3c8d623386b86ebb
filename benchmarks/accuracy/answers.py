"""The answers of `predict`, beside the plain model with a threshold on its best score."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch

import kgzsl
from benchmarks.accuracy.photo_sets import Photos, PhotoSets
from kgzsl.classify.open_evaluation import judge_of
from kgzsl.classify.open_metrics import OpenEvaluation
from kgzsl.classify.results import Answer
from kgzsl.defaults import PAPERS_BACKBONE
from kgzsl.encoders.backbones import load_encoder, trained_wnids
from kgzsl.encoders.batches import embed_at_once

Row = list[str]

ANSWERS = ["", "Right", "Named", "None", "Calibration error"]
NONE = ["Photos", "Candidates", "Get none"]
_KEPT = 0.95  # of the training photos, by the plain model's threshold
_SCALE = 100  # of the plain model's softmax


@dataclass(frozen=True)
class Setting:
    """kgzsl and the plain model with the same candidates. Each cell has their figures in turn."""

    sets: PhotoSets
    classifier: kgzsl.Classifier
    tuning: Photos  # that the plain model's threshold is set on

    def results(self, photos: Photos) -> list[OpenEvaluation]:
        judges = {ref: judge_of(self.classifier, ref) for ref in photos.classes}
        return [
            OpenEvaluation(
                {0.9: Counter(judges[t](a) for t, a in zip(photos.truths, given, strict=True))},
                0.9, 0, "", [],
            )
            for given in self.answers(photos)
        ]  # fmt: skip

    def answers(self, photos: Photos) -> tuple[list[Answer | None], list[Answer | None]]:
        decided = self.classifier.decider(photos.features)
        ours = [self.classifier.answer(decided, row, 0.9) for row in range(len(photos.features))]
        refs = self.classifier.run.store.classes.refs(self.classifier.candidates.outcomes)
        threshold = self.sets.plain(self.tuning, refs).amax(dim=1).quantile(1 - _KEPT)
        scores = self.sets.plain(photos, refs)
        shares, columns = (_SCALE * scores).softmax(dim=1).max(dim=1)
        plain = [
            Answer(refs[column], share.item(), False) if best >= threshold else None
            for best, share, column in zip(scores.amax(dim=1), shares, columns, strict=True)
        ]
        return ours, plain


def answers(sets: PhotoSets) -> Iterator[Row]:
    def row(label: str, setting: Setting, name: str) -> Row:
        results = setting.results(sets.photos(name, setting.classifier.run.store))
        shares = [
            [f"{100 * getattr(r, s):.1f}" for r in results] for s in ["right", "named", "none"]
        ]
        errors = [f"{result.calibration_error:.3f}" for result in results]
        return [label, *map(" / ".join, [*shares, errors])]

    for name in ["caltech", "cub"]:
        yield row(f"{name} among all animals", _animals(sets), name)
    for name in ["grocery", "land"]:
        yield row(f"{name}, no photos", _own(sets, name, False), f"{name}/test")
        yield row(f"{name}, all of train/", _own(sets, name, True), f"{name}/test")


def none_of_these(sets: PhotoSets) -> Iterator[Row]:
    def row(label: str, among: str, setting: Setting, photos: Photos) -> Row:
        shares = (given.count(None) / len(given) for given in setting.answers(photos))
        return [label, among, " / ".join(f"{100 * share:.1f}" for share in shares)]

    animals, store = _animals(sets), sets.store("animals")
    for name in ["grocery", "land"]:
        yield row(name, "All animals", animals, sets.photos(f"{name}/test", sets.store(name)))
    caltech = sets.photos("caltech", store)
    yield row("caltech", "grocery, no photos", _own(sets, "grocery", False), caltech)
    yield row("caltech", "grocery, all of train/", _own(sets, "grocery", True), caltech)
    half, others = caltech.classes[::2], caltech.classes[1::2]
    some = Setting(sets, kgzsl.Classifier(store, classes=half), caltech.of(half))
    yield row("The other half of caltech", "Half of caltech", some, caltech.of(others))
    yield row("That half of caltech", "Half of caltech", some, caltech.of(half))
    broad = _listed(
        sets, "broad", dict.fromkeys(["animal", "person", "vehicle"], ""), animals.tuning
    )
    yield row("caltech", "Animal, person and vehicle", broad, caltech)
    kin = _listed(sets, "kin", {ref.label: "animal" for ref in half}, some.tuning)
    yield row("The other half of caltech", "That half, as a taxonomy", kin, caltech.of(others))
    yield row("That half of caltech", "That half, as a taxonomy", kin, caltech.of(half))
    paths = sorted((sets.folder / "camera-trap").iterdir())
    frames = _frames(sets, paths)
    for path, *given in zip(paths, *animals.answers(frames), strict=True):
        yield [path.stem, "All animals", " / ".join(a.ref.label if a else "none" for a in given)]


@cache
def _animals(sets: PhotoSets) -> Setting:
    store, head = sets.store("animals"), trained_wnids(PAPERS_BACKBONE)
    imagenet = sets.photos("imagenet", store)
    tuning = imagenet.of([ref for ref in imagenet.classes if ref.id in head])
    return Setting(sets, kgzsl.Classifier(store, run=sets.train(store)), tuning)


def _own(sets: PhotoSets, name: str, with_photos: bool) -> Setting:
    store, train = sets.store(name), f"{name}/train"
    run = sets.train(store, features=sets.file(train) if with_photos else None)
    return Setting(sets, kgzsl.Classifier(store, run=run), sets.photos(train, store))


def _listed(sets: PhotoSets, name: str, parents: dict[str, str], tuning: Photos) -> Setting:
    store = sets.listed(name, [{"name": own, "parent": parent} for own, parent in parents.items()])
    return Setting(sets, kgzsl.Classifier(store, run=sets.train(store)), tuning)


def _frames(sets: PhotoSets, paths: list[Path]) -> Photos:
    features = embed_at_once(load_encoder(sets.backbone, torch.device("cpu")), paths).features
    return Photos(torch.nn.functional.normalize(features), [])
