"""Build a DGL graph from the answer to a SPARQL query."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyoxigraph import NamedNode

from kgzsl._util.dgl import dgl
from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath

if TYPE_CHECKING:
    from kgzsl.store.store import KnowledgeStore


def class_graph(store: KnowledgeStore, query: StrPath) -> dgl.DGLGraph:
    """See `KnowledgeStore.to_dgl`. A row without a parent gives a node and no edge."""
    result = store.query(query)
    if not {"child", "parent"} <= set(result.columns):
        raise KgzslError("A graph query must select ?child and ?parent. See queries/hierarchy.rq.")
    pairs = {(row["child"], row["parent"]) for row in result}
    iris = sorted({iri for pair in pairs for iri in pair} - {None})
    index = {iri: position for position, iri in enumerate(iris)}
    edges = sorted((index[a], index[b]) for a, b in pairs if a and b and a != b)
    graph = dgl.graph(([a for a, _ in edges], [b for _, b in edges]), num_nodes=len(iris))
    graph.classes = store.classes.refs([NamedNode(iri) for iri in iris])
    return graph
