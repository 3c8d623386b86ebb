"""`predict --explain` checks traits in the photo, and keeps its three kinds of reason apart."""

import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from decimal import Decimal

import pyoxigraph as ox
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import kgzsl
from kgzsl._util.paths import PHOTOS
from kgzsl.checks.shapes import violations
from kgzsl.classify.score_parts import apportioned
from kgzsl.encoders import texts
from kgzsl.store.vocab import KG
from tests.conftest import SMALL, copy_of, draw

CAT, COFFEE = PHOTOS / "cat.jpg", PHOTOS / "coffee.jpg"
CLASSES = """name,parent,description
cat,animal,
goldfish,animal,
coffee,drink,
"""
ATTRIBUTES = """class,attribute
cat,whiskers
cat,Wheels
cat,small
cat,white
goldfish,fins
goldfish,blue scales
coffee,cup
"""


@pytest.fixture(scope="module")
def pets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pets")
    (folder / "classes.csv").write_text(CLASSES)
    (folder / "attributes.csv").write_text(ATTRIBUTES)
    store = kgzsl.KnowledgeStore(folder / "store")
    kgzsl.load_taxonomy(store, folder / "classes.csv")
    kgzsl.load_attributes(store, folder / "attributes.csv")
    kgzsl.train(store, backbone=SMALL, device="cpu")
    return store


def verdicts(prediction):
    return {each.trait: each.verdict for each in prediction.reasons.observations}


def test_traits_of_the_answer_and_its_rival_are_checked_and_cited(pets, cli):
    arguments = ["predict", CAT, "--under", "animal", "--explain"]
    (result,) = json.loads(cli(pets, *arguments, "--format", "json").stdout)
    traits = {each["trait"]: each for each in result["explanation"]["traits"]}
    assert (traits["whiskers"]["verdict"], traits["whiskers"]["label"]) == ("seen", "cat")
    assert (traits["blue scales"]["verdict"], traits["fins"]["label"]) == ("not seen", "goldfish")
    assert traits["Wheels"]["verdict"] != "seen"
    for each in traits.values():
        assert bool(each["heat"]) == (each["verdict"] == "seen")
        assert each["triples"]
        assert all(pets.query(f"ASK {{ {triple} }}") for triple in each["triples"])

    text = " ".join(cli(pets, *arguments).stdout.split())
    order = ["The best match is the cat", "Seen: “whiskers”", "What made the score", "Known from"]
    assert sorted(order, key=text.index) == order


def test_what_the_model_cannot_tell_stays_unclear(pets):
    (prediction,) = kgzsl.predict(pets, CAT, explain=True)
    unasked = {each.trait for each in prediction.reasons.observations if each.score is None}
    assert unasked == {"small", "white"}
    assert {verdicts(prediction)[trait] for trait in unasked} == {"unclear"}


def test_verdicts_depend_on_no_other_photo_or_thread(pets):
    photos = [CAT, COFFEE, draw("red circle")]
    together = [*map(verdicts, kgzsl.predict(pets, photos, explain=True))]
    classifier = kgzsl.Classifier(pets)
    with ThreadPoolExecutor(3) as pool:
        alone = pool.map(lambda photo: verdicts(classifier(photo, explain=True)), photos)
    assert list(alone) == together


def test_a_heat_map_points_at_its_trait(pets):
    picture = Image.new("RGB", (448, 448), "white")
    picture.paste(Image.open(CAT).resize((256, 256)), (192, 192))
    (prediction,) = kgzsl.predict(pets, picture, explain=True)
    (seen,) = (each for each in prediction.reasons.observations if each.trait == "whiskers")
    row, column = divmod(int(torch.tensor(seen.heat).argmax()), len(seen.heat))
    assert min(row, column) >= 3


def test_saved_features_get_the_same_verdicts_with_no_heat_or_model(pets, tmp_path, monkeypatch):
    (tmp_path / "photos/cat").mkdir(parents=True)
    (tmp_path / "photos/cat/1.jpg").write_bytes(CAT.read_bytes())
    kgzsl.embed(tmp_path / "photos", tmp_path / "f.safetensors", backbone=SMALL)
    (direct,) = kgzsl.predict(pets, CAT, explain=True)
    monkeypatch.delattr(texts, "load_encoder")  # every prompt is cached by now
    (saved,) = kgzsl.predict(pets, tmp_path / "f.safetensors", explain=True)
    assert verdicts(saved) == verdicts(direct)
    assert not any(each.heat for each in saved.reasons.observations)


def test_an_empty_cache_does_not_embed_the_general_nouns_again(pets, tmp_path, monkeypatch):
    monkeypatch.setenv("KGZSL_CACHE", str(tmp_path))
    kgzsl.predict(pets, CAT, explain=True)
    with closing(sqlite3.connect(tmp_path / "texts.sqlite")) as cache:
        assert 0 < cache.execute("SELECT count(*) FROM results").fetchone()[0] < 40


def test_a_backbone_that_reads_no_text_checks_nothing(cats):
    kgzsl.train(cats, "kernel", device="cpu")
    (prediction,) = kgzsl.predict(cats, CAT, classes="serval,tiger", explain=True)
    assert set(verdicts(prediction).values()) == {"unclear"}
    assert "reads no text" in prediction.reasons.checked[0].text


def test_observations_pass_the_shapes_which_refuse_a_verdict_with_no_score(pets):
    triples = kgzsl.predict(pets, [CAT, COFFEE, draw("red circle")], explain=True).triples()

    def faults(kept):
        data = ox.Store()
        data.extend(ox.Quad(*triple) for triple in kept)
        return violations(data)

    assert any(triple.object == KG.Observation for triple in triples)
    assert faults(triples) == []
    assert faults(triple for triple in triples if triple.predicate != KG.score)


def test_a_broad_answer_says_what_would_settle_it(pets):
    (prediction,) = kgzsl.predict(pets, CAT, under="animal", confidence=1, explain=True)
    lead, settling = prediction.reasons.summary
    assert "a kind of animal" in lead.text
    assert re.search("To settle it.*of the cat.*“(fins|blue scales)”.*goldfish", settling.text)
    assert settling.triples


@pytest.mark.parametrize(("photo", "like"), [(CAT, "cat"), (PHOTOS / "raccoon.jpg", r"\w+")])
def test_none_of_these_says_what_the_photo_looks_more_like(pets, photo, like):
    (prediction,) = kgzsl.predict(pets, photo, classes=["coffee"], explain=True)
    assert re.match(f"The photo looks more like “{like}”", prediction.reasons.summary[0].text)
    assert "seen" not in verdicts(prediction).values()


@pytest.mark.parametrize("run", ["some", "none"])
def test_printed_parts_add_up_to_their_printed_total(shapes_master, shapes_folder, run):
    for prediction in kgzsl.predict(shapes_master, shapes_folder / "test", run=run, explain=True):
        totals = []
        for sentence in prediction.reasons.measured:
            total, *parts = map(Decimal, re.findall(r"-?\d+\.\d\d", sentence.text))
            assert sum(parts or [total]) == total
            totals.append(total)
        best, second = (Decimal(f"{guess.score:.2f}") for guess in prediction.guesses[:2])
        assert totals == [best, best - second]


def test_both_classes_own_photos_are_parts_of_a_lead(shapes_master):
    options = {"classes": "red circle,red square", "run": "some", "explain": True}
    (prediction,) = kgzsl.predict(shapes_master, draw("red circle", 9), **options)
    listed = [p.ref.label for p in prediction.reasons.differences if p.kind == "seen class"]
    assert listed[:2] == ["red circle", "red square"]
    lead = prediction.reasons.measured[1].text
    assert re.search("from its own photos.*from photos of the red square", lead)
    assert "red circle" not in lead


@given(st.lists(st.floats(-50, 50), min_size=1, max_size=10))
def test_rounded_parts_make_the_rounded_total(amounts):
    total = round(sum(amounts), 2)
    rounded = apportioned(amounts, total)
    assert sum(rounded) == pytest.approx(total, abs=1e-9)
    assert rounded == pytest.approx(amounts, abs=0.0101)


def test_a_lone_example_adds_no_part_of_nought_and_points_nowhere(pets, tmp_path):
    store = copy_of(pets, tmp_path / "pets")
    kgzsl.add(store, "cat", images=CAT)
    (prediction,) = kgzsl.predict(store, CAT, explain=True)
    text = " ".join(sentence.text for sentence in prediction.reasons.measured)
    assert "from its name" in text
    assert not re.search(r"\b0\.00|most at", text)
    assert all(part.amount for part in prediction.reasons.contributions)
    known = " ".join(sentence.text for sentence in prediction.reasons.known)
    assert "recognised by its name" in known
    assert "Its photos count only where it would otherwise be missed" in known
    (goldfish,) = kgzsl.explain(store, "goldfish")
    assert not goldfish.imscs
    assert "hotos" not in goldfish.text


def test_namesakes_keep_one_name_throughout(cats):
    kgzsl.train(cats, backbone=SMALL, device="cpu")
    options = {"classes": "n02122878,n02123045", "confidence": 1, "explain": True}
    (prediction,) = kgzsl.predict(cats, CAT, **options)
    reasons = prediction.reasons
    sentences = [*reasons.summary, *reasons.checked, *reasons.measured, *reasons.known]
    text = " ".join(sentence.text for sentence in sentences)
    assert re.search(r"the tabby \(queen, \d+%\)", text)
    assert not re.search(r"[Tt]he tabby (?!\((queen|tabby cat)[,)])|\) \(|\)\)", text)


def test_it_says_why_the_best_score_is_not_the_likeliest(pets):
    classifier = kgzsl.Classifier(pets, classes="cat,coffee", confidence=0.5, device="cpu")
    plain = classifier(CAT, explain=True)
    assert len(plain.reasons.summary) == 1
    cat, coffee = (
        replace(g, probability=p) for g, p in zip(plain.guesses, [0.45, 0.55], strict=True)
    )
    answer = replace(plain.answer, ref=coffee.ref, probability=0.55)
    upset = replace(plain, guesses=[cat, coffee], runner_up=coffee, answer=answer)
    (explained,) = classifier._reasoner([upset], torch.ones(1, 512), [None])
    assert re.match("The cat has the best score.*the coffee", explained.reasons.summary[1].text)


def test_a_plural_class_has_plural_pronouns(store, tmp_path):
    (table := tmp_path / "t.csv").write_text("name,parent\ncats,animal\nbirds,animal\n")
    kgzsl.load_taxonomy(store, table)
    kgzsl.train(store, backbone=SMALL)
    text = " ".join(str(kgzsl.predict(store, PHOTOS / "cat.jpg", explain=True)).split())
    assert re.search("The cats score .* from their name.* Their lead over the birds", text)
