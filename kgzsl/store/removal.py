"""Find the graphs that a user means to remove."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError, some
from kgzsl.store.examples import example_sources
from kgzsl.store.keys import identity_key
from kgzsl.store.names import ClassRef
from kgzsl.store.vocab import mint

if TYPE_CHECKING:
    from kgzsl.store.store import GraphInfo, KnowledgeStore

_ADDED = mint("graph", "added").value + ":"


class UnknownGraphError(KgzslError):
    """No source or run has the name."""


def named_graph(known: list[GraphInfo], name: str) -> GraphInfo:
    """The source or run with this IRI or name. An added class's name is matched as `add` does."""
    key = identity_key(name)
    matches = (
        [g for g in known if g.iri == name]
        or [g for g in known if g.name == name]
        or [g for g in known if g.iri.startswith(_ADDED) and identity_key(g.name) == key]
    )
    if not matches:
        names = ", ".join(graph.name for graph in known) or "nothing"
        raise UnknownGraphError(f"The store has no source or run called {name!r}. It has: {names}.")
    if len(matches) > 1:
        raise KgzslError(
            f"{name!r} is ambiguous. Give one of: {', '.join(g.iri for g in matches)}."
        )
    return matches[0]


def named_graphs(store: KnowledgeStore, name: str) -> list[GraphInfo]:
    """The source or run of this name, or else the photos that `add` gave to a class of it."""
    known = store.info()
    shown = [(ref, graph) for ref, graph in _photos(store) if _is_called(store, ref, name)]
    classes = {ref.node for ref, _ in shown}
    has_graph = any(name in (graph.name, graph.iri) for graph in known)
    if len(classes) == 1 and not has_graph and not is_added(store, *classes):
        return [graph for _, graph in shown]
    return [named_graph(known, name)]


def to_remove(store: KnowledgeStore, names: Iterable[str]) -> list[GraphInfo]:
    """The named sources and runs. A class's name stands for all that `add` was given for it."""
    chosen = [graph for name in names for graph in named_graphs(store, name)]
    added = {node for graph in chosen for node in _added_classes(store, graph)}
    chosen += [graph for ref, graph in _photos(store) if ref.node in added]
    for node in added:
        _refuse_orphans(store, node, {graph.iri for graph in chosen})
    return list(dict.fromkeys(chosen))


def added_graph(store: KnowledgeStore, node: NamedNode) -> NamedNode | None:
    """The source in which `add` declared this class."""
    rows = store.select("store/dependents", **{"class": node})
    declaring = (row["source"] for row in rows if not row["child"])
    return next((graph for graph in declaring if graph.value.startswith(_ADDED)), None)


def is_added(store: KnowledgeStore, node: NamedNode) -> bool:
    return added_graph(store, node) is not None


def _photos(store: KnowledgeStore) -> list[tuple[ClassRef, GraphInfo]]:
    classes = {source.graph.value: source.ref for source in example_sources(store)}
    return [(classes[g.iri], g) for g in (store.info() if classes else ()) if g.iri in classes]


def _is_called(store: KnowledgeStore, ref: ClassRef, name: str) -> bool:
    return identity_key(name) in map(identity_key, [ref.label, *store.classes.names(ref.node)])


def _added_classes(store: KnowledgeStore, graph: GraphInfo) -> list[NamedNode]:
    if not graph.iri.startswith(_ADDED):
        return []
    return [row["class"] for row in store.select("store/classes-from", graph=NamedNode(graph.iri))]


def _refuse_orphans(store: KnowledgeStore, node: NamedNode, leaving: set[str]) -> None:
    """A class that stays the parent of another would live on, without its name and parents."""
    rows = store.select("store/dependents", **{"class": node})
    staying = [row for row in rows if row["source"].value not in leaving]
    if staying and all(row["child"] for row in staying):
        names = some(sorted({row["name"].value for row in staying}))
        raise KgzslError(
            f"{store.classes.label(node)} is a parent in {names}. Remove that with it, or first."
        )
