import csv
import io
import json
import signal
import subprocess
import sys
import time

import psutil
import pytest
import rdflib
from pyoxigraph import Literal

import kgzsl
from kgzsl import KgzslError, KnowledgeStore
from kgzsl._util.paths import ONTOLOGIES, QUERIES

SERVAL = "http://wordnet-rdf.princeton.edu/wn30/02126139-n"
LABEL = "SELECT ?label (1 + 1 AS ?two) WHERE { wn:02126139-n rdfs:label ?label }"


def test_select_gives_rows_and_a_data_frame(animals_master):
    result = animals_master.query(LABEL)
    assert list(result) == [{"label": "serval", "two": 2}]
    assert result.to_pandas().to_dict("list") == {"label": ["serval"], "two": [2]}


def test_json_is_the_w3c_format(animals_master, cli):
    output = cli(animals_master, "query", LABEL, "--format", "json").stdout
    (row,) = rdflib.query.Result.parse(io.StringIO(output), format="json")
    assert tuple(row) == (rdflib.Literal("serval", lang="en"), rdflib.Literal(2))


def test_ask(animals_master, cli):
    assert animals_master.query("ASK { wn:02126139-n rdfs:subClassOf+ wn:00015388-n }")
    output = cli(animals_master, "query", "ASK { ?a rdfs:subClassOf ?a }", "--format", "json")
    assert json.loads(output.stdout) == {"head": {}, "boolean": False}


@pytest.mark.parametrize(
    "query", ["DESCRIBE wn:02126139-n", "CONSTRUCT WHERE { wn:02126139-n ?p ?o }"]
)
def test_graph_queries_give_an_rdflib_graph(animals_master, query):
    graph = animals_master.query(query).to_rdflib()
    assert str(graph.value(rdflib.URIRef(SERVAL), rdflib.RDFS.label)) == "serval"


def test_a_saved_query_takes_a_class_by_name(animals_master, cli):
    output = cli(animals_master, "query", "ancestors", "--bind", "class=serval").stdout
    assert "wildcat" in output
    assert "equine" not in output


def test_an_ancestor_has_one_row_however_many_paths_lead_to_it(store, turtle):
    text = """:a rdfs:subClassOf :b, :c ; skos:broader :b . :d skos:narrower :b, :c .
        :b rdfs:subClassOf :d . :d rdfs:label "top", "Spitze"@de ."""
    kgzsl.load_rdf(store, turtle(text), text=False)
    for bound, pairs in [({}, "ab ac ad bd cd"), ({"class": "a"}, "ab ac ad")]:
        rows = store.query("ancestors", **bound)
        assert sorted(row["class"][-1] + row["ancestor"][-1] for row in rows) == pairs.split()


def test_every_saved_query_runs_and_every_query_file_has_a_comment(store, turtle):
    kgzsl.load_rdf(store, turtle(":a rdfs:subClassOf :b ."))
    assert all(store.query(name).columns for name in store.queries.saved())
    assert [path for path in QUERIES.rglob("*.rq") if not path.read_text().startswith("# ")] == []


def test_the_ontologies_define_every_term_that_the_store_uses(animals_master):
    defined = {
        str(s) for file in ONTOLOGIES.glob("*.ttl") for s in rdflib.Graph().parse(file).subjects()
    }
    rows = animals_master.query("SELECT DISTINCT ?t { { ?s ?t ?o } UNION { ?s a ?t } }")
    assert {row["t"] for row in rows if row["t"].startswith("urn:kgzsl:vocab#")} - defined == set()


def test_a_users_query_replaces_the_one_of_its_name(animals_master, tmp_path):
    (tmp_path / "hierarchy.rq").write_text(
        "SELECT ?child ?parent { ?child rdfs:subClassOf ?parent FILTER (?parent = wn:02124623-n) }"
    )
    graph = KnowledgeStore(animals_master.path, query_dir=tmp_path).to_dgl()
    assert {"serval", "wildcat"} < {ref.label for ref in graph.classes}
    assert graph.num_edges() == graph.num_nodes() - 1 < 20


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * { ?s ?p }", r"not valid SPARQL: error at 1:\d+"),
        ("SELECT * { ?s zoo:eats ?o }", "Declare the prefix zoo:"),
        ("DELETE WHERE { ?s ?p ?o }", "cannot change the store"),
        ("ancestros", "saved queries are: ancestors"),
        ("SELECT * { service <http://127.0.0.1:9/> { ?s ?p ?o } }", "--allow-service"),
    ],
)
def test_a_bad_query_names_the_cause(animals_master, query, message):
    with pytest.raises(KgzslError, match=message):
        animals_master.query(query)


def test_the_word_service_in_a_string_or_a_name_is_no_clause(animals_master):
    assert not animals_master.query('SELECT ?service { ?service kg:service "SERVICE" } # SERVICE')


def test_bound_text_stays_text_and_csv_holds_no_formula(store, turtle):
    text = '=1+1" } DROP ALL #'
    kgzsl.load_rdf(store, turtle(f":a rdfs:label {Literal(text)} ."))
    result = store.query("SELECT ?l { ?s rdfs:label ?l }", l=Literal(text))
    assert result.rows == [{"l": text}]
    assert result.render("csv").splitlines()[1].startswith("\"'=1+1")


def test_ctrl_c_stops_an_endless_query(cats_master):
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
    command = [sys.executable, "-m", "kgzsl", "--store", cats_master.path, "query", endless]
    process = subprocess.Popen(command)
    try:
        while sum(psutil.Process(process.pid).cpu_times()[:2]) < 1.5:  # well into the query
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
    finally:
        process.kill()


def test_a_carriage_return_stays_in_its_csv_cell(cats_master):
    text = cats_master.query(r'SELECT ("a\r=1+1" AS ?text) {}').render("csv")
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["text"], ["a\r=1+1"]]
