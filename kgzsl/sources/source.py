"""Save a source: its own triples in one graph, and what is derived from them in a second."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from pathlib import Path

from pyoxigraph import BlankNode, NamedNode, Triple

from kgzsl._util.errors import some
from kgzsl._util.progress import log
from kgzsl.sources.files import LoadedFile, earlier_load, loaded_files
from kgzsl.sources.mentions import stored_mentions
from kgzsl.sources.naming import naming_triples
from kgzsl.sources.statements import LABELS, english_texts, having
from kgzsl.sources.text import plural_triples, text_triples
from kgzsl.store import KnowledgeStore, Transaction
from kgzsl.store.origins import file_graph, file_iri, is_base, pathless, place_triple
from kgzsl.store.transaction import derived_graph, provenance
from kgzsl.store.triple_set import collected
from kgzsl.store.vocab import KG, PROV, RDF, local_name

_MOST_NAMED = 100_000  # lost classes whose labels are held in memory, to list the first few


@dataclass(frozen=True)
class Source:
    """Triples to load. A later source with the same `graph` replaces them.

    `described` limits the analysis of text to these resources. A source with a `kind` is from
    a `file`, and gets its graph from `located`. `former` is the graph of its earlier load.
    `ratings` are more triples, of any number: they are read once, and nothing is derived from them.
    """

    name: str
    graph: NamedNode
    triples: Collection[Triple]
    origins: Sequence[NamedNode] = ()
    described: Collection[NamedNode] | None = None
    kind: str = ""
    file: Path | None = None
    former: NamedNode | None = None
    ratings: Iterable[Triple] = ()

    def about(self) -> list[Triple]:
        place = [place_triple(self.graph, self.file)] if self.file else []
        return [*provenance(self.graph, KG.Source, self.name, self.origins), *place]


def file_source(kind: str, path: Path, triples: Collection[Triple]) -> Source:
    """A source that is identified by its file, so that two files of one name stay apart."""
    file = path.resolve()
    return Source(
        path.name, file_graph(kind, file), triples, [file_iri(file)], kind=kind, file=file
    )


def located(store: KnowledgeStore, source: Source) -> Source:
    """A file's source with the graph of its earlier load, or else with one that is free."""
    if not source.kind or not source.file or source.former:
        return source
    earlier = earlier_load(store, source.kind, source.file, source.triples)
    former = next(iter(earlier.graphs.values())) if earlier else None
    usual = file_graph(source.kind, source.file)
    graph = pathless(former) if former else free_graph(usual, set(map(pathless, store.graphs())))
    origins = [origin_of(store, source.file, earlier)]
    return replace(source, graph=graph, origins=origins, former=former)


def free_graph(usual: NamedNode, taken: Container[NamedNode]) -> NamedNode:
    numbered = (NamedNode(f"{usual.value}-{number}") for number in count(2))
    return next(graph for graph in chain([usual], numbered) if graph not in taken)


def origin_of(store: KnowledgeStore, file: Path, earlier: LoadedFile | None) -> NamedNode:
    """A file's IRI. It stays as it was where the IRIs of resources were resolved against it."""
    origin = file_iri(file, store.home.parent)
    if earlier and earlier.origin != origin:
        held = (triple for graph in earlier.graphs.values() for triple in store.stream(graph))
        return earlier.origin if is_base(earlier.origin, held) else origin
    return origin


def warn_of_namesakes(store: KnowledgeStore, kind: str, file: Path) -> None:
    """Say that a file is loaded beside others of its name."""
    others = [graph for one in loaded_files(store, kind, file) for graph in one.graphs.values()]
    if others:
        log.warning(
            "Another file called %s stays in the store. If this one is to take its place, run "
            "`kgzsl remove %s`.",
            file.name,
            others[0].value,
        )


def save(store: KnowledgeStore, source: Source, text: bool = True) -> None:
    """Replace a source's graphs. With `text=False`, its names and descriptions are not analysed."""
    source = located(store, source)
    derived = derive(source, text)
    triples = collected(chain(source.triples, source.about(), source.ratings))
    if source.file and not source.former:
        warn_of_namesakes(store, source.kind, source.file)
    with write_classes(store, source.graph) as transaction:
        notice = write(transaction, source, triples, derived)
    if notice:
        log.warning("%s", notice)


@contextmanager
def write_classes(store: KnowledgeStore, matched: NamedNode | None = None) -> Iterator[Transaction]:
    """A write that may change the classes. Within it, the stored tables are matched to them again.

    `matched` is a source that has just been matched.
    """
    if not stored_mentions(store).keys() - {matched}:
        with store.write() as transaction:
            yield transaction
        return
    from kgzsl.sources.rematching import rematch  # it imports the readers, which import this

    with store.staged() as draft:
        with draft.write() as transaction:
            yield transaction
        rematch(draft, but=matched)


def write(
    transaction: Transaction, source: Source, triples: Iterable[Triple], derived: Iterable[Triple]
) -> str | None:
    """Write a source's two graphs, and say what they replaced, if anything."""
    if source.former and source.former != source.graph:
        transaction.rename(source.former, source.graph)
    removed = transaction.replace(source.graph, triples)
    underived = transaction.replace(derived_graph(source.graph), derived)
    return replaced_notice(source, removed, underived)


def replaced_notice(source: Source, removed: Set[Triple], underived: Set[Triple]) -> str | None:
    """What a write took from a source's own graph and from the derived one, if anything."""
    if not removed:
        return None
    notice = f"Replaced the earlier {source.name}."
    # Blank nodes are new in each load, so their triples only seem to go.
    if lost := sum(t.subject != source.graph and BlankNode not in map(type, t) for t in removed):
        notice += f" {lost:,} of its triples are gone."
    gone = (node for node, _, kind in having(underived, {RDF.type}) if kind == KG.Class)
    if named := set(islice(gone, _MOST_NAMED)):
        labels = english_texts((t for t in chain(removed, underived) if t.subject in named), LABELS)
        names = sorted(min(labels.get(node, [local_name(node)])) for node in named)
        notice += f" It no longer has these classes: {some(chain(names, gone))}"
    return notice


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
