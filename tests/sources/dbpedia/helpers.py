"""Ask an endpoint, and read links back from a store."""

from urllib.request import Request, urlopen

from kgzsl.sources.dbpedia.endpoint import Endpoint
from kgzsl.sources.dbpedia.session import Session
from kgzsl.sources.dbpedia.titles import title_of
from kgzsl.store.queries import Queries


def ask(url, values, query="facts"):
    return Endpoint(url, Queries(), Session()).triples(query, values, 100)


def relay(url, body):
    """An endpoint's reply as `serve` wants it, without its headers."""
    with urlopen(Request(url, body, {"Accept": "application/sparql-results+json"})) as reply:
        return 200, {}, reply.read()


def linked(store):
    """Each linked class's label, with its entity's title, or None where a link is forbidden."""
    return {
        store.classes.label(row["class"]): row["entity"] and title_of(row["entity"])
        for row in store.select("links")
    }
