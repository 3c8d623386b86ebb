"""Read names, texts and the hierarchy from triples that are not in the store yet."""

from collections.abc import Container, Iterable, Iterator
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.traversal import grouped
from kgzsl.store.vocab import DCT, RDFS, SKOS

# The standard terms, in which `ontologies/properties.ttl` has all others restated.
LABELS = {SKOS.prefLabel, RDFS.label}
NAMES = {*LABELS, SKOS.altLabel, SKOS.hiddenLabel}
DESCRIPTIONS = {SKOS.definition, DCT.description, RDFS.comment}
HIERARCHY = {RDFS.subClassOf, SKOS.broader, SKOS.narrower}


def having(triples: Iterable[Triple], predicates: Container[NamedNode]) -> Iterator[Any]:
    return (triple for triple in triples if triple.predicate in predicates)


def english_texts(
    triples: Iterable[Triple], predicates: Container[NamedNode]
) -> dict[NamedNode, list[str]]:
    """The English or untagged values of these predicates, for each IRI."""
    return grouped(
        (subject, value.value)
        for subject, _, value in having(triples, predicates)
        if isinstance(subject, NamedNode) and isinstance(value, Literal)
        if (value.language or "en").partition("-")[0] == "en"
    )


def parents_of(triples: Iterable[Triple]) -> dict[NamedNode, list[NamedNode]]:
    return grouped(
        (value, subject) if link == SKOS.narrower else (subject, value)
        for subject, link, value in having(triples, HIERARCHY)
        if isinstance(subject, NamedNode) and isinstance(value, NamedNode)
    )
