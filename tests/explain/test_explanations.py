import json

import pyoxigraph as ox
import pyshacl
import pytest
import rdflib

import kgzsl
from kgzsl import KgzslError
from kgzsl._util.paths import ONTOLOGIES

KG = rdflib.Namespace("urn:kgzsl:vocab#")


def text(store, unseen, *seen):
    return kgzsl.explain(store, unseen, seen=seen)[0].text


@pytest.mark.parametrize(
    ("unseen", "seen", "sentence"),
    [
        ("horse", ["zebra"], "Both are equines of the genus Equus."),
        ("mountain zebra", ["zebra"], "It is a kind of zebra."),
        ("stork", ["white stork", "black stork"], "These are both kinds of stork."),
        ("stork", ["flamingo"], "Both are wading birds, and siblings in the hierarchy."),
        ("serval", ["cheetah"], "Both are felines of the family Felidae."),
        (
            "serval",
            ["goldfish"],
            "ancestor of the serval and the goldfish is the class of vertebrates.",
        ),
    ],
)
def test_what_the_hierarchy_says(animals_master, unseen, seen, sentence):
    assert sentence in text(animals_master, unseen, *seen)


def test_wordnet_alone_gives_traits(animals_master):
    explanation = text(animals_master, "serval", "cheetah")
    assert "long legs" in explanation
    assert "Africa" in explanation


def test_weak_evidence_is_called_weak(animals_master):
    assert "evidence is weak" in text(animals_master, "serval", "jellyfish")
    assert "weak" not in text(animals_master, "horse", "zebra")


def test_an_inherited_trait_is_said_of_the_ancestor_unless_the_class_overrules_it(store, turtle):
    kgzsl.load_rdf(
        store,
        turtle("""
        :mouse skos:definition "small rodent having a long tail and large ears" .
        :dormouse rdfs:subClassOf :mouse ; skos:definition "rodent having a short tail" .
        :field_mouse rdfs:subClassOf :mouse ."""),
    )
    explanation = text(store, "dormouse", "field mouse")
    assert "mice have large ears." in explanation
    assert "tail" not in explanation


def test_json_has_the_documented_shape_and_is_the_same_each_time(trained_master, cli):
    first, second = (
        cli(trained_master, "explain", "serval", "--format", "json").stdout for _ in "ab"
    )
    (serval,) = json.loads(first)
    assert first == second
    assert list(serval) == [
        "class",
        "label",
        "text",
        "imscs",
        "rules",
        "evidence",
        "traits",
        "look_alikes",
    ]
    assert list(serval["imscs"][0]) == ["class", "label", "weight"]
    assert serval["text"].startswith("The serval is ")
    for evidence in serval["evidence"]:
        assert evidence["sentence"] in serval["text"]
        quads = list(ox.parse("\n".join(evidence["triples"]), ox.RdfFormat.N_TRIPLES))
        assert quads
        assert all(quad.triple in trained_master for quad in quads)


@pytest.mark.parametrize(("format", "parser"), [("turtle", "turtle"), ("jsonld", "json-ld")])
def test_rdf_ties_each_sentence_to_its_triples_and_passes_the_shapes(
    trained_master, cli, format, parser
):
    graph = rdflib.Graph().parse(
        data=cli(trained_master, "explain", "horse", "--format", format).stdout, format=parser
    )
    cited = graph.query(
        """SELECT ?text WHERE {
      ?sentence kg:text ?text ; kg:cites [ rdf:subject wn:02391049-n ; rdf:predicate kg:memberOf ]
    }""",
        initNs=kgzsl.store.vocab.PREFIXES,
    )
    assert ["genus Equus" in row.text for row in cited] == [True]
    shapes = str(ONTOLOGIES / "explanation-shapes.ttl")
    assert pyshacl.validate(graph, shacl_graph=shapes)[0]
    graph.remove((None, KG.cites, None))
    assert not pyshacl.validate(graph, shacl_graph=shapes)[0]


def test_a_label_stays_text_in_turtle(store, turtle):
    label = 'x". <urn:a> <urn:b> <urn:c>. {{ 7 * 7 }} \\'
    kgzsl.load_rdf(store, turtle(f":a rdfs:label {ox.Literal(label)} ; rdfs:subClassOf :b ."))
    graph = kgzsl.explain(store, "http://example.org/a", seen="b").to_rdflib()
    assert any(label in text for text in graph.objects(None, KG.text))
    assert (rdflib.URIRef("urn:a"), None, None) not in graph


def test_a_users_template_replaces_ours_and_runs_in_the_sandbox(animals_master, tmp_path):
    (tmp_path / "sentences").mkdir()
    lead = tmp_path / "sentences/lead.jinja"
    lead.write_text("{{ unseen.name }} ~ {{ seen[0].name }}!")
    (horse,) = kgzsl.explain(animals_master, "horse", seen="zebra", templates=tmp_path)
    assert horse.text.startswith("Horse ~ zebra! Both are equines")
    lead.write_text("{{ unseen.__class__.__mro__ }}")
    with pytest.raises(KgzslError, match=r"lead\.jinja.*unsafe"):
        kgzsl.explain(animals_master, "horse", seen="zebra", templates=tmp_path)


def test_bad_requests(animals_master, trained_master, cli):
    assert "kgzsl train" in cli(animals_master, "explain", "serval", status=1).stderr
    assert (
        "from itself" in cli(animals_master, "explain", "zebra", "--from", "zebra", status=1).stderr
    )
    with pytest.raises(KgzslError, match="at most 8"):
        text(
            animals_master,
            "serval",
            *(f"wn:{node.value[-10:]}" for node in kgzsl.Run(trained_master).seen[:9]),
        )


def test_all_from_one_unseen_class_leaves_that_one_out(cats):
    run = kgzsl.train(cats, "kernel")
    assert len(kgzsl.explain(cats, seen="serval")) == len(run.unseen) - 1
