"""A small made-up world, in which a class's features follow from its attributes."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import kgzsl
from kgzsl.learn.problem import Problem
from kgzsl.learn.vectors import VectorOptions

ATTRIBUTES = ["stripes", "horns", "wings", "claws", "hooves", "spots"]
NAMES = [
    first + last for first in ["bo", "ki", "mu", "za"] for last in ["rp", "lk", "nx", "ft", "v"]
]


@dataclass(frozen=True)
class World:
    """Each of 20 classes has three of six attributes. Its parent is named after the first."""

    folder: Path
    traits: dict[str, tuple[str, ...]]
    unseen: list[str]

    @property
    def seen(self):
        return [name for name in self.traits if name not in self.unseen]

    @property
    def parents(self):
        families = {name: f"{traits[0]}kin" for name, traits in self.traits.items()}
        return families | dict.fromkeys(families.values(), "beast")

    def signature(self, name):
        return np.array([attribute in self.traits[name] for attribute in ATTRIBUTES], np.float32)

    def photos(self, names, each=12, seed=0):
        """Features of 24 columns, and each row's class."""
        looks = np.linalg.qr(np.random.default_rng(0).normal(size=(24, 6)))[0].T
        labels = np.repeat(names, each)
        noise = np.random.default_rng(seed + 1).normal(scale=0.1, size=(len(labels), 24))
        features = np.stack([self.signature(name) for name in labels]) @ looks + noise
        return features.astype(np.float32), labels

    def options(self, **changes):
        """The arguments of `train`."""
        features, vectors = self.folder / "train.npz", self.folder / "words.txt"
        given = {"features": features, "vectors": vectors, "unseen": self.unseen, "device": "cpu"}
        return given | changes

    def task(self, store):
        options = self.options(vectors=VectorOptions(self.folder / "words.txt"))
        return Problem(data=options.pop("features"), **options).task(store, keep_examples=True)

    def accuracy(self, run):
        """Among the five unseen classes, so chance is 0.2."""
        return kgzsl.evaluate(run.store, self.folder / "test.npz", run=run.name).accuracy

    def write(self):
        for file, names, seed in [("train.npz", self.seen, 0), ("test.npz", self.unseen, 1)]:
            features, labels = self.photos(names, seed=seed)
            np.savez(self.folder / file, features=features, labels=labels)
        words = {name: self.signature(name) - 0.5 for name in self.traits}
        for name, parent in self.parents.items():
            words[parent] = words.get(parent, 0) + words[name]
        files = {
            "words.txt": [" ".join([word, *map(str, row), "0.1"]) for word, row in words.items()],
            "taxonomy.csv": ["name,parent", *map(",".join, self.parents.items())],
            "attributes.csv": [
                "class,attribute",
                *(f"{name},{trait}" for name, traits in self.traits.items() for trait in traits),
            ],
        }
        for file, lines in files.items():
            (self.folder / file).write_text("\n".join(lines))
        return self


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    traits = dict(zip(NAMES, combinations(ATTRIBUTES, 3), strict=True))
    return World(tmp_path_factory.mktemp("world"), traits, NAMES[1::4]).write()


@pytest.fixture(scope="session")
def world_store(world):
    """The world's taxonomy and attributes, and no WordNet. Tests may add runs, and nothing else."""
    store = kgzsl.KnowledgeStore(world.folder / "store")
    kgzsl.load_taxonomy(store, world.folder / "taxonomy.csv")
    kgzsl.load_attributes(store, world.folder / "attributes.csv")
    return store


@pytest.fixture
def taxonomy_store(world, store):
    """The world's taxonomy alone, in a store that the test may change."""
    kgzsl.load_taxonomy(store, world.folder / "taxonomy.csv")
    return store
