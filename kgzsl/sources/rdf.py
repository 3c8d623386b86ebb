"""Load RDF files in any syntax that Oxigraph reads, OWL ontologies, and a store's own export."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args
from xml.parsers import expat

import pyoxigraph as ox

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl.sources import owl
from kgzsl.sources.importing import Import, Incoming, OnClash
from kgzsl.sources.literals import literal
from kgzsl.sources.source import LoadReport, Source, derive, write, write_classes
from kgzsl.store import KnowledgeStore
from kgzsl.store.backups import Graphs, by_graph
from kgzsl.store.export import restore_arrays
from kgzsl.store.origins import file_iri
from kgzsl.store.syntax import is_gzipped, syntax_of
from kgzsl.store.vocab import KG

MAX_UNPACKED = 2**30
MAX_ENTITY = 10_000  # bytes; ontologies use XML entities for namespaces

# The name of an XML document's root. Turtle's `<urn:a>` is no tag, since a root has attributes.
_XML_ROOT = re.compile(rb"<(?:[\w.-]+:)?([\w.-]+)\s")
_XML_START = re.compile(rb"\s*<(?:[?!]|[\w:.-]+\s)")
_XML_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_XML_ENTITY = re.compile(rb"<!ENTITY[\s%]*([^\s<]+)([^<]*)")


def load_rdf(
    store: KnowledgeStore, *paths: StrPath, format: str | None = None, on_clash: OnClash = "refuse"
) -> list[LoadReport]:
    """Load RDF or OWL files, plain or gzipped: all of them, or none if one is broken.

    Each file becomes one source, and so does each named graph in it. Loading one again
    replaces it. The graphs of an export come back as the sources and runs that they were.
    Where the store has another of the same name, `on_clash` is "refuse", "replace" or "keep-both".
    """
    if on_clash not in get_args(OnClash):
        raise KgzslError(f"on_clash is {on_clash!r}. Give one of: {', '.join(get_args(OnClash))}.")
    graphs, dropped = _plan(store, paths, format, on_clash)
    reports = [LoadReport(g.source.name, len(g.source.triples), [], g.source.graph) for g in graphs]
    derived = [
        _derive(graph.source, report.notes) if graph.derived is None else graph.derived
        for graph, report in zip(graphs, reports, strict=True)
    ]
    notices: list[str | None] = [
        f"Removed {name}: its file no longer has it" for name in dropped.values()
    ]
    with write_classes(store) as transaction:
        for name in dropped:
            transaction.remove(name)
        for graph, extra, report in zip(graphs, derived, reports, strict=True):
            triples = restore_arrays(transaction, graph.source.triples, graph.file, report.notes)
            notices.append(write(transaction, graph.source, [*triples, *graph.about], extra))
    for notice in filter(None, notices):
        log.warning("%s", notice)
    return reports


def _plan(
    store: KnowledgeStore, paths: Iterable[StrPath], format: str | None, on_clash: OnClash
) -> tuple[list[Incoming], dict[ox.NamedNode, str]]:
    def parse(path: Path, base: ox.NamedNode) -> Graphs:
        return by_graph(parse_file(path, format, base))

    plan = Import(store, on_clash)
    for path in {Path(path).resolve(): Path(path) for path in paths}.values():
        plan.add(path, partial(parse, path))
    return list(plan.graphs.values()), plan.dropped


def _derive(source: Source, notes: list[str]) -> set[ox.Triple]:
    entailed, skipped = owl.entailed(source.name, source.triples)
    if entailed or skipped:
        count = sum(triple.predicate == KG.hasAttribute for triple in entailed)
        notes.append(f"Restrictions gave {count:,} attributes. {skipped:,} expressions gave none.")
    return entailed.union(derive(replace(source, triples={*source.triples, *entailed})))


def parse_file(
    path: Path, format: str | None = None, base: ox.NamedNode | None = None
) -> list[ox.Quad]:
    """The quads of a file, with relative IRIs resolved against `base`, or else the file's IRI."""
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
        if parsed := _quads(content, syntax, base or file_iri(path.resolve())):
            return parsed
    except (SyntaxError, expat.ExpatError) as error:
        raise KgzslError(
            f"{path} is not valid {syntax.name}: {error.args[0]}. "
            "Correct it and save it as UTF-8, or name its syntax with --format."
        ) from error
    raise KgzslError(f"{path} holds no triples when read as {syntax.name}. Check that it is RDF.")


def _quads(content: bytes, syntax: ox.RdfFormat, base: ox.NamedNode) -> list[ox.Quad]:
    """DBpedia's dumps have literals typed `rdf:langString` with no language, which RDF forbids."""
    parse = partial(ox.parse, content, syntax, base_iri=base.value, rename_blank_nodes=True)
    if b"langString" not in content:
        return list(parse())
    quads = [ox.Quad(s, p, _mended(o), graph) for s, p, o, graph in parse(lenient=True)]
    plain = ox.RdfFormat.N_QUADS  # parsing that finds the other faults that leniency let pass
    return list(ox.parse(ox.serialize(quads, format=plain) or b"", plain))


def _mended(term: Any) -> Any:
    is_untagged = isinstance(term, ox.Literal) and not term.language
    return literal(term.value, None, term.datatype.value) if is_untagged else term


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
