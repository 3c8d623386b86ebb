"""State the ratings of a table's names as triples about their classes, and read them back."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.traversal import grouped
from kgzsl.sources.mentions import Mention, Rating
from kgzsl.sources.statements import having
from kgzsl.store.vocab import KG, mint

_LINKS = {KG.hasAttribute, KG.lacksAttribute, KG.annotation, KG.attribute, KG.strength}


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


def rating_triples(graph: NamedNode, mentions: Collection[Mention]) -> Iterator[Triple]:
    """The mentions and their ratings. Only names that share a class keep a copy of their own."""
    sharers = Counter(mention.iri for mention in mentions)
    for mention in mentions:
        kept = mention if sharers[mention.iri] > 1 else mention._replace(ratings=())
        yield from kept.triples(graph)
    for node, ratings in by_class(mentions).items():
        for rating in ratings:
            yield from _triples(graph, node, rating)


def by_class(mentions: Iterable[Mention]) -> dict[NamedNode, tuple[Rating, ...]]:
    groups = grouped((mention.node, mention.ratings) for mention in mentions if mention.ratings)
    return {node: merged(chain(*ratings)) for node, ratings in groups.items()}


def take_ratings(
    triples: Collection[Triple], classes: Collection[NamedNode]
) -> tuple[Mapping[NamedNode, tuple[Rating, ...]], set[Triple]]:
    """The ratings of these classes in a source, and the source's other triples."""
    about = grouped((triple.subject, triple) for triple in having(triples, _LINKS))
    ratings: list[tuple[NamedNode, Rating]] = []
    taken: set[Triple] = set()
    for node in classes:
        for triple in about.get(node, ()):
            _, link, value = triple
            if link != KG.annotation:
                rating = Rating(value.value, link == KG.hasAttribute, link == KG.lacksAttribute)
            elif len(stated := {t.predicate: t.object.value for t in about.get(value, ())}) == 2:
                rating = Rating(stated[KG.attribute], strength=float(stated[KG.strength]))
                taken.update(about[value])
            else:
                continue
            ratings.append((node, rating))
            taken.add(triple)
    return {node: merged(its) for node, its in grouped(ratings).items()}, set(triples) - taken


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
