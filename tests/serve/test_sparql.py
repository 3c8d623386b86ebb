"""`/sparql`, by the SPARQL 1.1 protocol."""

import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import psutil
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import CSV, GET, JSON, POST, POSTDIRECTLY, URLENCODED, XML, SPARQLWrapper

import kgzsl
from kgzsl.web.server.limits import MEGABYTE, Limits
from tests.serve.conftest import ok, refusal

SERVAL = "SELECT ?name { wn:02126139-n rdfs:label ?name }"
PAIRS = "?a ?b ?c . ?d ?e ?f . ?g ?h ?i"
TOKEN = "a-token-of-sixteen"


@pytest.fixture
def client(connect, cats):
    return connect(cats)


@pytest.fixture
def label(cats):
    return next(iter(cats.query(SERVAL)))["name"]


def ask(client, query, **options):
    return client.get("/sparql", params={"query": query}, **options)


def test_sparqlwrapper_is_a_client(connect, cats, label):
    wrapper = SPARQLWrapper(f"{connect(cats, token=TOKEN).base_url}sparql")
    wrapper.setCredentials("anyone", TOKEN)

    def result(query, format):
        wrapper.setQuery(query)
        wrapper.setReturnFormat(format)
        return wrapper.queryAndConvert()

    for method, encoding in [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)]:
        wrapper.setMethod(method)
        wrapper.setRequestMethod(encoding)
        assert result(SERVAL, JSON)["results"]["bindings"][0]["name"]["value"] == label
    assert result(SERVAL, CSV).decode().splitlines() == ["name", label]
    assert result(SERVAL, XML).getElementsByTagName("literal")[0].firstChild.data == label
    assert result('ASK { FILTER (STRLEN("é+&") = 3) }', JSON)["boolean"] is True
    assert label in map(str, result("DESCRIBE wn:02126139-n", XML).objects())


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflib_is_a_client(client, cats, method):
    remote = rdflib.Dataset(SPARQLStore(f"{client.base_url}sparql", method=method))
    serval = rdflib.URIRef(cats.find("serval").iri)
    assert str(remote.value(serval, rdflib.RDFS.label)) == "serval"
    built = remote.query("CONSTRUCT WHERE { ?class a kg:Class }")
    assert (serval, rdflib.RDF.type, None) in built.graph


def test_the_protocols_graphs_replace_the_default(client, cats, turtle):
    graph = kgzsl.load_rdf(cats, turtle(':a :b "c" .'))[0].graph.value

    def holds(query, **graphs):
        given = {f"{kind}-graph-uri": iri for kind, iri in graphs.items()}
        return ok(client.get("/sparql", params={"query": query, **given}))["boolean"]

    assert holds('ASK { ?s ?p "c" }')  # so the later write was followed
    assert holds('ASK { ?s ?p "c" }', default=graph)
    assert not holds("ASK { wn:02126139-n ?p ?o }", default=graph)
    assert holds('ASK { GRAPH ?g { ?s ?p "c" } }', named=graph)
    assert not holds('ASK { ?s ?p "c" }', named=graph)


def test_bad_requests_get_their_cause(client, cats):
    before, update = cats.generation, "DELETE WHERE { ?s ?p ?o }"
    assert "not valid SPARQL" in refusal(ask(client, "SELECT {"), 400)
    assert refusal(ask(client, update), 400) == "A query cannot change the store."
    assert "no update" in refusal(client.post("/sparql", data={"update": update}), 400)
    as_update = {"Content-Type": "application/sparql-update"}
    assert "no update" in refusal(client.post("/sparql", content=update, headers=as_update), 415)
    assert "one query" in refusal(client.get("/sparql?query=ASK{}&query=ASK{}"), 400)
    assert "text/csv" in refusal(ask(client, SERVAL, headers={"Accept": "image/png"}), 406)
    assert "Accept" in refusal(ask(client, SERVAL, headers={"Accept": "a/b/c"}), 400)
    refusal(client.get("/sparql?query=ASK{}&default-graph-uri=no iri"), 400)
    assert cats.generation == before


def test_a_query_is_never_a_file_and_the_saved_ones_run(client, tmp_path):
    (file := tmp_path / "query.rq").write_text("ASK {}")
    assert "not valid SPARQL" in refusal(ask(client, str(file)), 400)
    saved = ok(client.get("/api/queries"))
    assert "ancestors" in [each["name"] for each in saved]
    assert all(ask(client, each["sparql"]).is_success for each in saved)


def test_no_query_reaches_another_server(client):
    reached = []

    class Other(BaseHTTPRequestHandler):
        def handle(self):
            reached.append(self)

    with HTTPServer(("127.0.0.1", 0), Other) as other:
        Thread(target=other.serve_forever, daemon=True).start()
        url = f"<http://127.0.0.1:{other.server_port}/>"
        for keyword in ["SERVICE", "sErViCe silent", r"\u0053ERVICE", r"SERVIC\U00000045"]:
            refusal(ask(client, f"SELECT * {{ {keyword} {url} {{ ?s ?p ?o }} }}"), 400)
        refusal(ask(client, f"LOAD {url}"), 400)
        assert ok(ask(client, f"ASK FROM {url} {{ ?s ?p ?o }}"))["boolean"] is False
        other.shutdown()
    assert not reached


def test_a_runaway_query_is_stopped(connect, cats):
    limits = Limits(query_seconds=2, result_bytes=MEGABYTE, queries_at_once=1)
    client, earlier = connect(cats, limits=limits), set(psutil.Process().children())
    ok(ask(client, SERVAL))
    (worker,) = set(psutil.Process().children()) - earlier
    assert "over 1 MB" in refusal(ask(client, f"SELECT * {{ {PAIRS} }}"), 400)
    start = time.monotonic()
    assert "2 seconds" in refusal(ask(client, f"SELECT (COUNT(*) AS ?n) {{ {PAIRS} }}"), 400)
    assert time.monotonic() - start < 10
    assert not worker.is_running()
    assert ok(ask(client, SERVAL))


def test_a_query_that_fills_memory_or_the_stack_ends_alone(connect, cats):
    client = connect(cats, limits=Limits(query_bytes=400 * MEGABYTE))
    assert "400 MB" in refusal(ask(client, f"SELECT * {{ {PAIRS} }} ORDER BY ?i"), 400)
    deep = "ASK " + "{" * 100_000 + "}" * 100_000
    assert "nested" in refusal(client.post("/sparql", data={"query": deep}), 400)
    assert ok(ask(client, SERVAL))
