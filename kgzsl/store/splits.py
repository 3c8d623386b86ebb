"""Named splits of the classes into seen and unseen ones, each in a source graph of its own."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl.store.names import ClassRef
from kgzsl.store.transaction import provenance
from kgzsl.store.vocab import KG, RDF, class_id, mint

if TYPE_CHECKING:
    from kgzsl.store.store import KnowledgeStore


def split_names(store: KnowledgeStore) -> list[str]:
    return [row["name"].value for row in store.select("experiments/splits")]


def read_split(store: KnowledgeStore, name: str) -> tuple[list[ClassRef], list[ClassRef]]:
    """The seen and the unseen classes of a stored split, each in the order of their IRIs."""
    if name not in (known := split_names(store)):
        choices = f"The splits are: {', '.join(known)}" if known else "Store one with `kgzsl split`"
        raise KgzslError(f"There is no split called {name!r}. {choices}.")

    def side(link: NamedNode) -> list[ClassRef]:
        rows = store.classes.lookups("store/values", mint("split", name), property=link)
        nodes = sorted((row["value"] for row in rows), key=lambda node: node.value)
        if gone := [class_id(node) for node in nodes if node not in store.classes]:
            raise KgzslError(
                f"The split {name} has {some(gone)}, which the store no longer has. "
                "Load those classes, or store the split again."
            )
        return store.classes.refs(nodes)

    return side(KG.seenClass), side(KG.unseenClass)


def save_split(
    store: KnowledgeStore, name: str, seen: Collection[ClassRef], unseen: Collection[ClassRef]
) -> None:
    """Store a split, in place of any of that name."""
    if not name.strip():
        raise KgzslError("A split's name cannot be blank. Give it one with --name.")
    if not seen or not unseen:
        raise KgzslError(
            f"The split {name} would have no {'unseen' if seen else 'seen'} class. "
            "Give it some of each."
        )
    taken = store.classes.with_equivalents([ref.node for ref in seen])
    if overlap := sorted(str(ref) for ref in unseen if ref.node in taken):
        raise KgzslError(f"{some(overlap)} cannot be both seen and unseen. Keep each in one list.")
    graph, split = mint("graph", "split", name), mint("split", name)
    triples = [
        *provenance(graph, KG.Source, name),
        Triple(split, RDF.type, KG.Split),
        Triple(split, KG.name, Literal(name)),
        *(Triple(split, KG.seenClass, ref.node) for ref in seen),
        *(Triple(split, KG.unseenClass, ref.node) for ref in unseen),
    ]
    if store.exists and name in split_names(store):
        log.warning("Replacing the earlier split %s", name)
    with store.write() as transaction:
        transaction.replace(graph, triples)
