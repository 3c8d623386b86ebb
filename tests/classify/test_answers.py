"""Probabilities along the hierarchy, broad answers, none of these, candidates and sorting."""

import json
import os
import shutil
from unittest.mock import Mock

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import kgzsl
from kgzsl import KgzslError
from kgzsl._util.paths import PHOTOS
from tests.conftest import SMALL, copy_of, draw


@pytest.fixture(scope="module")
def tangled(shapes_master, tmp_path_factory):
    """The red shapes have a second parent, two classes are equivalent, and two form a cycle."""
    store = copy_of(shapes_master, tmp_path_factory.mktemp("tangled") / "store")
    links = [
        *(
            f"{store.find(f'red {s}').node} rdfs:subClassOf <urn:red> ."
            for s in ["circle", "square"]
        ),
        f"<urn:red> rdfs:subClassOf {store.find('shape').node} .",
        f"<urn:disc> a owl:Class ; owl:sameAs {store.find('blue circle').node} .",
        "<urn:hen> rdfs:subClassOf <urn:egg> . <urn:egg> rdfs:subClassOf <urn:hen> .",
    ]
    prefixes = "".join(f"@prefix {p}: <{b}> ." for p, b in kgzsl.store.vocab.PREFIXES.items())
    (file := store.path.parent / "more.ttl").write_text(prefixes + "\n".join(links))
    kgzsl.load_rdf(store, file)
    kgzsl.train(store, backbone=SMALL)
    return kgzsl.Classifier(store)


@given(seed=st.integers(0, 10**6), confidence=st.floats(0.05, 1))
def test_probabilities_add_up_and_the_answer_is_the_most_specific(tangled, seed, confidence):
    features = torch.randn(1, 512, generator=torch.Generator().manual_seed(seed))
    decider, store = tangled.decider, tangled.run.store
    (row,) = decider(features).probabilities

    def share(*names):
        return sum(row[decider.columns[store.find(name).node]].item() for name in names)

    assert share("circle") == pytest.approx(share("red circle", "green circle", "blue circle"))
    assert share("urn:red") == pytest.approx(share("red circle", "red square"))
    assert share("shape") == pytest.approx(share("circle", "square", "triangle"))
    assert share("urn:disc") == pytest.approx(share("blue circle"))
    assert share("shape", "urn:hen") == pytest.approx(1)
    answer = decider.answer(row, confidence)
    assert row[decider.columns[answer]] >= confidence - 1e-6
    narrower = tangled.hierarchy.below([answer]) - tangled.hierarchy.above([answer])
    assert all(row[decider.columns[node]] < confidence for node in narrower)


def test_a_photo_between_two_classes_gets_their_category(shapes, cli, tmp_path):
    kgzsl.add(shapes, "red circle (copy)", parent="circle", description="a plain red circle")
    draw("red circle").save(path := tmp_path / "a.png")
    (result,) = kgzsl.predict(shapes, path, confidence=0.9)
    assert (result.status, result.answer.ref.label) == ("broad", "circle")
    assert result.verdict.startswith("circle (") and ", perhaps the red circle" in result.verdict
    assert "circle" not in [guess.ref.label for guess in result.guesses]
    assert result.verdict in cli(shapes, "predict", path).stdout
    assert result.verdict in cli(shapes, "predict", path, "--format", "html").stdout.replace(
        "\\u003e", ">"
    )
    output = cli(shapes, "predict", path, "--confidence", 0.3, "--format", "json").stdout
    (entry,) = json.loads(output)
    assert entry["status"] == "specific"
    assert entry["answer"]["probability"] == entry["predictions"][0]["probability"]


def test_a_flat_list_has_a_broad_answer_too(store, tmp_path):
    (table := tmp_path / "flat.csv").write_text("name,parent\nred circle,\nred disc,\n")
    kgzsl.load_taxonomy(store, table)
    kgzsl.train(store, backbone=SMALL)
    (result,) = kgzsl.predict(store, draw("red circle"), confidence=1)
    assert (result.status, result.answer.ref.label) == ("broad", "one of the candidates")


@pytest.mark.parametrize("run", ["none", "some"])
def test_general_nouns_take_photos_of_other_things(shapes_master, run):
    pictures = [PHOTOS, draw("red circle", 9)]
    *others, own = kgzsl.predict(shapes_master, pictures, run=run, explain=True)
    assert [(each.status, each.to_dict()["answer"]) for each in others] == [("none", None)] * 3
    assert "no candidate" in others[0].reasons.summary[0].text
    assert own.answer


def test_the_stores_other_classes_compete(shapes_master):
    classifier = kgzsl.Classifier(shapes_master, under="circle", run="some")
    assert classifier(draw("blue triangle", 9)).answer is None
    assert classifier(draw("blue circle", 9)).answer.ref.label == "blue circle"


@pytest.mark.parametrize("form", ["text", "list", "file", "query"])
def test_a_named_class_stands_for_its_descendants(shapes_master, tmp_path, form):
    (file := tmp_path / "classes.txt").write_text("circles\nsquare\n")
    options = {
        "text": {"classes": "circles, square"},
        "list": {"classes": ["circle", shapes_master.find("square")]},
        "file": {"classes": str(file)},
        "query": {"query": 'SELECT ?c { VALUES ?n { "circle"@en "square"@en } ?c rdfs:label ?n }'},
    }[form]
    (result,) = kgzsl.predict(shapes_master, draw("red square", 9), run="some", **options)
    assert [guess.ref.label for guess in result.guesses] == ["square", "circle"]
    assert (result.status, result.answer.ref.label) == ("specific", "square")
    assert result.guesses[0].member.label == "red square"


def test_all_bad_names_are_reported_at_once(trained_master):
    with pytest.raises(KgzslError, match=r"(?s)'zebraa'.*'elk' is ambiguous.*'horse, x'.*'fissh'"):
        kgzsl.Classifier(trained_master, classes='zebraa,elk,okapi,"horse, x"', under="fissh")
    for options, message in [
        ({"classes": " , "}, "empty"),
        ({"confidence": 90}, "no probability"),
        ({"query": "SELECT ?x { BIND (1 AS ?x) }"}, "selects no class"),
    ]:
        with pytest.raises(KgzslError, match=message):
            kgzsl.Classifier(trained_master, **options)


@pytest.mark.parametrize("name", ["lion", "tiger.n.02", "note:lion"])
def test_a_users_class_wins_over_a_synset(cats, tmp_path, name):
    (table := tmp_path / "shop.csv").write_text(f"name,parent\n{name},chocolate bar\n")
    kgzsl.load_taxonomy(cats, table)
    kgzsl.train(cats, backbone=SMALL)
    (chosen,) = kgzsl.Classifier(cats, classes=[name]).candidates.choices
    assert [cats.classes.label(p) for p in cats.classes.parents(chosen)] == ["chocolate bar"]


def test_a_black_frame_is_no_animal(cats):
    kgzsl.train(cats)
    black, cat = kgzsl.predict(cats, [Image.new("RGB", (640, 480)), PHOTOS / "cat.jpg"])
    assert black.answer is None
    assert cats.find("true cat").node in cats.classes.ancestors(cat.answer.ref.node)


@pytest.mark.parametrize("model", ["kernel", "sgcn", "conse"])
def test_every_learners_run_gives_answers(cats, model):
    kgzsl.train(cats, model, **({"epochs": 30} if model == "sgcn" else {}))
    (result,) = kgzsl.predict(cats, PHOTOS / "cat.jpg")
    above = cats.classes.ancestors(cats.find("tabby.n.01").node)
    assert result.answer.ref.node in above and result.answer.probability >= 0.9


@pytest.mark.parametrize("links", [True, False])
def test_sorting_never_moves_or_replaces_a_photo(shapes, tmp_path, cli, monkeypatch, links):
    if not links:
        monkeypatch.setattr("pathlib.Path.hardlink_to", Mock(side_effect=OSError(18, "")))
    kgzsl.add(shapes, "../blue square", parent="square", description="a plain blue square")
    for number, name in enumerate(["red circle", "red circle", "blue square"]):
        (tmp_path / f"in/{number}").mkdir(parents=True)
        draw(name, number).save(tmp_path / f"in/{number}/a.png")
    shutil.copy(PHOTOS / "raccoon.jpg", tmp_path / "in")

    def files(folder):
        found = (path for path in (tmp_path / folder).rglob("*") if path.is_file())
        return {os.path.relpath(path, tmp_path / folder): path.read_bytes() for path in found}

    before = files("in")
    for _ in range(2):
        cli(
            shapes, "predict", tmp_path / "in", "--sort-into", tmp_path / "out", "--confidence", 0.8
        )
        assert files("in") == before
        assert files("out") == {
            "red circle/a.png": before["0/a.png"],
            "red circle/a (2).png": before["1/a.png"],
            "_doubtful/square/a.png": before["2/a.png"],
            "_none/raccoon.jpg": before["raccoon.jpg"],
        }
    kgzsl.predict(shapes, tmp_path / "in/2", classes=["../blue square"], sort_into=tmp_path / "odd")
    (odd,) = files("odd")
    assert odd.startswith("-blue square (")
    for photos, message in [
        (tmp_path, "again and again"),
        (draw("red circle"), "Only photo files"),
    ]:
        with pytest.raises(KgzslError, match=message):
            kgzsl.predict(shapes, photos, sort_into=tmp_path / "out")


def test_an_open_evaluation_scores_what_predict_answers(
    shapes_master, shapes_folder, cli, tmp_path
):
    test = shutil.copytree(shapes_folder / "test", tmp_path / "test")
    shutil.copytree(PHOTOS, test / "strangers")
    shutil.copy(test / "red circle/8.png", test / "red square/mislabelled.png")
    options = ["--under", "circle", "--under", "square", "--run", "some", "--format", "json"]
    answers = json.loads(cli(shapes_master, "predict", test, *options).stdout)
    plot = tmp_path / "curve.png"
    result = json.loads(
        cli(shapes_master, "evaluate", test, "--open", "--plot", plot, *options).stdout
    )

    right, named, own, gap = 0, 0, 0, 0
    for entry in answers:
        truth, answer = entry["image"].split("/")[-2], entry["answer"]
        is_own = truth.endswith(("circle", "square"))
        lineage = [truth, truth.split()[-1], "shape"] if is_own else [None]
        right += (is_right := (answer and answer["label"]) in lineage)
        named += bool(answer and answer["label"] == truth)
        own += is_own
        gap += answer["probability"] - is_right if answer else 0
    none = sum(entry["answer"] is None for entry in answers)
    assert 3 <= none < len(answers) == result["photos"]
    assert [result[key] for key in ["right", "wrong", "named", "none"]] == pytest.approx(
        [right / 22, 1 - right / 22, named / own, none / 22]
    )
    assert result["calibration_error"] == pytest.approx(abs(gap) / (22 - none))
    pairs = [(c["label"], c["answer"] and c["answer"]["label"]) for c in result["confusions"]]
    assert ("red square", "red circle") in pairs
    assert result["curve"][0]["named"] >= result["curve"][-1]["named"]
    assert Image.open(plot).format == "PNG"


def test_a_plain_evaluation_says_how_many_classes_competed(shapes_master, shapes_folder, cli):
    output = cli(shapes_master, "evaluate", shapes_folder / "test", "--run", "some").stdout
    assert "Candidates: 3. Unseen only means that you gave no photo" in output


def test_a_bare_category_does_not_compete_with_its_only_member(store, tmp_path):
    (table := tmp_path / "t.csv").write_text("name,parent\nred disc,red circle\nblue square,\n")
    kgzsl.load_taxonomy(store, table)
    kgzsl.train(store, backbone=SMALL)
    (result,) = kgzsl.predict(store, draw("red circle"))
    assert (result.status, result.answer.ref.label) == ("specific", "red disc")


def test_photos_of_varied_classes_do_not_let_strangers_in(data, store, tmp_path):
    (table := tmp_path / "t.csv").write_text("name,parent\nmammal,animal\nbird,animal\n")
    kgzsl.load_taxonomy(store, table)
    kinds = {
        "mammal": ["dolphin", "elephant", "hedgehog", "okapi"],
        "bird": ["emu", "ibis", "pigeon"],
    }
    for kind, names in kinds.items():
        (tmp_path / "train" / kind).mkdir(parents=True)
        for name in names:
            for photo in sorted((data / "photos/caltech" / name).iterdir())[:3]:
                shutil.copy(photo, tmp_path / "train" / kind / f"{name}-{photo.name}")
    kgzsl.train(store, images=tmp_path / "train")
    groceries = [
        min(folder.iterdir()) for folder in sorted((data / "photos/grocery/train").iterdir())
    ]
    statuses = [each.status for each in kgzsl.predict(store, groceries)]
    assert statuses.count("none") >= 0.95 * len(statuses)
    assert kgzsl.predict(store, PHOTOS / "cat.jpg")[0].answer.ref.label == "mammal"


def test_analyses_of_transfer_say_when_there_is_none(shapes_master, cli):
    for command in [["weights", "circle"], ["counts"]]:
        assert "passes nothing" in cli(shapes_master, "analyze", *command, status=1).stderr
