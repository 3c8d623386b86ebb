"""Read RDF files again when another adds to them, so that no order of loading matters."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache

from pyoxigraph import NamedNode, Quad, Store, Triple

from kgzsl._util.progress import log
from kgzsl._util.traversal import reachable
from kgzsl.sources.files import load_kind
from kgzsl.sources.rdf.interpreting import Interpretation, unmined
from kgzsl.sources.rdf.vocabulary import Vocabulary, declared_properties
from kgzsl.store import KnowledgeStore, Transaction
from kgzsl.store.transaction import derived_graph


class Rereading:
    """Make one before the graphs in `changing` are written or removed, and `interpret` after."""

    def __init__(self, transaction: Transaction, changing: Collection[NamedNode]) -> None:
        self._transaction = transaction
        files = self._files()
        self._properties = declared_properties(transaction, files)
        self._others = files.keys() - {*changing}
        self._affected = self._sharing(files.keys() & {*changing})

    def interpret(
        self, new: Mapping[NamedNode, str], text: bool = True
    ) -> dict[NamedNode, Interpretation]:
        """What follows from the `new` graphs, given with their names.

        The derived graphs of the other files that the change bears on are brought up to date.
        """
        db, files = self._transaction.db, self._files()
        vocabulary = Vocabulary(self._transaction, {*files, *new})
        is_alike = vocabulary.properties == self._properties
        affected = self._affected | self._sharing(new) if is_alike else self._others
        names = {graph: files[graph] for graph in affected if graph in files} | dict(new)
        read = {
            graph: Interpretation(vocabulary, name, graph, _triples(db, graph))
            for graph, name in names.items()
        }
        for graph, interpretation in read.items():
            interpretation.finish(text if graph in new else Quad(*unmined(graph)) not in db)
        for graph in sorted(names.keys() - new.keys(), key=str):
            again = read.pop(graph)
            self._transaction.replace(derived_graph(graph), again.derived)
            if again.counts.classes:
                log.info("Read %s again. It has %s.", names[graph], again.counts)
        return read

    def _files(self) -> dict[NamedNode, str]:
        rows = self._transaction.select("store/run-sources")
        return {r["source"]: r["name"].value for r in rows if load_kind(r["source"]) == "rdf"}

    def _sharing(self, graphs: Iterable[NamedNode]) -> set[NamedNode]:
        """The other files that speak of the same resources as `graphs`, or as one that does."""
        select = self._transaction.select

        @cache
        def size(graph: NamedNode) -> int:
            return sum(int(row["triples"].value) for row in select("store/size", graph=graph))

        def overlap(*pair: NamedNode) -> bool:
            smaller, larger = sorted(pair, key=size)
            return any(select("store/overlap", graph=smaller, other=larger))

        def sharing(graph: NamedNode) -> list[NamedNode]:
            return [other for other in self._others - {graph} if overlap(graph, other)]

        return reachable(graphs, sharing) & self._others


def remove_sources(store: KnowledgeStore, graphs: Collection[NamedNode]) -> None:
    """Remove sources, with what they added to the reading of the files that stay."""
    with store.write() as transaction:
        rereading = Rereading(transaction, graphs)
        for graph in graphs:
            transaction.remove(graph)
        rereading.interpret({})


def _triples(db: Store, graph: NamedNode) -> Iterator[Triple]:
    return (quad.triple for quad in db.quads_for_pattern(None, None, None, graph))
