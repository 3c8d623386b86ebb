"""Find entities that may be a class, and keep those that pass verification."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from pyoxigraph import NamedNode

from kgzsl._util.progress import track
from kgzsl.sources.dbpedia import background
from kgzsl.sources.dbpedia.endpoint import Endpoint
from kgzsl.sources.dbpedia.entities import Entities
from kgzsl.sources.dbpedia.lead import keys, read_lead
from kgzsl.sources.dbpedia.links import Link, Naming
from kgzsl.sources.dbpedia.lookup import Hit, Lookup
from kgzsl.sources.dbpedia.profiles import Profile
from kgzsl.sources.dbpedia.titles import casings, title_of, unqualified
from kgzsl.sources.dbpedia.verify import verify
from kgzsl.store.vocab import DBO, RDFS, english

_LABEL_BATCH = 1500  # Virtuoso slows down with more, and refuses about 4,000
_QUALIFIERS = 6
_MAX_LEADS = 20_000  # leads.rq stops counting just above this
_TEXTS = [DBO.abstract, RDFS.comment, DBO.description]

Candidates = dict[NamedNode, list[Hit]]  # by class


def propose(
    profiles: Sequence[Profile], endpoint: Endpoint, entities: Entities, lookup: Lookup | None
) -> list[Link]:
    """Verified links, rivals included. Each search is only for the classes that are left.

    Labels come first, since a request takes many of them, and Lookup takes one name.
    """
    searches: list[Callable[[Sequence[Profile]], Candidates]] = [
        lambda left: _by_label(left, endpoint, _own_titles),
        lambda left: _by_label(left, endpoint, _guessed_titles),
        lambda left: _by_lookup(left, lookup) if lookup else {},
        lambda left: _by_lead(left, endpoint) if not lookup or lookup.unanswered else {},
    ]
    links: list[Link] = []
    for search in searches:
        if not profiles:
            break
        candidates = search(profiles)
        entities.fetch(hit.node for hits in candidates.values() for hit in hits)
        links += (
            link for p in profiles for link in _verified(p, candidates.get(p.node, []), entities)
        )
        linked = {link.node for link in links}
        profiles = [profile for profile in profiles if profile.node not in linked]
    return links


def _verified(profile: Profile, hits: list[Hit], entities: Entities) -> list[Link]:
    pairs = [(entities[hit.node].with_text(hit.comment), hit) for hit in hits]
    verdicts = (
        verify(profile, entity, [title_of(hit.node), *hit.aliases]) for entity, hit in pairs
    )
    # If nothing is known of the article "Frog", its synonym "Toad" is not the next best thing.
    blocked = any(e.is_bare and keys(e.title) & keys(profile.names[0]) for e, _ in pairs)
    return [link for link in verdicts if link and not (blocked and link.naming < Naming.NAME)]


def _own_titles(profile: Profile) -> Iterator[str]:
    for name in profile.names:
        yield from [name] if background.is_scientific(name) else casings(name)


def _guessed_titles(profile: Profile) -> Iterator[str]:
    """Titles such as "Crane (bird)", "Bee-eater", and the singular of a plural name."""
    name = background.singular(profile.names[0])
    for spelling in (name, name.replace(" ", "-"), name.replace("-", " ")):
        yield from casings(spelling)
    if " " not in name:
        kinds = [kind for kind in map(background.singular, profile.broader) if kind.isalpha()]
        familiar = sorted(dict.fromkeys(kinds), key=background.familiarity, reverse=True)
        for kind in [*kinds[:1], *familiar[:_QUALIFIERS]]:
            yield from (f"{title} ({kind})" for title in casings(name))


def _by_label(
    profiles: Sequence[Profile], endpoint: Endpoint, titles: Callable[[Profile], Iterator[str]]
) -> Candidates:
    wanted = {
        profile.node: sorted(set(map(english, titles(profile))), key=str) for profile in profiles
    }
    labels = (label for labels in wanted.values() for label in labels)
    found: defaultdict[object, list[Hit]] = defaultdict(list)
    for page, _, label in endpoint.triples("labelled", labels, _LABEL_BATCH):
        found[label].append(Hit(page, [label.value], ""))
    return {node: [hit for label in own for hit in found[label]] for node, own in wanted.items()}


def _by_lead(profiles: Sequence[Profile], endpoint: Endpoint) -> Candidates:
    """An extract has no redirects and no Lookup, but is small enough to read all its leads."""
    found: defaultdict[str, list[Hit]] = defaultdict(list)
    few = [text for text in _TEXTS if endpoint.has_at_most(_MAX_LEADS, "leads", [text])]
    for page, _, text in endpoint.triples("leads", few, 1):
        for key in keys(*read_lead(text.value).names):
            found[key].append(Hit(page, [], ""))
    return {p.node: [hit for key in keys(*p.names) for hit in found[key]] for p in profiles}


def _by_lookup(profiles: Sequence[Profile], lookup: Lookup) -> Candidates:
    """Lookup matches loosely, so only hits that bear one of the names are worth fetching."""
    names = sorted({profile.names[0] for profile in profiles})
    hits = {name: lookup.search(name) for name in track(names, "Asking Lookup")}

    def is_named(hit: Hit, profile: Profile) -> bool:
        called = [title_of(hit.node), *hit.aliases, *read_lead(hit.comment).names]
        return bool(keys(*(unqualified(name)[0] for name in called)) & keys(*profile.names))

    return {p.node: [hit for hit in hits[p.names[0]] if is_named(hit, p)] for p in profiles}
