"""Top-1 accuracy among a set's own classes."""

from collections.abc import Callable, Iterator
from statistics import fmean, harmonic_mean

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from benchmarks.accuracy.photo_sets import Photos, PhotoSets
from kgzsl.classify.scorer import Scorer
from kgzsl.defaults import PAPERS_BACKBONE
from kgzsl.encoders.backbones import trained_wnids
from kgzsl.learn.split import listed
from kgzsl.store import ClassRef, KnowledgeStore

Row = list[str]
Scores = Callable[[Photos, list[ClassRef]], Tensor]

OWN_CLASSES = ["", "No photos", "Among the unseen", "Harmonic mean", "All of train/"]
ANIMALS = ["", "caltech", "imagenet", "cub"]
_SETS = ["grocery", "land"]
_SHUFFLES = 3


class Trial:
    """One set's four tasks. A method gives its scores for the training options of each."""

    def __init__(self, sets: PhotoSets, name: str, shuffle: int | None = None) -> None:
        self._sets = sets
        self.store = sets.store(name, shuffle)
        self.train, self.test = (sets.photos(f"{name}/{p}", self.store) for p in ["train", "test"])
        self._features = sets.file(f"{name}/train")
        self._unseen = sorted(listed(self.store, sets.folder / name / "unseen.txt"), key=str)

    def learner(self, without_photos: bool = True, **options: object) -> list[float | None]:
        def scores(**data: object) -> Scores:
            return _trained(self._sets, self.store, **options, **data)

        some = scores(features=self._features, unseen=self._unseen)
        return self.figures(
            scores() if without_photos else None, some, scores(features=self._features)
        )

    def figures(
        self, none: Scores | None, some: Scores | None, every: Scores
    ) -> list[float | None]:
        def accuracy(scores: Scores, photos: Photos, candidates: list[ClassRef]) -> float:
            return photos.accuracy(scores(photos, candidates), candidates)

        classes = self.test.classes
        seen = self.test.of([ref for ref in classes if ref not in self._unseen])
        unseen = self.test.of(self._unseen)
        return [
            none and accuracy(none, self.test, classes),
            some and accuracy(some, unseen, self._unseen),
            some and harmonic_mean([accuracy(some, side, classes) for side in (seen, unseen)]),
            accuracy(every, self.test, classes),
        ]


def own_classes(sets: PhotoSets) -> Iterator[Row]:
    """Each cell has grocery's figure, then land's."""
    trials = [Trial(sets, name) for name in _SETS]

    def row(label: str, figures: Callable[[Trial], list[float | None]]) -> Row:
        return _row(label, [figures(trial) for trial in trials])

    yield row("Plain model", lambda t: t.figures(sets.plain, sets.plain, sets.plain))
    yield row("Nearest means", lambda t: t.figures(None, None, _nearest_means(t.train)))
    yield row("Linear probe", lambda t: t.figures(None, None, _linear_probe(t.train)))
    yield row("**kgzsl**", Trial.learner)
    for facts in ["name", "name+parent", "name+description"]:
        yield row(f"kgzsl, `facts={facts}`", lambda t, facts=facts: t.learner(facts=facts))
    shuffled = [[Trial(sets, name, seed).learner() for seed in range(_SHUFFLES)] for name in _SETS]
    means = [list(map(fmean, zip(*runs, strict=True))) for runs in shuffled]
    yield _row("kgzsl, parents and descriptions shuffled", means)
    for model in ["azsl-d", "dgp"]:
        yield row(f"`{model}`", lambda t, model=model: t.learner(False, model=model))


def animals(sets: PhotoSets) -> Iterator[Row]:
    """With no photos. Of imagenet's classes, those that are not in ILSVRC-2012."""
    store, head = sets.store("animals"), trained_wnids(PAPERS_BACKBONE)
    tests = [sets.photos(name, store) for name in ANIMALS[1:]]
    tests = [test.of([ref for ref in test.classes if ref.id not in head]) for test in tests]
    for label, scores in [("Plain model", sets.plain), ("**kgzsl**", _trained(sets, store))]:
        yield _row(label, [[t.accuracy(scores(t, t.classes), t.classes) for t in tests]])


def _trained(sets: PhotoSets, store: KnowledgeStore, **options: object) -> Scores:
    run = sets.train(store, **options)
    return lambda photos, among: Scorer(run, [ref.node for ref in among])(photos.features)


def _nearest_means(train: Photos) -> Scores:
    def scores(photos: Photos, candidates: list[ClassRef]) -> Tensor:
        means = torch.stack([train.of([ref]).features.mean(dim=0) for ref in candidates])
        return photos.features @ normalize(means).T

    return scores


def _linear_probe(train: Photos) -> Scores:
    """Logistic regression, whose penalty is chosen on a quarter of the training photos."""

    def fitted(x: Tensor, labels: Tensor, penalty: float) -> Tensor:
        weights = torch.zeros(int(labels.max()) + 1, x.shape[1], requires_grad=True)
        optimiser = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

        def objective() -> Tensor:
            optimiser.zero_grad()
            loss = cross_entropy(x @ weights.T, labels) + penalty * weights.square().sum()
            loss.backward()
            return loss.detach()

        optimiser.step(objective)
        return weights.detach()

    def scores(photos: Photos, candidates: list[ClassRef]) -> Tensor:
        labels = torch.tensor([candidates.index(ref) for ref in train.truths])
        centre, held = train.features.mean(dim=0), torch.arange(len(labels)) % 4 == 0
        x = train.features - centre

        def held_out_loss(penalty: float) -> float:
            weights = fitted(x[~held], labels[~held], penalty)
            return cross_entropy(x[held] @ weights.T, labels[held]).item()

        best = min([1e-3, 1e-4, 1e-5, 1e-6, 1e-7], key=held_out_loss)
        return (photos.features - centre) @ fitted(x, labels, best).T

    return scores


def _row(label: str, sets: list[list[float | None]]) -> Row:
    cells = ([f"{f:.1f}" for f in cell if f is not None] for cell in zip(*sets, strict=True))
    return [label, *map(", ".join, cells)]
