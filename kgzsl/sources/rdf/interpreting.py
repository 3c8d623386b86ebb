"""Work out the derived graph of an RDF file, in batches, so that memory does not grow with it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import batched
from typing import Any

from pyoxigraph import BlankNode, NamedNode, Triple

from kgzsl._util.traversal import reachable
from kgzsl.sources.naming import class_triples, key_triples
from kgzsl.sources.properties import DECLARING
from kgzsl.sources.rdf import owl
from kgzsl.sources.rdf.vocabulary import Resource, Vocabulary
from kgzsl.sources.statements import DESCRIPTIONS, HIERARCHY, LABELS, NAMES, english_texts, having
from kgzsl.sources.summary import ClassCounts
from kgzsl.sources.text import plural_triples, text_triples
from kgzsl.store.transaction import derived_graph
from kgzsl.store.triple_set import TripleSet, in_batches
from kgzsl.store.vocab import KG, OWL, PREFIXES, PROV, RDF, RDFS, SKOS

_TRIPLES, _RESOURCES = 20_000, 5_000  # in a batch; either takes some tens of megabytes
_MEANINGFUL = {*NAMES, *DESCRIPTIONS, *HIERARCHY, OWL.deprecated, RDF.value}
# What is read without being listed among the properties.
_READ = {RDF.type, OWL.sameAs, SKOS.exactMatch, *DECLARING, *owl.STRUCTURE}


class Interpretation:
    """What follows from one graph of a vocabulary."""

    def __init__(
        self, vocabulary: Vocabulary, name: str, graph: NamedNode, triples: Iterable[Triple]
    ) -> None:
        """Read the graph's `triples`. `finish` does what needs the other graphs to be read too."""
        self._vocabulary, self._graph = vocabulary, graph
        self.derived = TripleSet([Triple(derived_graph(graph), PROV.wasDerivedFrom, graph)])
        self.counts = ClassCounts(0, 0, 0, 0)
        self.notes: list[str] = []
        self._uses: Counter[NamedNode] = Counter()
        self._obsolete: set[Any] = set()
        # Sets of resources, each as a triple that marks it.
        self._mentioned, self._described = TripleSet(), TripleSet()
        self._axioms = TripleSet()
        for batch in in_batches(triples, _TRIPLES):
            self._read([triple for triple in batch if triple.subject != graph])
        self._entail(name)

    def finish(self, text: bool = True) -> None:
        about = self._vocabulary.about
        for batch in batched(self._mentioned, _RESOURCES):
            self._index([about(node) for node, *_ in batch], text)
        remembered = lru_cache(_RESOURCES)(about)
        for batch in batched(self._described if text else (), _RESOURCES):
            nodes = {node for node, *_ in batch if node not in self._vocabulary.obsolete}
            lineage = reachable(nodes, lambda node: remembered(node).parents)
            triples = [triple for node in lineage for triple in _to_analyse(remembered(node))]
            self.derived.update(text_triples(triples, nodes))
        self.derived.update([] if text else [unmined(self._graph)])
        self.derived.update(_mark(node, KG.Obsolete) for node in self._obsolete)
        self.derived.update(_mark(p, OWL.AnnotationProperty) for p in self._restated_properties())
        if count := len(self._obsolete):
            self.notes.append(f"Left out {count:,} obsolete {'term' if count == 1 else 'terms'}.")

    @property
    def unused(self) -> list[str]:
        """The properties that gave nothing, the commonest first."""
        properties = self._vocabulary.properties
        return [
            properties.short(link)
            for link in sorted(self._uses, key=lambda link: (-self._uses[link], link.value))
            if link not in _READ and _MEANINGFUL.isdisjoint(properties.read_as(link))
            if not link.value.startswith(PREFIXES["kg"])
        ]

    @property
    def is_auxiliary(self) -> bool:
        """Whether the graph's job is to say how to read others."""
        return KG.readAs in self._uses

    def _read(self, triples: list[Triple]) -> None:
        vocabulary = self._vocabulary
        self._axioms.update(t for t in owl.class_axioms(triples) if self._is_of_class(t))
        classes = {node for triple in triples for node in vocabulary.declared(triple)}
        named = [triple for triple in triples if isinstance(triple.subject, NamedNode)]
        self._uses.update(triple.predicate for triple in named)
        self._obsolete |= vocabulary.withdrawn(named)
        restated = {new for triple in named for new in vocabulary.restated(triple)}
        self.derived.update([*restated.difference(named), *key_triples(restated)])
        self.derived.update(_mark(node, KG.Class) for node in classes)
        described = self._having(named, DESCRIPTIONS)
        self._described.update(map(_mark, described))
        self._mentioned.update(map(_mark, classes | described | self._having(named, NAMES)))

    def _having(self, triples: list[Triple], standard: set[NamedNode]) -> set[Any]:
        links = set(self._vocabulary.properties.giving(*standard))
        return {triple.subject for triple in having(triples, links)}

    def _is_of_class(self, axiom: Triple) -> bool:
        return any(map(self._vocabulary.may_be_class, (axiom.subject, axiom.object)))

    def _entail(self, name: str) -> None:
        vocabulary, attributes, skipped = self._vocabulary, 0, 0
        for axioms in batched(self._axioms, _RESOURCES):
            entailed, without = owl.entailed(name, [*axioms, *self._expressions(axioms)])
            entailed -= {t for t in having(entailed, HIERARCHY) if t.object in vocabulary.obsolete}
            classes = {node for triple in entailed for node in vocabulary.declared(triple)}
            marks = [_mark(node, KG.Class) for node in classes]
            self.derived.update([*entailed, *key_triples(entailed), *marks])
            self._mentioned.update(map(_mark, classes))
            vocabulary.add_entailed(entailed)
            attributes += sum(triple.predicate == KG.hasAttribute for triple in entailed)
            skipped += without
        if self._axioms:
            self.notes.append(
                f"Restrictions gave {attributes:,} attributes. {skipped:,} expressions gave none."
            )

    def _expressions(self, axioms: Iterable[Triple]) -> Iterator[Triple]:
        """The class expressions in `axioms`, and the labels of what they name."""

        def parts(node: Any) -> Iterator[Triple]:
            own = self._vocabulary.stated(node) if isinstance(node, BlankNode) else ()
            return having(own, owl.STRUCTURE)

        blanks: list[Any] = [t for axiom in axioms for t in axiom if isinstance(t, BlankNode)]
        for node in reachable(blanks, lambda node: [t.object for t in parts(node)]):
            yield from parts(node)
            if isinstance(node, NamedNode):
                yield from having(self._vocabulary.about(node).triples, LABELS)

    def _index(self, resources: list[Resource], text: bool) -> None:
        """Count the classes among `resources`, and give each what look-up and wording need."""
        classes = [one for one in resources if _mark(one.node, KG.Class) in one.triples]
        implied = [triple for one in classes for triple in one.implied]
        marks = (t for one in classes for t in class_triples(one.node, one.has(NAMES)))
        self.derived.update([*implied, *key_triples(implied), *marks])
        if text:
            self.derived.update(_plurals(classes))
        found = [
            len(classes),
            sum(one.has(LABELS) for one in classes),
            sum(one.has(DESCRIPTIONS) for one in classes),
            sum(bool(one.parents) for one in classes),
        ]
        self.counts = ClassCounts(*map(sum, zip(self.counts, found, strict=True)))

    def _restated_properties(self) -> Iterator[NamedNode]:
        """Those that now only repeat a name, description or parent, and so are no evidence."""
        for link in self._uses:
            terms = self._vocabulary.properties.read_as(link)
            if link not in terms and not _MEANINGFUL.isdisjoint(terms):
                yield link


def unmined(graph: NamedNode) -> Triple:
    """The triple that says that a source was loaded without analysing its text."""
    return _mark(derived_graph(graph), KG.Unmined)


def _mark(node: Any, kind: NamedNode = RDFS.Resource) -> Triple:
    return Triple(node, RDF.type, kind)


def _to_analyse(resource: Resource) -> Iterator[Triple]:
    """Beside a definition, a comment is a note for editors."""
    is_defined = english_texts(resource.triples, {SKOS.definition})
    return (t for t in resource.triples if not (is_defined and t.predicate == RDFS.comment))


def _plurals(classes: list[Resource]) -> list[Triple]:
    """The English plurals of the parents, of which those named in other languages have none."""
    nameable = {
        one.node: one.triples
        for one in classes
        if not one.has(LABELS) or english_texts(one.triples, LABELS)
    }
    plurals = plural_triples([triple for own in nameable.values() for triple in own])
    return [plural for plural in plurals if plural.subject in nameable]
