"""Link the store's classes to DBpedia, and save the links and excerpts as one source."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import track
from kgzsl._util.traversal import grouped
from kgzsl.sources.dbpedia.candidates import propose
from kgzsl.sources.dbpedia.corrections import Corrections, read_corrections
from kgzsl.sources.dbpedia.earlier import EarlierLoad
from kgzsl.sources.dbpedia.endpoint import Endpoint
from kgzsl.sources.dbpedia.entities import Entities, Entity
from kgzsl.sources.dbpedia.excerpt import excerpt
from kgzsl.sources.dbpedia.links import Link, one_to_one
from kgzsl.sources.dbpedia.lookup import Lookup
from kgzsl.sources.dbpedia.profiles import StoreClasses
from kgzsl.sources.dbpedia.session import Session
from kgzsl.sources.dbpedia.titles import title_of
from kgzsl.sources.source import Source, save
from kgzsl.sources.summary import LoadReport
from kgzsl.store import KnowledgeStore
from kgzsl.store.vocab import class_id, mint

PUBLIC_ENDPOINT = "https://dbpedia.org/sparql"
PUBLIC_LOOKUP = "https://lookup.dbpedia.org/api/search"
MAX_CLASSES = 15_000
_GRAPH = mint("graph", "dbpedia")


def load_dbpedia(
    store: KnowledgeStore,
    endpoint: str | None = None,
    lookup: str | None = None,
    links: StrPath | None = None,
    root: str | Sequence[str] = (),
) -> LoadReport:
    """Link all classes, or those under `root`, and copy their excerpts. Other classes keep theirs.

    `endpoint` defaults to the public DBpedia. `lookup` defaults to the public Lookup with that
    endpoint, and to "none" with any other. `links` is a table of the user's own links, with the
    columns class and entity. They override automatic links, in later loads too.
    """
    session = Session()
    remote = Endpoint(PUBLIC_ENDPOINT if endpoint is None else endpoint, store.queries, session)
    lookup = lookup_for(remote.url, lookup)
    search = Lookup(lookup, session) if lookup else None
    view = store.snapshot()
    local = StoreClasses(view, ignored={_GRAPH})
    classes = _classes(view, local, [root] if isinstance(root, str) else root)
    corrections, absent = read_corrections(view, local, links)
    stated = {node: own for node in classes if (own := local.stated_entities(node))}
    others = set(local.classes([])).difference(classes)
    earlier = EarlierLoad(view, _GRAPH)

    entities = Entities(remote)
    trusted = set(filter(None, corrections.values())).union(*stated.values())
    entities.fetch(trusted)
    given = _given_links(corrections, entities)
    taken = {link.entity for link in given}
    left = [node for node in classes if node not in corrections and node not in stated]
    profiles = [local.profile(node) for node in track(left, "Reading classes")]
    proposals = propose(profiles, remote, entities, search)

    proposed = {link.node for link in proposals}
    unanswered = {p.node for p in profiles if search and p.names[0] in search.unanswered}
    unasked = (others | unanswered) - proposed - corrections.keys()
    rivals = [*proposals, *_earlier_links(earlier, local, unasked)]
    automatic = [link for link in one_to_one(rivals) if link.entity not in taken]
    found = [link for link in automatic if link.node in proposed]
    kept = [link for link in automatic if link.node not in proposed]

    linked = {
        entities[node] for node in trusted.union(link.entity for link in found if link.entity)
    }
    if not any(entity.facts for entity in linked) and not corrections:
        session.finish()
        raise KgzslError(
            f"No class could be linked at {remote.url}. Check that it serves DBpedia, and give "
            "the classes English names, parents or descriptions, or give links with --links."
            + (f" {search.notice}" if search and search.notice else "")
        )
    described = _with_leads(linked, search, earlier) if search else linked
    unchanged = {link.entity for link in kept if link.entity}
    unchanged.update(*map(local.stated_entities, others))
    triples = excerpt(described, remote, unchanged, earlier)
    triples.update(*(link.triples() for link in [*given, *automatic]))
    save(store, Source("dbpedia", _GRAPH, triples, [NamedNode(remote.url)]))
    session.finish()

    contested = len(proposed) - len(found)
    held = {(link.node, link.entity) for link in [*given, *automatic]}
    dropped = sorted(
        title_of(link.entity)
        for link in earlier.links
        if link.entity and (local.representative(link.node), link.entity) not in held
    )
    outage = search.notice if search else ""
    unknown = [title_of(n) for n in trusted if not (entities[n].facts and entities[n].is_topic)]
    notes = {  # each with what makes it apply
        f"{len(found):,} of {len(left):,} classes linked automatically": left,
        f"{contested:,} left unlinked, as another class has a claim to the entity": contested,
        f"{len(kept):,} kept from an earlier load": kept,
        f"Earlier links dropped or replaced: {some(dropped)}": dropped,
        outage: outage,
        f"{len(given):,} decided by you": given,
        f"{len(stated):,} already linked by another source": stated,
        f"Not in the store, and skipped: {some(absent)}": absent,
        f"Linked as given, but the endpoint has no such topic: {some(sorted(unknown))}": unknown,
        f"{remote.malformed:,} rows skipped for a malformed IRI": remote.malformed,
        f"{session.requests:,} requests": True,
        f"{session.resumed:,} replies kept from an interrupted load": session.resumed,
    }
    return LoadReport("dbpedia", len(triples), [note for note, applies in notes.items() if applies])


def lookup_for(endpoint: str, lookup: str | None) -> str | None:
    """The Lookup service to use. Class names go to the public one only with the public endpoint.

    >>> lookup_for("http://127.0.0.1:8890/sparql", None), lookup_for(PUBLIC_ENDPOINT, "none")
    (None, None)
    """
    if lookup is None:
        public = urlsplit(endpoint).hostname == urlsplit(PUBLIC_ENDPOINT).hostname
        return PUBLIC_LOOKUP if public else None
    return None if lookup.lower() in ("", "none") else lookup


def _classes(store: KnowledgeStore, local: StoreClasses, roots: Sequence[str]) -> list[NamedNode]:
    classes = local.classes([store.find(name).node for name in roots])
    if not classes:
        raise KgzslError("The store has no classes to link. Load WordNet or a taxonomy first.")
    if len(classes) > MAX_CLASSES:
        raise KgzslError(
            f"{len(classes):,} classes are too many to link: the limit is {MAX_CLASSES:,}. "
            "Choose a part of them with --root, such as --root animal."
        )
    return classes


def _earlier_links(earlier: EarlierLoad, local: StoreClasses, nodes: set[NamedNode]) -> list[Link]:
    links = (replace(link, node=local.representative(link.node)) for link in earlier.links)
    return [link for link in links if link.node in nodes]


def _with_leads(linked: Collection[Entity], lookup: Lookup, earlier: EarlierLoad) -> list[Entity]:
    """The entities, with Lookup's lead where that says more than the endpoint does."""
    lacking = [e for e in linked if e.facts and not e.has_lead and e.node not in lookup.leads]
    for title in track(sorted(entity.title for entity in lacking), "Asking Lookup for leads"):
        lookup.search(title)
    leads = {e.node: earlier.comment(e.node) for e in linked} if lookup.unanswered else {}
    leads |= lookup.leads
    return [entity.with_text(leads.get(entity.node, "")) for entity in linked]


def _given_links(corrections: Corrections, entities: Entities) -> list[Link]:
    links = [Link(node, entity and entities[entity].node) for node, entity in corrections.items()]
    for entity, classes in grouped((link.entity, class_id(link.node)) for link in links).items():
        if entity and len(classes) > 1:
            raise KgzslError(
                f"Your links give {title_of(entity)} to {some(sorted(classes))}, which would make "
                "them one class. In the --links file, write - as the entity of all but one."
            )
    return links
