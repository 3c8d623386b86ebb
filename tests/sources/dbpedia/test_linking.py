"""Which classes get which entities, and what is copied of them."""

import json
from urllib.parse import parse_qs, urlsplit

import pyshacl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgzsl
from benchmarks.linking import score
from kgzsl._util.paths import ONTOLOGIES
from kgzsl.sources.dbpedia import load, load_dbpedia
from kgzsl.sources.dbpedia.links import Link, Naming, one_to_one
from kgzsl.sources.dbpedia.titles import node_of, title_of
from kgzsl.store.vocab import mint
from tests.sources.dbpedia.helpers import linked

IN_DBPEDIA = "GRAPH <urn:kgzsl:graph:dbpedia>"


def test_wordnet_classes_get_the_right_entity_or_none(animals, endpoint):
    roots = ["carnivore.n.01", "rodent", "equine", "beetle.n.01", "salamander.n.01", "foal"]
    birds = ["wading bird", "bird of prey", "thrush.n.03", "apodiform bird"]
    load_dbpedia(animals, endpoint, root=roots + birds)
    assert linked(animals) == {
        "serval": "Serval",
        "zebra": "Zebra",
        "grevy's zebra": "Grévy's zebra",
        "tiger salamander": "Tiger Salamander",
        "ladybug": "Coccinellidae",
        "crane": "Crane (bird)",
        "prairie dog": "Prairie dog",
        "African hunting dog": "Painted wolf",
    }


def test_a_taxonomy_of_other_things(store, turtle, endpoint):
    taxonomy = """
        :Strings rdfs:label "Stringed instruments" ; skos:broader :Instruments .
        :Percussion rdfs:label "Percussion instruments" ; skos:broader :Instruments .
        :Violins skos:broader :Strings . :Triangle skos:broader :Percussion .
        :DanBau rdfs:label "đàn bầu" ; skos:broader :Strings .
        :Serval skos:broader :Strings ."""
    kgzsl.load_rdf(store, turtle(taxonomy))
    load_dbpedia(store, endpoint)
    expected = {"Violins": "Violin", "Triangle": "Triangle (instrument)", "đàn bầu": "Đàn bầu"}
    assert linked(store) == expected


def test_the_excerpt_has_facts_and_no_bookkeeping(cats, endpoint):
    classes = cats.query("classes").rows
    load_dbpedia(cats, endpoint)
    facts = cats.query(f"SELECT ?p ?o {{ {IN_DBPEDIA} {{ dbr:Serval ?p ?o }} }}")
    assert sorted(str(row["o"]).rpartition("/")[2] for row in facts) == [
        *["12", "Animal", "Category:Cats_of_Africa", "Felidae", "Mammal", "Mammal", "Savanna"],
        *["Serval", "The serval (Leptailurus serval) is a wild cat with long legs."],
    ]
    around = cats.query(f"SELECT ?o {{ {IN_DBPEDIA} {{ dbr:Serval ?p [ ?q ?o ] }} }}")
    zebra = node_of("Zebra").value
    assert {row["o"] for row in around} == {"Cats of Africa", "Felidae", "Mammal", "Savanna", zebra}
    assert cats.query("ASK { <http://example.org/Serval> owl:sameAs dbr:Serval }")
    assert cats.query("classes").rows == classes


def test_links_pass_their_shapes(cats, endpoint):
    load_dbpedia(cats, endpoint)
    graph = cats.query("CONSTRUCT WHERE { ?s ?p ?o }").to_rdflib()
    shapes = str(ONTOLOGIES / "link-shapes.ttl")
    assert pyshacl.validate(graph, shacl_graph=shapes)[0]
    graph.update(f"INSERT DATA {{ <urn:x> <urn:kgzsl:vocab#linkedEntity> {node_of('Zebra')} }}")
    assert "Two classes" in pyshacl.validate(graph, shacl_graph=shapes)[2]


def test_twins_share_a_link_and_namesakes_get_none(cats, turtle, endpoint):
    more = """
        :Tierboskat rdfs:subClassOf :Cats ; owl:sameAs :Serval .
        :Zebra2 rdfs:label "Zebra" ; rdfs:subClassOf :Mammals ."""
    kgzsl.load_rdf(cats, turtle(more, "more.ttl"))
    report = load_dbpedia(cats, endpoint)
    assert linked(cats) == {"Serval": "Serval"}
    assert "2 left unlinked" in str(report)


def test_a_link_that_a_source_states_is_used(store, turtle, endpoint):
    kgzsl.load_rdf(store, turtle(":Tierboskat a owl:Class ; owl:sameAs dbr:Serval ."))
    assert "1 already linked" in str(load_dbpedia(store, endpoint))
    assert store.query("ASK { dbr:Serval dbo:family dbr:Felidae }")


def test_too_many_classes_are_refused_until_a_root_is_given(cats, endpoint, cli, monkeypatch):
    monkeypatch.setattr(load, "MAX_CLASSES", 3)
    assert "--root" in cli(cats, "load", "dbpedia", "--endpoint", endpoint, status=1).stderr
    result = cli(cats, "load", "dbpedia", "--endpoint", endpoint, "--root", "cats")
    assert "1 of 3 classes linked" in result.stdout
    assert linked(cats) == {"Serval": "Serval"}


def test_an_endpoint_that_knows_nothing_leaves_the_links_alone(cats, graph_url):
    load_dbpedia(cats, graph_url("extract"))
    with pytest.raises(kgzsl.KgzslError, match="No class could be linked"):
        load_dbpedia(cats, graph_url("hub"))
    assert len(linked(cats)) == 2


def test_lookup_is_asked_only_for_what_is_left_and_not_believed(store, turtle, endpoint, serve):
    taxonomy = """
        :Marmot rdfs:subClassOf :Rodents . :Mastiff rdfs:subClassOf :Mammals .
        :Serval rdfs:subClassOf :Mammals . :Gopher rdfs:subClassOf :Mammals .
        :BarkingSquirrel rdfs:subClassOf :Rodents ."""
    kgzsl.load_rdf(store, turtle(taxonomy))
    documents = [
        {"resource": [node_of("Western mastiff bat").value]},
        {"resource": [node_of("Prairie dog").value], "redirectlabel": ["<B>Barking</B> squirrel"]},
    ]
    asked = []

    def respond(path, _):
        asked.extend(parse_qs(urlsplit(path).query)["query"])
        return 200, {}, json.dumps({"docs": documents}).encode()

    load_dbpedia(store, endpoint, serve(respond))
    assert linked(store) == {"Serval": "Serval", "Barking Squirrel": "Prairie dog"}
    assert asked == ["Barking Squirrel", "Gopher", "Mammals", "Marmot", "Mastiff", "Rodents"]


def test_recorded_lookup_replies(store, turtle, endpoint, serve, data):
    taxonomy = """
        :Heiress rdfs:label "Paris Whitney Hilton" ; rdfs:subClassOf :Businesswoman .
        :Paris rdfs:subClassOf :City ."""
    kgzsl.load_rdf(store, turtle(taxonomy))

    def respond(path, _):
        name = "paris" if "Paris" in path else "empty"
        return 200, {}, (data / f"dbpedia/lookup-{name}.json").read_bytes()

    load_dbpedia(store, endpoint, serve(respond))
    assert linked(store) == {"Paris Whitney Hilton": "Paris Hilton"}


def test_only_the_public_endpoint_brings_the_public_lookup():
    assert load.lookup_for(load.PUBLIC_ENDPOINT, None) == load.PUBLIC_LOOKUP
    assert load.lookup_for("http://127.0.0.1:8890/sparql", None) is None


def test_real_dbpedia_triples(store, turtle, graph_url, data):
    taxonomy = """
        :AfricanGreyHornbill rdfs:subClassOf :Birds .
        :Worm rdfs:label "Amphisbaena ridleyi" ; rdfs:subClassOf :Reptiles ."""
    kgzsl.load_rdf(store, turtle(taxonomy))
    load_dbpedia(store, graph_url("esbm"))
    assert set(linked(store).values()) == {"African grey hornbill", "Amphisbaena ridleyi"}
    assert store.query("ASK { dbr:African_grey_hornbill dbo:genus dbr:Tockus }")
    assert not store.query("ASK { ?s dbo:thumbnail ?o }")


def test_precision_and_recall_on_imagenet(animals, graph_url, data):
    load_dbpedia(animals, graph_url("stand-in"))
    result = score(animals, data)
    assert result.precision >= 0.95
    assert result.recall >= 0.80


proposals = st.builds(
    Link,
    st.sampled_from([mint("class", name) for name in "abcd"]),
    st.sampled_from([node_of(name) for name in "XYZ"]),
    st.sampled_from([0.6, 0.7, 0.9]),
    st.just("name"),
    st.sampled_from(Naming),
)


@given(st.lists(proposals))
def test_links_are_one_to_one_in_any_order(links):
    kept = one_to_one(links)
    assert len({link.node for link in kept}) == len({link.entity for link in kept}) == len(kept)
    assert set(kept) == set(one_to_one(reversed(links))) <= set(links)


@given(st.from_regex(r"[A-Z][a-zé?%\"'()]{0,8}( [a-z]{1,4})?", fullmatch=True))
def test_a_title_survives_its_iri(title):
    assert title_of(node_of(title)) == title
