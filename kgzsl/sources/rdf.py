"""Load RDF files in any syntax that Oxigraph reads, OWL ontologies, and a store's own export."""

import codecs
import gzip
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from xml.parsers import expat

import pyoxigraph as ox

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.sources import owl
from kgzsl.sources.source import LoadReport, Source, derive, file_source
from kgzsl.store import KnowledgeStore
from kgzsl.store.export import restore_arrays, source_digest
from kgzsl.store.syntax import is_gzipped, syntax_of
from kgzsl.store.transaction import derived_graph, provenance
from kgzsl.store.vocab import KG, RDF

MAX_UNPACKED = 2**30
MAX_ENTITY = 10_000  # bytes; ontologies use XML entities for namespaces

# The name of an XML document's root. Turtle's `<urn:a>` is no tag, since a root has attributes.
_XML_ROOT = re.compile(rb"<(?:[\w.-]+:)?([\w.-]+)\s")
_XML_START = re.compile(rb"\s*<(?:[?!]|[\w:.-]+\s)")
_XML_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_XML_ENTITY = re.compile(rb"<!ENTITY[\s%]*([^\s<]+)([^<]*)")


@dataclass(frozen=True)
class _Graph:
    """A graph to store. `about` is its provenance, unless it came with its own.

    `derived` is what an export holds for it, provided that the graph was not edited since.
    """

    source: Source
    file: Path
    about: list[ox.Triple]
    derived: set[ox.Triple] | None


def load_rdf(store: KnowledgeStore, *paths: StrPath, format: str | None = None) -> list[LoadReport]:
    """Load RDF or OWL files, plain or gzipped: all of them, or none if one is broken.

    Each file becomes one source, and so does each named graph in it. Loading one again
    replaces it. The graphs of an export come back as the sources and runs that they were.
    """
    graphs = [graph for path in paths for graph in _graphs(Path(path), format)]
    reports = [LoadReport(graph.source.name, len(graph.source.triples)) for graph in graphs]
    derived = [
        _derive(graph.source, report.notes) if graph.derived is None else graph.derived
        for graph, report in zip(graphs, reports, strict=True)
    ]
    with store.write() as transaction:
        for graph, extra, report in zip(graphs, derived, reports, strict=True):
            triples = restore_arrays(transaction, graph.source.triples, graph.file, report.notes)
            transaction.replace(graph.source.graph, [*triples, *graph.about])
            transaction.replace(derived_graph(graph.source.graph), extra)
    return reports


def _derive(source: Source, notes: list[str]) -> set[ox.Triple]:
    entailed, skipped = owl.entailed(source.name, source.triples)
    if entailed or skipped:
        count = sum(triple.predicate == KG.hasAttribute for triple in entailed)
        notes.append(f"Restrictions gave {count:,} attributes. {skipped:,} expressions gave none.")
    return entailed.union(derive(replace(source, triples={*source.triples, *entailed})))


def parse_file(path: Path, format: str | None = None) -> list[ox.Quad]:
    """The quads of a file, with relative IRIs resolved against its location."""
    content = _content(path)
    if not _XML_START.match(content):
        plain_name = path.name.lower().removesuffix(".gz")
        format = format or ("ttl" if plain_name.endswith(".owl") else None)
    elif (root := _XML_ROOT.search(_XML_COMMENT.sub(b"", content))) and (
        root[1] == b"Ontology" and b"ontologyIRI" in content
    ):
        return owl.parse_owl_xml(path, content)
    syntax = syntax_of(path, format)
    try:
        if syntax == ox.RdfFormat.RDF_XML:  # Oxigraph takes a cut document for a whole one
            _limit_entities(path, content)
            expat.ParserCreate().Parse(content, True)
        quads = ox.parse(content, syntax, base_iri=path.resolve().as_uri(), rename_blank_nodes=True)
        if parsed := list(quads):
            return parsed
    except (SyntaxError, expat.ExpatError) as error:
        raise KgzslError(
            f"{path} is not valid {syntax.name}: {error.args[0]}. "
            "Correct it and save it as UTF-8, or name its syntax with --format."
        ) from error
    raise KgzslError(f"{path} holds no triples when read as {syntax.name}. Check that it is RDF.")


def _limit_entities(path: Path, content: bytes) -> None:
    """Oxigraph expands every XML entity that is declared, even an unused one, without a limit."""
    sizes: dict[bytes, int] = {}
    for name, value in _XML_ENTITY.findall(content):
        sizes[name] = len(value) + sum(sizes.get(n, 0) for n in re.findall(rb"&([^&;]+);", value))
        if sizes[name] > MAX_ENTITY:
            raise KgzslError(
                f"{path} has an XML entity of more than {MAX_ENTITY:,} bytes. Save it without."
            )


def _content(path: Path) -> bytes:
    try:
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as file:
            # Seeking unpacks the file without keeping it, so a refusal takes no memory.
            if file.seekable() and file.seek(MAX_UNPACKED) and file.read(1):
                raise KgzslError(f"{path} holds more than {MAX_UNPACKED:,} bytes. Split it.")
            if file.seekable():
                file.seek(0)
            return file.read().removeprefix(codecs.BOM_UTF8)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise KgzslError(f"Cannot read {path}: {cause}. Check the path and the file.") from error


def _graphs(path: Path, format: str | None) -> list[_Graph]:
    """The graphs of a file. Those that an export derived from the others go with them."""
    graphs: defaultdict[Any, set[ox.Triple]] = defaultdict(set)
    for quad in parse_file(path, format):
        named = isinstance(quad.graph_name, ox.NamedNode)
        graphs[quad.graph_name if named else None].add(quad.triple)
    derived = {derived_graph(name) for name in graphs if name and _kind(name, graphs[name])}
    return [_graph(path, name, graphs) for name in graphs if name not in derived]


def _kind(graph: ox.NamedNode, triples: set[ox.Triple]) -> ox.NamedNode | None:
    """Whether a graph says that it is a source or a run."""
    return next((k for k in (KG.Source, KG.Run) if ox.Triple(graph, RDF.type, k) in triples), None)


def _graph(path: Path, graph: ox.NamedNode | None, graphs: dict[Any, set[ox.Triple]]) -> _Graph:
    triples = graphs[graph]
    source = file_source("rdf", path, triples)
    kind = graph and _kind(graph, triples)
    if graph:
        own = [triple for triple in triples if kind and triple.subject == graph]
        name = next((str(o.value) for _, p, o in own if p == KG.name), graph.value)
        source = Source(name, graph, triples, () if kind else source.origins)
    stated = {triple.predicate for triple in triples if kind and triple.subject == graph}
    about = provenance(source.graph, kind or KG.Source, source.name, source.origins)
    derived: set[ox.Triple] | None = set() if kind == KG.Run else None
    if kind == KG.Source:
        exported = graphs.get(derived_graph(source.graph), set())
        if (mark := source_digest(source.graph, triples)) in exported:
            derived = exported - {mark}
    return _Graph(source, path, [t for t in about if t.predicate not in stated], derived)
