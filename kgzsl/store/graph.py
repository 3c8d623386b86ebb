"""The class graph that a SPARQL query selects, as a sparse matrix or for DGL."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from pyoxigraph import NamedNode
from scipy.sparse import csr_array

from kgzsl._util.dgl import import_dgl
from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl._util.traversal import grouped

if TYPE_CHECKING:
    import dgl

    from kgzsl.store import ClassRef, KnowledgeStore


@dataclass(frozen=True)
class ClassGraph:
    """A node's id is its position in `classes`. `parents[child, parent]` is true of each link."""

    classes: Sequence[ClassRef]
    parents: csr_array

    @classmethod
    def of(cls, store: KnowledgeStore, query: StrPath = "hierarchy") -> ClassGraph:
        """See `KnowledgeStore.to_dgl`. A row without a parent gives a node and no edge."""
        store = store.snapshot()
        result = store.query(query)
        if not {"child", "parent"} <= set(result.columns):
            raise KgzslError(
                "A graph query must select ?child and ?parent. See queries/hierarchy.rq."
            )
        pairs = {(row["child"], row["parent"]) for row in result}
        iris = sorted({iri for pair in pairs for iri in pair} - {None})
        index = {iri: position for position, iri in enumerate(iris)}
        links = sorted((index[a], index[b]) for a, b in pairs if a and b and a != b)
        ends = np.array(links, dtype=np.int64).reshape(-1, 2).T
        parents = csr_array((np.ones(len(links), bool), tuple(ends)), shape=(len(iris),) * 2)
        return cls(store.classes.refs([NamedNode(iri) for iri in iris]), parents)

    def parent_ids(self) -> dict[int, list[int]]:
        """The parents of each node that has any."""
        children, parents = self.parents.nonzero()
        return grouped(zip(children.tolist(), parents.tolist(), strict=True))

    def to_dgl(self) -> dgl.DGLGraph:
        edges = tuple(ends.tolist() for ends in self.parents.nonzero())
        graph = import_dgl("to_dgl()").graph(edges, num_nodes=len(self.classes))
        graph.classes = self.classes
        return graph
