"""Find where the store knows too little to classify by."""

from dataclasses import dataclass

from pyoxigraph import NamedNode

from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.facts import class_facts
from kgzsl.store.vocab import is_synset

# The cosine from which two classifiers swap a quarter of their photos; see docs/correcting.md.
INDISTINCT = 0.93


@dataclass(frozen=True)
class Pair:
    """Two classes that a run cannot tell apart."""

    one: ClassRef
    other: ClassRef
    similarity: float

    def __str__(self) -> str:
        return f"{self.one.label} and {self.other.label} ({self.similarity:.3f})"

    def to_dict(self) -> dict[str, object]:
        classes = [self.one.to_dict(), self.other.to_dict()]
        return {"classes": classes, "similarity": self.similarity}


def without_looks(store: KnowledgeStore, run: Run | None) -> list[ClassRef]:
    """The run's classes, or else the store's, with no photo and no word on their looks."""
    shown = {row["class"] for row in store.select("learn/example-photos")}
    nodes = _specific(store) - shown
    if run:
        nodes &= {*run.unseen}
    store.classes.lookups.expect(nodes)
    bare = [node for node in nodes if not _has_looks(store, node)]
    return sorted(store.classes.refs(bare), key=str)


def indistinct_pairs(run: Run) -> list[Pair]:
    """The most alike first. Equivalents are meant to be the same."""
    classes, specific = run.store.classes, _specific(run.store) | {*run.seen}
    rows = run.store.select("checks/look-alikes", run=run.node)
    pairs = [
        Pair(classes.ref(one), classes.ref(other), float(similarity.value))
        for _, one, other, similarity in rows
        if float(similarity.value) >= INDISTINCT
        if {one, other} <= specific and other not in classes.identities(one)
    ]
    return sorted(pairs, key=lambda pair: (-pair.similarity, str(pair)))


def _specific(store: KnowledgeStore) -> set[NamedNode]:
    """A category is known by its members. Not so in WordNet, where the lion has only a few."""
    links = list(store.select("hierarchy"))
    categories = {parent for child, parent in links if parent != child}
    return {child for child, _ in links if child not in categories or is_synset(child)}


def _has_looks(store: KnowledgeStore, node: NamedNode) -> bool:
    known = class_facts(store.classes, node)
    return bool(known.looks or known.attributes)
