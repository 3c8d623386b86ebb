"""Read through owlready2 what OWL's class expressions say of named classes.

owlready2 follows `owl:imports`, and imports any Python module that an ontology names. So it is
only ever handed the structure of axioms, and never a user's file to load.
"""

import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox
from pyoxigraph import BlankNode, NamedNode, Triple

from kgzsl._util.errors import KgzslError
from kgzsl._util.traversal import grouped
from kgzsl.sources.statements import LABELS, having
from kgzsl.store.classes import best_text
from kgzsl.store.vocab import OWL, PREFIXES, RDF, RDFS, local_name, mint

if TYPE_CHECKING:
    from kgzsl.sources.traits import Attribute

# The predicates that class expressions are built from.
STRUCTURE = {RDF.first, RDF.rest} | {
    getattr(OWL, name)
    for name in """onProperty someValuesFrom allValuesFrom hasValue hasSelf onClass onDataRange
    cardinality minCardinality maxCardinality qualifiedCardinality minQualifiedCardinality
    maxQualifiedCardinality intersectionOf unionOf complementOf oneOf inverseOf""".split()  # noqa: SIM905
}
_TIES = {RDFS.subClassOf, OWL.equivalentClass, OWL.intersectionOf}
_BUILT_IN = tuple(PREFIXES[prefix] for prefix in ("rdf", "rdfs", "owl", "xsd"))
_CODE = re.compile(r"\d{3}")  # as in UBERON_0002415


@contextmanager
def world_of(triples: Iterable[Triple]) -> Iterator[Any]:
    """An owlready2 world that holds `triples` and nothing else."""
    import owlready2

    content = ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES) or b""
    with closing(owlready2.World()) as world:
        world.get_ontology("urn:kgzsl:axioms#").load(fileobj=io.BytesIO(content), format="ntriples")
        yield world


def is_built_in(node: NamedNode) -> bool:
    return node.value.startswith(_BUILT_IN)


def entailed(name: str, triples: Collection[Triple]) -> tuple[set[Triple], int]:
    """The parents and attributes that class expressions give, and how many parts gave neither."""
    stated = list(_expressions(triples))
    if not stated:
        return set(), 0
    labels = grouped((subject.value, text) for subject, _, text in having(triples, LABELS))
    names = {iri: best_text(texts) or "" for iri, texts in labels.items()}
    # Each expression hangs from a class of its own, so cycles and punning cannot upset owlready2.
    probes = [(mint("expression", str(i)), *statement) for i, statement in enumerate(stated)]
    axioms = list(_structure(name, triples))
    for probe, _, link, target in probes:
        expression = target if link == RDFS.subClassOf else BlankNode()
        axioms += [Triple(probe, RDF.type, OWL.Class), Triple(probe, RDFS.subClassOf, expression)]
        axioms += [Triple(expression, link, target)] if expression != target else []
    try:
        with world_of(axioms) as world:
            parts = [
                list(_consequences(node, part, names))
                for probe, node, *_ in probes
                for expression in world[probe.value].is_a
                for part in _conjuncts(expression)
            ]
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError) as error:
        raise KgzslError(
            f"{name} has a malformed class expression ({error}). Correct it in an OWL editor."
        ) from error
    classes = {Triple(node, RDF.type, OWL.Class) for node, *_ in stated}
    return classes.union(*parts), parts.count([])


def class_axioms(triples: Iterable[Triple]) -> Iterator[Triple]:
    """The triples that tie a named class to an expression."""
    return (triple for triple in having(triples, _TIES) if any(_expressions([triple])))


def _expressions(triples: Collection[Triple]) -> Iterator[tuple[NamedNode, NamedNode, Any]]:
    """Each named class with an expression that holds of all its members."""
    for subject, predicate, value in triples:
        if predicate == OWL.equivalentClass and isinstance(subject, BlankNode):
            subject, value = value, subject
        if isinstance(subject, NamedNode) and isinstance(value, BlankNode):
            if predicate in (RDFS.subClassOf, OWL.equivalentClass):
                yield subject, RDFS.subClassOf, value
            elif predicate == OWL.intersectionOf:
                yield subject, predicate, value


def _structure(name: str, triples: Collection[Triple]) -> Iterator[Triple]:
    """The expressions' own triples, with the declarations that ontologies often leave out."""
    parts = [t for t in triples if t.predicate in STRUCTURE and isinstance(t.subject, BlankNode)]
    properties = {t.object for t in parts if t.predicate in (OWL.onProperty, OWL.inverseOf)}
    nesting = defaultdict(set)
    for triple in parts:
        subject, _, value = triple
        yield triple
        if isinstance(value, BlankNode):
            nesting[subject].add(value)
        elif isinstance(value, NamedNode) and not is_built_in(value):
            yield Triple(value, RDF.type, OWL.ObjectProperty if value in properties else OWL.Class)
    try:
        TopologicalSorter(nesting).prepare()
    except CycleError as error:
        raise KgzslError(
            f"{name} has a list or class expression that contains itself. Break the cycle."
        ) from error


def _conjuncts(expression: Any) -> Iterator[Any]:
    import owlready2

    if isinstance(expression, owlready2.And):
        for part in expression.Classes:
            yield from _conjuncts(part)
    elif expression is not owlready2.Thing:
        yield expression


def _consequences(node: NamedNode, part: Any, names: dict[str, str]) -> Iterator[Triple]:
    import owlready2

    if isinstance(part, owlready2.ThingClass):
        yield Triple(node, RDFS.subClassOf, NamedNode(part.iri))
    elif isinstance(part, owlready2.Restriction):
        for value, relation in _required(part, names):
            yield from _attribute(value, relation).held_by(node)
        if _is_ruled_out(part):
            yield from _denial(node, part, names)
    elif isinstance(part, owlready2.Not) and _is_existential(part.Class):
        yield from _denial(node, part.Class, names)


def _attribute(value: str, relation: str) -> "Attribute":
    from kgzsl.sources.traits import attribute  # imports NLTK, which takes seconds

    return attribute(value, relation)


def _required(restriction: Any, names: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The values that every member has, each with its relation."""
    from owlready2 import EXACTLY, MIN

    counted = restriction.type in (MIN, EXACTLY) and int(restriction.cardinality) > 0
    if counted or _is_existential(restriction):
        yield from _values(restriction, names)


def _denial(node: NamedNode, restriction: Any, names: dict[str, str]) -> Iterator[Triple]:
    """Whoever has no part that is both long and a tail may have either, so that denies nothing."""
    if len(list(_conjuncts(restriction.value))) <= 1:
        for value, relation in _values(restriction, names):
            yield from _attribute(value, relation).lacked_by(node)


def _is_existential(expression: Any) -> bool:
    from owlready2 import SOME, VALUE, Restriction

    is_restriction = isinstance(expression, Restriction)
    return is_restriction and expression.type in (SOME, VALUE) and expression.value is not False


def _is_ruled_out(restriction: Any) -> bool:
    from owlready2 import EXACTLY, MAX, VALUE

    if restriction.type == VALUE:
        return restriction.value is False
    return restriction.type in (MAX, EXACTLY) and int(restriction.cardinality) == 0


def _values(restriction: Any, names: dict[str, str]) -> Iterator[tuple[str, str]]:
    from owlready2 import Thing

    filler = restriction.value
    if relation := _words(restriction.property, names):
        if filler is Thing or filler is None or isinstance(filler, bool):  # "has tail min 1"
            yield "yes", relation
        else:
            values = (_words(part, names) for part in _conjuncts(filler))
            yield from ((value, relation) for value in values if value)


def _words(entity: Any, names: dict[str, str]) -> str:
    """What a named entity or a text says. Expressions, numbers and bare codes say nothing."""
    if isinstance(entity, str):
        return entity if any(map(str.isalpha, entity)) else ""
    if not (iri := getattr(entity, "iri", None)) or is_built_in(NamedNode(iri)):
        return ""
    name = local_name(NamedNode(iri))
    return names.get(iri) or ("" if _CODE.search(name) else name)
