"""A simulated review: how many of grocery's train/ photos a person must look at, in each order.

The run starts with no photos. The person gives each photo its true class, which makes it an
example. After every few the run follows, and is scored on test/.
"""

import random
from collections.abc import Callable, Iterator
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.accuracy.photo_sets import Photos, PhotoSets
from kgzsl import Classifier, KnowledgeStore
from kgzsl.adding.teaching import teach
from kgzsl.classify.review import review_order

REVIEW = ["Order", "Photos reviewed, by seed", "Mean", "Of those, wrong before", "Ratio of reviews"]
_GOAL = 85  # top-1, in %
_STEP = 6  # photos between two updates. The page updates after each
_SEEDS = 4
_LEFT_OUT = 0.1  # each seed has its own pile of photos, as the page's order has no chance in it

Order = Callable[[Classifier, list[int]], list[int]]


def review(sets: PhotoSets) -> Iterator[list[str]]:
    store = sets.store("grocery")
    train, test = (sets.photos(f"grocery/{part}", store) for part in ["train", "test"])
    sets.train(store)

    def doubtful_first(classifier: Classifier, left: list[int]) -> list[int]:
        return [left[n] for n in review_order(classifier.decider, train.features[left])]

    orders = {"Random": lambda _, left: left, "**Doubtful first**": doubtful_first}
    means = []
    for name, order in orders.items():
        results = (_simulate(store, train, test, order, seed) for seed in range(_SEEDS))
        reviewed, wrong = zip(*results, strict=True)
        means.append(fmean(reviewed))
        figures = f"{means[-1]:.0f}", f"{fmean(wrong):.0f}", f"{means[-1] / means[0]:.2f}"
        yield [name, ", ".join(map(str, reviewed)), *figures]


def _simulate(
    start: KnowledgeStore, train: Photos, test: Photos, order: Order, seed: int
) -> tuple[int, int]:
    """How many photos were reviewed when the goal was first met, and how many had a wrong guess."""
    count = len(train.truths)
    pile = random.Random(seed).sample(range(count), round(count * (1 - _LEFT_OUT)))
    left, wrong = pile, 0
    with TemporaryDirectory() as folder:
        store = start.copy_to(folder)
        while left:
            classifier = Classifier(store, device="cpu")
            scorer = classifier.decider.scorer
            candidates = store.classes.refs(scorer.candidates)
            if test.accuracy(scorer(test.features), candidates) >= _GOAL:
                break
            rows = order(classifier, left)[:_STEP]
            truths, features = [train.truths[row] for row in rows], train.features[rows]
            guesses = (candidates[column] for column in scorer(features).argmax(dim=1))
            wrong += sum(guess != truth for guess, truth in zip(guesses, truths, strict=True))
            teach(store, truths, [f"photo {row}" for row in rows], features, classifier.run)
            left = [row for row in left if row not in rows]
    return len(pile) - len(left), wrong
