"""The quirks and outages of DBpedia's endpoint and Lookup."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest
from pyoxigraph import Literal

import kgzsl
from kgzsl.sources.dbpedia import load_dbpedia
from kgzsl.sources.dbpedia.titles import node_of
from kgzsl.store.vocab import PREFIXES
from tests.sources.dbpedia.helpers import ask, linked, relay

SQUIRREL = {"resource": [node_of("Prairie dog").value], "redirectlabel": ["Barking squirrel"]}
ZEBRA_LEAD = "The zebra, or striped tiger horse, is an African mammal with black and white stripes."
ZEBRA = {"resource": [node_of("Zebra").value], "comment": [ZEBRA_LEAD]}
DOWN = (503, {}, b"")


def found(*documents):
    return 200, {}, json.dumps({"docs": documents}).encode()


def comments(store):
    return [row["text"] for row in store.query("SELECT ?text { dbr:Zebra rdfs:comment ?text }")]


@pytest.fixture
def rodents(cats, turtle):
    """Adds a class that only Lookup finds."""
    kgzsl.load_rdf(cats, turtle(":BarkingSquirrel rdfs:subClassOf :Rodents .", "rodents.ttl"))
    return cats


@pytest.mark.parametrize(
    "marks",
    [
        {"type": "typed-literal", "datatype": PREFIXES["rdf"] + "langString"},
        {"datatype": PREFIXES["rdf"] + "langString", "xml:lang": ""},
        {"datatype": PREFIXES["rdf"] + "dirLangString"},
        {"xml:lang": ""},
    ],
)
def test_text_without_a_tag_is_a_plain_string(cats, endpoint, proxy, cli, tmp_path, marks):
    def untag(_, content):
        reply = json.loads(content)
        for row in reply["results"]["bindings"]:
            if row["p"]["value"].endswith("weight"):
                row["o"] = {"type": "literal", "value": "light", **marks}
        return 200, {}, json.dumps(reply).encode()

    load_dbpedia(cats, proxy(endpoint, untag))
    cli(cats, "export", tmp_path / "export.trig")
    again = kgzsl.KnowledgeStore(tmp_path / "again")
    kgzsl.load_rdf(again, tmp_path / "export.trig")
    for store in (cats, again):
        assert store.query(f"ASK {{ dbr:Serval dbp:weight {Literal('light')} }}")


@pytest.mark.parametrize(
    "reply",
    [
        DOWN,
        (404, {}, b""),
        (200, {}, b"<html>Maintenance</html>"),
        found({"uri": [node_of("Zebra").value]}),
    ],
)
def test_a_load_goes_on_without_lookup(rodents, turtle, endpoint, serve, reply):
    kgzsl.load_rdf(rodents, turtle(':Dog rdfs:label "Lycaon pictus" ; a owl:Class .', "dog.ttl"))
    asked = set()
    report = load_dbpedia(rodents, endpoint, serve(lambda path, _: asked.add(path) or reply))
    assert set(linked(rodents).values()) == {"Serval", "Zebra", "Painted wolf"}
    assert "Lookup gave no answer" in str(report)
    assert len(asked) == 2


def test_a_name_that_lookup_refuses_spares_the_others(rodents, turtle, endpoint, serve):
    kgzsl.load_rdf(rodents, turtle(":Agouti rdfs:subClassOf :Rodents .", "agouti.ttl"))
    lookup = serve(lambda path, _: (400, {}, b"") if "Agouti" in path else found(SQUIRREL))
    assert "no answer for Agouti (" in str(load_dbpedia(rodents, endpoint, lookup))
    assert linked(rodents)["Barking Squirrel"] == "Prairie dog"


def test_an_outage_of_lookup_keeps_what_it_gave_before(rodents, endpoint, serve):
    load_dbpedia(rodents, endpoint, serve(lambda *_: found(SQUIRREL, ZEBRA)))
    load_dbpedia(rodents, endpoint, serve(lambda *_: DOWN))
    assert linked(rodents)["Barking Squirrel"] == "Prairie dog"
    assert rodents.query("ASK { dbr:Prairie_dog dbo:family dbr:Sciuridae }")
    assert comments(rodents) == [ZEBRA_LEAD]


@pytest.mark.parametrize("field", ["resource", "id"])
@pytest.mark.parametrize("iri", [SQUIRREL["resource"], SQUIRREL["resource"][0]])
def test_either_name_of_lookups_field_is_read(rodents, endpoint, serve, field, iri):
    documents = [{field: ["not an IRI"]}, {field: iri, "redirectlabel": ["Barking squirrel"]}]
    load_dbpedia(rodents, endpoint, serve(lambda *_: found(*documents)))
    assert linked(rodents)["Barking Squirrel"] == "Prairie dog"


def test_lookups_lead_outranks_a_short_description(store, turtle, endpoint, serve):
    kgzsl.load_rdf(store, turtle(":StripedTigerHorse rdfs:subClassOf :Mammals ."))
    load_dbpedia(store, endpoint, serve(lambda *_: found(ZEBRA)))
    assert linked(store) == {"Striped Tiger Horse": "Zebra"}
    assert comments(store) == [ZEBRA_LEAD]


def test_an_entity_found_by_its_label_gets_lookups_lead(cats, endpoint, serve):
    def respond(path, _):
        return found(ZEBRA) if parse_qs(urlsplit(path).query)["query"] == ["Zebra"] else found()

    load_dbpedia(cats, endpoint, serve(respond))
    assert comments(cats) == [ZEBRA_LEAD]
    assert cats.query("ASK { dbr:Zebra kg:hasKeyword/rdfs:label 'Africa'@en }")


@pytest.mark.parametrize(
    "time_out",
    [
        (500, {}, b"Virtuoso S1TAT Error Query did not complete due to ANYTIME timeout."),
        (500, {"X-SQL-State": "S1TAT"}, b""),
        (500, {}, b"Virtuoso S1T00 Error SR171: Transaction timed out"),
        (500, {}, b"Virtuoso 42000 Error The estimated execution time 900 (sec) exceeds the limit"),
        (503, {}, b"Virtuoso S1TAT Error Query did not complete due to ANYTIME timeout."),
    ],
)
def test_a_batch_that_times_out_is_halved(endpoint, serve, time_out):
    sent = []

    def respond(_, body):
        sent.append(parse_qs(body.decode()))
        return time_out if b"Zebra" in body and b"Robin" in body else relay(endpoint, body)

    assert len(ask(serve(respond), [node_of("Zebra"), node_of("Robin")])) == 5
    assert [request["timeout"] for request in sent] == [["120000"]] * 3


def test_a_server_that_refuses_the_time_limit_is_asked_without(endpoint, serve):
    url = serve(lambda _, body: (400, {}, b"") if b"timeout=" in body else relay(endpoint, body))
    assert len(ask(url, [node_of("Zebra")])) == 2
