import shutil
from pathlib import Path

import numpy as np
import pyoxigraph as ox
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import kgzsl
from kgzsl import KgzslError, KnowledgeStore, Run
from kgzsl.classify.scorer import Scorer
from kgzsl.sources.source import Source, save
from kgzsl.store.vocab import RDF, RDFS, SKOS, XSD
from tests.reliability import orchard

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format-1"


@pytest.mark.parametrize("name", ["all.trig", "all.nq.gz", "all.jsonld"])
def test_a_run_works_after_an_export_and_a_load(fruit, files, store, cli, tmp_path, name):
    assert ".arrays" in cli(fruit, "export", tmp_path / name).stderr
    kgzsl.load_rdf(store, tmp_path / name)
    assert (store.info(), orchard.content(store)) == (fruit.info(), orchard.content(fruit))
    assert Run(store).stale_sources() == []
    assert kgzsl.evaluate(store, files / "test.npz").accuracy == 1


def test_a_source_whose_text_was_not_mined_stays_so(store, tmp_path):
    node = ox.NamedNode("urn:zebra")
    triples = [
        ox.Triple(node, SKOS.definition, ox.Literal("an equine with black stripes")),
        ox.Triple(node, RDFS.seeAlso, ox.BlankNode()),
    ]
    save(store, Source("zoo", ox.NamedNode("urn:zoo"), triples), text=False)
    store.export(tmp_path / "all.trig")
    kgzsl.load_rdf(store, tmp_path / "all.trig")
    assert not store.query("ASK { ?s kg:describedAs|kg:hasKeyword|dct:source ?o }")


def test_arrays_that_are_left_behind_or_damaged_are_named(fruit, store, cli, tmp_path):
    assert "leaves out the arrays" in cli(fruit, "export", tmp_path / "all.ttl").stderr
    fruit.export(tmp_path / "all.trig")
    (file,) = (tmp_path / "all.trig.arrays").iterdir()
    file.write_bytes(file.read_bytes()[:-1] + b"\xff")
    assert "damaged" in cli(store, "load", "rdf", tmp_path / "all.trig", status=1).stderr
    assert not store.exists

    shutil.rmtree(file.parent)
    assert "arrays were not loaded" in cli(store, "load", "rdf", tmp_path / "all.trig").stdout
    with pytest.raises(KgzslError, match=r"missing.*train again"):
        Run(store).arrays()


literals = st.one_of(
    st.text().map(ox.Literal),
    st.text().map(lambda text: ox.Literal(text, language="de-ch")),
    st.text().map(lambda text: ox.Literal(text, datatype=XSD.integer)),
    (st.floats() | st.integers() | st.booleans()).map(ox.Literal),
)


@settings(max_examples=12)
@given(st.lists(literals, min_size=8), st.sampled_from(["trig", "nq", "jsonld"]))
def test_any_literal_survives_an_export(tmp_path_factory, values, syntax):
    folder, node = tmp_path_factory.mktemp("trip"), ox.NamedNode("urn:a")
    first, second = KnowledgeStore(folder / "first"), KnowledgeStore(folder / "second")
    save(first, Source("a", node, [ox.Triple(node, RDF.value, value) for value in values]))
    first.export(folder / f"all.{syntax}")
    kgzsl.load_rdf(second, folder / f"all.{syntax}")
    old, new = (
        {row["value"] for row in store.select("store/values", resource=node)}
        for store in (first, second)
    )
    assert old == new


def test_a_store_of_format_1_is_read_and_written(tmp_path, turtle):
    """The fixture stands for users' stores. When this fails, change the code, not the fixture."""
    store = KnowledgeStore(shutil.copytree(FORMAT_1 / "store", tmp_path / "store"))
    assert [(g.name, g.kind) for g in store.info()] == [("fruit.ttl", "source"), ("first", "run")]
    assert len(store.query("classes")) == 13
    assert Run(store).stale_sources() == []
    (explanation,) = kgzsl.explain(store, "lime")
    assert explanation.imscs[0].ref.label == "lemon"
    assert "citrus" in explanation.text
    assert kgzsl.evaluate(store, FORMAT_1 / "test.npz").accuracy == 1
    kgzsl.load_rdf(store, turtle(":kumquat rdfs:subClassOf :citrus ."))
    assert Run(store).stale_sources() == ["graph.ttl"]
    store.remove("first")
    assert store.find("quinces").iri == "http://example.org/quince"


def test_a_run_of_format_1_gives_the_scores_that_kgzsl_0_1_gave(tmp_path):
    run = Run(KnowledgeStore(shutil.copytree(FORMAT_1 / "store", tmp_path / "store")))
    released = {  # for the first test photo of lime, quince and apricot
        "apple": [-0.4023, 0.9324, 0.0294],
        "cherry": [-0.63458, -0.64313, 0.94062],
        "lemon": [0.85997, -0.32609, -0.72872],
        "apricot": [-0.61052, -0.60925, 0.89675],
        "lime": [0.83333, -0.30803, -0.7119],
        "quince": [-0.25468, 0.95937, -0.17046],
    }
    features = torch.from_numpy(np.load(FORMAT_1 / "test.npz")["features"][::8])
    scores = Scorer(run, [run.find(name).node for name in released])(features)
    np.testing.assert_allclose(scores.T, list(released.values()), atol=1e-5)


def test_add_and_remove_bring_a_run_of_format_1_up_to_date(tmp_path, files, monkeypatch):
    """The fixture names its word vectors by a path, of which an export keeps the file's name."""
    KnowledgeStore(shutil.copytree(FORMAT_1 / "store", tmp_path / "old")).export(tmp_path / "a.nq")
    assert '"/example' not in (tmp_path / "a.nq").read_text()
    monkeypatch.chdir(files)
    kgzsl.load_rdf(store := KnowledgeStore(tmp_path / "store"), tmp_path / "a.nq")
    before = Run(store).arrays()["mixtures"]
    assert kgzsl.add(store, "yuzu", parent="citrus").node in Run(store).unseen
    kgzsl.remove(store, "yuzu")
    np.testing.assert_allclose(Run(store).arrays()["mixtures"], before, atol=1e-5)
    assert Run(store).stale_sources() == []
    assert not any(str(value).startswith("/") for value in Run(store).settings.values())
