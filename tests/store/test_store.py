import json
import subprocess
import sys

import pytest
from pyoxigraph import Literal, NamedNode, Triple

import kgzsl
from kgzsl import KgzslError, KnowledgeStore
from kgzsl.store.vocab import RDFS

COUNT = "SELECT (COUNT(*) AS ?n) WHERE { ?s rdfs:label ?o }"


def labels(store):
    return store.query(COUNT).rows[0]["n"]


def test_reading_a_missing_store_says_how_to_make_one_and_creates_nothing(store):
    with pytest.raises(KgzslError, match="kgzsl load wordnet"):
        store.info()
    assert not store.path.exists()


def test_a_folder_of_other_files_is_refused_untouched(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(KgzslError, match="not a kgzsl store"):
        KnowledgeStore(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_a_newer_format_is_refused(store, turtle):
    kgzsl.load_rdf(store, turtle(':a rdfs:label "a" .'))
    manifest = store.path / "kgzsl-store.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(KgzslError, match=r"format 99.*Upgrade"):
        KnowledgeStore(store.path)


def test_a_triple_in_two_sources_counts_once_and_outlives_either(store, turtle):
    kgzsl.load_rdf(store, *(turtle(':a rdfs:label "a" .', name) for name in ["x.ttl", "y.ttl"]))
    assert labels(store) == 1
    store.remove("x.ttl")
    assert labels(store) == 1
    store.remove("y.ttl")
    assert labels(store) == 0
    assert not store.query("ASK { GRAPH ?g { ?s ?p ?o } }")


def test_loading_a_source_again_replaces_it(store, turtle):
    kgzsl.load_rdf(store, turtle(':a a owl:Class ; rdfs:label "old" .'))
    kgzsl.load_rdf(store, turtle(':a a owl:Class ; rdfs:label "new" .'))
    assert store.find("new").iri == "http://example.org/a"
    assert labels(store) == 1
    with pytest.raises(KgzslError):
        store.find("old")


def test_each_source_records_its_provenance(store, turtle):
    file = turtle(':a rdfs:label "a" .')
    kgzsl.load_rdf(store, file)
    rows = store.query(
        "SELECT * { ?g a kg:Source ; prov:wasDerivedFrom ?from ; prov:generatedAtTime ?at }"
    )
    assert [row["from"] for row in rows] == ["kgzsl:/graph.ttl"]
    assert [(graph.name, graph.kind) for graph in store.info()] == [("graph.ttl", "source")]


def test_a_failed_write_changes_nothing(store, turtle):
    kgzsl.load_rdf(store, turtle(':a rdfs:label "a" .'))
    before = sorted(store.path.iterdir())
    with pytest.raises(ZeroDivisionError), store.write() as transaction:
        transaction.replace(
            NamedNode("urn:g"), [Triple(NamedNode("urn:b"), RDFS.label, Literal("b"))]
        )
        raise ZeroDivisionError
    assert labels(store) == 1
    assert sorted(store.path.iterdir()) == before


def test_a_snapshot_keeps_its_state_while_the_store_follows_other_writers(store, turtle):
    kgzsl.load_rdf(store, turtle(':a rdfs:label "a" .'))
    snapshot = store.snapshot()
    for name in "bc":
        kgzsl.load_rdf(
            KnowledgeStore(store.path), turtle(f':{name} rdfs:label "x" .', f"{name}.ttl")
        )
    assert (labels(snapshot), labels(store)) == (1, 3)


def test_removing_an_unknown_source_lists_the_known_ones(animals_master):
    with pytest.raises(KgzslError, match="It has: wordnet"):
        animals_master.remove("wordnte")


@pytest.mark.parametrize("name", ["out.ttl", "out.nq.gz", "out.jsonld", "out.rdf", "out.trig"])
def test_an_export_loads_again(store, turtle, tmp_path, name):
    kgzsl.load_rdf(store, turtle(':a rdfs:subClassOf :b ; rdfs:label "Zèbre \\"x\\""@fr .'))
    store.export(tmp_path / name)
    copy = KnowledgeStore(tmp_path / "copy")
    kgzsl.load_rdf(copy, tmp_path / name)
    assert copy.find("zebre x").label == 'Zèbre "x"'


def test_query_and_explain_import_no_heavy_library(animals_master):
    script = f"""
import sys, kgzsl, kgzsl.cli
store = kgzsl.KnowledgeStore({str(animals_master.path)!r})
store.query("ancestors", **{{"class": "serval"}})
kgzsl.explain(store, "serval", seen="cheetah").render("turtle")
print(sorted({{"torch", "spacy", "nltk", "inflect", "pandas"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
