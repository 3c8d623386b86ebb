"""Fetch entities, through their redirects, and read what identifies them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl.sources.dbpedia.endpoint import Endpoint
from kgzsl.sources.dbpedia.lead import Lead, defining_part, read_lead
from kgzsl.sources.dbpedia.titles import is_resource, title_of, unqualified
from kgzsl.store.vocab import DBO, PREFIXES, RDF, RDFS, english, local_name

_BATCH = 100
_MAX_REDIRECTS = 5
# Properties are known by the end of their IRI, since DBpedia has dbo: and dbp: forms of each.
_LEADS = ["abstract", "comment"]
_TEXTS = [*_LEADS, "description"]  # the last is often a few words
_SCIENTIFIC_NAMES = ["binomial", "trinomial", "taxon", "scientific name", "synonym", "synonyms"]
_RANKS = {
    "kingdom": ["kingdom", "regnum"],
    "phylum": ["phylum"],
    "class": ["class", "classis"],
    "order": ["order", "ordo"],
    "family": ["family", "familia"],
    "genus": ["genus"],
}


class Entity:
    """A resource with its facts."""

    def __init__(self, node: NamedNode, facts: list[Triple]) -> None:
        self.node = node
        self.facts = facts
        self.title = title_of(node)
        self._values: defaultdict[str, list[str]] = defaultdict(list)
        for _, predicate, value in facts:
            if isinstance(value, Literal):
                self._values[local_name(predicate).lower()].append(value.value)
            elif is_resource(value):
                self._values[local_name(predicate).lower()].append(title_of(value))

    def objects(self, predicate: NamedNode) -> list[NamedNode]:
        values = (fact.object for fact in self.facts if fact.predicate == predicate)
        return [value for value in values if isinstance(value, NamedNode)]

    def with_text(self, text: str) -> "Entity":
        """The entity, described by `text` too if the endpoint knows it but says less."""
        if len(text) <= len(self._fullest_text) or not self.facts:
            return self
        return Entity(self.node, [*self.facts, Triple(self.node, RDFS.comment, english(text))])

    @property
    def has_lead(self) -> bool:
        """Whether it has its article's opening, and not just a short description."""
        return bool(self._texts(_LEADS) or self.lead.definition)

    @property
    def is_bare(self) -> bool:
        """Whether the endpoint has no more than its label."""
        return all(fact.predicate == RDFS.label for fact in self.facts)

    @cached_property
    def is_topic(self) -> bool:
        """Whether the article is about one thing, unlike a list or a disambiguation page."""
        return not (
            self.objects(DBO.wikiPageDisambiguates)
            or re.search(r"^Lists? of |\(disambiguation\)$", self.title)
            or re.match(r"[^.]*\b(may|can|most \w+)( also)? refers? to", self.lead.opening)
        )

    @cached_property
    def lead(self) -> Lead:
        return read_lead(self._fullest_text)

    @cached_property
    def definition(self) -> str:
        """What the lead, the short description and the title's qualifier say that it is."""
        described = [text for text in self._texts(["description"]) if not read_lead(text).names]
        parts = [self.lead.definition, *map(defining_part, described), unqualified(self.title)[1]]
        return ", ".join(filter(None, parts))

    @cached_property
    def types(self) -> list[str]:
        types = (node for node in self.objects(RDF.type) if node.value.startswith(PREFIXES["dbo"]))
        return [local_name(node).lower() for node in types]

    @cached_property
    def taxa(self) -> dict[str, list[str]]:
        """The groups that it belongs to, by rank."""
        return {
            rank: [unqualified(name)[0] for name in self._texts(properties)]
            for rank, properties in _RANKS.items()
        }

    @cached_property
    def categories(self) -> list[str]:
        return [name.removeprefix("Category:") for name in self._texts(["subject"])]

    @cached_property
    def other_names(self) -> list[str]:
        """The names in its lead and its infobox, scientific ones among them."""
        split = [f"{a} {b}" for a in self.taxa["genus"] for b in self._texts(["species"])]
        return [*self.lead.names, *self._texts(_SCIENTIFIC_NAMES), *split]

    @property
    def _fullest_text(self) -> str:
        return max(self._texts(_TEXTS), key=len, default="")

    def _texts(self, properties: list[str]) -> list[str]:
        return [text for name in properties for text in sorted(self._values[name])]


class Entities:
    """What one of the remote queries says of resources. Each is asked for once."""

    def __init__(self, endpoint: Endpoint, query: str = "facts", batch: int = _BATCH) -> None:
        self._ask = lambda nodes: endpoint.triples(query, nodes, batch)
        self._known: dict[NamedNode, Entity] = {}

    def fetch(self, nodes: Iterable[NamedNode]) -> None:
        """Get `nodes`, and the entities that they redirect to."""
        for _ in range(_MAX_REDIRECTS + 1):
            facts: dict[NamedNode, list[Triple]] = {n: [] for n in nodes if n not in self._known}
            for triple in self._ask(facts):
                if isinstance(triple.subject, NamedNode) and triple.subject in facts:
                    facts[triple.subject].append(triple)
            new = {node: Entity(node, triples) for node, triples in facts.items()}
            self._known |= new
            nodes = [n for entity in new.values() for n in entity.objects(DBO.wikiPageRedirects)]

    def __getitem__(self, node: NamedNode) -> Entity:
        """The entity at the end of a node's redirects. If they never end, it has no facts."""
        current = node
        for _ in range(_MAX_REDIRECTS + 1):
            entity = self._known[current]
            if not (targets := entity.objects(DBO.wikiPageRedirects)):
                return entity
            current = min(targets, key=str)
        return Entity(node, [])
