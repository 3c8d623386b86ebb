"""Asking for many resources at once gives what asking for each gives."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import NamedNode, Triple

import kgzsl
from kgzsl import KnowledgeStore
from kgzsl._util.paths import QUERIES
from kgzsl.sources.source import Source, save
from kgzsl.store.queries import Queries
from kgzsl.store.vocab import RDF
from tests.reliability.test_backup import literals

BY_RESOURCE = sorted(
    path.relative_to(QUERIES).with_suffix("").as_posix()
    for path in QUERIES.rglob("*.rq")
    if "?resource" in path.read_text()
)


@pytest.fixture
def asked(monkeypatch):
    """The number of resources in each query that is run for several."""
    sizes, select_each = [], Queries.select_each

    def counting(self, db, name, resources, **bindings):
        sizes.append(len(resources))
        return select_each(self, db, name, resources, **bindings)

    monkeypatch.setattr(Queries, "select_each", counting)
    return sizes


@pytest.mark.parametrize("query", BY_RESOURCE)
def test_a_batch_gives_the_rows_of_single_queries(trained_master, query):
    store = KnowledgeStore(trained_master.path)
    traits = store.query("SELECT DISTINCT ?t { ?c kg:describedAs ?t } LIMIT 40")
    nodes = [*kgzsl.Run(store).unseen[::40], *(NamedNode(row["t"]) for row in traits), RDF.type]
    store.classes.lookups.expect(nodes)

    def terms(rows):
        return Counter(frozenset(filter(None, row)) for row in rows)

    for node in nodes:
        assert terms(map(dict.values, store.classes.lookups(query, node))) == terms(
            store.select(query, resource=node)
        )


@settings(max_examples=12)
@given(st.lists(literals, min_size=8))
def test_any_literal_comes_back_as_it_is(tmp_path_factory, values):
    store, node = KnowledgeStore(tmp_path_factory.mktemp("store")), NamedNode("urn:a#service")
    save(store, Source("a", node, [Triple(node, RDF.value, value) for value in values]))
    rows = store.classes.lookups("store/values", node, property=RDF.value)
    single = store.select("store/values", resource=node, property=RDF.value)
    assert {row["value"] for row in rows} == {row["value"] for row in single}


def test_a_users_query_may_declare_prefixes(cats_master, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store/label.rq").write_text(
        "# Select ids\nPREFIX select: <http://www.w3.org/2004/02/skos/core#>\n"
        "select ?resource ?label { ?resource select:notation ?label } # and no more"
    )
    assert KnowledgeStore(cats_master.path, tmp_path).find("serval.n.01").label == "n02126139"


def test_a_users_query_without_the_variable_is_named(cats_master, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store/label.rq").write_text("SELECT ?label { ?class rdfs:label ?label }")
    with pytest.raises(kgzsl.KgzslError, match=r"store/label\.rq must select \?resource"):
        KnowledgeStore(cats_master.path, tmp_path).find("serval.n.01")


def test_one_explanation_asks_about_few_resources(trained_master, asked):
    kgzsl.explain(KnowledgeStore(trained_master.path), "horse")
    assert sum(asked) < 600


def test_many_explanations_share_their_queries(trained_master, asked):
    explanations = kgzsl.explain(KnowledgeStore(trained_master.path))
    assert len(asked) < len(explanations) / 2


def test_threads_that_share_a_store_get_whole_answers(animals_master):
    nodes = [row["class"] for row in animals_master.select("dbpedia/names")][:3000]
    alone, shared = (KnowledgeStore(animals_master.path).classes for _ in range(2))
    for classes in (alone, shared):
        classes.lookups.expect(nodes)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shared.names, nodes)) == list(map(alone.names, nodes))


@pytest.mark.parametrize(
    "facts",
    [
        ':a kg:hasAttribute _:x . :b kg:hasAttribute _:x . _:x rdfs:label "horns" .',
        ":a kg:hasKeyword :antlers . :b kg:hasKeyword :tusks . :antlers kg:implies :horns ."
        ":tusks kg:implies :horns .",
    ],
)
def test_traits_that_a_user_wrote_by_hand_are_explained(store, turtle, facts):
    kgzsl.load_rdf(store, turtle(f":a rdfs:subClassOf :c . :b rdfs:subClassOf :c . {facts}"))
    assert "horns" in kgzsl.explain(store, "a", seen="b")[0].text
