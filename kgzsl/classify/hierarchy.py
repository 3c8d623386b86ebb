"""The whole class hierarchy in memory, for questions about thousands of classes at once."""

from collections.abc import Iterable, Set

from pyoxigraph import NamedNode

from kgzsl._util.traversal import grouped, reachable
from kgzsl.store import KnowledgeStore


class Hierarchy:
    """Equivalent classes lie above and below each other, so each counts for the other."""

    def __init__(self, store: KnowledgeStore) -> None:
        rows = ((row["child"], row["parent"]) for row in store.select("hierarchy"))
        links = sorted({(child, parent) for child, parent in rows if parent}, key=str)
        same = [(row["one"], row["other"]) for row in store.select("store/equivalent-classes")]
        same += [(other, one) for one, other in same]
        self.parents = grouped(links)
        self.children = grouped((parent, child) for child, parent in links)
        self._up = grouped([*links, *same])
        self._down = grouped((parent, child) for child, parent in [*links, *same])
        self._lineages: dict[NamedNode, Set[NamedNode]] = {}

    def lineage(self, node: NamedNode) -> Set[NamedNode]:
        """A class and its ancestors, which are worked out once."""
        if node not in self._lineages:
            self._lineages[node] = self.above([node])
        return self._lineages[node]

    def above(self, nodes: Iterable[NamedNode]) -> set[NamedNode]:
        """`nodes` and their ancestors."""
        return reachable(nodes, self._up.get)

    def below(self, nodes: Iterable[NamedNode]) -> set[NamedNode]:
        """`nodes` and their descendants."""
        return reachable(nodes, self._down.get)
