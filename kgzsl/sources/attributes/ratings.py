"""State the ratings of a table's names as triples about their classes, and read them back."""

import hashlib
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from itertools import chain

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.progress import track
from kgzsl._util.traversal import grouped
from kgzsl.sources.mentions import Mention, Rating
from kgzsl.store import KnowledgeStore
from kgzsl.store.vocab import KG, mint

Ratings = Mapping[NamedNode, tuple[Rating, ...]]

_ANNOTATING = {KG.annotation, KG.attribute, KG.strength}


def merged(ratings: Iterable[Rating]) -> tuple[Rating, ...]:
    """One rating for each attribute: a yes outweighs a no, and the greatest strength stands."""

    def merge(attribute: str, same: list[Rating]) -> Rating:
        if len(same) == 1:
            return same[0]
        held = any(rating.held for rating in same)
        denied = not held and any(rating.denied for rating in same)
        strengths = (rating.strength for rating in same if rating.strength is not None)
        return Rating(attribute, held, denied, max(strengths, default=None))

    groups = grouped((rating.attribute, rating) for rating in ratings)
    return tuple(merge(*group) for group in sorted(groups.items()))


def mention_triples(graph: NamedNode, mentions: Collection[Mention]) -> Iterator[Triple]:
    """Only names that share a class keep a copy of their own ratings."""
    sharers = Counter(mention.iri for mention in mentions)
    for mention in mentions:
        kept = mention if sharers[mention.iri] > 1 else mention._replace(ratings=())
        yield from kept.triples(graph)


def rating_triples(graph: NamedNode, classes: Ratings) -> Iterator[Triple]:
    for node, ratings in track(classes.items(), "Stating attributes"):
        for rating in ratings:
            yield from _triples(graph, node, rating)


def count_triples(classes: Ratings) -> int:
    """How many `rating_triples` gives."""
    ratings = chain(*classes.values())
    return sum((r.held or r.denied) + 3 * (r.strength is not None) for r in ratings)


def by_class(mentions: Iterable[Mention]) -> Ratings:
    groups = grouped((mention.node, mention.ratings) for mention in mentions if mention.ratings)
    return {node: merged(chain(*ratings)) for node, ratings in groups.items()}


def take_ratings(
    store: KnowledgeStore, graph: NamedNode, classes: Container[NamedNode]
) -> tuple[Ratings, set[Triple]]:
    """The ratings of these classes in a source, and the source's other triples."""
    attributes = {note: sys.intern(one.value) for note, _, one in store.stream(graph, KG.attribute)}
    strengths = {note: float(text.value) for note, _, text in store.stream(graph, KG.strength)}
    ratings: defaultdict[NamedNode, list[Rating]] = defaultdict(list)
    taken = set()
    for node, _, note in store.stream(graph, KG.annotation):
        if node in classes and note in attributes and note in strengths:
            ratings[node].append(Rating(attributes.pop(note), strength=strengths.pop(note)))
            taken.add(note)
    rest = set()
    for triple in store.stream(graph):
        node, link, value = triple
        if node in classes and link in (KG.hasAttribute, KG.lacksAttribute):
            is_held = link == KG.hasAttribute
            ratings[node].append(Rating(sys.intern(value.value), is_held, not is_held))
        elif not (link in _ANNOTATING and (node in taken or value in taken)):
            rest.add(triple)
    return {node: merged(ratings.pop(node)) for node in list(ratings)}, rest


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def _triples(graph: NamedNode, node: NamedNode, rating: Rating) -> Iterator[Triple]:
    attribute = NamedNode(rating.attribute)
    if rating.held or rating.denied:
        yield Triple(node, KG.hasAttribute if rating.held else KG.lacksAttribute, attribute)
    if rating.strength is not None:
        # Each source has annotations of its own, since two may rate the same pair.
        annotation = mint("annotation", short_digest(f"{graph}{node}{attribute}"))
        yield Triple(node, KG.annotation, annotation)
        yield Triple(annotation, KG.attribute, attribute)
        yield Triple(annotation, KG.strength, Literal(rating.strength))
