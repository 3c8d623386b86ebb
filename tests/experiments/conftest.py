"""A zoo that is small enough to work every answer out on paper."""

import shutil

import numpy as np
import pytest
import torch

import kgzsl
from kgzsl.model.linear import LinearModel
from kgzsl.model.mixture import MixtureModel
from kgzsl.store import Imsc
from kgzsl.store.runs import RunRecord, save_run

TAXONOMY = """name,parent
equine,beast
feline,beast
zebra,equine
horse,equine
lion,feline
tiger,feline
parrot,bird
kiwi,ratite
"""
# Zebra and horse share six attributes, the feline shares one with its IMSCs, and the kiwi none.
ATTRIBUTES = """class,hooves,mane,tail,teeth,ears,fur,stripes,claws,wings,beak
zebra,1,1,1,1,1,1,1,0,0,0
horse,1,1,1,1,1,1,0,0,0,0
lion,0,1,1,1,0,0,0,1,0,0
tiger,0,0,1,1,0,0,1,1,0,0
feline,0,0,0,0,0,0,0,1,0,0
parrot,0,0,0,0,0,0,0,1,1,0
kiwi,0,0,0,0,0,0,0,0,0,1
"""
SEEN = ["lion", "parrot", "tiger", "zebra"]  # each responds to one feature, in this order
MIXTURES = {
    "feline": {"lion": 0.6, "tiger": 0.5},
    "horse": {"zebra": 0.9},
    "kiwi": {"parrot": 0.5},
}
PHOTOS = [
    ("feline", [1, 0, 1, 0]),
    ("feline", [2, 0.1, 0, 0.1]),
    ("horse", [0.1, 0.1, 0, 2]),
    ("kiwi", [1, 0.1, 1, 1]),
    ("zebra", [0, 0, 0, 1]),
    ("zebra", [2, 0, 0, 1]),
]


@pytest.fixture(scope="session")
def zoo_master(tmp_path_factory):
    """A store with the runs `dense` and `mixed`, which are one model in two forms."""
    folder = tmp_path_factory.mktemp("zoo")
    store = kgzsl.KnowledgeStore(folder / "store")
    (folder / "taxonomy.csv").write_text(TAXONOMY)
    (folder / "attributes.csv").write_text(ATTRIBUTES)
    kgzsl.load_taxonomy(store, folder / "taxonomy.csv")
    kgzsl.load_attributes(store, folder / "attributes.csv")
    seen = torch.eye(4, 5)
    mixtures = torch.tensor([[m.get(name, 0.0) for name in SEEN] for m in MIXTURES.values()])
    forms = {
        "dense": LinearModel(torch.cat([seen, mixtures @ seen]), unit_features=False),
        "mixed": MixtureModel(seen, seen @ seen.T, mixtures, unit_features=False),
    }
    for name, model in forms.items():
        record = RunRecord(
            sources=store.info(),
            fitted={},
            options={"model": name, "backbone": "unknown", "seed": 0, "text_encoder": "none"},
            versions={},
            seen=list(map(store.find, SEEN)),
            unseen=list(map(store.find, MIXTURES)),
            imscs=[[Imsc(store.find(s), w) for s, w in m.items()] for m in MIXTURES.values()],
            derivation="Given by the test.",
            decisive=[[] for _ in MIXTURES],
            model_kind=model.kind,
            arrays={name: array.numpy() for name, array in model.arrays().items()},
        )
        save_run(store, name, record)
    return store


@pytest.fixture
def zoo(zoo_master, tmp_path):
    return kgzsl.KnowledgeStore(shutil.copytree(zoo_master.path, tmp_path / "zoo"))


@pytest.fixture
def photos(tmp_path):
    labels, features = zip(*PHOTOS, strict=True)
    np.savez(tmp_path / "photos.npz", features=features, labels=labels)
    return tmp_path / "photos.npz"
