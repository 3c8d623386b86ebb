"""What the shortlist of a run on all of WordNet's nouns loses."""

from collections.abc import Iterator

import torch

import kgzsl
from benchmarks.accuracy.photo_sets import PhotoSets
from kgzsl.classify.hierarchy import Hierarchy
from kgzsl.model.stored import load_model

SHORTLIST = ["", "Top-1", "With every animal", "And every taxon", "Right", "Named"]
_EMBEDDED = ["animal.n.01", "taxonomic_group.n.01"]


def shortlist(sets: PhotoSets) -> Iterator[list[str]]:
    """Top-1 over photos, where a descendant counts. To embed every noun would take hours.

    So it adds the animals, which hold every right answer, and then their closest rivals.
    """
    store = sets.store("nouns")
    run, hierarchy = sets.train(store, device="cpu"), Hierarchy(store)
    model, nodes = load_model(run), list(run.classes)
    groups = [
        sorted(run.classes[node] for node in hierarchy.below([store.find(root).node]))
        for root in _EMBEDDED
    ]
    for name in ["caltech", "cub"]:
        photos = sets.photos(name, store)
        scores = torch.cat([model.scores(part) for part in photos.features.split(64)])
        winners = [scores.argmax(dim=1)]
        for columns in groups:
            scores[:, columns] = model.embedded(columns).scores(photos.features)
            winners.append(scores.argmax(dim=1))
        hits = [
            [
                t.node in hierarchy.above([nodes[c]])
                for t, c in zip(photos.truths, best, strict=True)
            ]
            for best in winners
        ]
        answers = kgzsl.evaluate(store, sets.file(name), labels=sets.labels(name), open=True)
        figures = [*(sum(own) / len(own) for own in hits), answers.right, answers.named]
        yield [name, *(f"{100 * figure:.1f}" for figure in figures)]
