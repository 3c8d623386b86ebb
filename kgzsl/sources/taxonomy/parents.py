"""Find the classes that a taxonomy names as parents, but gives no row."""

from collections.abc import Iterable

from pyoxigraph import NamedNode, Triple

from kgzsl._util.errors import KgzslError
from kgzsl.sources.known import KnownClasses
from kgzsl.sources.mentions import Mention
from kgzsl.store.vocab import RDFS


def match_parent(known: KnownClasses, mention: Mention) -> Mention:
    """A parent is a class of the store, or else a new top class."""
    name, mention = mention.name, mention.unmatched()
    if known.is_id(name):
        if (node := known.by_id(name)) not in known and known.has_wordnet:
            raise KgzslError(
                f"The parent {name} is not in the store. Correct the id, or run "
                f"`kgzsl load wordnet --root {name}`."
            )
        return mention._replace(iri=node.value)
    if found := known.by_name(name):
        return mention._replace(iri=found[0].iri)
    return mention._replace(iri=known.own(name).value, label=name)


def parent_triples(mentions: Iterable[Mention]) -> set[Triple]:
    return {
        Triple(NamedNode(child), RDFS.subClassOf, mention.node)
        for mention in mentions
        for child in mention.children
    }
