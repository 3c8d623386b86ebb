"""The traits that `predict --explain` checks in photos, and their heat maps."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
import torch

import kgzsl
from benchmarks.accuracy.photo_sets import Photos, PhotoSets
from kgzsl.classify.results import NOT_SEEN, SEEN, Heat, Observation, Prediction
from kgzsl.classify.trait_checks import TraitChecker
from kgzsl.encoders.batches import frame_of
from kgzsl.encoders.protocol import Frame
from kgzsl.explain.visible import VisibleTraits
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, KnowledgeStore

Row = list[str]

VERDICTS = ["Land's run", "Seen, and there", "Photos with one", "Not seen, and absent", "Unchecked"]
CONTROL = ["Photos", "Seen, of the own class's traits", "Of unrelated classes'"]
BLANKING = ["Photos", "Heat map of", "Drop: hottest tenth", "Random tenth"]
_BLANKED = 16  # photos of each set
_GREY = 128


def verdicts(sets: PhotoSets, part: str = "test") -> Iterator[Row]:
    """Scored by what annotators found in each photo, which covers the attributes alone."""
    with (sets.folder / "land/photo-traits.csv").open(encoding="utf-8") as file:
        truths = {row["photo"]: row for row in csv.DictReader(file)}
    runs = {"No photos": None, "All of train/": sets.file("land/train")}
    with TemporaryDirectory() as scratch:
        store = _land(sets, Path(scratch))
        for label, features in runs.items():
            run = sets.train(store, features=features)
            results = kgzsl.predict(store, sets.file(f"land/{part}"), run=run, explain=True)
            found: dict[str, list[bool]] = {SEEN: [], NOT_SEEN: [], "photos": [], "cited": []}
            for result in results:
                assert result.reasons
                truth = truths[result.image.name]
                checked = [each for each in result.reasons.observations if each.trait in truth]
                found["photos"].append(any(each.verdict == SEEN for each in checked))
                for each in checked:
                    is_there = truth[each.trait] == "1"
                    found.get(each.verdict, []).append(is_there == (each.verdict == SEEN))
                    found["cited"] += [is_there] if each.ref == result.guesses[0].ref else []
            yield [label, *(_share(found[key]) for key in [SEEN, "photos", NOT_SEEN, "cited"])]


def control(sets: PhotoSets) -> Iterator[Row]:
    """Each class's traits are checked as if it were the certain answer, which asks least of them.

    An unrelated class is any other of caltech's, or a grocery of another department.
    """
    for name, classes in {"caltech": "animals", "grocery/test": "grocery"}.items():
        store = sets.store(classes)
        photos = sets.photos(name, store)
        groups = {
            ref: ref if name == "caltech" else _department(store, ref) for ref in photos.classes
        }
        yield [name, *seen_shares(sets.backbone, store, photos, groups)]


def seen_shares(
    backbone: str, store: KnowledgeStore, photos: Photos, groups: dict[ClassRef, ClassRef]
) -> Row:
    """Of the traits that the model is asked about: for a photo's class, and for other groups'."""
    checker, visible = (
        TraitChecker(backbone, torch.device("cpu"), Templates()),
        VisibleTraits(store),
    )
    owners = {t: ref for ref in groups for t in visible.of(ref.node) if checker.question(t)}
    checker.prepare(owners)
    own, unrelated = [], []
    for features, truth in zip(photos.features, photos.truths, strict=True):
        results = checker.check(features, dict.fromkeys(owners, 1.0))
        for owner, (verdict, _) in zip(owners.values(), results, strict=True):
            if owner == truth:
                own.append(verdict == SEEN)
            elif groups[owner] != groups[truth]:
                unrelated.append(verdict == SEEN)
    return [_share(own), _share(unrelated)]


def blanking(sets: PhotoSets) -> Iterator[Row]:
    """How far a score falls when cells turn grey: a seen trait's, and the largest part's."""
    with TemporaryDirectory() as scratch:
        stores = {"land/test": _land(sets, Path(scratch)), "caltech": sets.store("animals")}
        for name, store in (stores | {"grocery/test": sets.store("grocery")}).items():
            classes = sets.photos(name, store).classes
            classifier = kgzsl.Classifier(store, classes=classes, run=sets.train(store))
            results = classifier.predict(sets.file(name), explain=True)
            paths = [sets.folder / name / each.image for each in results if _seen(each)]
            dice = random.Random(0)
            drops = [_drops(classifier, path, dice) for path in dice.sample(paths, _BLANKED)]
            for kind in ["A seen trait", "The largest part"]:
                hot, chance = zip(*(each[kind] for each in drops if kind in each), strict=True)
                yield [name, kind, f"{mean(hot):.2f}", f"{mean(chance):.2f}"]


def _seen(prediction: Prediction) -> list[Observation]:
    assert prediction.reasons
    return [each for each in prediction.reasons.observations if each.verdict == SEEN]


def _drops(classifier: kgzsl.Classifier, path: Path, dice: random.Random) -> dict[str, list[float]]:
    """For each kind of map: the drop without its hottest cells, and without as many at random."""
    frame = frame_of(classifier.encoder, path)
    prediction = classifier(frame, explain=True)
    if not prediction.reasons or not (seen := _seen(prediction)):
        return {}
    observed = dice.choice(seen)
    part = max(prediction.reasons.contributions, key=lambda each: each.amount)
    noise = [[dice.random() for _ in row] for row in part.heat]
    frames = [frame, *(_blanked(frame, heat) for heat in (noise, observed.heat, part.heat))]
    features = classifier.encoder.encode(frames)
    checker = TraitChecker(classifier.run.backbone, classifier.device, classifier.templates)
    traits = VisibleTraits(classifier.run.store).of(observed.ref.node)
    asked = checker.question(next(trait for trait in traits if trait.text == observed.trait))
    assert asked
    scores = checker.scores(features, [asked.prompt])[:, 0]
    parts = classifier.decider.scorer.parts(features, part.ref.node).facts[part.kind]
    return {
        "A seen trait": (scores[0] - scores[[2, 1]]).tolist(),
        "The largest part": (parts[0] - parts[[3, 1]]).tolist(),
    }


def _blanked(frame: Frame, heat: Heat) -> Frame:
    cells, side = np.array(heat), len(frame) // len(heat)
    hottest = cells.argsort(axis=None)[-round(cells.size / 10) :]
    is_hot = np.isin(np.arange(cells.size), hottest).reshape(cells.shape)
    return np.where(is_hot.repeat(side, 0).repeat(side, 1)[..., None], np.uint8(_GREY), frame)


def _land(sets: PhotoSets, folder: Path) -> KnowledgeStore:
    store = KnowledgeStore(folder / "land")
    kgzsl.load_taxonomy(store, sets.folder / "land/taxonomy.csv")
    kgzsl.load_attributes(store, sets.folder / "land/attributes.csv")
    return store


def _department(store: KnowledgeStore, ref: ClassRef) -> ClassRef:
    *_, below_top, _ = store.classes.ancestors(ref.node)
    return store.classes.ref(below_top)


def _share(hits: list[bool]) -> str:
    return f"{100 * mean(hits):.1f} of {len(hits):,}" if hits else "none"
