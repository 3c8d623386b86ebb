import subprocess
import sys

import pytest

from kgzsl import KgzslError, load_rdf

OWL_XML = """<?xml version="1.0"?>
<!-- <rdf:RDF > is another syntax -->
<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="http://example.org/zoo">
  <Prefix name="rdfs" IRI="http://www.w3.org/2000/01/rdf-schema#"/>
  <Declaration><Class IRI="#Z1"/></Declaration>
  <SubClassOf><Class IRI="#Z1"/><ObjectIntersectionOf><Class IRI="#Equine"/>
    <ObjectSomeValuesFrom><ObjectProperty IRI="#hasPart"/><Class IRI="#Mane"/>
    </ObjectSomeValuesFrom></ObjectIntersectionOf></SubClassOf>
  <AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#Z1</IRI>
    <Literal xml:lang="en">zebra</Literal></AnnotationAssertion>
</Ontology>"""
MANE = "[ owl:onProperty :hasPart ; owl:someValuesFrom :Mane ]"


def has(store, name="zebra"):
    return {row["attribute"] for row in store.query("attributes", **{"class": name})}


def parents(store, name="zebra"):
    return {store.classes.label(node) for node in store.classes.parents(store.find(name).node)}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (MANE, {"mane"}),
        ("[ owl:onProperty :hasColour ; owl:hasValue :black ]", {"black"}),
        ('[ owl:onProperty :hasColour ; owl:hasValue "black"@en ]', {"black"}),
        ("[ owl:onProperty :isFast ; owl:hasValue true ]", {"fast"}),
        ("[ owl:onProperty :hasTail ; owl:minCardinality 1 ]", {"tail"}),
        ("[ owl:onProperty :hasPart ; owl:qualifiedCardinality 4 ; owl:onClass :Leg ]", {"legs"}),
        ("[ owl:onProperty :RO_0002470 ; owl:someValuesFrom :X_0001 ]", {"eat grass"}),
        ("[ owl:onProperty :hasPart ; owl:someValuesFrom :X_0002 ]", set()),
        ("[ owl:onProperty :isFast ; owl:hasValue false ]", set()),
        ("[ owl:onProperty :hasPart ; owl:allValuesFrom :Mane ]", set()),
        ("[ owl:onProperty :hasTail ; owl:maxCardinality 0 ]", set()),
        ("[ owl:onProperty :hasTail ; owl:minCardinality 0 ]", set()),
        ("[ owl:onProperty :hasTail ; owl:cardinality 0 ]", set()),
        ("[ owl:onProperty :age ; owl:someValuesFrom xsd:integer ]", set()),
        ("[ owl:onProperty [ owl:inverseOf :eats ] ; owl:someValuesFrom :Lion ]", set()),
        ("[ owl:onProperty :hasPart ; owl:someValuesFrom [ owl:unionOf (:Fin :Leg) ] ]", set()),
        (f"[ owl:complementOf {MANE} ]", set()),
        (f"[ owl:unionOf (:Equine {MANE}) ]", set()),
    ],
)
def test_only_what_every_member_has_is_an_attribute(store, turtle, expression, expected):
    labels = ':RO_0002470 rdfs:label "eats" . :X_0001 rdfs:label "grass" .'
    load_rdf(store, turtle(f"{labels} :Zebra rdfs:subClassOf {expression} ."))
    assert has(store) == expected
    assert parents(store) == set()


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("[ owl:onProperty :isFast ; owl:hasValue false ]", {"fast"}),
        ("[ owl:onProperty :hasTail ; owl:maxCardinality 0 ]", {"tail"}),
        (f"[ owl:complementOf {MANE} ]", {"mane"}),
        ("[ owl:onProperty :hasTail ; owl:maxCardinality 1 ]", set()),
        ("[ owl:complementOf [ owl:onProperty :hasPart ; owl:allValuesFrom :Mane ] ]", set()),
    ],
)
def test_what_no_member_has_is_denied(store, turtle, expression, expected):
    load_rdf(store, turtle(f":Zebra rdfs:subClassOf {expression} ."))
    denied = store.query("SELECT ?label { ?class kg:lacksAttribute/rdfs:label ?label }")
    assert {row["label"] for row in denied} == expected


def test_a_restrictions_words_are_not_repaired(store, turtle):
    load_rdf(store, turtle(":Nut rdfs:subClassOf [ owl:onProperty :is ; owl:hasValue :flanged ] ."))
    assert has(store, "nut") == {"flanged"}


@pytest.mark.parametrize(
    "axiom",
    [
        ":Zebra owl:equivalentClass [ owl:intersectionOf {} ] .",
        "[ owl:intersectionOf {} ] owl:equivalentClass :Zebra .",
        ":Zebra owl:intersectionOf {} .",
    ],
)
def test_intersections_give_parents_and_attributes(store, turtle, axiom):
    load_rdf(store, turtle(axiom.format(f"(:Equine [ owl:intersectionOf (:Grazer {MANE}) ])")))
    assert (has(store), parents(store)) == ({"mane"}, {"Equine", "Grazer"})


def test_owl_files_hold_owl_xml_or_turtle(store, turtle, tmp_path):
    (tmp_path / "zoo.owl").write_text(OWL_XML)
    load_rdf(store, tmp_path / "zoo.owl", turtle(f":Lion rdfs:subClassOf {MANE} .", "cats.owl"))
    assert (has(store), parents(store), has(store, "lion")) == ({"mane"}, {"Equine"}, {"mane"})


def test_broken_ontologies_store_nothing(store, turtle, tmp_path):
    (tmp_path / "zoo.owl").write_text(OWL_XML[:-30])
    with pytest.raises(KgzslError, match="not valid OWL/XML"):
        load_rdf(store, tmp_path / "zoo.owl")
    with pytest.raises(KgzslError, match="contains itself"):
        load_rdf(store, turtle(":A owl:intersectionOf _:l . _:l rdf:first :B ; rdf:rest _:l ."))
    assert not store.exists


def test_plain_rdf_does_not_import_owlready2(store, turtle):
    script = "import sys, kgzsl; kgzsl.load_rdf(kgzsl.KnowledgeStore(sys.argv[1]), sys.argv[2]); "
    script += "assert 'owlready2' not in sys.modules"
    path = turtle(":Zebra rdfs:subClassOf :Equine .")
    subprocess.run([sys.executable, "-c", script, store.path, path], check=True)
    assert parents(store) == {"Equine"}


@pytest.mark.parametrize(
    ("iri", "lacking"), [("", "ontologyIRI"), ('ontologyIRI="urn:a"', '<Prefix name="">')]
)
def test_owl_xml_is_told_what_it_lacks(store, tmp_path, iri, lacking):
    (path := tmp_path / "a.owx").write_text(
        f'<Ontology xmlns="http://www.w3.org/2002/07/owl#" {iri}>'
        '<Declaration><Class IRI="urn:apple"/></Declaration></Ontology>'
    )
    with pytest.raises(KgzslError, match=f"declares no {lacking}"):
        load_rdf(store, path)
