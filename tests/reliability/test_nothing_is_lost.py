"""Loading an export, and writing one, destroy nothing that the user did not give up."""

import numpy as np
import pytest
from pyoxigraph import Triple

import kgzsl
from kgzsl import KgzslError, KnowledgeStore
from kgzsl.sources.mentions import new_class
from kgzsl.sources.source import Source, save
from kgzsl.store.splits import read_split, save_split
from kgzsl.store.transaction import provenance
from kgzsl.store.vocab import KG, mint
from tests.reliability import orchard


def fill(store, name, weight):
    """Give a store its own wordnet and kernel-1."""
    graph, run = mint("graph", "wordnet"), mint("run", "kernel-1")
    save(store, Source("wordnet", graph, new_class(mint("class", name), name)), text=False)
    with store.write() as transaction:
        arrays = Triple(run, KG.arrays, transaction.save_arrays({"w": np.array([weight])}))
        transaction.replace(run, [arrays, *provenance(run, KG.Run, "kernel-1", [graph])])
    return store


def weight(store, run="kernel-1"):
    (row,) = store.select("store/values", resource=mint("run", run), property=KG.arrays)
    return store.arrays(row["value"].value)["w"].item()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def mine(store):
    return fill(store, "cat", 1)


@pytest.fixture
def theirs(tmp_path):
    fill(KnowledgeStore(tmp_path / "theirs"), "dog", 2).export(tmp_path / "theirs.trig")
    return tmp_path / "theirs.trig"


def test_another_stores_export_replaces_mine_only_when_asked(mine, theirs, cli):
    before = orchard.content(mine)
    assert "kernel-1, wordnet" in cli(mine, "load", "rdf", theirs, status=1).stderr
    assert orchard.content(mine) == before
    said = cli(mine, "load", "rdf", theirs, "--replace").stderr
    assert "Replaced the earlier kernel-1" in said
    assert "no longer has these classes: cat" in said
    assert weight(mine) == 2


def test_both_can_be_kept(mine, theirs, cli):
    before = orchard.content(mine)
    for _ in range(2):
        cli(mine, "load", "rdf", theirs, "--keep-both")
    assert orchard.content(mine) > before
    assert (weight(mine), weight(mine, "kernel-1 (theirs.trig)"), len(mine.info())) == (1, 2, 4)
    mine.remove("wordnet (theirs.trig)", "kernel-1 (theirs.trig)")
    assert orchard.content(mine) == before


def test_their_split_stays_apart_from_mine(mine, tmp_path):
    other = KnowledgeStore(tmp_path / "other")
    for store, names in [(mine, "ab"), (other, "cd")]:
        classes = [triple for name in names for triple in new_class(mint("class", name), name)]
        save(store, Source(names, mint("graph", names), classes), text=False)
        save_split(store, "hard", *([store.find(name)] for name in names))
    other.export(tmp_path / "a.nq")
    kgzsl.load_rdf(mine, tmp_path / "a.nq", on_clash="keep-both")
    seen = [read_split(mine, name)[0] for name in ["hard", "hard (a.nq)"]]
    assert seen == [[mine.find("a")], [mine.find("c")]]


def test_their_run_in_turtle_does_not_mix_with_mine(mine, theirs, tmp_path, cli):
    KnowledgeStore(tmp_path / "theirs").export(tmp_path / "theirs.ttl")
    assert "Left out the runs" in cli(mine, "load", "rdf", tmp_path / "theirs.ttl").stderr
    assert (weight(mine), mine.find("dog").label) == (1, "dog")


def test_two_exports_in_one_load_do_not_replace_each_other(mine, theirs, tmp_path):
    mine.export(tmp_path / "mine.trig")
    with pytest.raises(KgzslError, match="--keep-both"):
        kgzsl.load_rdf(KnowledgeStore(tmp_path / "new"), tmp_path / "mine.trig", theirs)


def test_the_same_knowledge_from_another_store_is_no_clash(mine, tmp_path):
    fill(KnowledgeStore(tmp_path / "other"), "cat", 2).export(tmp_path / "a.nq", ["wordnet"])
    before = mine.info()
    kgzsl.load_rdf(mine, tmp_path / "a.nq")
    assert mine.info() == before


def test_an_export_can_be_edited_and_loaded_again_and_again(mine, tmp_path):
    mine.export(path := tmp_path / "all.trig")
    for old, new in [("cat", "kitty"), ("kitty", "puss")]:
        path.write_text(path.read_text().replace(f'"{old}"@en', f'"{new}"@en'))
        with pytest.raises(KgzslError, match="edits that the store lacks"):
            mine.export(path)
        kgzsl.load_rdf(mine, path)
        assert mine.find(new).label == new
    mine.export(path)


def test_export_destroys_nothing(mine, theirs, turtle, tmp_path, cli):
    kgzsl.load_rdf(mine, source := turtle(":a :b :c ."))
    for name in ["full.trig", "full.ttl", "loaded.ttl"]:
        mine.export(tmp_path / name)
    kgzsl.load_rdf(mine, tmp_path / "loaded.ttl")
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "link.trig").symlink_to(mine.path / "kgzsl-store.json")
    array = next((tmp_path / "full.trig.arrays").iterdir())
    before = files_in(tmp_path)
    for arguments, cause in [
        ([source], "no export that kgzsl wrote"),
        ([tmp_path / "loaded.ttl"], "loaded into the store"),
        ([tmp_path / "notes.txt", "--format", "rdf"], "no export"),
        ([array, "--format", "trig"], "no export"),
        ([theirs], "would destroy"),
        ([tmp_path / "full.trig", "--graph", "wordnet"], "kernel-1"),
        ([tmp_path / "full.ttl", "--graph", "wordnet"], "kernel-1"),
        ([mine.path / "kgzsl-store.json"], "lies in the store"),
        ([tmp_path / "link.trig"], "lies in the store"),
    ]:
        assert cause in cli(mine, "export", *arguments, status=1).stderr
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("name", ["all.trig", "all.nq.gz", "all.jsonld", "all.ttl", "all.rdf"])
def test_a_backup_follows_its_store(mine, tmp_path, cli, name):
    (tmp_path / name).touch()
    mine.export(tmp_path / name)
    mine.remove("kernel-1")
    assert "earlier export has kernel-1" in cli(mine, "export", tmp_path / name).stderr
    assert not list(tmp_path.glob("all.*/*"))


def test_a_packed_export_leaves_the_arrays_of_the_plain_one(mine, tmp_path):
    for name in ["all.trig", "all.trig.gz"]:
        mine.export(tmp_path / name)
    mine.remove("kernel-1")
    mine.export(tmp_path / "all.trig.gz")
    kgzsl.load_rdf(mine, tmp_path / "all.trig")
    assert weight(mine) == 1


def test_a_report_overwrites_only_a_report(mine, tmp_path):
    (tmp_path / "index.html").write_text("<title>My site</title>")
    report = kgzsl.Report(mine)
    with pytest.raises(KgzslError, match="no report that kgzsl wrote"):
        report.save(tmp_path / "index.html")
    for _ in range(2):
        report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text() == report.html
