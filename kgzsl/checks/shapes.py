"""Validate triples against the shapes in `ontologies/`."""

from typing import Any, cast

import pyoxigraph as ox
import pyshacl
from rdflib import SH, Graph, URIRef

from kgzsl._util.paths import ONTOLOGIES
from kgzsl.store.vocab import PREFIXES


def violations(data: ox.Store) -> list[str]:
    """A line for each violation. kgzsl's ontologies are added to `data`, which refers to them."""
    shapes = Graph()
    for path in sorted(ONTOLOGIES.glob("*.ttl")):
        if "shapes" in path.name:
            shapes.parse(path)
        else:
            data.load(path=path)
    _, results, _ = pyshacl.validate(cast(Any, data), shacl_graph=shapes, inplace=True)
    if not isinstance(results, Graph):  # pyshacl returns the failure of a broken shape
        raise results
    for prefix, base in PREFIXES.items():
        results.bind(prefix, base, replace=True)
    top = results.objects(None, SH.result)
    failed = [one for one in top if results.value(one, SH.resultSeverity) == SH.Violation]
    return sorted({_line(results, result) for result in failed})


def _line(results: Graph, result: Any) -> str:
    focus, path, value = (results.value(result, p) for p in (SH.focusNode, SH.resultPath, SH.value))
    terms = [focus, path if isinstance(path, URIRef) else None, value if value != focus else None]
    place = " ".join(term.n3(results.namespace_manager) for term in terms if term is not None)
    return f"{place}: {results.value(result, SH.resultMessage)}"
