import subprocess
import sys

import numpy as np
import pytest

import kgzsl
from kgzsl import KgzslError


@pytest.fixture
def trained_cats(cats):
    kgzsl.train(cats, "kernel", run="run")
    return cats


def top_imsc(store, name):
    return kgzsl.explain(store, name)[0].imscs[0].ref.label


def test_an_added_class_is_predicted_and_explained_with_no_training(trained_cats, cli, photo):
    before = kgzsl.Run(trained_cats)
    added = cli(
        trained_cats, "add", "Sumatran tiger", "--parent", "tiger",
        "--description", "small tiger having dense stripes", "--attribute", "long whiskers",
    )  # fmt: skip
    after = kgzsl.Run(trained_cats)
    assert (after.name, after.settings, after.stale_sources()) == ("run", before.settings, [])
    assert len(after.unseen) == len(before.unseen) + 1
    assert top_imsc(trained_cats, "sumatran tiger") == "tiger"
    assert "Added Sumatran tiger" in added.stdout
    predicted = cli(trained_cats, "predict", photo("a.jpg"), "--classes", "Sumatran tiger,serval")
    assert "Sumatran tiger" in predicted.stdout
    assert trained_cats.query('ASK { ?c rdfs:label "Sumatran tiger"@en ; kg:hasAttribute ?a }')


def test_a_table_adds_classes_and_leaves_the_others_nearly_as_they_were(trained_cats, tmp_path):
    (table := tmp_path / "new.csv").write_text("name,parent,description\nzz,lion,\nzzz,zz,pale\n")
    before = kgzsl.Run(trained_cats).arrays()["mixtures"]
    assert [ref.label for ref in kgzsl.add_table(trained_cats, table)] == ["zz", "zzz"]
    assert top_imsc(trained_cats, "zzz") == "lion"
    after = kgzsl.Run(trained_cats).arrays()["mixtures"]
    assert np.abs(after[: len(before)] - before).mean() < 0.01


def test_a_few_photos_raise_their_class_and_outlast_training(trained_cats, photo):
    photos = [photo(f"few/{seed}.png", seed) for seed in range(3)]

    def score():
        return kgzsl.predict(trained_cats, photos[0], classes=["serval"])[0].guesses[0].score

    before = score()
    kgzsl.add(trained_cats, "serval", images=photos[0].parent)
    assert (refined := score()) > before
    kgzsl.train(trained_cats, "kernel")
    assert score() == pytest.approx(refined, abs=0.01)


def test_a_run_that_needs_training_says_that_it_is_stale(cats, cli):
    kgzsl.train(cats, "sgcn", epochs=1)
    assert "stale" not in cli(cats, "explain", "serval").stderr
    cli(cats, "add", "liger cub", "--parent", "lion")
    assert "stale: liger cub changed" in cli(cats, "explain", "serval").stderr


def test_a_failed_add_changes_nothing(trained_cats, tmp_path):
    before = trained_cats.info()
    (broken := tmp_path / "broken.jpg").write_text("no photo")
    for name, options, message in [
        ("x", {"parent": "lionn"}, "Did you mean lion"),
        ("x", {}, "Give it a parent"),
        ("ocelot", {"parent": "lion"}, "already names ocelot"),
        ("x", {"parent": "lion", "images": broken}, "broken.jpg"),
    ]:
        with pytest.raises(KgzslError, match=message):
            kgzsl.add(trained_cats, name, **options)
    assert trained_cats.info() == before


def test_adding_to_an_older_run_leaves_the_latest_the_latest(cats):
    for name in ["old", "new"]:
        kgzsl.train(cats, "kernel", run=name)
    added = kgzsl.add(cats, "sand cat of Arabia", parent="wildcat", run="old")
    assert added.node in kgzsl.Run(cats, "old").unseen
    assert kgzsl.Run(cats).name == "new"


def test_a_class_keeps_its_name_in_photos_and_runs_once_its_source_is_gone(
    cats, turtle, photo, cli
):
    text = ':FR_1 rdfs:label "cat pear" ; rdfs:subClassOf wn:02120997-n .'
    kgzsl.load_rdf(cats, turtle(text), text=False)
    for name in ["older", "latest"]:
        kgzsl.train(cats, "kernel", run=name)
    kgzsl.add(cats, "cat pear", images=(picture := photo("a.png")))
    kgzsl.remove(cats, "graph.ttl")
    assert cli(cats, "examples").stdout.splitlines()[1].startswith("cat pear ")
    (found,) = kgzsl.predict(cats, picture, run="older", top=99)
    assert "cat pear" in {guess.ref.label for guess in found.guesses}
    assert kgzsl.remove(cats, "cat pear") == ["cat pear photos"]


def test_an_edit_writes_only_the_look_alikes_that_changed(trained_cats):
    def pairs():
        query = "SELECT * { ?pair kg:lookAlike ?a, ?b FILTER (STR(?a) < STR(?b)) }"
        return {(row["a"], row["b"]): row["pair"] for row in trained_cats.query(query)}

    before = pairs()
    kgzsl.remove(trained_cats, "serval")
    after = pairs()
    assert (kept := before.keys() & after.keys()) < before.keys()
    assert kept and all(before[pair] == after[pair] for pair in kept)


def test_listing_and_undoing_edits_need_no_language_tools():
    code = "import sys, kgzsl.adding; assert not {'nltk', 'spacy', 'torch'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
