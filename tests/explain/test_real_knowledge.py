"""Explanations over the X-ZSL authors' split, with real attribute data and general graphs."""

import pyshacl
import pytest

import kgzsl
from benchmarks.coverage import coverage
from kgzsl._util.paths import ONTOLOGIES
from tests.conftest import TURTLE_PREFIXES, copy_of


@pytest.fixture(scope="module")
def knowledge(animals_master, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("knowledge")
    store = copy_of(animals_master, folder / "store")
    (folder / "links.ttl").write_text(
        f"{TURTLE_PREFIXES} wn:02126139-n owl:sameAs dbr:Serval ."
        "wn:02130308-n owl:sameAs dbr:Cheetah ."
    )
    kgzsl.load_attributes(store, data / "xzsl/AttributeGraph.json")
    kgzsl.load_rdf(
        store, folder / "links.ttl", data / "bbc-wildlife.nt.gz", data / "kzsl/KG-AwA.ttl"
    )
    kgzsl.train(store, "kernel", unseen=data / "xzsl/unseen.txt")
    return store


def test_zebra_implies_horse_as_in_the_paper(knowledge):
    (rule,) = kgzsl.explain(knowledge, "horse", seen="zebra")[0].rules
    assert (round(100 * rule.support, 1), round(100 * rule.confidence, 1)) == (73.0, 90.0)
    assert {"hooves", "long neck"} < set(rule.attributes)


@pytest.mark.parametrize(
    ("unseen", "seen", "vocabulary"),
    [
        ("serval", "cheetah", "purl.org/ontology/wo/"),
        ("blue whale", "killer whale", "ontologies/AwA#"),
    ],
)
def test_patterns_work_on_graphs_with_other_vocabularies(knowledge, unseen, seen, vocabulary):
    (explanation,) = kgzsl.explain(knowledge, unseen, seen=seen)
    cited = [
        str(t.predicate) for s in explanation.evidence if s.kind == "triple" for t in s.triples
    ]
    assert any(vocabulary in predicate for predicate in cited)
    assert any("sameAs" in predicate for predicate in cited)


def test_all_497_classes_are_explained_from_triples_in_the_store(knowledge):
    explanations = kgzsl.explain(knowledge)
    assert len(explanations) == 497
    assert all(each.imscs and each.evidence for each in explanations)
    cited = {t for each in explanations for sentence in each.sentences for t in sentence.triples}
    assert [triple for triple in cited if triple not in knowledge] == []
    conforms, _, report = pyshacl.validate(
        explanations.to_rdflib(), shacl_graph=str(ONTOLOGIES / "explanation-shapes.ttl")
    )
    assert conforms, report
    assert coverage(knowledge)["stated or inherited"] >= 0.7
