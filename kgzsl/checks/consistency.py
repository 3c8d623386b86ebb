"""Check the store's OWL axioms with HermiT, which is handed only what they can bear on."""

from collections.abc import Iterable, Iterator
from typing import Any

import owlready2
import pyoxigraph as ox
import rdflib
from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kgzsl._util.errors import KgzslError
from kgzsl.sources.rdf.owl import STRUCTURE, is_built_in, world_of
from kgzsl.store.vocab import KG, OWL, PREFIXES, RDF, RDFS, XSD

_AXIOMS = STRUCTURE | {
    *(RDFS.domain, RDFS.range, RDFS.subPropertyOf, OWL.equivalentClass, OWL.equivalentProperty),
    *(OWL.disjointWith, OWL.disjointUnionOf, OWL.propertyDisjointWith, OWL.differentFrom),
    *(OWL.members, OWL.distinctMembers, OWL.propertyChainAxiom, OWL.hasKey),
    *(OWL.onDatatype, OWL.withRestrictions, OWL.datatypeComplementOf),
    *(XSD.minInclusive, XSD.maxInclusive, XSD.minExclusive, XSD.maxExclusive),
    *(XSD.length, XSD.minLength, XSD.maxLength, XSD.pattern),
}
_AXIOM_TYPES = {
    *(OWL.FunctionalProperty, OWL.InverseFunctionalProperty, OWL.TransitiveProperty),
    *(OWL.SymmetricProperty, OWL.AsymmetricProperty, OWL.IrreflexiveProperty),
    *(OWL.ReflexiveProperty, OWL.Nothing),
}
_DATA_TYPES = (PREFIXES["xsd"], RDFS.Literal.value)


def unsatisfiable_classes(data: ox.Store) -> list[NamedNode] | None:
    """The classes that can have no members, or None if the axioms contradict each other."""
    with world_of(_module(data)) as world:
        inferences = world.get_ontology("urn:kgzsl:inferences#")
        try:
            owlready2.sync_reasoner_hermit(inferences, debug=0, ignore_unsupported_datatypes=True)
        except owlready2.OwlReadyInconsistentOntologyError:
            return None
        except owlready2.OwlReadyJavaError as error:
            cause = " ".join(str(error).splitlines()[1:2])[:300]
            raise KgzslError(
                f"HermiT failed: {cause}. Check that Java runs, and that the axioms are OWL 2 DL."
            ) from error
        empty = world.as_rdflib_graph().subjects(rdflib.OWL.equivalentClass, rdflib.OWL.Nothing)
        return [NamedNode(node) for node in set(empty) if isinstance(node, rdflib.URIRef)]


def _module(data: ox.Store) -> set[Triple]:
    """The axioms, and the hierarchy and facts that are connected to the terms in them.

    A hierarchy cannot contradict itself, so most of a store never reaches the reasoner.
    """

    def having(subject: Any, predicate: NamedNode, value: Any = None) -> list[Triple]:
        return [quad.triple for quad in data.quads_for_pattern(subject, predicate, value)]

    module = {triple for predicate in _AXIOMS for triple in having(None, predicate)}
    module |= {triple for kind in _AXIOM_TYPES for triple in having(None, RDF.type, kind)}
    for triple in having(None, RDFS.subClassOf):
        if OWL.Nothing in triple or any(isinstance(term, BlankNode) for term in triple):
            module.add(triple)
    module = {triple for triple in module if not _is_ours(triple.subject)}  # SHACL covers those
    seen: set[Any] = set()
    while terms := {term for s, _, o in module for term in (s, o) if _is_entity(term)} - seen:
        seen |= terms
        for term in terms:
            module.update(having(None, RDFS.subClassOf, term), having(term, RDFS.subClassOf))
            if not having(term, RDF.type, KG.Class):  # sameAs does not make classes equivalent
                module.update(having(None, OWL.sameAs, term), having(term, OWL.sameAs))
            module.update(having(None, RDF.type, term), having(term, RDF.type))
            module.update(having(None, term) if isinstance(term, NamedNode) else ())
    return set(_as_owl(module))


def _is_ours(term: object) -> bool:
    return isinstance(term, NamedNode) and term.value.startswith(PREFIXES["kg"])


def _is_entity(term: object) -> bool:
    if isinstance(term, NamedNode):
        return not is_built_in(term) and not _is_ours(term) and "/2004/02/skos/" not in term.value
    return isinstance(term, BlankNode)


def _as_owl(module: Iterable[Triple]) -> Iterator[Triple]:
    """The triples, with the declarations that OWL needs and files often leave out."""
    triples = [triple for triple in module if not isinstance(triple.object, Triple)]
    declared = {s for s, _, o in triples if o in (OWL.ObjectProperty, OWL.DatatypeProperty)}
    literal = {p for _, p, o in triples if isinstance(o, Literal)}
    literal |= {s for s, p, o in triples if p == RDFS.range and _is_datatype(o)}
    valued = {
        s
        for s, p, o in triples
        if p in STRUCTURE and ((isinstance(o, Literal) and p == OWL.hasValue) or _is_datatype(o))
    }
    literal |= {o for s, p, o in triples if p == OWL.onProperty and s in valued}
    for s, p, o in triples:
        if p == RDF.type and _is_ours(o):
            continue
        yield Triple(s, p, o)
        used = o if p == OWL.onProperty else s if o in _AXIOM_TYPES - {OWL.Nothing} else p
        if isinstance(used, NamedNode) and _is_entity(used) and used not in declared:
            kind = OWL.DatatypeProperty if used in literal else OWL.ObjectProperty
            yield Triple(used, RDF.type, kind)
        if p in (RDFS.subClassOf, OWL.equivalentClass, OWL.disjointWith):
            named = (term for term in (s, o) if isinstance(term, NamedNode) and _is_entity(term))
            yield from (Triple(term, RDF.type, OWL.Class) for term in named)
        elif p == OWL.onProperty:
            yield Triple(s, RDF.type, OWL.Restriction)


def _is_datatype(term: object) -> bool:
    return isinstance(term, NamedNode) and term.value.startswith(_DATA_TYPES)
