"""The main job on real photos, with pretrained weights."""

import json
import re

import pytest

import kgzsl
from kgzsl.defaults import PAPERS_BACKBONE
from kgzsl.experiments import faithfulness


@pytest.fixture(scope="module")
def imagenet(data, tmp_path_factory):
    """The features of 12 photos from each ImageNet folder."""
    folder = tmp_path_factory.mktemp("imagenet")
    for source in (data / "photos/imagenet").iterdir():
        (folder / source.name).mkdir()
        for photo in sorted(source.iterdir())[:12]:
            (folder / source.name / photo.name).symlink_to(photo)
    return kgzsl.embed(folder, folder / "features.safetensors", backbone=PAPERS_BACKBONE).path


def test_unseen_animals_are_recognised_and_explained(trained_master, data, cli):
    photos = data / "photos"
    output = cli(
        trained_master, "evaluate", photos / "caltech",
        "--labels", photos / "caltech-classes.tsv", "--format", "json",
    )  # fmt: skip
    result = json.loads(output.stdout)
    assert (result["photos"], len(result["per_class"])) == (540, 18)
    assert result["accuracy"] > 0.68
    assert result["hit_at"]["1"] < result["hit_at"]["2"] < result["hit_at"]["5"]

    elephant = sorted((photos / "caltech/elephant").iterdir())[0]
    (prediction,) = kgzsl.predict(
        trained_master, elephant, classes="elephant,emu,okapi", explain=True
    )
    assert prediction.label == "elephant"
    assert prediction.reasons.contributions[0].ref.label.endswith(("elephant", "tusker"))


def test_unseen_classes_hold_their_own_against_seen_ones(trained_master, imagenet):
    standard = kgzsl.evaluate(trained_master, imagenet)
    generalized = kgzsl.evaluate(trained_master, imagenet, generalized=True)
    assert (len(standard.per_class), len(generalized.per_class)) == (33, 56)
    assert standard.accuracy > 0.7
    assert generalized.harmonic > 0.57


def test_the_top_seen_class_matters_far_more_than_a_random_one(trained_master, imagenet):
    assert faithfulness(trained_master, imagenet).summary["ratio"] > 5


def test_the_graph_beats_the_plain_model_from_the_air(data, store, tmp_path):
    """With the default backbone. The floors lie two points under the manual's figures."""
    land = data / "photos/land"
    train, test = (
        kgzsl.embed(land / part, tmp_path / f"{part}.safetensors").path
        for part in ["train", "test"]
    )
    kgzsl.load_taxonomy(store, land / "taxonomy.csv")

    def trained(generalized=False, **options):
        run = kgzsl.train(store, **options)
        return kgzsl.evaluate(store, test, generalized=generalized, run=run)

    assert trained(facts="name").accuracy < 0.7 < 0.79 < trained().accuracy
    assert trained(True, features=train, unseen=land / "unseen.txt").harmonic > 0.85
    assert trained(features=train).accuracy > 0.93
    answers = kgzsl.evaluate(store, test, open=True)
    assert answers.right > 0.97 and answers.named > 0.81 and answers.calibration_error < 0.05
    assert {each.status for each in kgzsl.predict(store, data / "photos/caltech/okapi")} == {"none"}


def test_the_demo_explains_classes_and_then_photos(store, cli):
    kgzsl.load_wordnet(store, root=["feline", "procyonid", "equine", "cetacean"])
    output = cli(store, "demo").stdout
    assert output.index("seen classes: sorrel") < output.index("cat.jpg: domestic cat")
    assert "coffee.jpg: none of these" in output
    assert re.search(r"raccoon.jpg: (common )?raccoon", output)
