"""Lay a user's edits over the sources, in the merged graph that queries read.

Each write replays them in order. So they outlast a reload, and one is undone by leaving it out.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

import pyoxigraph as ox
from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kgzsl._util.paths import ONTOLOGIES
from kgzsl._util.progress import log
from kgzsl._util.traversal import grouped, reachable
from kgzsl.store.edits import EDITS, Edit, edit_graphs, read_edits
from kgzsl.store.keys import name_key
from kgzsl.store.knowledge import PROPERTIES
from kgzsl.store.transaction import Transaction, derived_graph
from kgzsl.store.vocab import KG, PROV, RDF, RDFS, SKOS, mint

_NO_SOURCES = (mint("run").value + ":", EDITS.value)  # how the IRIs of such graphs start
_LABELS = [RDFS.label, SKOS.prefLabel]
_MINED = {KG.describedAs: KG.newTrait, KG.hasKeyword: KG.newKeyword}


@contextmanager
def edits_applied(transaction: Transaction) -> Iterator[None]:
    """After the block, the merged graph follows the sources and edits that it has left."""
    earlier = read_edits(transaction)
    yield
    edits, overlay = read_edits(transaction), _Overlay(transaction)
    for edit in edits:
        overlay.apply(edit)
    for graph in edit_graphs(transaction):
        origin = Triple(derived_graph(graph), PROV.wasDerivedFrom, graph)
        given = (quad.triple for quad in overlay.given.quads_for_pattern(None, None, None, graph))
        transaction.replace(derived_graph(graph), [origin, *given])
    for node in {node for edit in [*earlier, *edits] for node in edit.nodes}:
        for triple in overlay.stated(node) | overlay.stated(value=node) | overlay.axioms(node):
            transaction.show(triple, triple not in overlay.hidden)


class _Overlay:
    """The sources' triples, without the `hidden` and with the `given`."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._graph = EDITS  # of the edit in hand
        self.hidden: set[Triple] = set()
        self.given = ox.Store()

    def apply(self, edit: Edit) -> None:
        """An edit lies idle while no source has its class."""
        self._graph = edit.graph
        classes = list(filter(self._is_class, edit.nodes))
        for node in edit.nodes if classes else ():
            self._retract_traits(node, edit)
        for node in classes:
            for name in edit[KG.newName]:
                self._rename(node, name, edit)
            for description in edit[KG.newDescription]:
                self._describe(node, description, edit)
            if parents := list(filter(self._is_class, edit[KG.newParent])):
                self._move(node, parents, edit)
            self._give_traits(node, edit)
            if edit[KG.removes]:
                self._remove(node)

    def stated(self, subject: Any = None, link: Any = None, value: Any = None) -> set[Triple]:
        """What the sources say."""
        return {
            quad.triple
            for quad in self._transaction.quads(subject, link, value)
            if isinstance(quad.graph_name, NamedNode)
            if not quad.graph_name.value.startswith(_NO_SOURCES)
        }

    def axioms(self, node: NamedNode) -> set[Triple]:
        """The whole of each expression or list that names a class: a part would be malformed."""

        @cache
        def around(one: Any) -> set[Triple]:
            return self.stated(one) | self.stated(value=one)

        def blanks(triples: Iterable[Triple]) -> list[Any]:
            return [term for triple in triples for term in triple if isinstance(term, BlankNode)]

        parts = reachable(blanks(self.stated(value=node)), lambda one: blanks(around(one)))
        return set().union(*map(around, parts))

    def _rename(self, node: NamedNode, name: Literal, edit: Edit) -> None:
        """Look-up keeps the old names, since tables and folders of photos go on using them."""
        labels = self._facts(node, *self._read_as(_LABELS))
        self._hide(labels | self._facts(node, KG.plural))
        self._give(node, SKOS.hiddenLabel, [t.object for t in labels if t.predicate in _LABELS])
        self._give(node, RDFS.label, [name])
        self._give(node, KG.nameKey, [Literal(name_key(name.value))])
        self._give(node, KG.plural, edit[KG.newPlural])

    def _move(self, node: NamedNode, parents: list[NamedNode], edit: Edit) -> None:
        """A later load or undo may have put a new parent under the class."""
        if node in reachable(parents, self._parents):
            log.warning(
                "Edit %d would now make %s its own ancestor, so its parents are passed over. "
                "Undo that edit, or move the parent.",
                edit.number,
                edit.ref.label,
            )
            return
        self._hide(link for link, (child, _) in self._links(node).items() if child == node)
        self._give(node, RDFS.subClassOf, parents)

    def _describe(self, node: NamedNode, description: Literal, edit: Edit) -> None:
        self._hide(self._facts(node, *self._read_as(PROPERTIES["descriptions"]), *_MINED))
        self._give(node, SKOS.definition, [description] if description.value else [])
        denied = self._meanings(triple.object for triple in self._facts(node, KG.lacksAttribute))
        for link, new in _MINED.items():
            self._give(node, link, [t for t in edit[new] if denied.isdisjoint(self._entailed(t))])

    def _retract_traits(self, node: NamedNode, edit: Edit) -> None:
        """What contradicts the edit, and the strengths of the attributes that it settles."""
        if not (edit[KG.asserts] or edit[KG.denies]):
            return
        asserted = set().union(*map(self._entailed, edit[KG.asserts]))
        denied = self._meanings([*edit[KG.denies], *edit[KG.retracts]])
        settled = self._meanings(edit[KG.asserts])
        held, lacked = self._facts(node, KG.hasAttribute, *_MINED), KG.lacksAttribute
        self._hide(fact for fact in held if denied & self._entailed(fact.object))
        self._hide(f for f in self._facts(node, lacked) if asserted & self._meanings([f.object]))
        for fact in self._facts(node, KG.annotation):
            for rated in (triple.object for triple in self._facts(fact.object, KG.attribute)):
                if denied & self._entailed(rated) or settled & self._meanings([rated]):
                    self._hide([fact])

    def _give_traits(self, node: NamedNode, edit: Edit) -> None:
        """A learner takes what has no strength for unknown, so a denial gets a nought."""
        self._give(node, KG.hasAttribute, edit[KG.asserts])
        self._give(node, KG.lacksAttribute, edit[KG.denies])
        for attribute in edit[KG.denies]:
            annotation = mint("annotation", "denied", attribute.value)
            self._give(node, KG.annotation, [annotation])
            self._give(annotation, KG.attribute, [attribute])
            self._give(annotation, KG.strength, [Literal(0.0)])

    def _remove(self, node: NamedNode) -> None:
        """Its children move up to its parents."""
        links, parents = self._links(node).values(), self._parents(node)
        for child in filter(self._is_class, {child for child, _ in links} - {node}):
            self._give(child, RDFS.subClassOf, parents - {child, node})
        self._hide(self._match(node) | self._match(value=node) | self.axioms(node))

    def _parents(self, node: NamedNode) -> set[NamedNode]:
        links = self._links(node).values()
        return {parent for child, parent in links if child == node and self._is_class(parent)}

    def _links(self, node: NamedNode) -> dict[Triple, tuple[NamedNode, NamedNode]]:
        """The triples that give a class a parent or a child, each with the child and the parent."""
        downward = self._read_as([SKOS.narrower])
        return {
            Triple(one, link, other): (other, one) if link in downward else (one, other)
            for link in self._read_as(PROPERTIES["hierarchy"])
            for one, _, other in self._match(node, link) | self._match(None, link, node)
            if isinstance(one, NamedNode) and isinstance(other, NamedNode)
        }

    def _read_as(self, standard: list[NamedNode]) -> list[NamedNode]:
        """The properties that stand for these alone, which a user's query may name instead."""
        others = (link for link, terms in self._readings.items() if set(terms) <= set(standard))
        return list({*standard, *others})

    @cached_property
    def _readings(self) -> dict[NamedNode, list[NamedNode]]:
        return _shipped_readings() | grouped((s, o) for s, _, o in self.stated(link=KG.readAs))

    def _is_class(self, node: Any) -> bool:
        return isinstance(node, NamedNode) and bool(self._match(node, RDF.type, KG.Class))

    def _meanings(self, traits: Iterable[Any]) -> set[Any]:
        return {
            next((quad.object for quad in self._transaction.quads(trait, KG.means)), trait)
            for trait in traits
        }

    def _entailed(self, trait: Any) -> set[Any]:
        implied = {quad.object for quad in self._transaction.quads(trait, KG.implies)}
        return self._meanings([trait]) | implied

    def _facts(self, node: Any, *links: NamedNode) -> set[Triple]:
        return {triple for link in links for triple in self._match(node, link)}

    def _match(self, subject: Any = None, link: Any = None, value: Any = None) -> set[Triple]:
        given = {quad.triple for quad in self.given.quads_for_pattern(subject, link, value)}
        return (self.stated(subject, link, value) - self.hidden) | given

    def _hide(self, triples: Iterable[Any]) -> None:
        for triple in list(triples):
            self.hidden.add(triple)
            for quad in list(self.given.quads_for_pattern(*triple)):
                self.given.remove(quad)

    def _give(self, node: NamedNode, link: NamedNode, values: Iterable[Any]) -> None:
        for value in values:
            self.hidden.discard(Triple(node, link, value))
            self.given.add(ox.Quad(node, link, value, self._graph))


@cache
def _shipped_readings() -> dict[Any, list[Any]]:
    quads = ox.parse(path=ONTOLOGIES / "properties.ttl")
    return grouped((quad.subject, quad.object) for quad in quads if quad.predicate == KG.readAs)
