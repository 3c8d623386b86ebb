"""Searching, explaining, adding and editing classes over HTTP, and the steps before a run."""

import json
from urllib.parse import quote

import pytest

import kgzsl
from kgzsl import defaults
from kgzsl.adding.sentence import name_and_description, parents_in
from kgzsl.store.catalogue import Catalogue
from tests.conftest import SMALL
from tests.serve.conftest import files, ok, refusal, upload


@pytest.fixture(scope="module")
def catalogue(animals_master):
    return Catalogue(animals_master)


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("cat", "cat"),
        (" Zebras", "zebra"),
        ("mice", "mouse"),
        ("Grévy\u2019s zebra", "grevy's zebra"),
        ("labrador", "Labrador retriever"),
        ("retriev", "retriever"),
        ("Felis serval", "serval"),
        ("n02126139", "serval"),
        ("serval.n.01", "serval"),
        ("girafe", "giraffe"),
    ],
)
def test_search_puts_the_likeliest_class_first(catalogue, typed, first):
    assert catalogue.listing(typed)["classes"][0]["label"] == first


def test_namesakes_are_told_apart(catalogue):
    for name in ["kid", "sardine", "whiting", "bear"]:
        found = [each for each in catalogue.listing(name)["classes"] if each["label"] == name]
        assert len({each["qualifier"] for each in found}) == len(found)
        assert all(bool(each["qualifier"]) == (len(found) > 1) for each in found)
    assert catalogue.listing("?!")["total"] == 0


@pytest.mark.parametrize(
    ("sentence", "name", "parent"),
    [
        ("A zorse is a horse with zebra stripes.", "zorse", "horse"),
        ("Labradoodles are a breed of curly hunting dog", "Labradoodles", "hunting dog"),
        ("Savannah: a tall, spotted domestic cat that has large ears", "Savannah", "domestic cat"),
        ("The gorp is a small zebra finch.", "gorp", "zebra finch"),
        ("A blorp is a machine for a horse.", "blorp", None),
    ],
)
def test_a_sentence_gives_a_name_and_a_parent(animals_master, sentence, name, parent):
    found, description = name_and_description(sentence)
    assert found == name
    for text in [description, sentence]:
        parents = parents_in(text, name, animals_master.find)
        assert [ref.label for ref in parents] == ([parent] if parent else [])


def test_classes_are_browsed_from_the_top(client):
    (top,) = ok(client.get("/api/classes"))["classes"]
    assert (top["label"], top["children"]) == ("shape", 3)
    page = ok(client.get("/api/classes", params={"parent": top["class"], "offset": 1, "limit": 1}))
    assert (page["total"], [each["label"] for each in page["classes"]]) == (3, ["square"])
    assert "Did you mean circle" in refusal(client.get("/api/classes/circel"), 404)


def test_a_class_is_added_edited_and_removed(client, shapes, cli):
    def printed(*command):
        return json.loads(cli(shapes, *command, "--format", "json").stdout)

    added = ok(client.post("/api/classes", json={"sentence": "A sun is a circle with rays."}))
    assert [each["label"] for each in added["ancestors"]] == ["shape", "circle"]
    assert added["in_run"]
    path = f"/api/classes/{quote(added['class'], safe='')}"
    edit = ok(client.patch(path, json={"parents": ["square"], "attributes": ["yellow"]}))
    assert ok(client.get(path))["attributes"] == ["yellow"]
    assert ok(client.get("/api/edits")) == printed("edits") == [edit]
    assert ok(client.get(path)) == printed("find", "sun")
    assert ok(client.get("/api/classes?search=su")) == printed("classes", "su")
    assert ok(client.get("/api/explain?class=sun")) == printed("explain", "sun")
    contrasted = printed("explain", "sun", "--against", "circle")
    assert ok(client.get("/api/explain?class=sun&against=circle")) == contrasted
    assert ok(client.delete(f"/api/edits/{edit['number']}")) == edit
    assert ok(client.get(path)) == added
    assert ok(client.delete(path)) == ["sun"]
    refusal(client.get(path), 404)
    assert "parent" in refusal(client.post("/api/classes", json={"name": "moon"}), 422)


def test_an_empty_store_leads_to_a_run(connect, store, shapes_folder, monkeypatch):
    monkeypatch.setattr(defaults, "BACKBONE", SMALL)
    client = connect(store)
    status = ok(client.get("/api/status"))
    assert status["state"] == "empty"
    assert "table" in status["next_step"]["text"]
    assert "empty" in refusal(client.get("/api/classes"), 409)
    refusal(client.post("/api/train"), 409)

    cause = refusal(client.post("/api/tables", files={"table": ("a.csv", b"")}), 422)
    assert "a.csv" in cause
    assert "/a.csv" not in cause
    table = {"table": ("../shapes.csv", (shapes_folder / "shapes.csv").read_bytes())}
    assert len(ok(client.post("/api/tables", files=table))) == 13
    assert ok(client.get("/api/status"))["next_step"]["command"] == "kgzsl train"
    assert "no run" in refusal(client.post("/api/photos", files=files("red circle")), 409)

    assert ok(client.post("/api/train"))["state"] == "ready"
    assert upload(client, "red circle")
    ok(client.post("/api/tables", files=table))
    assert [graph.kind for graph in kgzsl.KnowledgeStore(store.path).info()].count("source") == 1
