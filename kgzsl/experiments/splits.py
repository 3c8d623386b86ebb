"""Derive X-ZSL's splits (its Section 5.1.1) from the hierarchy, or take one from two lists."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from kgzsl import defaults
from kgzsl._util.errors import KgzslError
from kgzsl.encoders.backbones import full_name, trained_wnids
from kgzsl.learn.split import head_classes, listed
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.class_lists import ClassList
from kgzsl.store.splits import read_split, save_split

Link = tuple[ClassRef, ClassRef]  # a seen class, and an unseen parent or child of it


@dataclass(frozen=True)
class Split:
    """A split that was stored."""

    name: str
    seen: list[ClassRef]
    unseen: list[ClassRef]

    def __repr__(self) -> str:
        return f"Split {self.name}: {len(self.seen):,} seen and {len(self.unseen):,} unseen classes"


def listed_split(store: KnowledgeStore, name: str, seen: ClassList, unseen: ClassList) -> Split:
    """Store the split that two files or lists of classes give."""
    return _stored(store, name, listed(store, seen), listed(store, unseen))


def one_hop_split(
    store: KnowledgeStore,
    name: str = "one-hop",
    *,
    seen: ClassList | None = None,
    among: ClassList | None = None,
    backbone: str = defaults.PAPERS_BACKBONE,
) -> Split:
    """Store the split whose unseen classes are the parents and children of the seen ones.

    `seen` defaults to the classes that the `backbone` was trained on, and those are never unseen.
    `among` limits the unseen classes, as to those that have photos.
    """
    seen_classes, links = _links(store, seen, among, backbone)
    return _stored(store, name, seen_classes, {unseen for _, unseen in links})


def dense_split(
    store: KnowledgeStore,
    name: str = "dense",
    *,
    seen: ClassList | None = None,
    among: ClassList | None = None,
    backbone: str = defaults.PAPERS_BACKBONE,
    neighbours: int = 3,
) -> Split:
    """Store the densely connected part of the one-hop split, which the paper calls ImageNet*.

    It has each class with at least that many `neighbours` on the other side, and those neighbours.
    Asking it of every class, as the paper's wording does, leaves nothing of a tree.
    """
    _, links = _links(store, seen, among, backbone)
    degree = Counter(ref for link in links for ref in link)
    dense = [link for link in links if max(degree[ref] for ref in link) >= neighbours]
    if not dense:
        raise KgzslError(f"No class has {neighbours} such neighbours. Lower --neighbours.")
    return _stored(store, name, *map(set, zip(*dense, strict=True)))


DERIVED = {"one-hop": one_hop_split, "dense": dense_split}


def _links(
    store: KnowledgeStore, seen: ClassList | None, among: ClassList | None, backbone: str
) -> tuple[set[ClassRef], set[Link]]:
    head = set(map(store.classes.ref, head_classes(store, trained_wnids(full_name(backbone)))))
    chosen = head if seen is None else listed(store, seen)
    if not chosen:
        raise KgzslError(
            f"The store has no seen class of {backbone}. Load WordNet, or list some in --seen."
        )
    barred = store.classes.with_equivalents([ref.node for ref in chosen | head])
    edges = [(row["child"], row["parent"]) for row in store.select("hierarchy") if row["parent"]]
    nodes = {ref.node: ref for ref in chosen}
    pairs = [(a, b) for edge in edges for a, b in (edge, edge[::-1]) if a in nodes]
    links = {(nodes[a], store.classes.ref(b)) for a, b in pairs if b not in barred}
    allowed = None if among is None else listed(store, among)
    return chosen, {(a, b) for a, b in links if allowed is None or b in allowed}


def _stored(
    store: KnowledgeStore, name: str, seen: Collection[ClassRef], unseen: Collection[ClassRef]
) -> Split:
    save_split(store, name, seen, unseen)
    return Split(name, *read_split(store, name))
