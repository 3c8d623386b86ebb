"""Find each graph of an RDF file its place in the store, so that nothing there is lost unasked."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

import pyoxigraph as ox

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl.sources.files import LoadedFile, earlier_load, is_gone
from kgzsl.sources.source import Source, free_graph, origin_of, warn_of_namesakes
from kgzsl.sources.statements import having
from kgzsl.store import KnowledgeStore
from kgzsl.store.backups import Graphs, array_files, content_digest, kind_of, source_digest, stated
from kgzsl.store.origins import file_graph, file_iri, pathless, renamed, without_paths
from kgzsl.store.transaction import derived_graph, provenance
from kgzsl.store.triple_set import TripleSet
from kgzsl.store.vocab import KG, PROV, RDF

OnClash = Literal["refuse", "replace", "keep-both"]


@dataclass(frozen=True)
class Incoming:
    """A graph to store. `about` is the provenance that it lacks.

    `derived` is what an export holds for it, provided that the graph was not edited since.
    """

    source: Source
    file: Path
    about: list[ox.Triple]
    derived: Set[ox.Triple] | None = None


class Import:
    """The graphs that one load will write, and those of their files that it will drop."""

    def __init__(self, store: KnowledgeStore, on_clash: OnClash) -> None:
        self._store = store.snapshot() if store.exists else store
        self._on_clash = on_clash
        self._stored = {pathless(graph): graph for graph in self._store.graphs()}
        self.graphs: dict[ox.NamedNode, Incoming] = {}
        self.dropped: dict[ox.NamedNode, str] = {}

    def add(self, path: Path, parse: Callable[[ox.NamedNode], Graphs]) -> None:
        """Plan the load of one file. `parse` reads it against a base IRI."""
        file = path.resolve()
        origin = file_iri(file, self._store.home.parent)
        graphs = parse(origin)
        exported = [name for name in graphs if name and kind_of(name, graphs[name])]
        ours = {*exported, *map(derived_graph, exported)}
        plain = [name for name in graphs if name not in ours]
        earlier = earlier_load(self._store, "rdf", file, (t for g in plain for t in graphs[g]))
        if not plain or (
            earlier and any(pathless(g) in self.graphs for g in earlier.graphs.values())
        ):
            earlier = None  # an export replaces no file, and two files cannot both be one
        if (base := origin_of(self._store, file, earlier)) != origin:
            graphs = parse(base)
            plain = [name for name in graphs if name not in ours]
        self._add_exported(path, [_exported(path, name, graphs) for name in exported])
        if earlier:
            self.dropped |= {graph: name for name, graph in earlier.graphs.items()}
        elif plain:
            warn_of_namesakes(self._store, "rdf", file)
        for name in plain:
            label, graph, former = self._place(path, name, earlier)
            self.dropped.pop(former or graph, None)
            source = Source(
                label, graph, _without_runs(path, graphs[name]), [base], file=file, former=former
            )
            self.graphs[graph] = Incoming(source, path, source.about())

    def _place(
        self, path: Path, name: ox.NamedNode | None, earlier: LoadedFile | None
    ) -> tuple[str, ox.NamedNode, ox.NamedNode | None]:
        """The name and IRI for a graph of a plain file, and the IRI of its earlier load."""
        apart = f"{name.value} ({path.name})" if name else path.name
        whole = (
            [label for label in earlier.graphs if ":" not in label] if earlier and not name else []
        )
        for label in [name.value, apart] if name else [apart, *whole]:  # a link has another name
            if earlier and (former := earlier.graphs.get(label)):
                return label, pathless(former), former
        taken = ChainMap[ox.NamedNode, Any](self._stored, self.graphs)
        if name and name not in taken and not name.value.startswith("urn:kgzsl:"):
            return name.value, name, None
        graph = free_graph(file_graph("rdf", path.resolve(), name.value if name else ""), taken)
        if name:
            log.warning("The graph name %s is taken. That of %s is stored as %s", name, path, graph)
        return apart, graph, None

    def _add_exported(self, path: Path, graphs: list[Incoming]) -> None:
        verdicts = {graph.source.graph: self._judge(graph) for graph in graphs}
        clashes = [g.source for g in graphs if verdicts[g.source.graph] == "clash"]
        if clashes and self._on_clash == "keep-both":
            graphs = list(_set_apart(graphs, clashes, path.name))
            verdicts = {graph.source.graph: self._judge(graph) for graph in graphs}
            clashes = [g.source for g in graphs if verdicts[g.source.graph] == "clash"]
        if clashes:
            raise KgzslError(
                f"{path} has another {some(sorted(source.name for source in clashes))} than "
                "the store. Nothing was loaded. Give --replace to take the file's in their "
                "place, or --keep-both to load them under other names."
            )
        for graph in graphs:
            name = graph.source.graph
            if verdicts[name] == "keep":
                log.warning(
                    "Kept the store's %s, which has all that the file's has", graph.source.name
                )
            else:
                source = replace(self._unplaced(graph.source), former=self._stored.get(name))
                self.graphs[name] = replace(graph, source=source)

    def _judge(self, graph: Incoming) -> Literal["load", "keep", "clash"]:
        """Whether an exported graph may take the place of the one that has its IRI."""
        name, new = graph.source.graph, graph.source.triples
        if self._on_clash == "replace":
            return "load"
        if name in self.graphs:
            old = self.graphs[name].source.triples
        elif stored := self._stored.get(name):
            old = TripleSet(without_paths(stored, TripleSet(self._store.stream(stored))))
        else:
            return "load"
        made = [stated(name, PROV.generatedAtTime, triples) for triples in (old, new)]
        if made[0] == made[1]:  # it is an export of this very graph, perhaps edited
            is_extended = kind_of(name, old) == KG.Run and array_files(old) != array_files(new)
            return "keep" if is_extended else "load"
        facts = [TripleSet(t for t in triples if t.subject != name) for triples in (old, new)]
        is_equal = content_digest(facts[0]) == content_digest(facts[1])
        return "keep" if is_equal and array_files(old) == array_files(new) else "clash"

    def _unplaced(self, source: Source) -> Source:
        """A file of another machine must not be taken for one of the user's that has moved."""
        place = stated(source.graph, KG.place, source.triples)
        if place and self._stored and source.graph not in self._stored and is_gone(place.value):
            placing = ox.Triple(source.graph, KG.place, place)
            return replace(source, triples=TripleSet(t for t in source.triples if t != placing))
        return source


def _without_runs(path: Path, triples: Set[ox.Triple]) -> Set[ox.Triple]:
    """An export as Turtle has merged its runs and photos, which would mix with those stored."""
    owners = {
        t.subject for t in having(triples, {KG.arrays}) if isinstance(t.subject, ox.NamedNode)
    }
    if not owners:
        return triples
    log.warning("Left out the runs and photos in %s. Only an export with graphs brings them.", path)
    starts = tuple(f"{owner.value}:" for owner in owners)
    return TripleSet(
        triple
        for triple in triples
        if not any(isinstance(n, ox.NamedNode) and f"{n.value}:".startswith(starts) for n in triple)
    )


def _exported(path: Path, name: ox.NamedNode, graphs: Graphs) -> Incoming:
    kind = kind_of(name, graphs[name]) or KG.Source
    derived: Set[ox.Triple] | None = set() if kind == KG.Run else None
    exported = graphs.get(derived_graph(name), set())
    if kind == KG.Source and (mark := source_digest(name, graphs[name])) in exported:
        derived = TripleSet(t for t in without_paths(derived_graph(name), exported) if t != mark)
    graph, triples = pathless(name), TripleSet(without_paths(name, graphs[name]))
    label = getattr(stated(graph, KG.name, triples), "value", graph.value)
    links = {triple.predicate for triple in triples if triple.subject == graph}
    about = [t for t in provenance(graph, kind, label) if t.predicate not in links]
    return Incoming(Source(label, graph, triples), path, about, derived)


def _set_apart(graphs: list[Incoming], clashes: list[Source], file: str) -> Iterator[Incoming]:
    """The graphs of an export, with other names and IRIs for those that clash."""
    apart = {source.graph for source in clashes} | {
        triple.subject  # a split has an IRI and a name beside those of its graph
        for source in clashes
        for triple in having(source.triples, {RDF.type})
        if triple.object == KG.Split
    }
    # Two loads of one file name their annotations alike, and may differ in the strengths.
    annotations = {t.object for source in clashes for t in having(source.triples, {KG.annotation})}
    suffix = quote(f" ({file})", safe="")  # as `mint` writes it, since a run's IRI is of its name

    def rename(node: ox.NamedNode) -> ox.NamedNode:
        if node in annotations:
            return ox.NamedNode(node.value + suffix)
        for graph in apart:
            rest = node.value.removeprefix(graph.value)
            if rest != node.value and (rest in ("", "/derived") or rest.startswith(":")):
                return ox.NamedNode(graph.value + suffix + rest)
        return node

    def relabel(triple: ox.Triple) -> ox.Triple:
        subject, link, value = triple
        is_name = link == KG.name and subject in apart
        return (
            ox.Triple(subject, link, ox.Literal(f"{value.value} ({file})")) if is_name else triple
        )

    for graph in graphs:
        old = graph.source
        name = f"{old.name} ({file})" if old.graph in apart else old.name
        triples = renamed(map(relabel, [*old.triples, *graph.about]), rename)
        derived = graph.derived and renamed(graph.derived, rename)
        yield Incoming(Source(name, rename(old.graph), triples), graph.file, [], derived)
