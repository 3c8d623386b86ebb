"""The traits that `predict --explain` checks in photos, and their heat maps."""

import csv
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor

import kgzsl
from benchmarks.accuracy.photo_sets import PhotoSets
from kgzsl.classify.inputs import Encoded, encode
from kgzsl.classify.results import NOT_SEEN, SEEN, Heat, Observation, Prediction
from kgzsl.classify.trait_checks import TraitChecker
from kgzsl.datasets.photos import PhotoFolders
from kgzsl.encoders.batches import frame_of
from kgzsl.encoders.framing import Frame
from kgzsl.explain.visible import VisibleTraits
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, KnowledgeStore

Row = list[str]

VERDICTS = ["Land's run", "Seen, and there", "Photos with one", "Not seen, and absent", "Unchecked"]
CONTROL = ["Photos", "Seen, of the own class's traits", "Of unrelated classes'"]
BLANKING = ["Photos", "Heat map of", "Drop: hottest tenth", "Random tenth"]
_CONTROLLED, _BLANKED = 120, 16  # photos of each set
_CPU = torch.device("cpu")
_GREY = 128


def verdicts(sets: PhotoSets) -> Iterator[Row]:
    """Scored by what annotators found in each photo, which covers the attributes alone."""
    with (sets.folder / "land/photo-traits.csv").open(encoding="utf-8") as file:
        truths = {row["photo"]: row for row in csv.DictReader(file)}
    batches = list(_encoded(sets, sets.folder / "land/test"))
    with TemporaryDirectory() as scratch:
        store = _land(sets, Path(scratch))
        for label, features in {
            "No photos": None,
            "All of train/": sets.file("land/train"),
        }.items():
            classifier = kgzsl.Classifier(store, run=sets.train(store, features=features))
            results = (p for each in batches for p in classifier.decide(each, top=1, explain=True))
            hits: dict[str, list[bool]] = defaultdict(list)
            for result in results:
                truth = truths[result.image.name]
                checked = [each for each in _observations(result) if each.trait in truth]
                hits["photos"].append(any(each.verdict == SEEN for each in checked))
                for each in checked:
                    is_there = truth[each.trait] == "1"
                    hits[each.verdict].append(is_there == (each.verdict == SEEN))
                    hits["cited"] += [is_there] if each.ref == result.guesses[0].ref else []
            yield [label, *(_share(hits[key]) for key in [SEEN, "photos", NOT_SEEN, "cited"])]


def control(sets: PhotoSets) -> Iterator[Row]:
    """Each class's traits are checked as if it were the certain answer, which asks least of them.

    An unrelated class is any other of caltech's, or a grocery of another department.
    """
    checker = TraitChecker(sets.backbone, _CPU, Templates())
    for name, store in _others(sets).items():
        truths, visible = _sample(sets, name, store, _CONTROLLED), VisibleTraits(store)
        refs = sets.photos(name, store).classes
        groups = {ref: ref if name == "caltech" else _department(store, ref) for ref in refs}
        asked = [(ref, t) for ref in refs for t in visible.of(ref.node) if checker.question(t)]
        likelihoods = {trait: 1.0 for _, trait in asked}
        checker.prepare(likelihoods)
        own, unrelated = [], []
        for batch in _encoded(sets, list(truths)):
            for path, features, view in zip(batch.names, batch.features, batch.views, strict=True):
                checks = checker.check(features, view.cells, likelihoods)
                seen = {t: c.verdict == SEEN for t, c in zip(likelihoods, checks, strict=True)}
                own += [seen[t] for ref, t in asked if ref == truths[path]]
                unrelated += [seen[t] for ref, t in asked if groups[ref] != groups[truths[path]]]
        yield [name, _share(own), _share(unrelated)]


def blanking(sets: PhotoSets) -> Iterator[Row]:
    """How far a score falls when cells turn grey: a seen trait's, and the largest part's."""
    with TemporaryDirectory() as scratch:
        for name, store in {"land/test": _land(sets, Path(scratch)), **_others(sets)}.items():
            classes, dice = sets.photos(name, store).classes, random.Random(0)
            classifier = kgzsl.Classifier(store, classes=classes, run=sets.train(store))
            found = (_drops(classifier, path, dice) for path in _sample(sets, name, store))
            drops = torch.stack([*islice((each for each in found if each is not None), _BLANKED)])
            means = drops.mean(dim=0).tolist()
            for kind, pair in zip(["A seen trait", "The largest part"], means, strict=True):
                yield [name, kind, *(f"{drop:.2f}" for drop in pair)]


def _drops(classifier: kgzsl.Classifier, path: Path, dice: random.Random) -> Tensor | None:
    """For each kind of map: the drop without its hottest cells, and without as many at random."""
    frame = frame_of(classifier.encoder, path)
    prediction = classifier(frame, explain=True)
    seen = [each for each in _observations(prediction) if each.verdict == SEEN]
    if not seen or not prediction.reasons:
        return None
    observed = dice.choice(seen)
    part = max(prediction.reasons.contributions, key=lambda each: each.amount)
    noise = [[dice.random() for _ in row] for row in part.heat]
    frames = [_blanked(frame, heat) for heat in (observed.heat, noise, part.heat)]
    encoded = list(classifier.encoder.encode_cells(frames))
    checker = TraitChecker(classifier.run.backbone, classifier.device, classifier.templates)
    traits = VisibleTraits(classifier.run.store).of(observed.ref.node)
    trait = next(each for each in traits if each.text == observed.trait)
    scores = [checker.check(*each, {trait: 1.0})[0].score for each in encoded[:2]]
    features = torch.stack([encoded[2][0], encoded[1][0]])
    amounts = classifier.decider.scorer.parts(features, part.ref.node).facts[part.kind]
    return torch.tensor([[observed.score], [part.amount]]) - torch.tensor(
        [scores, amounts.tolist()]
    )


def _blanked(frame: Frame, heat: Heat) -> Frame:
    cells, side = np.array(heat), len(frame) // len(heat)
    hottest = cells.argsort(axis=None)[-round(cells.size / 10) :]
    is_hot = np.isin(np.arange(cells.size), hottest).reshape(cells.shape)
    return np.where(is_hot.repeat(side, 0).repeat(side, 1)[..., None], np.uint8(_GREY), frame)


def _observations(prediction: Prediction) -> list[Observation]:
    return prediction.reasons.observations if prediction.reasons else []


def _encoded(sets: PhotoSets, photos: Path | list[Path]) -> Iterator[Encoded]:
    return encode(photos, sets.backbone, _CPU, [], views=True)


def _sample(
    sets: PhotoSets, name: str, store: KnowledgeStore, most: int | None = None
) -> dict[Path, ClassRef]:
    """Photos in a random order, with their classes."""
    data = PhotoFolders(sets.folder / name)
    classes = data.classes(sets.labels(name), store.find)
    photos = [(path, ref) for folder, ref in classes.items() for path in data.photos([folder])]
    return dict(random.Random(0).sample(photos, most or len(photos)))


def _others(sets: PhotoSets) -> dict[str, KnowledgeStore]:
    return {"caltech": sets.store("animals"), "grocery/test": sets.store("grocery")}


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
