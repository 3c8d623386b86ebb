"""The part of the hierarchy that joins a class to its impressive seen classes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyoxigraph import NamedNode

from kgzsl.explain.taxonomy import Taxonomy
from kgzsl.store import KnowledgeStore


@dataclass(frozen=True)
class Branch:
    """A line of an indented tree."""

    node: NamedNode
    depth: int
    skipped: int  # classes between this one and the one that it hangs from


class Trees:
    def __init__(self, store: KnowledgeStore) -> None:
        self._classes = store.classes
        self._taxonomy = Taxonomy(store)

    def around(self, unseen: NamedNode, seen: Sequence[NamedNode]) -> list[Branch]:
        """These classes and those where their lines meet, from the top down."""
        parents = self._parents(unseen, seen)
        members = [unseen, *seen]
        children = defaultdict(list)
        for child, parent in parents.items():
            children[parent].append(child)

        def branches(node: NamedNode, depth: int, skipped: int) -> Iterator[Branch]:
            below = children[node]
            if depth and len(below) == 1 and node not in members and below != [unseen]:
                yield from branches(below[0], depth, skipped + 1)
                return
            yield Branch(node, depth, skipped)
            for child in below:
                yield from branches(child, depth + 1, 0)

        tops = dict.fromkeys(n for n in [*parents.values(), *members] if n not in parents)
        return [branch for top in tops for branch in branches(top, 0, 0)]

    def _parents(self, unseen: NamedNode, seen: Sequence[NamedNode]) -> dict[NamedNode, NamedNode]:
        """One parent for each class on the way to where `unseen` meets each of `seen`."""
        parents: dict[NamedNode, NamedNode] = {}
        meetings = {n: found[1] for n in seen if (found := self._taxonomy.relation(unseen, n))}
        climbs = [(start, top) for node, top in meetings.items() for start in (unseen, node)]
        climbs += [(unseen, parent) for parent in self._classes.parents(unseen)]
        for child, top in climbs:
            for triple in self._classes.ancestors(child)[top]:
                parent = next(n for n, t in self._classes.parents(child).items() if t == triple)
                if child not in self._classes.ancestors(parent):  # RDF can hold cycles
                    parents.setdefault(child, parent)
                child = parent
        return parents
