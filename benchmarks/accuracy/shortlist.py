"""What the shortlist of a run on all of WordNet's nouns loses."""

from collections.abc import Iterator

import torch

import kgzsl
from benchmarks.accuracy.photo_sets import PhotoSets
from kgzsl.classify.hierarchy import Hierarchy
from kgzsl.model.stored import load_model

SHORTLIST = ["", "Top-1", "With every animal embedded", "Same best class", "Right", "Named"]


def shortlist(sets: PhotoSets) -> Iterator[list[str]]:
    """Top-1 over photos, where a descendant counts. To embed every noun would take hours.

    The other nouns could only add wrong answers, so the second figure flatters a full embedding.
    """
    store = sets.store("nouns")
    run, hierarchy = sets.train(store, device="cpu"), Hierarchy(store)
    model, nodes = load_model(run), list(run.classes)
    animals = sorted(run.classes[n] for n in hierarchy.below([store.find("animal.n.01").node]))
    exact = model.embedded(animals)
    for name in ["caltech", "cub"]:
        photos = sets.photos(name, store)
        features, truths = photos.features, photos.truths
        scores = torch.cat([model.scores(part) for part in features.split(64)])
        alone = scores.argmax(dim=1)
        scores[:, animals] = exact.scores(features)
        helped = scores.argmax(dim=1)
        hits = [
            [t.node in hierarchy.above([nodes[c]]) for t, c in zip(truths, best, strict=True)]
            for best in (alone, helped)
        ]
        shares = [*hits, (alone == helped).tolist()]
        answers = kgzsl.evaluate(store, sets.file(name), labels=sets.labels(name), open=True)
        figures = [*(sum(own) / len(own) for own in shares), answers.right, answers.named]
        yield [name, *(f"{100 * figure:.1f}" for figure in figures)]
