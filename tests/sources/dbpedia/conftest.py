"""A real Virtuoso with a low row cap, and a local server that stands before it or for Lookup."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

import pytest

import kgzsl
from kgzsl.sources.dbpedia import session
from tests.sources.dbpedia.helpers import relay
from tests.sources.dbpedia.virtuoso import INSTALLED, virtuoso

ROW_CAP = 100


@pytest.fixture(autouse=True)
def quick_and_private(monkeypatch, tmp_path):
    """No pauses, and no replies kept from another test."""
    monkeypatch.setattr(session, "RETRY", session.RETRY.new(total=2, backoff_factor=0))
    monkeypatch.setattr(session, "cache_dir", lambda: tmp_path)


@pytest.fixture(scope="session")
def graph_url(tmp_path_factory):
    """The URL of an endpoint that has one graph: extract, hub, stand-in or esbm."""
    if not INSTALLED:
        pytest.skip("Virtuoso is not installed (Debian: virtuoso-opensource-7-bin)")
    hub = tmp_path_factory.mktemp("hub") / "hub.nt"
    values = [*(f'"{n}"' for n in range(348)), *(f'"{"long " * 4000}{n}"@en' for n in "ab")]
    hub.write_text("".join(f"<urn:test:hub> <urn:test:has> {value} .\n" for value in values))
    files = {"extract": Path(__file__).with_name("extract.ttl"), "hub": hub}
    if data := os.environ.get("KGZSL_TEST_DATA"):
        files["stand-in"] = Path(data, "dbpedia/animals-stand-in.ttl")
        files["esbm"] = Path(data, "dbpedia/esbm-species.nt")
    with virtuoso({f"urn:test:{name}": file for name, file in files.items()}, ROW_CAP) as url:
        yield lambda name: f"{url}?{urlencode({'default-graph-uri': f'urn:test:{name}'})}"


@pytest.fixture
def endpoint(graph_url):
    return graph_url("extract")


@pytest.fixture
def cats(store, turtle):
    """A small taxonomy of a user's own."""
    taxonomy = """
        :Serval rdfs:subClassOf :Cats . :Jaguar rdfs:subClassOf :Cats .
        :Cats rdfs:subClassOf :Mammals . :Zebra rdfs:subClassOf :Mammals ."""
    kgzsl.load_rdf(store, turtle(taxonomy))
    return store


@pytest.fixture
def serve():
    """Start a server. `respond(path, body)` gives each reply's status, headers and content."""
    servers = []

    def start(respond):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, headers, content = respond(self.path, body)
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST

            def log_message(self, *arguments):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}/"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def proxy(serve):
    """Relay to an endpoint, without its headers. `tamper(number, content)` may give a reply."""

    def start(url, tamper):
        seen = []

        def respond(path, body):
            seen.append(body)
            *_, content = relay(url, body)
            return tamper(len(seen), content) or (200, {}, content)

        return serve(respond)

    return start
