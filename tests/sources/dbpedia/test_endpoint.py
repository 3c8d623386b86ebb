"""Whole answers from an endpoint that cuts replies, runs out of time or goes down."""

import json
import re
import time
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from pyoxigraph import NamedNode

from kgzsl import KgzslError
from kgzsl._util.http import request
from kgzsl.sources.dbpedia import load_dbpedia, session
from kgzsl.sources.dbpedia.session import RETRY
from kgzsl.sources.dbpedia.titles import node_of
from kgzsl.store.vocab import english
from tests.sources.dbpedia.helpers import ask, linked

HUB = [NamedNode("urn:test:hub")]
ANIMALS = [node_of("Zebra"), node_of("Robin")]  # with 2 and 3 facts


def cut(content, rows):
    reply = json.loads(content)
    reply["results"]["bindings"] = reply["results"]["bindings"][:rows]
    return json.dumps(reply).encode()


def test_pages_past_the_row_cap_and_the_limit_on_sorted_rows(graph_url):
    plain = urlencode({"query": "SELECT * { ?s ?p ?o }", "format": "json"}).encode()
    with urlopen(graph_url("hub"), plain) as reply:
        assert len(json.load(reply)["results"]["bindings"]) == 100
    values = sorted((fact.object.value for fact in ask(graph_url("hub"), HUB)), key=len)
    assert sorted(map(int, values[:-2])) == list(range(348))
    assert [len(text) for text in values[-2:]] == [20_001, 20_001]


def test_the_server_leaves_out_what_is_not_wanted(endpoint):
    for query in ("facts", "neighbours"):
        text = " ".join(map(str, ask(endpoint, [node_of("Serval")], query)))
        assert "Felidae" in text
        assert not re.search("WikiLink|Template|sameAs|@de|@ru", text)
    assert [t.subject for t in ask(endpoint, [english("Serval")], "labelled")] == [
        node_of("Serval")
    ]


def test_a_cut_that_no_header_tells_of_is_noticed(endpoint, proxy):
    url = proxy(endpoint, lambda _, content: (200, {}, cut(content, 2)))
    assert len(set(ask(url, ANIMALS))) == 5


def test_pages_that_repeat_are_refused(endpoint, proxy):
    pages = []

    def repeat(_, content):
        pages.append(cut(content, 1))
        return 200, {}, pages[0]

    with pytest.raises(KgzslError, match="do not add up to its 5 rows"):
        ask(proxy(endpoint, repeat), ANIMALS)


@pytest.mark.parametrize(
    ("status", "headers"),
    [(206, {}), (200, {"X-SQL-State": "S1TAT"}), (200, {"X-SPARQL-Anytime": "timeout=1"})],
)
def test_a_partial_reply_is_never_taken_for_a_whole_one(endpoint, proxy, status, headers):
    once = proxy(endpoint, lambda n, content: n == 1 and (status, headers, cut(content, 0)))
    assert len(ask(once, ANIMALS)) == 5
    always = proxy(endpoint, lambda _, content: (status, headers, cut(content, 0)))
    with pytest.raises(KgzslError, match="only partial replies"):
        ask(always, ANIMALS)


@pytest.mark.parametrize(
    "fault",
    [
        lambda content: (500, {}, b"busy"),
        lambda content: (503, {}, b""),
        lambda content: (200, {}, b"<html>Down for maintenance</html>"),
        lambda content: (200, {"Content-Length": len(content)}, content[:200]),
    ],
)
def test_a_passing_fault_is_retried(endpoint, proxy, fault):
    assert len(ask(proxy(endpoint, lambda n, content: n < 3 and fault(content)), ANIMALS)) == 5


@pytest.mark.parametrize(
    ("headers", "expected"),
    [({}, [6, 12, 24]), ({"Retry-After": 2}, [2] * 4), ({"Retry-After": 999}, [120] * 4)],
)
def test_retries_back_off_and_heed_retry_after(serve, monkeypatch, headers, expected):
    monkeypatch.setattr(session, "RETRY", RETRY)
    monkeypatch.setattr(time, "sleep", (pauses := []).append)
    with pytest.raises(KgzslError, match=r"keeps failing \(HTTP Error 429"):
        ask(serve(lambda *_: (429, headers, b"")), ANIMALS)
    assert pauses == expected


def test_a_request_goes_through_the_users_proxy(serve, monkeypatch):
    direct, proxy = (
        serve(lambda *_: (200, {}, b"direct")),
        serve(lambda path, _: (200, {}, path.encode())),
    )
    monkeypatch.setenv("http_proxy", proxy)
    monkeypatch.setenv("no_proxy", "")
    assert request(direct, 10, 100).body == direct.encode()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert request(direct, 10, 100).body == b"direct"


def test_a_silent_server_times_out(endpoint, proxy, monkeypatch):
    monkeypatch.setattr(session, "TIMEOUT", 1)
    monkeypatch.setattr(session, "RETRY", RETRY.new(total=0))
    with pytest.raises(KgzslError, match="timed out"):
        ask(proxy(endpoint, lambda *_: time.sleep(1.5)), ANIMALS)


def test_a_refusal_is_not_retried(serve):
    paths = []
    with pytest.raises(KgzslError, match="refused the request"):
        ask(serve(lambda path, _: paths.append(path) or (404, {}, b"")), ANIMALS)
    assert paths == ["/"]


@pytest.mark.parametrize("status", [301, 308])
def test_an_endpoint_that_moved_is_followed(endpoint, serve, status):
    assert len(ask(serve(lambda *_: (status, {"Location": endpoint}, b"")), ANIMALS)) == 5


def test_a_huge_reply_is_refused(endpoint, monkeypatch):
    monkeypatch.setattr(session, "MAX_REPLY_BYTES", 300)
    with pytest.raises(KgzslError, match="over 300 bytes"):
        ask(endpoint, ANIMALS)


@pytest.mark.parametrize("url", ["", "dbpedia.ttl", "ftp://127.0.0.1/", "http://127.0.0.1:x/"])
def test_only_web_addresses_are_taken(cats, url):
    with pytest.raises(KgzslError, match="not a web address"):
        load_dbpedia(cats, url)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(max_size=20))
@example('x"@en } UNION { ?s ?p ?o } #')
@example("$values \\u0022 \\")
def test_any_label_stays_text(endpoint, label):
    found = ask(endpoint, [english(label), english("Đàn bầu")], "labelled")
    assert [fact.subject for fact in found] == [node_of("Đàn bầu")]


def test_a_load_resumes_after_an_outage(cats, endpoint, proxy, tmp_path):
    down = range(3, 6)
    url = proxy(endpoint, lambda n, _: n in down and (503, {}, b""))
    before = cats.info()
    with pytest.raises(KgzslError, match="Run the command again to resume"):
        load_dbpedia(cats, url)
    assert cats.info() == before
    notes = load_dbpedia(cats, url).notes
    assert linked(cats) == {"Serval": "Serval", "Zebra": "Zebra"}
    assert notes[-1] == "2 replies kept from an interrupted load"
    assert not list((tmp_path / "dbpedia").iterdir())
    assert load_dbpedia(cats, url).notes[-1] == f"{int(notes[-2].split()[0]) + 2} requests"
