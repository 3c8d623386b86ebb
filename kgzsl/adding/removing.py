"""Remove sources and runs, and bring the current run up to date."""

from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import log
from kgzsl.adding.following import Follower
from kgzsl.sources.mentions import stored_mentions
from kgzsl.store import KnowledgeStore, Run
from kgzsl.store.removal import is_added, to_remove
from kgzsl.store.staleness import digests


def remove(store: KnowledgeStore, *names: str, run: str | Run | None = None) -> list[str]:
    """Remove sources or runs by the names that `info` shows, and return the names of all that went.

    A class's name stands for all that `add` was given for it. The latest run, or `run`, forgets
    what it used of them, so this undoes `add`.
    """
    if all(graph.kind == "run" for graph in to_remove(store, names)):
        return store.remove(*names)
    with store.staged() as draft:
        graphs = to_remove(draft, names)
        if runs := [graph.iri for graph in graphs if graph.kind == "run"]:
            draft.remove(*runs)
        sources = [graph.iri for graph in graphs if graph.kind != "run"]
        follower = Follower.of(draft, run)
        draft.remove(*sources)
        if stored_mentions(draft):
            from kgzsl.sources.rematching import rematch  # which imports the readers

            rematch(draft)
        if follower and _has_lost(follower.run, Run(draft, follower.run, quiet=True)):
            try:
                follower.follow(withdrawn=_withdrawn(follower.run, draft, sources))
            except KgzslError as error:
                log.warning("The run %s is now stale. %s", follower.run.name, error)
    return [graph.name for graph in graphs]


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
