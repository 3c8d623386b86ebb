"""Export links, correct them, and load them again."""

from pathlib import Path

import pytest

import kgzsl
from kgzsl import KgzslError
from kgzsl.sources.dbpedia import load, load_dbpedia
from tests.examples import follow
from tests.sources.dbpedia.helpers import linked


@pytest.fixture
def correct(cats, endpoint, tmp_path):
    def with_links(text):
        (tmp_path / "links.csv").write_text(text, encoding="utf-8")
        return load_dbpedia(cats, endpoint, links=tmp_path / "links.csv")

    return with_links


def test_corrections_survive_later_loads_and_exports(cats, endpoint, cli, correct):
    load_dbpedia(cats, endpoint)
    exported = cli(cats, "query", "links", "--format", "csv").stdout
    correct(
        exported.replace("http://dbpedia.org/resource/Zebra", "-").replace("e/Serval", "e/Kite")
    )
    load_dbpedia(cats, endpoint)
    assert linked(cats) == {"Serval": "Kite", "Zebra": None}
    assert {(row["confidence"], row["verifiedBy"]) for row in cats.query("links")} == {(1, "user")}
    assert not cats.query("ASK { dbr:Serval ?p ?o }")
    exported = cli(cats, "query", "links", "--format", "csv").stdout
    cats.remove("dbpedia")
    correct(exported)
    assert linked(cats) == {"Serval": "Kite", "Zebra": None}


def test_unlisted_classes_are_automatic_and_a_question_mark_undoes(cats, correct):
    correct("class,entity\njaguar,Serval\n")
    assert linked(cats) == {"Jaguar": "Serval", "Zebra": "Zebra"}
    correct("class,entity\njaguar,?\n")
    assert linked(cats) == {"Serval": "Serval", "Zebra": "Zebra"}


@pytest.mark.parametrize(
    ("entity", "title"),
    [
        ("https://en.wikipedia.org/wiki/Gr%C3%A9vy%27s_zebra", "Grévy's zebra"),
        ("https://dbpedia.org/page/Crane_(bird)", "Crane (bird)"),
        ("dbr:Ladybug", "Coccinellidae"),
    ],
)
def test_an_entity_as_people_copy_it(cats, correct, entity, title):
    correct(f"\ufeffMy links\r\nEntity;Class\r\n{entity};Jaguar\r\n")
    assert linked(cats)["Jaguar"] == title


def test_an_entity_that_the_endpoint_lacks_is_reported(correct):
    assert "no such topic: Crane, Jagaur" in str(correct("class,entity\njaguar,Jagaur\ncats,Crane"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("serval,Ladybug\nzebra,Coccinellidae", "would make them one class"),
        ("serval,Serval\nserval,-", "two entities"),
        ("servall,Serval", "Did you mean"),
        ("serval,http://example.org/Serval", "not a DBpedia entity"),
        (",Serval", "without a class"),
        ("n02126139,Serval", "has no class of"),
    ],
)
def test_bad_links_leave_the_store_unchanged(cats, correct, rows, message):
    before = cats.info()
    with pytest.raises(KgzslError, match=message):
        correct(f"class,entity\n{rows}\n")
    assert cats.info() == before


def test_the_layout_of_x_zsl(animals, endpoint, tmp_path):
    (tmp_path / "wnid-dbEntity.txt").write_text(
        "n02126139\tserval, Felis serval\tLynx\thttp://dbpedia.org/resource/Lynx\n"
        "n04536866\tviolin, fiddle\tViolin\thttp://dbpedia.org/resource/Violin\n"
    )
    report = load_dbpedia(animals, endpoint, links=tmp_path / "wnid-dbEntity.txt", root="equine")
    assert linked(animals) == {"serval": "Lynx", "zebra": "Zebra", "grevy's zebra": "Grévy's zebra"}
    assert "skipped: n04536866" in str(report)


def test_the_manuals_examples_run(store, turtle, endpoint, serve, tmp_path, monkeypatch):
    """Local servers stand in for the public endpoint and Lookup."""
    kgzsl.load_rdf(store, turtle(":Serval rdfs:subClassOf :Cat . :Cat rdfs:subClassOf :Animal ."))
    monkeypatch.setattr(load, "PUBLIC_ENDPOINT", endpoint)
    monkeypatch.setattr(load, "PUBLIC_LOOKUP", serve(lambda *_: (200, {}, b'{"docs": []}')))
    monkeypatch.setenv("KGZSL_STORE", str(store.path))
    monkeypatch.chdir(tmp_path)

    def adapt(command):
        if "--links" in command:
            Path("links.csv").write_text(
                Path("links.csv").read_text().replace("e/Serval", "e/Kite")
            )
        return command.replace("http://127.0.0.1:8890/sparql", endpoint)

    public, own, links, *_ = (output for _, output in follow("dbpedia", adapt))

    assert "1 of 3 classes linked" in public
    assert "1 of 3 classes linked" in own
    assert "dbr:Serval" in links
    assert linked(store) == {"Serval": "Kite"}
