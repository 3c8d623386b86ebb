import gzip
import select
import socket
from contextlib import suppress

import pyoxigraph as ox
import pytest

from kgzsl import KgzslError, KnowledgeStore, load_rdf
from kgzsl.sources.rdf import parsing
from kgzsl.store.transaction import provenance
from kgzsl.store.vocab import KG, mint

ZOO = """:Zebra rdfs:label "zèbre"@fr ;
  rdfs:subClassOf :Equine, [ owl:onProperty :hasPart ; owl:someValuesFrom :Mane ] ."""


def attributes(store):
    return [row["attribute"] for row in store.query("attributes")]


@pytest.mark.parametrize("packed", ["", ".gz"])
@pytest.mark.parametrize("extension", ["ttl", "nt", "nq", "trig", "n3", "rdf", "owl", "jsonld"])
def test_every_syntax(store, turtle, tmp_path, extension, packed):
    syntax = ox.RdfFormat.from_extension(extension.replace("owl", "rdf"))
    content = ox.serialize(ox.parse(path=turtle(ZOO)), format=syntax)
    path = tmp_path / f"zoo.{extension}{packed}"
    path.write_bytes(gzip.compress(content) if packed else content)
    [report] = load_rdf(store, path)
    assert (report.triples, attributes(store)) == (5, ["mane"])
    assert store.find("zebre").iri == "http://example.org/Zebra"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ttl", b"<urn:a> <urn:b> .", "not valid Turtle"),
        ("a.ttl", b"", "no triples"),
        ("a.ttl.gz", gzip.compress(b"<urn:a> <urn:b> <urn:c> .")[:-9], "Cannot read"),
        ("a.ttl.gz", gzip.compress(b" " * 9000), "more than 5,000 bytes"),
        ("a.jsonld", b"{", "not valid JSON-LD"),
        ("a.owl", b"Ontology(<urn:a>)", "functional"),
        ("a.dat", b"<urn:a> <urn:b> <urn:c> .", "--format"),
        ("a.rdf", b'<?xml version="1.0" encoding="Shift_JIS"?><a/>', "save it as UTF-8"),
        ("a.rdf", b'<?xml version="1.0" encoding="ANSI"?><a/>', "save it as UTF-8"),
    ],
    ids=range(9),
)
def test_one_broken_file_stops_all(store, turtle, tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(parsing, "MAX_UNPACKED", 5000)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(KgzslError, match=cause):
        load_rdf(store, turtle(ZOO), tmp_path / name)
    assert not store.exists


def test_a_cut_rdf_xml_file_is_refused(store, turtle, tmp_path):
    content = ox.serialize(ox.parse(path=turtle(ZOO)), format=ox.RdfFormat.RDF_XML)
    (tmp_path / "zoo.rdf").write_bytes(content[: content.rindex(b"<rdf:Description")])
    with pytest.raises(KgzslError, match="not valid RDF/XML"):
        load_rdf(store, tmp_path / "zoo.rdf")


def test_nothing_is_fetched(store, turtle, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        load_rdf(store, turtle(f"<urn:zoo> a owl:Ontology ; owl:imports <{url}> . {ZOO}"))
        entity = f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e SYSTEM "{url}">]>'
        for name, text in {
            "a.jsonld": f'{{"@context": "{url}", "@id": "urn:a", "name": "a"}}',
            "a.rdf": f'{entity}<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#">&e;</RDF>',
            "a.owx": f'{entity}<Ontology xmlns="http://www.w3.org/2002/07/owl#" '
            f'ontologyIRI="urn:a"><Import>{url}</Import>&e;</Ontology>',
        }.items():
            (tmp_path / name).write_text(text)
            with suppress(KgzslError):
                load_rdf(store, tmp_path / name)
        assert select.select([server], [], [], 0)[0] == []
    assert attributes(store) == ["mane"]


@pytest.fixture
def exported(store, turtle, tmp_path):
    load_rdf(store, turtle(ZOO, "zoo.ttl"))
    run = mint("run", "first")
    with store.write() as transaction:
        transaction.replace(run, provenance(run, KG.Run, "first"))
    store.export(tmp_path / "all.trig")
    return tmp_path / "all.trig"


def test_an_export_comes_back_as_it_was(store, exported, tmp_path):
    def content(one):
        rows = one.query("SELECT * { GRAPH ?g { ?s ?p ?o } FILTER (!isBlank(?s) && !isBlank(?o)) }")
        return sorted(map(str, rows))

    before = store.info(), content(store)
    assert [(g.name, g.kind) for g in before[0]] == [("zoo.ttl", "source"), ("first", "run")]
    for target in [KnowledgeStore(tmp_path / "new"), store]:
        assert {report.name for report in load_rdf(target, exported)} == {"zoo.ttl", "first"}
        assert (target.info(), content(target)) == before


def test_an_edited_export_replaces_the_source_and_what_followed_from_it(store, exported):
    exported.write_text(exported.read_text().replace("/Mane>", "/Tail>"))
    load_rdf(store, exported)
    assert attributes(store) == ["tail"]
    assert len(store.info()) == 2


def test_each_named_graph_is_a_source(store, turtle):
    load_rdf(store, turtle(":a :b :c . :g { :a :b :d } <urn:g/derived> { :a :b :e }", "two.trig"))
    assert {g.name for g in store.info()} == {"two.trig", "http://example.org/g", "urn:g/derived"}


@pytest.mark.parametrize("together", [True, False])
def test_two_files_with_one_graph_name_both_stay(store, turtle, together):
    def values():
        return sorted(row["value"] for row in store.query("SELECT * { ?s rdf:value ?value }"))

    a, b = (turtle(f':g {{ :{n} rdf:value "{n}" }}', f"{n}.trig") for n in "ab")
    for files in [[a, b]] if together else [[a], [b]]:
        load_rdf(store, *files)
    assert values() == ["a", "b"]
    load_rdf(store, turtle(':g { :b rdf:value "c" }', "b.trig"), a)
    assert values() == ["a", "c"]
    store.remove("http://example.org/g")
    assert values() == ["c"]


def test_a_graph_that_its_file_no_longer_has_goes(store, turtle, cli):
    load_rdf(store, turtle(":g { :a :b :c } :h { :a :b :d }", "two.trig"))
    result = cli(store, "load", "rdf", turtle(":g { :a :b :c }", "two.trig"))
    assert "Removed http://example.org/h" in result.stderr
    assert [graph.name for graph in store.info()] == ["http://example.org/g"]


@pytest.mark.parametrize("extension", ["ttl", "nt", "nq", "rdf", "jsonld"])
def test_a_lang_string_without_a_language_is_a_plain_string(store, turtle, tmp_path, extension):
    text = ':a rdfs:label "ox"^^rdf:langString ; rdfs:seeAlso [ rdfs:label "Ochse"@de ] .'
    quads = ox.parse(path=turtle(text), lenient=True)
    ox.serialize(quads, dump := tmp_path / f"dump.{extension}")
    load_rdf(store, dump)
    store.export(tmp_path / "all.trig")
    load_rdf(copy := KnowledgeStore(tmp_path / "copy"), tmp_path / "all.trig")
    assert copy.query('ASK { ?a rdfs:label "ox" ; rdfs:seeAlso/rdfs:label "Ochse"@de }')


def test_such_a_literal_excuses_no_other_fault(store, turtle):
    with pytest.raises(KgzslError, match="not valid Turtle"):
        load_rdf(store, turtle('<urn:a%zz> rdfs:label "ox"^^rdf:langString .'))


@pytest.mark.parametrize(
    ("name", "triples"),
    [
        ("kzsl/AwA-attribute-hierarchy.owl", 198),
        ("kzsl/KG-AwA.ttl", 14_112),
        ("kzsl/KG-ImNet-A.ttl", 10_461),
        ("kzsl/KG-ImNet-O.rdf", 3_990),
        ("dbpedia/esbm-species.nt", 647),
        ("dbpedia/animals-stand-in.ttl", 16_664),
        ("bbc-wildlife.nt.gz", 48_269),
    ],
)
def test_real_graphs(store, data, name, triples):
    assert [report.triples for report in load_rdf(store, data / name)] == [triples]
