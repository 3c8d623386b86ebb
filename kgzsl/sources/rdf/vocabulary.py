"""Read the store's RDF files as one vocabulary in standard terms, a resource at a time."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kgzsl._util.traversal import reachable
from kgzsl.sources.properties import DECLARING, Properties
from kgzsl.sources.statements import DESCRIPTIONS, HIERARCHY, LABELS, NAMES, having, parents_of
from kgzsl.store import Transaction
from kgzsl.store.triple_set import TripleSet
from kgzsl.store.vocab import KG, OWL, RDF, RDFS, SKOS

_TEXTS = NAMES | DESCRIPTIONS
_SPARE = {RDFS.label: LABELS, RDFS.comment: DESCRIPTIONS}  # each with those that it gives way to
_UPWARD = HIERARCHY - {SKOS.narrower}


class Resource(NamedTuple):
    """What the files say of a resource, in standard terms."""

    node: NamedNode
    triples: list[Triple]  # its own, with the links to it from its parents and from one child
    implied: list[Triple]  # those of them that no single statement gives

    def has(self, links: Collection[NamedNode]) -> bool:
        """Whether one of these properties gives it a text."""
        return any(isinstance(t.object, Literal) for t in having(self.triples, links))

    @property
    def parents(self) -> list[NamedNode]:
        return parents_of(self.triples).get(self.node, [])


class Vocabulary:
    """What `graphs` say together. Only their obsolete terms are kept in memory."""

    def __init__(self, draft: Transaction, graphs: Collection[NamedNode]) -> None:
        self._draft, self._graphs = draft, set(graphs)
        self._only = next(iter(graphs)) if len(graphs) == 1 else None  # is quicker to search
        self.properties = declared_properties(draft, graphs)
        self.obsolete = set(self._obsolete())
        self._upward, self._downward = map(self._in_use, [_UPWARD, [SKOS.narrower]])
        self._entailed = TripleSet()

    def stated(self, subject: Any, link: Any = None, value: Any = None) -> Iterator[Triple]:
        """The files' triples that match a pattern, as they were written."""
        quads = self._draft.db.quads_for_pattern(subject, link, value, self._only)
        return (quad.triple for quad in quads if quad.graph_name in self._graphs)

    def may_be_class(self, node: object) -> bool:
        return node not in self.obsolete and self.properties.may_be_class(node)

    def restated(self, triple: Triple, spare: bool = False) -> Iterator[Triple]:
        """The names, descriptions and links between classes that a triple gives.

        With `spare`, only those that count where a class has nothing better.
        """
        subject, link, value = triple
        for term in self.properties.read_as(link):
            if spare != (term in _SPARE and term != link):
                continue
            if term in _TEXTS:
                yield from (Triple(subject, term, text) for text in self._texts(value))
            elif term in HIERARCHY and self.may_be_class(subject) and self.may_be_class(value):
                yield Triple(subject, term, value)

    def declared(self, triple: Triple) -> Iterator[NamedNode]:
        """The classes that a triple gives a class's type, or puts into a hierarchy."""
        return filter(self.may_be_class, self._members(triple))

    def withdrawn(self, triples: Iterable[Triple]) -> set[Any]:
        """The subjects of `triples` that would be classes, were they not obsolete."""
        return {
            term
            for term in self.obsolete.intersection(triple.subject for triple in triples)
            for triple in [*self.stated(term), *self._links_to(term)]
            if term in self._members(triple)
            or KG.Obsolete in self.properties.read_as(triple.object)
        }

    def add_entailed(self, triples: Iterable[Triple]) -> None:
        """Count in the types and parents that class expressions give."""
        for s, link, o in having(triples, {RDF.type, RDFS.subClassOf}):
            inverse = [Triple(o, SKOS.narrower, s)] if link == RDFS.subClassOf else []
            self._entailed.update([Triple(s, link, o), *inverse])

    def about(self, node: NamedNode) -> Resource:
        stated = [*self.stated(node), *self._links_to(node)]
        triples = [new for triple in stated for new in self.restated(triple)]
        triples += having(stated, {RDF.type})
        if any(node in self.declared(triple) for triple in stated):
            triples.append(Triple(node, RDF.type, KG.Class))
        spare = [new for triple in stated for new in self.restated(triple, spare=True)]
        implied = [triple for triple in spare if _fills_gap(triple, triples)]
        if self.obsolete and self.may_be_class(node):
            implied += (Triple(node, RDFS.subClassOf, up) for up in self._beyond_obsolete(node))
        return Resource(node, triples + implied, implied)

    def _members(self, triple: Triple) -> list[Any]:
        subject, link, value = triple
        if link == RDF.type:
            return [subject] if OWL.Class in self.properties.read_as(value) else []
        return [] if HIERARCHY.isdisjoint(self.properties.read_as(link)) else [subject, value]

    def _links_to(self, node: NamedNode) -> Iterator[Triple]:
        for link in self._downward:
            yield from self.stated(None, link, node)
        for link in self._upward:
            links = self.stated(None, link, node)
            yield from islice((t for t in links if self.may_be_class(t.subject)), 1)
        for s, link, o in self._entailed.about(node) if self._entailed else ():
            yield Triple(o, RDFS.subClassOf, s) if link == SKOS.narrower else Triple(s, link, o)

    def _beyond_obsolete(self, node: NamedNode) -> Iterator[NamedNode]:
        """The nearest ancestors in use, for a class whose parent is obsolete."""

        def parents(child: Any) -> set[Any]:
            above = {t.object for link in self._upward for t in self.stated(child, link)}
            return above | {t.subject for p in self._downward for t in self.stated(None, p, child)}

        retired = parents(node) & self.obsolete
        found = reachable(retired, lambda one: parents(one) if one in self.obsolete else ())
        return filter(self.may_be_class, found - {node})

    def _texts(self, value: Any) -> list[Literal]:
        """A literal, or the texts of a resource that stands for one, as in SKOS-XL."""
        values = [value]
        if isinstance(value, NamedNode | BlankNode):
            own = list(self.stated(value))
            given = (t for t in own if RDF.value in self.properties.read_as(t.predicate))
            values = [t.object for t in list(given) or having(own, {RDFS.label})]
        return [text for text in values if isinstance(text, Literal) and text.value.strip()]

    def _obsolete(self) -> Iterator[Any]:
        for link in self.properties.giving(OWL.deprecated):
            for subject, _, value in self.stated(None, link):
                if not (isinstance(value, Literal) and value.value.lower() in ("false", "0")):
                    yield subject
        for kind in self.properties.giving(KG.Obsolete):
            yield from (triple.subject for triple in self.stated(None, RDF.type, kind))

    def _in_use(self, standard: Iterable[NamedNode]) -> list[NamedNode]:
        return [p for p in self.properties.giving(*standard) if any(self.stated(None, p))]


def declared_properties(draft: Transaction, graphs: Collection[NamedNode]) -> Properties:
    quads = (quad for link in DECLARING for quad in draft.quads(None, link))
    return Properties(quad.triple for quad in quads if quad.graph_name in graphs)


def _fills_gap(spare: Any, triples: list[Triple]) -> bool:
    """Whether no better text has the language of a spare one."""

    def language(text: Literal) -> str:
        return (text.language or "en").partition("-")[0]

    better = having(triples, _SPARE[spare.predicate])
    return language(spare.object) not in {language(triple.object) for triple in better}
