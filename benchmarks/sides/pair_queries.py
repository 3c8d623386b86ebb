"""Find evidence as X-ZSL does, with one query for each pattern and pair of classes."""

import json
import time
from pathlib import Path

from rdflib import Graph
from SPARQLWrapper import JSON, SPARQLWrapper

from kgzsl.store.vocab import PREFIXES

_OF_CLASSES = [
    "<{u}> rdfs:subClassOf* ?t . <{s}> rdfs:subClassOf* ?t",
    "<{u}> kg:hasAttribute ?t . <{s}> kg:hasAttribute ?t",
    "<{u}> kg:describedAs ?t . <{s}> kg:describedAs ?t",
    "<{u}> kg:hasKeyword ?t . <{s}> kg:hasKeyword ?t",
]
_OF_ENTITIES = [  # the paper's Table 2
    "<{s}> ?r <{u}>",
    "<{u}> ?r <{s}>",
    "<{s}> ?r1 ?t . <{u}> ?r2 ?t FILTER isIRI(?t)",
    "<{s}> ?r ?t . <{u}> ?r ?t FILTER isLiteral(?t)",
    "<{s}> ?r1 ?t . ?t ?r2 <{u}>",
]


def _queries(folder, of_classes):
    for unseen, seen, *entities in json.loads(Path(folder, "pairs.json").read_text()):
        patterns = [pattern.format(u=unseen, s=seen) for pattern in of_classes]
        if all(entities):
            patterns += [pattern.format(u=entities[0], s=entities[1]) for pattern in _OF_ENTITIES]
        yield from (f"SELECT * WHERE {{ {pattern} }}" for pattern in patterns)


def in_rdflib(folder):
    """The seconds for the queries, without reading the graph."""
    graph = Graph().parse(Path(folder, "graph.nt"))
    prefixes = {name: PREFIXES[name] for name in ["kg", "rdfs"]}
    start = time.perf_counter()
    for query in _queries(folder, _OF_CLASSES):
        list(graph.query(query, initNs=prefixes))
    return time.perf_counter() - start


def at_endpoint(folder, url):
    """The number of requests that were sent."""
    endpoint, requests = SPARQLWrapper(url, returnFormat=JSON), 0
    for query in _queries(folder, []):
        endpoint.setQuery(query)
        endpoint.queryAndConvert()
        requests += 1
    return requests
