"""Who may use the server, how much they may send, and what its refusals say."""

import json
import re
import socket

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgzsl import KgzslError
from kgzsl.web.server.limits import Limits
from kgzsl.web.server.messages import Messages
from kgzsl.web.server.running import listen, token_for
from tests.serve.conftest import files, ok, refusal, upload

TOKEN = "a-token-of-sixteen"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.example:8000"},
        {"Origin": "https://site.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_another_site_can_neither_read_nor_write(connect, cats_master, headers):
    client = connect(cats_master)
    for method, path in [("GET", "/sparql?query=ASK{}"), ("POST", "/api/train")]:
        refusal(client.request(method, path, headers=headers), 403)


def test_its_own_page_and_links_to_it_get_through(connect, cats_master):
    client = connect(cats_master)
    own = {"Origin": str(client.base_url).rstrip("/"), "Sec-Fetch-Site": "same-origin"}
    reply = client.get("/api/status", headers=own)
    assert "frame-ancestors 'none'" in reply.headers["content-security-policy"]
    assert ok(reply)["state"] == "untrained"
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    docs = client.get("/docs", headers=link).text
    assert "://" not in docs
    assert all(client.get(url).is_success for url in re.findall(r'(?:src|href)="(.*?)"', docs))
    assert "/api/predict" in ok(client.get("/openapi.json"))["paths"]


def test_any_other_interface_needs_a_token(connect, cats_master):
    assert token_for("localhost", None) is None
    assert all(len(token_for(host, None)) >= 32 for host in ["0.0.0.0", "", "::", "box.example"])
    with pytest.raises(KgzslError, match="guess"):
        token_for("0.0.0.0", "secret")
    client = connect(cats_master, token=TOKEN)
    for path in ["/", "/?token=wrong", "/api/status", "/openapi.json", "/sparql?query=ASK{}"]:
        refusal(client.get(path), 401)
    refusal(client.get("/api/status", headers={"Authorization": b"Basic \xe9"}), 401)
    bearer = {"Authorization": f"Bearer {TOKEN}", "Host": "box.example"}
    ok(client.get("/api/status", headers=bearer))
    assert "HttpOnly" in client.get(f"/?token={TOKEN}").headers["set-cookie"]
    ok(client.get("/api/status"))
    refusal(client.get("/api/status", headers={"Origin": "https://site.example"}), 403)


def test_a_taken_port_is_named():
    with listen("127.0.0.1", 0) as first, pytest.raises(KgzslError, match="in use"):
        listen(*first.getsockname())


def test_read_only_refuses_every_write(connect, shapes):
    client, before = connect(shapes, read_only=True), shapes.generation
    (id,) = upload(client, "red circle")
    harmless = {"/api/predict", "/api/photos", "/api/photos/{id}", "/sparql"}
    bodies = {
        "/api/tables": {"files": {"table": ("a.csv", b"name,parent\na,b")}},
        "/api/examples": {"files": files("red circle"), "params": {"class": "circle"}},
        "/api/photos/{id}/class": {"json": {"class": "circle"}},
    }
    for path, methods in ok(client.get("/openapi.json"))["paths"].items():
        for method in methods.keys() - {"get"} if path not in harmless else ():
            address = path.format(id=id, name="circle", number=1)
            reply = client.request(method, address, **bodies.get(path, {"json": {"name": "x"}}))
            assert "read-only" in refusal(reply, 403)
    assert shapes.generation == before


def test_no_text_is_taken_for_a_path(client, tmp_path):
    (file := tmp_path / "names.txt").write_text("red circle\nclassified\n")
    for name in ["classes", "under"]:
        assert "classified" not in refusal(client.get("/api/photos", params={name: file}), 404)
    assert "classified" not in refusal(client.get("/api/explain", params={"class": file}), 404)
    assert "'query'" in refusal(client.get("/api/photos", params={"query": file}), 422)
    refusal(client.post("/api/predict", data={"photos": str(file)}), 422)
    refusal(client.post("/api/classes", json={"name": "x", "images": str(tmp_path)}), 422)
    refusal(client.get("/static/docs/%2e%2e/core.py"), 404)


def test_limits_of_size_and_time(connect, shapes_master):
    limits = Limits(
        photo_bytes=500, photos_at_once=2, request_bytes=50_000, text_bytes=100,
        request_seconds=1, requests_at_once=2,
    )  # fmt: skip
    client = connect(shapes_master, limits=limits)
    assert "red circle" in refusal(client.post("/api/photos", files=files("red circle")), 413)
    assert "at most 2" in refusal(client.post("/api/photos", files=[("photos", b"x")] * 3), 413)
    refusal(client.post("/api/photos", files={"photos": b"x" * 60_000}), 413)
    as_json = {"Content-Type": "application/json"}
    refusal(client.post("/api/classes", content=iter([b" " * 80] * 2), headers=as_json), 413)

    head = b"POST /api/classes HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n"
    stalled = [socket.create_connection(("127.0.0.1", client.base_url.port)) for _ in range(2)]
    for each in stalled:
        each.sendall(head + b"Expect: 100-continue\r\n\r\n")
        assert b" 100 " in each.recv(1000)
    assert "Try again" in refusal(client.get("/api/status"), 429)
    for each in stalled:
        with each:
            assert b" 408 " in each.recv(1000)
    ok(client.get("/api/status"))


def test_bad_choices_get_their_cause(client):
    assert "confidence" in refusal(client.get("/api/photos?confidence=90"), 422)
    assert "confidence" in refusal(client.get("/api/photos?confidence=nan"), 422)
    assert "It takes: classes" in refusal(client.get("/api/photos?class=circle"), 422)
    form = client.post("/api/predict", files=files("red circle"), data={"classes": "circle"})
    assert "in the address" in refusal(form, 422)
    assert "`kgzsl" not in refusal(client.get("/api/photos?classes=qqqqqq"), 404)


def test_a_notice_reaches_the_client(connect, animals_master):
    reply = connect(animals_master).get("/api/classes/dolphin")
    assert json.loads(reply.headers["kgzsl-notices"])[0].startswith("Taking 'dolphin' as")


def test_messages_have_no_flags_and_no_folders(tmp_path):
    worded = Messages(tmp_path / "my store")
    message = f"Cannot read {tmp_path}/my store/a.json: gone. Give --store one. Or restore it."
    assert worded(message) == "Cannot read the store: gone. Or restore it."
    assert worded(f"{tmp_path}/a.csv is empty.") == "a.csv is empty."
    assert worded("No class is called '--x. Y'.") == "No class is called '--x. Y'."


def test_any_text_gets_a_result_or_a_cause(connect, shapes_master):
    client = connect(shapes_master, read_only=True)
    places = [
        ("/api/classes", "search"), ("/api/classes", "parent"), ("/api/photos", "classes"),
        ("/api/explain", "class"), ("/api/edits", "class"), ("/api/examples", "class"),
    ]  # fmt: skip

    @settings(suppress_health_check=[HealthCheck.too_slow])
    @given(st.text() | st.text('<>:n.01,"\r\n\0 '))
    def check(text):
        for path, name in places:
            reply = client.get(path, params={name: text})
            assert reply.is_success or (reply.is_client_error and reply.json()["detail"])

    check()
