"""Derive what look-up and wording need from a source's names."""

from collections.abc import Collection, Iterable, Iterator

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl.sources.properties import Properties
from kgzsl.sources.statements import HIERARCHY, NAMES, having
from kgzsl.store.keys import name_key
from kgzsl.store.vocab import KG, OWL, RDF, is_synset, local_name, wordnet_node


def naming_triples(triples: Collection[Triple]) -> Iterator[Triple]:
    """Mark the classes of a source that is in standard terms, and index their names."""
    properties = Properties()
    classes: set[object] = set()
    names = []
    for triple in having(triples, {*HIERARCHY, RDF.type, *NAMES}):
        subject, predicate, value = triple
        if predicate in HIERARCHY:
            classes.update((subject, value))
        elif predicate != RDF.type:
            names.append(triple)
        elif OWL.Class in properties.read_as(value):
            classes.add(subject)
    yield from key_triples(names)
    named = {triple.subject for triple in names}
    for node in classes:
        if isinstance(node, NamedNode) and properties.may_be_class(node):
            yield Triple(node, RDF.type, KG.Class)
            yield from class_triples(node, node in named)


def key_triples(triples: Iterable[Triple]) -> Iterator[Triple]:
    """The keys by which look-up finds the names among `triples`."""
    for subject, _, name in having(triples, NAMES):
        if isinstance(name, Literal) and (key := name_key(name.value)):
            yield Triple(subject, KG.nameKey, Literal(key))


def class_triples(node: NamedNode, is_named: bool) -> Iterator[Triple]:
    """What the end of a class's IRI gives: a synset, or else a name where it has no other."""
    if is_synset(node):
        return
    if synset := wordnet_node(name := local_name(node)):
        yield Triple(node, OWL.sameAs, synset)
    elif not is_named:
        yield Triple(node, KG.nameKey, Literal(name_key(name)))
