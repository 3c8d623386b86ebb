"""kgzsl's Python API. Each function leaves its imports out of the time that it returns."""

import time
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import kgzsl
from kgzsl import KnowledgeStore


def _timed(function, store, *arguments, **options):
    start = time.perf_counter()
    str(function(KnowledgeStore(store), *arguments, **options))
    return time.perf_counter() - start


def train(store):
    return _timed(kgzsl.train, store, "kernel", split="usual", device="cpu")


def train_default(store):
    return _timed(kgzsl.train, store)


def predict(store, folder, device, explain):
    return _timed(kgzsl.predict, store, folder, device=device, explain=explain)


def top1_without_photos(scratch, data, precision):
    """In %, over the test photos of grocery and land."""
    from kgzsl._util import devices
    from kgzsl.encoders import backbones

    runs = {}
    for name in ["grocery", "land"]:
        store, folder = KnowledgeStore(f"{scratch}-{name}"), Path(data, "photos", name)
        kgzsl.load_taxonomy(store, folder / "taxonomy.csv")
        runs[folder / "test"] = kgzsl.train(store)
    backbones._load.cache_clear()  # training may have loaded the backbone
    plain = patch.object(devices, "_vector_unit", return_value="DEFAULT")
    with plain if precision == "float32" else nullcontext():
        hits = [
            found.guesses[0].ref == run.store.find(found.image.parent.name)
            for folder, run in runs.items()
            for found in kgzsl.predict(run.store, folder, device="cpu")
        ]
    return 100 * sum(hits) / len(hits)


def wordnet(store, root):
    return _timed(kgzsl.load_wordnet, store, root or (), text=False)


def explain(store, run):
    return _timed(kgzsl.explain, store, run=run)


def accuracy(store, data, labels, device):
    options = {"labels": labels, "run": "all", "device": device}
    return 100 * kgzsl.evaluate(KnowledgeStore(store), data, **options).accuracy
