import json
from pathlib import Path
from statistics import fmean, stdev

import numpy as np
import pytest
from PIL import Image
from pytest import approx

import kgzsl
from kgzsl import KgzslError
from kgzsl.experiments import Experiment, compare, listed_split
from kgzsl.experiments.features import FeatureFolder
from kgzsl.learn.registry import learner

from .conftest import ATTRIBUTES, MIXTURES, SEEN

FILES = sorted((Path(__file__).parents[2] / "experiments").glob("*.toml"))
EXPERIMENT = """
seeds = [3]
names = { Dobbin = "horse" }
train = { data = "train.npz" }
split = { unseen = "unseen.txt" }

[[load]]
source = "attributes"
path = "attributes.csv"

[[test]]
data = "test.npz"
generalized = true

[[test]]
name = "renamed"
data = "renamed.npz"

[[learner]]
model = "eszsl"
published.test = { accuracy = 46.1 }

[[learner]]
model = "dap"
label = "dap, short"
settings = { epochs = 2 }
"""


@pytest.fixture
def folder(tmp_path):
    """Features that are a class's attributes with noise, and an experiment on them."""
    names, *columns = zip(*(line.split(",") for line in ATTRIBUTES.split()[1:]), strict=True)
    centres, labels = np.array(columns, float).T.repeat(12, axis=0), np.repeat(names, 12)
    for seed, name in enumerate(["train", "test"]):
        features = centres + np.random.default_rng(seed).normal(0, 0.5, centres.shape)
        np.savez(tmp_path / name, features=features, labels=labels)
    np.savez(
        tmp_path / "renamed", features=features, labels=np.char.replace(labels, "horse", "Dobbin")
    )
    (tmp_path / "attributes.csv").write_text(ATTRIBUTES)
    (tmp_path / "unseen.txt").write_text("feline\nDobbin\nkiwi\n")
    (tmp_path / "experiment.toml").write_text(EXPERIMENT)
    return tmp_path


def test_options_give_what_train_and_evaluate_give_and_leave_the_store(zoo, cli, folder):
    listed_split(zoo, "mine", SEEN, MIXTURES)
    before, train, test = zoo.info(), folder / "train.npz", folder / "test.npz"
    options = ["--features", train, "--split", "mine", "--model", "devise", "--set", "epochs=2"]
    (row,) = json.loads(cli(zoo, "compare", test, *options, "--format", "json").stdout)["rows"]
    assert zoo.info() == before
    accuracies = []
    for seed in range(3):
        run = kgzsl.train(zoo, "devise", features=train, unseen=MIXTURES, seed=seed, epochs=2)
        accuracies.append(kgzsl.evaluate(zoo, test).accuracy)
    assert [row["mean"], row["sd"]] == approx([fmean(accuracies), stdev(accuracies)])
    assert (row["runs"], row["split"]) == (3, run.split_hash)


def test_an_experiment_file_needs_no_store(store, folder):
    result = compare(store, Experiment.read(folder / "experiment.toml", folder))
    assert not store.exists
    eszsl = {(r["test"], r["figure"]): r["mean"] for r in result.rows if r["learner"] == "eszsl"}
    assert eszsl["test", "accuracy"] == eszsl["renamed", "accuracy"] == eszsl["mean", "accuracy"]
    assert eszsl["test", "accuracy"] > max(0.5, eszsl["test", "unseen"])
    header, _, first, second, *_ = result.render("markdown").splitlines()
    assert header.startswith("| learner | test | test seen | test unseen | test harmonic | renamed")
    assert first.startswith(f"| eszsl | {100 * eszsl['test', 'accuracy']:.1f} (published 46.1) |")
    assert second.startswith("| dap, short |")
    assert len(result.plot().axes) == 6


def test_select_goes_by_label_then_by_model(folder):
    experiment = Experiment.read(folder / "experiment.toml", folder)
    experiment.select(["dap", "conse"])
    assert [each.label for each in experiment.entrants] == ["dap, short", "conse"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds = [3]", "seeds = [3", "not valid TOML"),
        ("seeds = [3]", "seed = 3", "no seed in the experiment"),
        ("seeds = [3]", "seeds = 3", "Give a list"),
        ("seeds = [3]", "seeds = [3, 3]", "seed 3 is already in use"),
        ("seeds = [3]", 'figures = ["accuracy", "f1"]', "They are: accuracy"),
        ("dap, short", "eszsl", "label eszsl is already in use"),
        ("epochs = 2", "epoch = 2", "no setting 'epoch'"),
        ('"dap"', '"dapp"', "no model called"),
        ("published.test", "published.tests", "no tests in the published scores"),
        ("46.1", "461", "a percentage"),
        ('"attributes"', '"csv"', "a source"),
        ('train = { data = "train.npz" }', "", "needs labelled photos"),
        (".npz", ".mat", r"(?s)train\.mat.*test\.mat.*renamed\.mat"),
    ],
)
def test_a_faulty_file_is_refused_before_training(folder, old, new, message):
    (folder / "experiment.toml").write_text(EXPERIMENT.replace(old, new))
    with pytest.raises(KgzslError, match=message):
        Experiment.read(folder / "experiment.toml", folder).check()


def test_a_file_takes_no_options_that_it_would_ignore(store, cli, folder):
    result = cli(store, "compare", folder / "experiment.toml", "--split", "dense", status=2)
    assert "takes no --split" in result.output


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_the_projects_files_lack_only_their_data(file, tmp_path):
    experiment = Experiment.read(file, tmp_path)
    for each in experiment.entrants:
        method = learner(each.model)
        assert method.settings(each.settings).items() >= each.settings.items()
        assert "data" in each.training or not method.trains_on_photos
    with pytest.raises(KgzslError, match="These do not exist"):
        experiment.check()


def test_features_are_extracted_once_and_only_reused_for_their_photos(tmp_path):
    photos, backbone = tmp_path / "pets", "resnet50.tv_in1k"
    (photos / "cat").mkdir(parents=True)
    Image.new("RGB", (64, 64), "orange").save(photos / "cat/1.png")

    def features():
        return FeatureFolder(tmp_path / "kept", "cpu").features(photos, backbone)

    file = features()
    written = file.stat().st_mtime_ns
    assert file == tmp_path / f"kept/pets-{backbone}.safetensors"
    assert features().stat().st_mtime_ns == written
    (photos / "cat/1.png").rename(photos / "cat/2.png")
    with pytest.raises(KgzslError, match="is of other photos"):
        features()


def test_a_backbone_that_may_know_the_unseen_classes_is_refused(cats, photo):
    folder = photo("photos/serval/a.jpg").parents[1]
    content = {
        "backbone": "convnext_tiny",
        "test": [{"data": folder}],
        "learner": [{"model": "kernel"}],
    }
    with pytest.raises(KgzslError, match="may have been trained on the unseen classes"):
        compare(cats, Experiment(content))
