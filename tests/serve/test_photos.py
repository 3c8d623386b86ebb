"""Classifying, keeping and correcting photos over HTTP."""

import csv
import json

import pytest
import rdflib

import kgzsl
from kgzsl.web.server import album
from kgzsl.web.server.limits import Limits
from tests.conftest import draw
from tests.serve.conftest import files, ok, png, refusal, upload


def answers(client, **choice):
    return ok(client.get("/api/photos", params=choice))["photos"]


def correct(client, id, name):
    return ok(client.put(f"/api/photos/{id}/class", json={"class": name}))


@pytest.mark.parametrize("format", ["json", "csv"])
def test_predict_gives_what_the_command_prints(client, shapes, cli, tmp_path, monkeypatch, format):
    monkeypatch.chdir(tmp_path)
    sent = files("red circle", "blue square")
    for _, (name, content) in sent:
        (tmp_path / name).write_bytes(content)
    choice = {"classes": "red circle,square", "confidence": 0.6, "top": 2, "format": format}
    options = [part for name, value in choice.items() for part in (f"--{name}", value)]
    printed = cli(shapes, "predict", *(file[0] for _, file in sent), "--explain", *options).stdout
    assert client.post("/api/predict", params=choice | {"explain": 1}, files=sent).text == printed
    assert answers(client) == []


def test_candidates_and_confidence_change_without_encoding(client, monkeypatch):
    ids = upload(client, "red circle", "blue square")
    monkeypatch.delattr(album, "embed_at_once")
    assert upload(client, "red circle") == ids[:1]
    assert [p["predictions"][0]["label"] for p in answers(client)] == ["red circle", "blue square"]
    among = answers(client, classes=["circle", "square"])
    assert [p["answer"]["label"] for p in among] == ["circle", "square"]
    assert {p["status"] for p in answers(client, confidence=1)} == {"broad"}
    assert {p["status"] for p in answers(client, confidence=0.05)} == {"specific"}


def test_a_copy_under_another_name_is_in_the_results_too(client):
    sent = [("photos", (name, png("red circle"))) for name in ["a/1.png", "b/1.png", "a/1.png"]]
    ok(client.post("/api/photos", files=sent))
    assert [photo["image"] for photo in answers(client)] == ["a/1.png", "b/1.png"]


def test_the_doubtful_come_first_for_review(client, shapes):
    kgzsl.add(shapes, "crimson circle", parent="circle", description="a plain red circle")
    clear, doubtful = upload(client, "blue square", "red circle")
    among = {"classes": "red circle,crimson circle,blue square"}
    assert ok(client.get("/api/photos", params=among))["review"] == [doubtful, clear]


def test_a_photo_opens_onto_its_reasons_and_hierarchy(client):
    (id,) = upload(client, "red circle")
    photo = ok(client.get(f"/api/photos/{id}", params={"top": 1, "confidence": 0.1}))
    assert [each["label"] for each in photo["hierarchy"]] == ["shape", "circle", "red circle"]
    along = [each["probability"] for each in photo["hierarchy"]]
    assert along == sorted(along, reverse=True)
    assert photo["explanation"]["contributions"][0]["heat"]
    assert client.get(f"/api/photos/{id}/picture").content.startswith(b"\xff\xd8")
    assert client.delete(f"/api/photos/{id}").status_code == 204
    assert "Upload it again" in refusal(client.get(f"/api/photos/{id}"), 404)


def test_a_correction_teaches_outlasts_a_restart_and_is_undone(client, connect, shapes, cli):
    ok(client.post("/api/classes", json={"name": "zork", "parents": ["shape"]}))
    (taught,), (other,) = upload(client, "red circle"), upload(client, "red circle", seed=1)
    before = answers(client)
    assert correct(client, taught, "blue square")["previous"] is None
    assert correct(client, taught, "zork")["previous"]["label"] == "blue square"
    listed = ok(client.get("/api/photos"))
    assert [p["predictions"][0]["label"] for p in listed["photos"]] == ["zork", "zork"]
    assert listed["review"] == [other]
    (example,) = ok(client.get("/api/examples"))
    assert (example["label"], example["image"]) == ("zork", "red circle 0.png")
    assert json.loads(cli(shapes, "examples", "--format", "json").stdout) == [example]
    assert kgzsl.predict(shapes, draw("red circle", 1))[0].label == "zork"

    again = connect(shapes)
    upload(again, "red circle")
    assert answers(again)[0]["confirmed"]["label"] == "zork"
    assert ok(again.delete(f"/api/photos/{taught}/class"))["previous"]["label"] == "zork"
    assert answers(client) == before
    assert ok(client.get("/api/status"))["run"]["stale"] == []


def test_examples_are_added_and_removed_one_by_one(client):
    sent = files("red circle") + files("red circle", seed=1)
    first, second = ok(client.post("/api/examples", params={"class": "circle"}, files=sent))
    assert ok(client.delete(f"/api/examples/{first['id']}")) == [first]
    assert ok(client.get("/api/examples", params={"class": "circle"})) == [second]
    refusal(client.delete(f"/api/examples/{first['id']}"), 404)


def test_downloads_have_the_corrections_and_keep_names_as_text(client):
    name = '=1+1 <b>& "é".png'
    sent = [("photos", (name, png("red circle"))), *files("blue square")]
    first, _ = ok(client.post("/api/photos", files=sent))["photos"]
    correct(client, first["id"], "green circle")
    rows = list(csv.DictReader(client.get("/api/results?top=1").text.splitlines()))
    assert rows[0]["image"] == f"'{first['image']}"
    assert [(r["answer_label"], r["confirmed"]) for r in rows] == [
        ("green circle", "yes"),
        (rows[1]["answer_label"], "no"),
    ]
    graph = rdflib.Graph().parse(data=client.get("/api/results?format=turtle").text)
    assert rdflib.Literal(first["image"]) in set(graph.objects())


def test_a_broken_photo_is_named_and_the_others_go_on(client):
    sent = [("photos", ("notes.txt", b"text")), *files("red circle"), ("photos", ("0.jpg", b""))]
    reply = ok(client.post("/api/photos", files=sent))
    assert len(reply["photos"]) == 1
    assert [each["image"] for each in reply["unreadable"]] == ["notes.txt", "0.jpg"]
    assert all(each["image"] in each["detail"] for each in reply["unreadable"])
    assert "notes.txt" in refusal(client.post("/api/predict", files=sent), 422)


def test_a_full_album_refuses_more_and_loses_none(connect, shapes):
    client = connect(shapes, limits=Limits(photos_kept=2))
    ids = upload(client, "red circle", "blue square")
    assert "at most 2" in refusal(client.post("/api/photos", files=files("red square")), 409)
    assert [photo["id"] for photo in answers(client)] == ids
    client.delete("/api/photos")
    assert upload(client, "red square")


def test_another_process_is_followed(client, shapes):
    upload(client, "red circle")
    before = ok(client.get("/api/status"))
    kgzsl.remove(shapes, "none")
    after = ok(client.get("/api/status"))
    assert (before["run"]["name"], after["run"]["name"]) == ("none", "some")
    assert after["generation"] != before["generation"]
    expected = kgzsl.predict(shapes, draw("red circle"))[0].to_dict()["predictions"]
    assert answers(client)[0]["predictions"] == expected
