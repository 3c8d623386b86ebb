"""The parts of the hierarchy that are drawn: around a class, and above a photo's guesses."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pyoxigraph import NamedNode

from kgzsl._util.traversal import grouped
from kgzsl.explain.taxonomy import Taxonomy
from kgzsl.store import KnowledgeStore

_STEP = 0.02  # a class that adds less probability to its one drawn child is not worth a line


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
        return _indented(self._parents(unseen, seen), [unseen, *seen], lambda _, c: c == unseen)

    def above(
        self, members: Sequence[NamedNode], probabilities: Mapping[NamedNode, float]
    ) -> list[Branch]:
        """`members`, and the classes above them at which lines meet or the probability grows."""
        members = [node for node in members if node in probabilities]
        parents: dict[NamedNode, NamedNode] = {}

        def preference(parent: NamedNode) -> tuple[bool, float]:
            leads_to_member = any(node in self._classes.ancestors(parent) for node in members)
            return leads_to_member, probabilities[parent]

        for child in members:
            while child not in parents and (options := self._upward(child, probabilities)):
                parents[child] = max(options, key=preference)
                child = parents[child]
        return _indented(parents, members, lambda n, c: probabilities[n] - probabilities[c] > _STEP)

    def _upward(self, child: NamedNode, among: Container[NamedNode]) -> list[NamedNode]:
        parents = (parent for parent in self._classes.parents(child) if parent in among)
        return [p for p in parents if child not in self._classes.ancestors(p)]  # out of any cycle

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


def _indented(
    parents: Mapping[NamedNode, NamedNode],
    members: Sequence[NamedNode],
    matters: Callable[[NamedNode, NamedNode], bool],
) -> list[Branch]:
    """A class with one child is passed over, unless it is a member or `matters` for that child."""
    children = grouped((parent, child) for child, parent in parents.items())

    def branches(node: NamedNode, depth: int, skipped: int) -> Iterator[Branch]:
        below = children.get(node, [])
        if len(below) == 1 and node not in members and not matters(node, below[0]):
            yield from branches(below[0], depth, skipped + 1 if depth else 0)
            return
        yield Branch(node, depth, skipped)
        for child in below:
            yield from branches(child, depth + 1, 0)

    tops = dict.fromkeys(n for n in [*parents.values(), *members] if n not in parents)
    return [branch for top in tops for branch in branches(top, 0, 0)]
