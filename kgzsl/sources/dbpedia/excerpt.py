"""Copy what explanations need of the linked entities."""

import re
from collections.abc import Collection, Iterable, Iterator

from pyoxigraph import NamedNode, Triple

from kgzsl.sources.dbpedia.earlier import EarlierLoad
from kgzsl.sources.dbpedia.endpoint import Endpoint
from kgzsl.sources.dbpedia.entities import Entities, Entity
from kgzsl.sources.dbpedia.titles import is_resource
from kgzsl.store.vocab import OWL, PREFIXES, RDF, RDFS, SKOS, local_name

_NEIGHBOUR_BATCH = 200
# These would add classes to the store, merge its classes, or speak for kgzsl.
_STRUCTURE = {RDFS.subClassOf, SKOS.broader, SKOS.narrower, SKOS.exactMatch, OWL.sameAs}
_STRUCTURE_TYPES = {OWL.Thing, OWL.Class, RDFS.Class, SKOS.Concept}
_PAGE_LAYOUT = re.compile(
    r"wiki page|thumbnail|depiction|primary topic|derived from"
    r"|\b(image|img|photo|caption|alt|logo|map|upright|footer|header|align|url|ref)s?\d*\b"
    r"|^(total width|direction|perrow|see also|different from|homepage)$"
)
_NOT_ARTICLES = tuple(PREFIXES["dbr"] + space for space in ("File:", "Template:"))


def excerpt(
    linked: Collection[Entity], endpoint: Endpoint, kept: set[NamedNode], earlier: EarlierLoad
) -> set[Triple]:
    """The entities' facts, with the labels of what they point to and its links back to them.

    A fact that points to a redirect points to its target instead, so that two entities of the
    class "Aves" and of the class "Bird" have something in common. The `kept` entities are not
    asked for: they stay as the `earlier` load stored them.
    """
    fresh = {entity.node for entity in linked}
    inside = fresh | kept
    facts = [fact for entity in linked for fact in entity.facts if _is_content(fact)]
    outside = _pointed_to(facts) - inside
    neighbours = Entities(endpoint, "neighbours", _NEIGHBOUR_BATCH)
    neighbours.fetch(outside)
    triples = {Triple(s, p, neighbours[o].node if o in outside else o) for s, p, o in facts}
    for node in outside:
        triples.update(_of_neighbour(neighbours[node].facts, inside))
    stored = [fact for node in kept - fresh for fact in earlier.facts[node] if _is_content(fact)]
    for node in _pointed_to(stored) - inside - outside:
        triples.update(_of_neighbour(earlier.facts[node], inside))
    return triples.union(stored)


def _pointed_to(facts: Iterable[Triple]) -> set[NamedNode]:
    return set(filter(is_resource, (fact.object for fact in facts)))


def _of_neighbour(facts: Iterable[Triple], inside: set[NamedNode]) -> Iterator[Triple]:
    content = filter(_is_content, facts)
    return (fact for fact in content if fact.predicate == RDFS.label or fact.object in inside)


def _is_content(fact: Triple) -> bool:
    _, predicate, value = fact
    iri = value.value if isinstance(value, NamedNode) else ""
    return not (
        predicate in _STRUCTURE
        or (predicate == RDF.type and value in _STRUCTURE_TYPES)
        or predicate.value.startswith(PREFIXES["kg"])
        or iri.startswith((PREFIXES["kg"], *_NOT_ARTICLES))
        or _PAGE_LAYOUT.search(local_name(predicate).lower())
    )
