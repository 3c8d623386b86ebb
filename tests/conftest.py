"""Fixtures for all tests. They use real parts: Oxigraph, WordNet, spaCy and pretrained models."""

import os
import random
import shutil
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import settings
from PIL import Image, ImageDraw

import kgzsl
from kgzsl.cli import main
from kgzsl.defaults import SMALL_BACKBONE
from kgzsl.encoders.hub import cap_timeouts

cap_timeouts()  # for the tests that ask timm themselves

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

_NO_DGL = "DGL has no wheels for this Python"
needs_dgl = pytest.mark.skipif(not find_spec("dgl"), reason=_NO_DGL)

TURTLE_PREFIXES = "@prefix : <http://example.org/> .\n" + "".join(
    f"@prefix {prefix}: <{base}> .\n" for prefix, base in kgzsl.store.vocab.PREFIXES.items()
)


@pytest.fixture(scope="session", autouse=True)
def skip_what_asks_for_dgl():
    """Without DGL, a test that asks for a graph network or `to_dgl` skips. Others must pass."""

    def skip(*_):
        pytest.skip(_NO_DGL)

    with pytest.MonkeyPatch.context() as patch:
        if not find_spec("dgl"):
            patch.setattr("kgzsl.learn.registry.import_dgl", skip)
            patch.setattr(kgzsl.KnowledgeStore, "to_dgl", skip)
        yield


@pytest.fixture(scope="session", autouse=True)
def no_earlier_features(tmp_path_factory):
    """Features that an earlier run cached would hide a fault in reading photos."""
    folder = tmp_path_factory.mktemp("features")
    with patch("kgzsl.encoders.feature_cache.cache_dir", return_value=folder):
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets, which cannot be distributed with the project."""
    if not os.environ.get("KGZSL_TEST_DATA"):
        pytest.skip("KGZSL_TEST_DATA is not set")
    return Path(os.environ["KGZSL_TEST_DATA"])


@pytest.fixture(scope="session")
def animals_master(tmp_path_factory):
    """WordNet's animals, for tests that only read."""
    store = kgzsl.KnowledgeStore(tmp_path_factory.mktemp("animals"))
    kgzsl.load_wordnet(store, root="animal")
    return store


@pytest.fixture
def animals(animals_master, tmp_path):
    """WordNet's animals, in a copy that the test may change."""
    return copy_of(animals_master, tmp_path / "animals")


@pytest.fixture
def store(tmp_path):
    """A store that nothing was written to."""
    return kgzsl.KnowledgeStore(tmp_path / "store")


@pytest.fixture
def turtle(tmp_path):
    """Write a Turtle file, with the default prefixes and `:` declared."""

    def write(text, name="graph.ttl"):
        (tmp_path / name).write_text(TURTLE_PREFIXES + text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def cli():
    """Run a command on a store, and check its exit status."""

    def run(store, *arguments, status=0):
        command = ["--store", str(store.path), *map(str, arguments)]
        result = CliRunner().invoke(main, command, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def trained_master(animals_master, tmp_path_factory):
    """WordNet's animals with the papers' kernel run, for tests that only read."""
    store = copy_of(animals_master, tmp_path_factory.mktemp("trained") / "store")
    kgzsl.train(store, "kernel", device="cpu")
    return store


@pytest.fixture
def trained(trained_master, tmp_path):
    """WordNet's animals with the papers' kernel run, in a copy that the test may change."""
    return copy_of(trained_master, tmp_path / "trained")


@pytest.fixture(scope="session")
def cats_master(tmp_path_factory):
    """WordNet's felines: a small store with 13 of ImageNet's classes."""
    store = kgzsl.KnowledgeStore(tmp_path_factory.mktemp("cats"))
    kgzsl.load_wordnet(store, root="feline")
    return store


@pytest.fixture
def cats(cats_master, tmp_path):
    return copy_of(cats_master, tmp_path / "cats")


@pytest.fixture
def photo(tmp_path):
    """Save a picture of coloured waves, which differs with `seed`."""

    def save(name, seed=0, **options):
        coarse = np.random.default_rng(seed).integers(256, size=(6, 8, 3), dtype=np.uint8)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(coarse).resize((320, 240), Image.BICUBIC).save(tmp_path / name, **options)
        return tmp_path / name

    return save


def copy_of(store, path):
    return kgzsl.KnowledgeStore(shutil.copytree(store.path, path))


SMALL = SMALL_BACKBONE
SHAPES = {"circle": 60, "triangle": 3, "square": 4}
COLOURS = ["red", "green", "blue"]


def draw(name, seed=0):
    """A picture of a class of the `shapes`, such as "red circle"."""
    colour, shape = name.split()
    dice = random.Random(f"{name} {seed}")
    picture = Image.new("RGB", (224, 224), tuple(dice.choices(range(215, 250), k=3)))
    circle = dice.randint(100, 124), dice.randint(100, 124), dice.randint(60, 85)
    ImageDraw.Draw(picture).regular_polygon(circle, SHAPES[shape], dice.randint(-8, 8), colour)
    return picture


@pytest.fixture(scope="session")
def shapes_folder(tmp_path_factory):
    """A taxonomy of nine coloured shapes, with train/ for all but the green ones, and test/."""
    folder = tmp_path_factory.mktemp("shapes")
    rows = ["name,parent,description", *(f"{shape},shape," for shape in SHAPES)]
    for colour, shape in product(COLOURS, SHAPES):
        name = f"{colour} {shape}"
        rows.append(f"{name},{shape},a plain {colour} {shape} on a pale ground")
        for part, seeds in {"train": range(0 if colour == "green" else 4), "test": [8, 9]}.items():
            for seed in seeds:
                (folder / part / name).mkdir(parents=True, exist_ok=True)
                draw(name, seed).save(folder / part / name / f"{seed}.png")
    (folder / "shapes.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="session")
def shapes_master(shapes_folder):
    """The shapes with the runs `some`, on their photos, and `none`, for tests that only read."""
    store = kgzsl.KnowledgeStore(shapes_folder / "store")
    kgzsl.load_taxonomy(store, shapes_folder / "shapes.csv")
    kgzsl.train(store, backbone=SMALL, images=shapes_folder / "train", run="some", device="cpu")
    kgzsl.train(store, backbone=SMALL, run="none", device="cpu")
    return store


@pytest.fixture
def shapes(shapes_master, tmp_path):
    return copy_of(shapes_master, tmp_path / "shapes")
