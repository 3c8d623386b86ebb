"""Read what an export holds, and tell whether a new one may take its place."""

import gzip
import hashlib
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from itertools import chain
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl._util.traversal import grouped
from kgzsl.store.origins import pathless, place_triple, without_paths
from kgzsl.store.syntax import is_gzipped
from kgzsl.store.transaction import derived_graph
from kgzsl.store.triple_set import TripleSet, sorted_on_disk
from kgzsl.store.vocab import DCT, KG, PROV, RDF

Graphs = Mapping[Any, Set[ox.Triple]]  # by name; that of the default graph is None

_XML_START = b'<?xml version="1.0" encoding="UTF-8"?>\n<rdf:RDF'


def by_graph(quads: Iterable[ox.Quad]) -> Graphs:
    graphs: defaultdict[Any, set[ox.Triple]] = defaultdict(set)
    for quad in quads:
        graphs[quad.graph_name if isinstance(quad.graph_name, ox.NamedNode) else None].add(
            quad.triple
        )
    return dict(graphs)


def kind_of(graph: ox.NamedNode, triples: Collection[ox.Triple]) -> ox.NamedNode | None:
    """Whether a graph says that it is a source or a run."""
    return next((k for k in (KG.Source, KG.Run) if ox.Triple(graph, RDF.type, k) in triples), None)


def stated(graph: ox.NamedNode, link: ox.NamedNode, triples: Iterable[ox.Triple]) -> Any:
    """One value that a graph gives for itself, or None."""
    return next((t.object for t in triples if t.predicate == link and t.subject == graph), None)


def digest_line(triple: ox.Triple) -> str:
    """A triple as digests take it: without the labels of blank nodes, which each load renews."""
    return " ".join("_" if isinstance(term, ox.BlankNode) else str(term) for term in triple)


def content_digest(triples: Iterable[ox.Triple]) -> str:
    digest, ordered = hashlib.sha256(), sorted_on_disk if isinstance(triples, TripleSet) else sorted
    for number, line in enumerate(ordered(map(digest_line, triples))):
        digest.update((f"\n{line}" if number else line).encode())
    return digest.hexdigest()


def source_digest(graph: ox.NamedNode, triples: Iterable[ox.Triple]) -> ox.Triple:
    """A digest of a source, by which a load tells that what was derived from it still holds."""
    digest = ox.Literal(f"sha256:{content_digest(triples)}")
    return ox.Triple(derived_graph(graph), DCT.source, digest)


def graph_triples(db: ox.Store, graph: ox.NamedNode) -> list[ox.Triple]:
    return [quad.triple for quad in db.quads_for_pattern(None, None, None, graph)]


def array_files(triples: Iterable[ox.Triple]) -> set[str]:
    files = (triple.object for triple in triples if triple.predicate == KG.arrays)
    return {Path(file.value).name for file in files if isinstance(file, ox.Literal)}


class EarlierExport:
    """The file that an export is about to replace."""

    def __init__(
        self, db: ox.Store, graphs: Collection[ox.NamedNode], syntax: ox.RdfFormat
    ) -> None:
        """`graphs` are those of `db` that are to be exported."""
        self._db, self._syntax = db, syntax
        self._new = {pathless(graph): graph for graph in graphs}
        self.arrays: set[str] = set()

    def is_export(self, path: Path) -> bool:
        """Whether the file is an export. It raises for one that holds what would be lost."""
        graphs = self._read(path)
        named = {
            triple.subject
            for name, triples in graphs.items()
            for triple in triples
            if triple.predicate == RDF.type and triple.object in (KG.Source, KG.Run)
            if isinstance(triple.subject, ox.NamedNode) and name in (triple.subject, None)
        }
        if not named:
            return False
        about = grouped((t.subject, t) for g in graphs.values() for t in g if t.subject in named)
        self.arrays = array_files(chain.from_iterable(graphs.values()))
        if cause := self._input(path) or self._edits(graphs, named) or self._losses(about):
            raise KgzslError(f"{path} {cause}. Choose another path, or delete it first.")
        return True

    def _read(self, path: Path) -> Graphs:
        try:
            with gzip.open(path) if is_gzipped(path) else path.open("rb") as file:
                if (
                    self._syntax == ox.RdfFormat.RDF_XML
                    and file.read(len(_XML_START)) != _XML_START
                ):
                    return {}  # it might declare entities, which Oxigraph expands without a limit
                file.seek(0)
                content: Any = file
                return by_graph(ox.parse(content, self._syntax, lenient=True))
        except (SyntaxError, EOFError, gzip.BadGzipFile, zlib.error):
            return {}

    def _input(self, path: Path) -> str | None:
        _, link, place = place_triple(KG.Source, path.resolve())
        origin = ox.NamedNode(path.resolve().as_uri())
        is_loaded = self._has(link, place) or self._has(PROV.wasDerivedFrom, origin)
        return "was loaded into the store as a source" if is_loaded else None

    def _edits(self, graphs: Graphs, named: set[ox.NamedNode]) -> str | None:
        if not self._syntax.supports_datasets:
            return None
        if graphs.keys() - named - set(map(derived_graph, named)) - set(self._new):
            return "holds triples that kgzsl did not write"
        for name in named & graphs.keys():
            triples, marks = graphs[name], graphs.get(derived_graph(name), ())
            if kind_of(name, triples) == KG.Source and source_digest(name, triples) not in marks:
                graph = self._new.get(pathless(name), name)
                held = without_paths(graph, graph_triples(self._db, graph))
                if content_digest(without_paths(name, triples)) != content_digest(held):
                    return "has edits that the store lacks"
        return None

    def _losses(self, about: Mapping[Any, list[ox.Triple]]) -> str | None:
        """A whole backup may follow its store, even where that has since lost a source or run."""
        dropped = sorted(
            getattr(stated(name, KG.name, triples), "value", name.value)
            for name, triples in about.items()
            if pathless(name) not in self._new
            or not all(self._has(KG.arrays, ox.Literal(file)) for file in array_files(triples))
        )
        if not dropped:
            return None
        is_whole = len(self._new) == len(list(self._db.named_graphs()))
        if not is_whole or not any(map(self._is_shared, chain.from_iterable(about.values()))):
            return f"holds {some(dropped)}, which this export would destroy"
        log.warning(
            "The earlier export has %s, which the store has replaced or lost", some(dropped)
        )
        return None

    def _is_shared(self, triple: ox.Triple) -> bool:
        """Whether the store has a graph from the moment or the file that `triple` gives."""
        _, link, value = triple
        return link in (PROV.generatedAtTime, KG.place) and self._has(link, value)

    def _has(self, link: ox.NamedNode, value: Any) -> bool:
        return next(self._db.quads_for_pattern(None, link, value), None) is not None
