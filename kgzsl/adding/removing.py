"""Remove sources, runs and classes, and bring the current run up to date."""

from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import log
from kgzsl.adding.corrections import Correction
from kgzsl.adding.following import Follower
from kgzsl.sources.mentions import stored_mentions
from kgzsl.sources.rdf.rereading import remove_sources
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.edits import read_edits, write_edits
from kgzsl.store.keys import identity_key
from kgzsl.store.names import UnknownClassError
from kgzsl.store.removal import UnknownGraphError, added_graph, is_added, named_graphs, to_remove
from kgzsl.store.staleness import digests


def remove(store: KnowledgeStore, *names: str, run: str | Run | None = None) -> list[str]:
    """Remove sources, runs or classes, and return the names of all that went.

    Sources and runs go by the names that `info` shows. A class's name stands for all that `add`
    was given for it, so this undoes `add`. Any other class goes by an edit, which can be undone,
    and its children move up to its parents. The latest run, or `run`, follows.
    """
    graph_names, classes = _sorted_out(store, names)
    if not classes and all(graph.kind == "run" for graph in to_remove(store, graph_names)):
        return store.remove(*graph_names)
    with store.staged() as draft:
        graphs = to_remove(draft, graph_names)
        if runs := [graph.iri for graph in graphs if graph.kind == "run"]:
            draft.remove(*runs)
        follower = Follower.of(draft, run)
        if sources := [graph.iri for graph in graphs if graph.kind != "run"]:
            _remove_sources(draft, sources)
        for ref in classes:
            correction = Correction(draft, ref)
            correction.remove()
            log.info("Edit %d removes %s, and can be undone", correction.save().number, ref)
        if follower and _has_lost(follower.run, Run(draft, follower.run, quiet=True)):
            follower.follow_if_it_can(withdrawn=_withdrawn(follower.run, draft, sources))
    return [graph.name for graph in graphs] + [ref.label for ref in classes]


def _sorted_out(store: KnowledgeStore, names: tuple[str, ...]) -> tuple[list[str], list[ClassRef]]:
    """The names of sources and runs, and the classes that only an edit can remove."""
    graphs, classes = [], []
    for name in names:
        try:
            found = named_graphs(store, name)
            graphs.append(name)
            if identity_key(name) not in map(identity_key, (found[0].name, found[0].iri)):
                log.info(
                    "This takes only the photos of %s. A second removal takes the class.", name
                )
        except UnknownGraphError as no_graph:
            try:
                ref = store.find(name)
            except UnknownClassError as no_class:
                raise KgzslError(f"{no_graph} {no_class}") from None
            if graph := added_graph(store, ref.node):
                graphs.append(graph.value)
            else:
                classes.append(ref)
    return graphs, list(dict.fromkeys(classes))


def _remove_sources(draft: KnowledgeStore, sources: list[str]) -> None:
    """An added class takes its edits with it, or a later class of its name would get them."""
    added = {edit.ref.node for edit in read_edits(draft) if is_added(draft, edit.ref.node)}
    remove_sources(draft, list(map(NamedNode, sources)))
    if gone := {node for node in added if node not in draft.classes and not is_added(draft, node)}:
        kept = [edit for edit in read_edits(draft) if edit.ref.node not in gone]
        with draft.write() as transaction:
            write_edits(transaction, kept)
    if stored_mentions(draft):
        from kgzsl.sources.rematching import rematch  # which imports the readers

        rematch(draft)


def _has_lost(before: Run, after: Run) -> bool:
    """Whether the removal made the run stale, or changed what it is stale for."""
    if not after.stale_sources():
        return False
    return digests(before.knowledge()) != digests(after.knowledge())


def _withdrawn(run: Run, draft: KnowledgeStore, sources: list[str]) -> set[NamedNode]:
    """The classes that only `add` brought into the run, and of which it has nothing left."""
    about = {triple.subject for iri in sources for triple in run.store.triples(NamedNode(iri))}
    shown = {row["class"] for row in draft.select("learn/example-photos")}
    return {
        node
        for node in run.added
        if node in about and node not in shown and not is_added(draft, node)
    }
