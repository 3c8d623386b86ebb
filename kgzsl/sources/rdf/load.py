"""Load RDF files in any syntax that Oxigraph reads, OWL and OBO, and a store's own export."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import pyoxigraph as ox

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.garbage import seldom_collecting
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl.sources.rdf.importing import Import, Incoming, OnClash
from kgzsl.sources.rdf.interpreting import Interpretation
from kgzsl.sources.rdf.parsing import parse_file
from kgzsl.sources.rdf.rereading import Rereading
from kgzsl.sources.source import replaced_notice, write_classes
from kgzsl.sources.summary import ClassCounts, LoadReport
from kgzsl.store import KnowledgeStore, Transaction
from kgzsl.store.backups import Graphs, by_graph
from kgzsl.store.export import restore_arrays
from kgzsl.store.transaction import derived_graph
from kgzsl.store.triple_set import TripleSet, in_batches

_BATCH = 10_000  # quads that are sorted into their graphs together
_ADVICE = (
    "If another file has them, load that too. If it uses other properties, load a Turtle file "
    "that gives each a <urn:kgzsl:vocab#readAs> of skos:prefLabel, definition or broader."
)


@seldom_collecting()
def load_rdf(
    store: KnowledgeStore,
    *paths: StrPath,
    format: str | None = None,
    on_clash: OnClash = "refuse",
    text: bool = True,
) -> list[LoadReport]:
    """Load RDF, OWL or OBO files, plain or gzipped: all of them, or none if one is broken.

    Each file becomes one source, and so does each named graph in it. Loading one again
    replaces it. The graphs of an export come back as the sources and runs that they were.
    Where the store has another of the same name, `on_clash` is "refuse", "replace" or "keep-both".
    Unless `text` is false, attributes and keywords are mined from the descriptions.
    """
    if on_clash not in get_args(OnClash):
        raise KgzslError(f"on_clash is {on_clash!r}. Give one of: {', '.join(get_args(OnClash))}.")
    graphs, dropped = _plan(store, paths, format, on_clash)
    reports = [LoadReport(g.source.name, len(g.source.triples), [], g.source.graph) for g in graphs]
    notices: list[str | None] = [
        f"Removed {name}: its file no longer has it" for name in dropped.values()
    ]
    with write_classes(store) as transaction:
        changing = [name for g in graphs for name in (g.source.former, g.source.graph) if name]
        rereading = Rereading(transaction, [*dropped, *changing])
        for name in dropped:
            transaction.remove(name)
        removed = [_write(transaction, g, r.notes) for g, r in zip(graphs, reports, strict=True)]
        fresh = {g.source.graph: g.source.name for g in graphs if g.derived is None}
        read = rereading.interpret(fresh, text)
        for graph, lost in zip(graphs, removed, strict=True):
            name = graph.source.graph
            derived = read[name].derived if graph.derived is None else graph.derived
            underived = transaction.replace(derived_graph(name), derived)
            notices.append(replaced_notice(graph.source, lost, underived))
    for notice in filter(None, notices):
        log.warning("%s", notice)
    _warn_of_gaps({fresh[graph]: read[graph] for graph in fresh})
    return [_completed(r, read.get(g.source.graph)) for g, r in zip(graphs, reports, strict=True)]


def _plan(
    store: KnowledgeStore, paths: Iterable[StrPath], format: str | None, on_clash: OnClash
) -> tuple[list[Incoming], dict[ox.NamedNode, str]]:
    def parse(path: Path, base: ox.NamedNode) -> Graphs:
        graphs: defaultdict[Any, TripleSet] = defaultdict(TripleSet)
        for quads in in_batches(parse_file(path, format, base), _BATCH):
            for name, triples in by_graph(quads).items():
                graphs[name].update(triples)
        return dict(graphs)

    plan = Import(store, on_clash)
    for path in {Path(path).resolve(): Path(path) for path in paths}.values():
        plan.add(path, partial(parse, path))
    return list(plan.graphs.values()), plan.dropped


def _write(transaction: Transaction, graph: Incoming, notes: list[str]) -> Set[ox.Triple]:
    """Write a source's own graph, and return the triples that it no longer has."""
    source = graph.source
    if source.former and source.former != source.graph:
        transaction.rename(source.former, source.graph)
    if source.file and isinstance(source.triples, TripleSet):  # only an export has arrays
        triples = source.triples
    else:
        triples = TripleSet(restore_arrays(transaction, source.triples, graph.file, notes))
    triples.update(graph.about)
    return transaction.replace(source.graph, triples)


def _warn_of_gaps(read: Mapping[str, Interpretation]) -> None:
    """The files of one load are one vocabulary, which lacks only what each of them lacks."""
    own = {name: one for name, one in read.items() if one.counts.classes or not one.is_auxiliary}
    if own:
        most = map(max, zip(*(one.counts for one in own.values()), strict=True))
        ClassCounts(*most).warn_of_gaps(some(own), _ADVICE)


def _completed(report: LoadReport, read: Interpretation | None) -> LoadReport:
    if not read:
        return report
    return replace(report, notes=report.notes + read.notes, counts=read.counts, unused=read.unused)
