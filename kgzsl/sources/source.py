"""Save a source: its own triples in one graph, and what is derived from them in a second."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from pyoxigraph import NamedNode, Triple

from kgzsl.sources.naming import naming_triples
from kgzsl.sources.text import plural_triples, text_triples
from kgzsl.store import KnowledgeStore
from kgzsl.store.transaction import derived_graph, provenance
from kgzsl.store.vocab import KG, PROV, mint


@dataclass(frozen=True)
class Source:
    """Triples to load. A later source with the same `graph` replaces them.

    `described` limits the analysis of text to these resources.
    """

    name: str
    graph: NamedNode
    triples: Collection[Triple]
    origins: Sequence[NamedNode] = ()
    described: Collection[NamedNode] | None = None


@dataclass(frozen=True)
class LoadReport:
    """What a load stored, with notes on what it dropped or could not match."""

    name: str
    triples: int
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n  ".join([f"Loaded {self.name}: {self.triples:,} triples", *self.notes])

    __repr__ = __str__


def file_source(kind: str, path: Path, triples: Collection[Triple]) -> Source:
    """A source that is identified by its file, so that two files of one name stay apart."""
    origin = NamedNode(path.resolve().as_uri())
    return Source(path.name, mint("graph", kind, *path.resolve().parts[1:]), triples, [origin])


def save(store: KnowledgeStore, source: Source, text: bool = True) -> None:
    """Replace a source's graphs. With `text=False`, its names and descriptions are not analysed."""
    derived = derive(source, text)
    with store.write() as transaction:
        about = provenance(source.graph, KG.Source, source.name, source.origins)
        transaction.replace(source.graph, chain(source.triples, about))
        transaction.replace(derived_graph(source.graph), derived)


def derive(source: Source, text: bool = True) -> Iterator[Triple]:
    """What kgzsl works out from a source: name keys and, with `text`, plurals and traits.

    The slow part is done at once, and so before a write takes the store's lock.
    """
    triples = source.triples
    return chain(
        [Triple(derived_graph(source.graph), PROV.wasDerivedFrom, source.graph)],
        naming_triples(triples),
        [*plural_triples(triples), *text_triples(triples, source.described)] if text else (),
    )
