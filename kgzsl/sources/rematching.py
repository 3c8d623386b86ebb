"""Match the names in tables again when the classes change, so that no order of loading matters."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from pyoxigraph import NamedNode, Triple

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl._util.traversal import grouped
from kgzsl.sources.attributes.matching import Matcher
from kgzsl.sources.attributes.ratings import by_class, mention_triples, rating_triples, take_ratings
from kgzsl.sources.known import KnownClasses, is_attribute_source
from kgzsl.sources.mentions import Mention, stored_mentions
from kgzsl.sources.source import Source, derive
from kgzsl.sources.statements import english_texts
from kgzsl.sources.taxonomy.parents import match_parent, parent_triples
from kgzsl.store import KnowledgeStore
from kgzsl.store.names import AmbiguousClassError
from kgzsl.store.origins import renamed
from kgzsl.store.transaction import derived_graph
from kgzsl.store.triple_set import collected
from kgzsl.store.vocab import KG, OWL, RDFS, class_id, mint

# The sources that kgzsl itself wrote about classes that it had looked up.
_FOLLOWERS = tuple(mint("graph", kind).value for kind in ("added", "photos", "dbpedia", "edits"))


class _Change(NamedTuple):
    """A source's new triples, with its mentions before and after."""

    triples: set[Triple]
    before: list[Mention]
    after: list[Mention]
    ratings: Iterable[Triple] = ()  # as a `Source` has them


def rematch(store: KnowledgeStore, but: NamedNode | None = None) -> None:
    """Move each source's facts, `but` for one's, to the classes that its names now mean.

    This takes several writes, so give it the store that `staged` yields.
    """
    sources = stored_mentions(store)
    successors: list[tuple[NamedNode, NamedNode]] = []
    # Taxonomies come first, since attributes can belong to their top classes.
    for graph in sorted(sources.keys() - {but}, key=lambda g: (is_attribute_source(g), g.value)):
        names = store.select("store/values", resource=graph, property=KG.name)
        name = min((row["value"].value for row in names), default=graph.value)
        match = _match_attributes if is_attribute_source(graph) else _match_parents
        if not (change := match(store, graph, name, sources[graph])):
            continue
        derived = derive(Source(name, graph, change.triples))
        with store.write() as transaction:
            transaction.replace(graph, collected(chain(change.triples, change.ratings)))
            transaction.replace(derived_graph(graph), derived)
        pairs = list(zip(change.before, change.after, strict=True))
        successors += [(old.node, new.node) for old, new in pairs if old.label]
        if moves := [_told(new) for old, new in pairs if old.iri != new.iri]:
            log.warning("Matched the names of %s again: %s", name, some(moves))
    _follow(store, grouped(successors))


def _match_attributes(
    store: KnowledgeStore, graph: NamedNode, name: str, before: list[Mention]
) -> _Change | None:
    matcher = Matcher(store, graph, name, before)
    after = list(_matched(name, before, matcher.match))
    if after == before:
        return None
    for note in matcher.notes({mention.name for mention in set(after) - set(before)}):
        log.warning("%s: %s", name, note)
    ratings, rest = take_ratings(store, graph, {mention.node for mention in before})
    rest.difference_update(*(mention.triples(graph) for mention in before))
    rated = [
        new._replace(ratings=old.ratings or ratings.get(old.node, ()))
        for old, new in zip(before, after, strict=True)
    ]
    rest.update(mention_triples(graph, rated))
    return _Change(rest, before, after, rating_triples(graph, by_class(rated)))


def _match_parents(
    store: KnowledgeStore, graph: NamedNode, name: str, before: list[Mention]
) -> _Change | None:
    triples = set(store.triples(graph))
    rows = [label for labels in english_texts(triples, {RDFS.label}).values() for label in labels]
    known = KnownClasses(store, graph, [*rows, *(m.name for m in before)], quiet=True)
    after = list(_matched(name, before, lambda mention: match_parent(known, mention)))
    if after == before:
        return None
    # A link that an edit of an export has cut stays cut.
    links = [
        new._replace(children=(child,))
        for old, new in zip(before, after, strict=True)
        for child in old.children
        if Triple(NamedNode(child), RDFS.subClassOf, old.node) in triples
    ]
    triples.difference_update(parent_triples(before), *(m.triples(graph) for m in before))
    triples.update(parent_triples(links), *(m.triples(graph) for m in after))
    return _Change(triples, before, after)


def _matched(
    source: str, mentions: list[Mention], match: Callable[[Mention], Mention]
) -> Iterator[Mention]:
    """A name that a first load would refuse keeps its class."""
    for mention in mentions:
        try:
            yield match(mention)
        except KgzslError as error:
            if mention.label and isinstance(error, AmbiguousClassError):
                log.warning("A parent in %s stays a top class. %s", source, error)
            yield mention


def _told(mention: Mention) -> str:
    return f"{mention.name} as {mention.label or class_id(mention.node)}"


def _follow(store: KnowledgeStore, successors: Mapping[NamedNode, list[NamedNode]]) -> None:
    """What was added to a stand-in, or under it, goes to the class that has taken its place."""
    moved = {
        old: new[0]
        for old, new in successors.items()
        if not any(store.select("attributes/declared-in", kind=OWL.Class, **{"class": old}))
    }
    holders = {row["graph"] for old in moved for row in store.select("store/holders", resource=old)}
    held = {g: store.triples(g) for g in holders if g.value.startswith(_FOLLOWERS)}
    if not held:
        return
    with store.write() as transaction:
        for graph, triples in held.items():
            kept = (t for t in triples if not (t.subject in moved and t.predicate == KG.nameKey))
            transaction.replace(graph, renamed(kept, lambda node: moved.get(node, node)))
