"""Serve a store with Oxigraph's own server, by the recipe in docs/serving.md."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import kgzsl
from tests.conftest import TURTLE_PREFIXES

PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
COUNT = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"

pytestmark = pytest.mark.skipif(not shutil.which("oxigraph", path=PATH), reason="no oxigraph")


@pytest.fixture
def ask(cats, tmp_path):
    page = (Path(__file__).parents[1] / "docs/serving.md").read_text()
    recipe = re.search(r"```sh\n([^`]*)\n(oxigraph serve-read-only.*)\n```", page)
    environment = os.environ | {"PATH": PATH, "KGZSL_STORE": str(cats.path)}
    subprocess.run(["sh", "-ec", recipe[1]], cwd=tmp_path, env=environment, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = recipe[2].replace("7878", str(port)).split()
    server = subprocess.Popen(command, cwd=tmp_path, env=environment)

    def send(sparql, kind="query"):
        headers = {"Content-Type": f"application/sparql-{kind}", "Accept": "application/json"}
        request = Request(f"http://127.0.0.1:{port}/{kind}", sparql.encode(), headers)
        with build_opener(ProxyHandler({})).open(request) as reply:
            return [
                [v["value"] for v in r.values()] for r in json.load(reply)["results"]["bindings"]
            ]

    try:
        for _ in range(300):
            try:
                send(COUNT)
                break
            except URLError:
                time.sleep(0.1)
        yield send
    finally:
        server.kill()
        server.wait()


def test_the_server_answers_as_the_store_does_and_outlives_writes(ask, cats):
    (expected,) = [[row["n"].value] for row in cats._db.query(COUNT)]
    prefixes = re.sub(r"@prefix (.*) \.", r"PREFIX \1", TURTLE_PREFIXES)
    parent = "SELECT ?name { wn:02126139-n rdfs:subClassOf/rdfs:label ?name }"
    assert ask(prefixes + parent) == [["wildcat"]]
    assert ask("SELECT DISTINCT ?g { GRAPH ?g { ?s a ?c } } ORDER BY ?g")[0] == [cats.info()[0].iri]

    kgzsl.load_wordnet(cats, root="equine", text=False)  # deletes the generation that was copied
    assert ask(COUNT) == [expected]


def test_the_server_refuses_updates(ask):
    before = ask(COUNT)
    with pytest.raises(HTTPError, match="403"):
        ask("DROP ALL", "update")
    assert ask(COUNT) == before
