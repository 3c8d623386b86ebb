"""A run is stale exactly when knowledge that it used has changed."""

import subprocess
import sys

import numpy as np
import pytest

import kgzsl
from kgzsl import KnowledgeStore, Run
from kgzsl.learn.registry import learners
from kgzsl.store.splits import save_split
from tests.reliability import orchard


def stale(store):
    return Run(store, quiet=True).stale_sources()


def load_traits(store, folder, sour=("lemon", "orange", "lime")):
    rows = [
        f"{name},{'yes' if family == 'pome' else 'no'},{'yes' if name in sour else 'no'},"
        f"{'yes' if family == 'drupe' or name == 'lemon' else 'no'}"
        for family, names in orchard.FAMILIES.items()
        for name in names
    ]
    (folder / "traits.csv").write_text("\n".join(["class,crisp,sour,stone", *rows]))
    kgzsl.load_attributes(store, folder / "traits.csv")


def imports_torch(store, *arguments):
    command = [sys.executable, "-X", "importtime", "-m", "kgzsl", "--store", store.path, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return any(line.endswith(" torch") for line in done.stderr.splitlines())


def test_an_export_with_another_parent_makes_the_run_stale(fruit, cli, tmp_path):
    fruit.export(export := tmp_path / "all.nq")
    link = "/lime> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <http://example.org/"
    original = export.read_text()
    export.write_text(original.replace(link + "citrus", link + "pome"))
    kgzsl.load_rdf(fruit, export)
    assert "stale: fruit.ttl changed" in cli(fruit, "explain", "lime").stderr
    export.write_text(original)
    kgzsl.load_rdf(fruit, export)
    assert stale(fruit) == []


def test_reloads_splits_and_predictions_leave_it_current(fruit, files, cli, turtle, tmp_path):
    kgzsl.load_rdf(fruit, files / "fruit.ttl")
    save_split(fruit, "mine", [fruit.find("apple")], [fruit.find("lime")])
    predictions = cli(fruit, "predict", files / "test.npz", "--format", "turtle").stdout
    (tmp_path / "predictions.ttl").write_text(predictions)
    kgzsl.load_rdf(fruit, tmp_path / "predictions.ttl")
    assert stale(fruit) == []
    kgzsl.load_rdf(fruit, turtle(":lime rdfs:subClassOf :pome ."))
    assert stale(fruit) == ["graph.ttl"]


CHANGES = {
    "parent": ":lime rdfs:subClassOf :pome .",
    "synonym": ':lime skos:altLabel "plum"@en .',
    "attribute": None,
    "far class": ":oak rdfs:subClassOf :tree .",
}


@pytest.mark.parametrize("model", [name for name in learners() if name != "blend"])
def test_it_is_stale_exactly_when_training_again_gives_another_model(
    fruit, files, turtle, tmp_path, model
):
    def train(store):
        quick = {name: 2 for name in ["epochs", "steps"] if name in learners()[model].settings({})}
        return orchard.train(store, files, model=model, **quick).arrays()

    load_traits(fruit, tmp_path)
    before = train(fruit)
    for name, change in CHANGES.items():
        changed = fruit.copy_to(tmp_path / name)
        if change:
            kgzsl.load_rdf(changed, turtle(change))
        else:
            load_traits(changed, tmp_path, sour=["lemon", "orange", "cherry"])
        is_stale, after = bool(stale(changed)), train(changed)
        assert is_stale != all(np.array_equal(before[key], after[key]) for key in before), name


def test_add_after_a_load_brings_its_classes_into_the_run(fruit, files, tmp_path):
    orchard.train(fruit, files, unseen=None)
    (table := tmp_path / "more.csv").write_text("name,parent\nyuzu,citrus\n")
    kgzsl.load_taxonomy(fruit, table)
    assert stale(fruit) == ["more.csv"]
    kgzsl.add(fruit, "medlar", parent="pome")
    assert {fruit.find(name).node for name in ["yuzu", "medlar"]} <= set(Run(fruit).unseen)
    assert stale(fruit) == []


def test_the_notice_stays_for_knowledge_that_only_training_takes_in(fruit, tmp_path):
    load_traits(fruit, tmp_path)
    medlar = kgzsl.add(fruit, "medlar", parent="pome")
    assert medlar.node in Run(fruit).unseen
    assert stale(fruit) == ["traits.csv"]
    kgzsl.remove(fruit, "traits.csv")
    assert stale(fruit) == []


def test_the_notice_stays_for_new_classes_of_the_backbone(cats):
    kgzsl.train(cats, "kernel", vectors="names", knowledge="text")
    kgzsl.load_wordnet(cats, root="n02075296", text=False)
    kgzsl.add(cats, "liger cub", parent="lion")
    assert "wordnet" in stale(cats)


def test_a_run_that_cannot_follow_a_removal_is_left_stale(fruit, cli):
    assert "now stale" in cli(fruit, "remove", "fruit.ttl").stderr
    assert [graph.name for graph in fruit.info()] == ["first"]
    assert stale(fruit) == ["fruit.ttl"]


def test_the_knowledge_is_read_only_once_after_a_write(fruit, files, turtle, tmp_path, monkeypatch):
    reads, read = [], Run.knowledge
    monkeypatch.setattr(Run, "knowledge", lambda run: reads.append(run.name) or read(run))
    orchard.train(fruit, files, run="second")
    kgzsl.add(fruit, "medlar", parent="pome")
    fruit.remove("first")
    assert (stale(fruit.copy_to(tmp_path / "copy")), reads) == ([], [])
    kgzsl.load_rdf(fruit, turtle(":lime :price 3 ."))
    assert (stale(fruit), stale(KnowledgeStore(fruit.path)), reads) == ([], [], ["second"])


def test_the_check_needs_no_cache(fruit, turtle, tmp_path, monkeypatch):
    kgzsl.load_rdf(fruit, turtle(":lime rdfs:subClassOf :pome ."))
    monkeypatch.setenv("KGZSL_CACHE", str(tmp_path / "graph.ttl/cache"))
    assert stale(fruit) == ["graph.ttl"]


def test_neither_the_check_nor_a_harmless_removal_imports_torch(fruit, turtle):
    kgzsl.load_rdf(fruit, turtle(":lime :price 3 ."))
    assert not imports_torch(fruit, "explain", "lime")
    assert not imports_torch(fruit, "remove", "graph.ttl")
    assert not imports_torch(fruit, "remove", "first")


def test_training_over_a_run_says_so(fruit, files, caplog):
    orchard.train(fruit, files, run="other")
    assert "Replaced" not in caplog.text
    orchard.train(fruit, files, model="conse")
    assert "Replaced the earlier run first: kernel" in caplog.text
