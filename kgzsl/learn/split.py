"""Decide which classes are seen and which unseen."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence

import torch
from pyoxigraph import NamedNode
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from kgzsl._util.errors import KgzslError, some
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.class_lists import ClassList, read_class_list
from kgzsl.store.graph import ClassGraph
from kgzsl.store.names import UnknownClassError
from kgzsl.store.vocab import wordnet_node


def listed(store: KnowledgeStore, classes: ClassList) -> set[ClassRef]:
    names = read_class_list(classes) if isinstance(classes, str | os.PathLike) else list(classes)
    try:
        found = set(store.classes.find_all(names))
    except UnknownClassError as error:
        if not isinstance(classes, str | os.PathLike):
            raise
        raise UnknownClassError(
            f"{error} That is a line of {classes}; if it is a title, start it with #."
        ) from error
    if not found:
        raise KgzslError(f"{classes} lists no class. Write one on each line.")
    return found


def head_classes(store: KnowledgeStore, wnids: Sequence[str]) -> dict[NamedNode, int]:
    """The classes of the store that a backbone was trained on, each with its row in the head."""
    synsets = [wordnet_node(wnid) for wnid in wnids]
    store.classes.lookups.expect(filter(None, synsets))
    known = (synset and store.classes.known_as(synset) for synset in synsets)
    return {node: row for row, node in enumerate(known) if node}


def node_ids(graph: ClassGraph, nodes: Collection[NamedNode]) -> Tensor:
    ids = [number for number, ref in enumerate(graph.classes) if ref.node in nodes]
    return torch.tensor(ids, dtype=torch.long)


def unseen_nodes(
    store: KnowledgeStore,
    graph: ClassGraph,
    seen: Collection[NamedNode],
    trained_on: Collection[NamedNode],
    chosen: Collection[ClassRef] | None,
    related_only: bool = True,
) -> Tensor:
    """The `chosen` classes, or else all others, or only those that are related to the seen ones.

    None of them may be seen, or be a class that the backbone was trained on.
    """
    barred = store.classes.with_equivalents([*seen, *trained_on])
    if chosen is None:
        others = _related(store, graph, seen) if related_only else {c.node for c in graph.classes}
        return node_ids(graph, others - barred)
    if overlap := sorted(str(ref) for ref in chosen if ref.node in barred):
        raise KgzslError(
            f"The backbone or the seen classes include {some(overlap)}, so that cannot count "
            "as unseen. Take it out of the unseen classes."
        )
    if missing := set(chosen) - set(graph.classes):
        raise KgzslError(f"The hierarchy query leaves out {some(missing)}. Make it select them.")
    return node_ids(graph, {ref.node for ref in chosen})


def _related(
    store: KnowledgeStore, graph: ClassGraph, seen: Collection[NamedNode]
) -> set[NamedNode]:
    """The classes in one hierarchy with a seen class, or in a table of attributes with all.

    That leaves out the classes of a general graph that was loaded for its facts.
    """
    _, component = connected_components(graph.parents, directed=False)
    inhabited = set(component[node_ids(graph, seen).numpy()])
    related = {
        ref.node for ref, own in zip(graph.classes, component, strict=True) if own in inhabited
    }
    tables = defaultdict(set)
    for row in store.select("learn/annotated"):
        tables[row["source"]].add(row["class"])
    return related.union(*(table for table in tables.values() if table.issuperset(seen)))
