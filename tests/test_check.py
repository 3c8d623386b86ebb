import json
import shutil

import pytest

from kgzsl import add, edit, load_rdf
from kgzsl.checks import check
from kgzsl.sources.attributes import load_attributes

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="HermiT needs Java")
RED = ':red a kg:Attribute ; rdfs:label "red" ; kg:kind kg:Colour .'
RATED = f"{RED} :Fox kg:annotation :n . :n kg:attribute :red ."


@pytest.fixture
def no_java(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def test_without_java_the_command_to_install_it_is_shown(store, turtle, cli, no_java):
    load_rdf(store, turtle(f"{RATED} :n kg:strength 0.5e0 ."))
    output = cli(store, "check").output
    assert "0 violations" in output
    assert "skipped" in output and "apt-get install default-jre-headless" in output


@pytest.mark.parametrize(
    ("triples", "culprit"),
    [
        (":Fox kg:hasAttribute :red .", "red"),
        (":Fox kg:hasKeyword :den .", "den"),
        (":den a kg:Keyword ; rdfs:label 'den' .", "partOfSpeech"),
        (RED.replace("kg:Colour", ":Mood"), "Mood"),
        (f"{RED} :red kg:verb 'are' .", "complement"),
        (RATED, "org/n>"),
        (f"{RATED} :n kg:strength 1.5e0 .", "org/n>"),
        (f"{RATED} :n kg:strength 'high' .", "org/n>"),
        (f"{RATED} :n kg:strength 0.1e0, 0.2e0 .", "org/n>"),
        (":Fox rdfs:subClassOf 'canine' .", "Fox"),
        (":g a kg:Source ; kg:name 'g' .", "generatedAtTime"),
    ],
)
def test_violations_are_named(store, turtle, cli, no_java, triples, culprit):
    load_rdf(store, turtle(triples))
    [violation] = check(store).violations
    assert culprit in violation
    assert violation in cli(store, "check", status=1).output


@needs_java
def test_unsatisfiable_classes_are_named(animals, turtle, cli):
    axioms = """wn:02374451-n owl:disjointWith wn:02391049-n .
    :Zorse rdfs:subClassOf wn:02374451-n, wn:02391508-n . :Foal rdfs:subClassOf :Zorse .
    :Snake rdfs:subClassOf [ owl:onProperty :hasLeg ; owl:maxCardinality 0 ] .
    :Walker rdfs:subClassOf :Snake, [ owl:onProperty :hasLeg ; owl:someValuesFrom :Leg ] ."""
    load_rdf(animals, turtle(axioms))
    report = check(animals)
    assert [ref.label for ref in report.unsatisfiable] == ["Foal", "Walker", "Zorse"]
    assert (report.ok, report.consistent, report.violations) == (False, True, [])


@needs_java
@pytest.mark.parametrize(
    "axioms",
    [
        "[] a owl:AllDisjointClasses ; owl:members (:Cat :Dog :Fox) . :rex a :Cat, :Dog .",
        ":Cat owl:disjointWith :Dog . :barksAt rdfs:domain :Dog . :tom a :Cat ; :barksAt :rex .",
        ":age a owl:FunctionalProperty . :rex :age 3, 4 .",
    ],
)
def test_contradicting_facts(store, turtle, cli, axioms):
    load_rdf(store, turtle(axioms))
    assert "HermiT: inconsistent" in cli(store, "check", status=1).output


@needs_java
def test_real_knowledge_passes(animals, data):
    load_attributes(animals, data / "xzsl/AttributeGraph.json")
    load_attributes(animals, data / "attributes/AWA2")
    load_attributes(animals, data / "attributes/APY")
    load_rdf(animals, *(data / "kzsl").iterdir(), data / "dbpedia/esbm-species.nt")
    assert str(check(animals)).startswith("SHACL: 0 violations\nHermiT: consistent\n")


def test_thin_knowledge_is_advice_until_it_is_mended(shapes, cli, no_java):
    assert check(shapes).without_looks == []
    for name in ["sign 1", "sign no. 1"]:
        add(shapes, name, parent="shape", description="tastes sweet")
    found = json.loads(cli(shapes, "check", "--format", "json").stdout)
    pairs = [[one["label"] for one in pair["classes"]] for pair in found["indistinct"]]
    assert [one["label"] for one in found["without_looks"]] == ["sign 1", "sign no. 1"]
    assert found["ok"] and ["sign 1", "sign no. 1"] in pairs
    assert "sign 1 and sign no. 1" in cli(shapes, "check").stdout
    edit(shapes, "sign 1", description="a black star on a yellow ground")
    edit(shapes, "sign no. 1", attributes="wavy blue lines")
    report = check(shapes)
    assert report.without_looks == [] and "sign" not in str(report.indistinct)
