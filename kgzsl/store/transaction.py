"""Change a draft of the store, one named graph at a time."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from kgzsl.store.arrays import write_arrays
from kgzsl.store.origins import renamed
from kgzsl.store.queries import Queries
from kgzsl.store.triple_set import TripleSet, collected
from kgzsl.store.vocab import KG, PROV, RDF, XSD, Term

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Each write adds table files that every read must search, until they are merged. A large store
# leaves the merging to RocksDB, which does it less often.
_MANY_TRIPLES = 2000
_MANY_TABLES = 120
_QUICK_TO_MERGE = 2**27  # bytes
_PART = 40_000  # triples that are written together, in about 100 MB; more are no quicker


class Transaction:
    """The changes of one write. Get one from `KnowledgeStore.write`.

    The database's default graph is kept as the merge of the named graphs, without what edits
    override. Oxigraph's own union would count a triple once for each graph that holds it.
    """

    def __init__(self, draft: Path, queries: Queries) -> None:
        self._tables = [table.stat().st_size for table in draft.glob("rdf/*.sst")]
        self._added = 0
        self._db = ox.Store(draft / "rdf")
        self._arrays = draft / "arrays"
        self._queries = queries
        self._pool = ThreadPoolExecutor(4)
        self._loading: dict[ox.NamedNode, list[Future[None]]] = {}

    @property
    def db(self) -> ox.Store:
        """The draft with all changes so far, for reading."""
        self._wait()
        return self._db

    def select(self, name: str, /, **bindings: Term) -> ox.QuerySolutions:
        """Run a saved SELECT query on the draft."""
        return self._queries.select(self.db, name, **bindings)

    def replace(self, graph: ox.NamedNode, triples: Iterable[ox.Triple]) -> Set[ox.Triple]:
        """Make `triples` the content of `graph`, and return the triples that it no longer has.

        A `TripleSet` is written a part at a time, and so may be larger than memory.
        """
        new = triples if isinstance(triples, TripleSet) else set(triples)
        if graph in self._loading or self._db.contains_named_graph(graph):
            self._wait()
        is_emptied = not new
        held = (quad.triple for quad in self._db.quads_for_pattern(None, None, None, graph))
        if isinstance(new, set):
            removed = collected(_unmatched(held, new))
            added: Set[ox.Triple] = new
        else:
            old = collected(held)
            removed, added = old - new, new - old if old else new
        self._remove(graph, removed)
        if isinstance(added, TripleSet):
            self._add_in_parts(graph, added)
        else:
            self._add(graph, added)
        if is_emptied:
            self._db.remove_graph(graph)
        return removed

    def graphs(self) -> list[ox.NamedNode]:
        self._wait()
        return [name for name in self._db.named_graphs() if isinstance(name, ox.NamedNode)]

    def triples(self, graph: ox.NamedNode) -> list[ox.Triple]:
        return [quad.triple for quad in self.quads(None, None, None, graph)]

    def quads(self, subject: Any, link: Any, value: Any = None, graph: Any = None) -> list[ox.Quad]:
        """Those that the draft now has, where None matches anything."""
        self._wait()
        return list(self._db.quads_for_pattern(subject, link, value, graph))

    def show(self, triple: ox.Triple, is_shown: bool) -> None:
        """Put a triple of a named graph into the merge, or keep it out."""
        if (ox.Quad(*triple) in self._db) != is_shown:
            (self._db.add if is_shown else self._db.remove)(ox.Quad(*triple))

    def rename(self, old: ox.NamedNode, new: ox.NamedNode) -> None:
        """Give a source another IRI, also in the runs that were derived from it."""
        names = {old: new, derived_graph(old): derived_graph(new)}
        self._wait()
        users = self._db.quads_for_pattern(None, PROV.wasDerivedFrom, old)
        for graph in {old, *(quad.graph_name for quad in users)}:
            if isinstance(graph, ox.NamedNode):
                triples = renamed(self.replace(graph, []), lambda node: names.get(node, node))
                self.replace(names.get(graph, graph), triples)

    def remove(self, graph: ox.NamedNode) -> None:
        """Remove `graph`, and the graph that was derived from it."""
        self.replace(graph, [])
        self.replace(derived_graph(graph), [])

    def save_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> ox.Literal:
        """Save arrays. They are kept while a `kg:arrays` triple has the returned object."""
        return ox.Literal(write_arrays(self._arrays, arrays))

    def finish(self) -> None:
        """Drop the arrays that nothing refers to, and write the database out."""
        self._wait()
        used = {row["file"].value for row in self.select("store/arrays")}
        for path in self._arrays.iterdir():
            if path.name not in used:
                path.unlink()
        self._db.flush()
        is_scattered = self._added > _MANY_TRIPLES or len(self._tables) > _MANY_TABLES
        if is_scattered and 0 < sum(self._tables) < _QUICK_TO_MERGE:
            self._db.optimize()

    def close(self) -> None:
        self._pool.shutdown()
        self._loading.clear()
        del self._db  # Oxigraph closes a database when it is dropped

    def _remove(self, graph: ox.NamedNode, triples: Iterable[ox.Triple]) -> None:
        for count, (s, p, o) in enumerate(triples, 1):
            self._db.remove(ox.Quad(s, p, o, graph))
            # Asked for the integer 255, Oxigraph 0.5 also gives those up to 510.
            holders = (quad for quad in self._db.quads_for_pattern(s, p, o) if quad.object == o)
            if all(isinstance(quad.graph_name, ox.DefaultGraph) for quad in holders):
                self._db.remove(ox.Quad(s, p, o))
            if count % _PART == 0:  # RocksDB would hold a gigabyte of removals
                self._db.flush()

    def _add_in_parts(self, graph: ox.NamedNode, triples: TripleSet) -> None:
        for part in triples.parts(_PART):
            self._wait()
            self._add(graph, part)
        if len(triples) > _PART:  # every read would search the files of each part
            self.db.optimize()

    def _add(self, graph: ox.NamedNode, triples: Collection[ox.Triple]) -> None:
        """Oxigraph parses text faster than Python builds quads, and lets Python go on meanwhile."""
        self._added += len(triples)
        syntax = ox.RdfFormat.N_TRIPLES
        text = ox.serialize(triples, format=syntax)
        if not text or b"_:" in text:  # the parser would rename blank nodes
            self._db.bulk_extend(
                ox.Quad(s, p, o, name) for s, p, o in triples for name in (graph, None)
            )
            return
        self._loading[graph] = [
            self._pool.submit(self._db.bulk_load, text, syntax, to_graph=name, lenient=True)
            for name in (graph, None)
        ]

    def _wait(self) -> None:
        while self._loading:
            for load in self._loading.popitem()[1]:
                load.result()


def _unmatched(old: Iterable[ox.Triple], new: set[ox.Triple]) -> Iterator[ox.Triple]:
    """The `old` triples that `new` lacks. The others are taken out of `new`."""
    for triple in old:
        if triple in new:
            new.remove(triple)
        else:
            yield triple


def derived_graph(graph: ox.NamedNode) -> ox.NamedNode:
    """The graph of what kgzsl works out from a source when it loads it."""
    return ox.NamedNode(f"{graph.value}/derived")


def provenance(
    graph: ox.NamedNode,
    kind: ox.NamedNode,
    name: str,
    origins: Iterable[ox.NamedNode] = (),
    made: ox.Literal | None = None,
) -> list[ox.Triple]:
    """The triples with which a graph says what it is, where it is from, and when it was made."""
    now = ox.Literal(datetime.now(UTC).isoformat(), datatype=XSD.dateTime)
    return [
        ox.Triple(graph, RDF.type, kind),
        ox.Triple(graph, KG.name, ox.Literal(name)),
        ox.Triple(graph, PROV.generatedAtTime, made or now),
        *(ox.Triple(graph, PROV.wasDerivedFrom, origin) for origin in origins),
    ]
