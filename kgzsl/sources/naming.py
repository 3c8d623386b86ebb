"""Derive what look-up and wording need from a source's names."""

from collections.abc import Collection, Iterator

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl.sources.statements import HIERARCHY, having
from kgzsl.store.keys import name_key
from kgzsl.store.vocab import KG, OWL, RDF, RDFS, SKOS, is_synset, local_name, wordnet_node

_LABELS = {RDFS.label, SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel}
_CLASS_TYPES = {OWL.Class, RDFS.Class, SKOS.Concept}


def naming_triples(triples: Collection[Triple]) -> Iterator[Triple]:
    """Mark the classes, index their names, and tie IRIs that end in a WordNet id to synsets."""
    classes: set[object] = set()
    named: set[object] = set()
    for subject, predicate, value in having(triples, {*HIERARCHY, RDF.type, *_LABELS}):
        if predicate in HIERARCHY:
            classes.update((subject, value))
        elif predicate == RDF.type and value in _CLASS_TYPES:
            classes.add(subject)
        elif predicate in _LABELS and isinstance(subject, NamedNode) and isinstance(value, Literal):
            named.add(subject)
            if key := name_key(value.value):
                yield Triple(subject, KG.nameKey, Literal(key))
    for node in classes - {OWL.Thing, RDFS.Resource}:
        if isinstance(node, NamedNode):
            yield Triple(node, RDF.type, KG.Class)
            if is_synset(node):
                continue
            if synset := wordnet_node(name := local_name(node)):
                yield Triple(node, OWL.sameAs, synset)
            elif node not in named:
                yield Triple(node, KG.nameKey, Literal(name_key(name)))
