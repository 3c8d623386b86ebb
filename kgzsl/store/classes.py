"""Read classes from one state of the store: their names, descriptions and hierarchy."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from functools import cached_property, wraps
from typing import Any, cast

import pyoxigraph as ox
from pyoxigraph import NamedNode, Triple

from kgzsl._util.traversal import grouped
from kgzsl.store.keys import may_mean, name_key
from kgzsl.store.lookups import Lookups
from kgzsl.store.names import (
    ClassRef,
    Sense,
    UnknownClassError,
    called,
    choose,
    closest,
    forms,
    spellings,
    unknown_class,
    unqualified,
)
from kgzsl.store.vocab import (
    DCT,
    PREFIXES,
    RDFS,
    SKOS,
    is_synset,
    leading_wnid,
    local_name,
    mint,
    wordnet_node,
)

Select = Callable[..., Iterator[ox.QuerySolution]]
Chain = tuple[Triple, ...]  # the triples that lead from one resource to another
_DEFINING = [SKOS.definition, DCT.description]


def _kept[Answer](
    method: Callable[["Classes", NamedNode], Answer],
) -> Callable[["Classes", NamedNode], Answer]:
    """Keep a method's answers. A cache of the bound method would keep the store's files open."""

    @wraps(method)
    def wrapper(classes: "Classes", node: NamedNode) -> Answer:
        try:
            return classes._answers[method, node]
        except KeyError:
            pass
        return classes._answers.setdefault((method, node), method(classes, node))

    return wrapper


class Classes:
    """The classes of a store. Each answer is fetched on first need and then kept."""

    def __init__(self, select: Select, lookups: Lookups) -> None:
        self._select = select
        self.lookups = lookups
        self._answers: dict[tuple[object, NamedNode], Any] = {}

    def __contains__(self, node: object) -> bool:
        return isinstance(node, NamedNode) and bool(self.lookups("store/is-class", node))

    @_kept
    def is_gone(self, node: NamedNode) -> bool:
        """Whether it is no class and has no name, as after the removal of its source."""
        return not self.lookups("store/label", node) and node not in self

    @_kept
    def ref(self, node: NamedNode) -> ClassRef:
        return ClassRef(node, self.label(node))

    def refs(self, nodes: Collection[NamedNode]) -> list[ClassRef]:
        self.lookups.fetch("store/label", nodes)
        return [self.ref(node) for node in nodes]

    def names(self, node: NamedNode) -> list[str]:
        """The label, then the synonyms."""
        synonyms = self.lookups("store/synonyms", node)
        return [self.label(node), *sorted(row["name"].value for row in synonyms)]

    @_kept
    def gloss(self, node: NamedNode) -> str:
        """A definition, or else a description, or else a comment."""
        rows = self.lookups("store/gloss", node)
        tiers = ([row["gloss"] for row in rows if row["link"] == link] for link in _DEFINING)
        return best_text(*tiers, (row["gloss"] for row in rows)) or ""

    def find(self, name: str | ClassRef, prefer: Container[NamedNode] = ()) -> ClassRef:
        """The class with a name, WordNet id, synset name or IRI.

        Of a name's senses, a user's own and those in `prefer` rule out the others.
        """
        is_typed = isinstance(name, str)
        name = name.strip() if isinstance(name, str) else name.iri
        node = _as_node(name)
        # A user's class may be called `n12345678` or `apple.n.01`, or have a colon in its name.
        is_like_id = is_typed and (node or ".n." in name)
        if is_like_id and (own := self._own(self.called(name), prefer)):
            return choose(name, name_key(name), own)
        if node:
            if known := self.known_as(node):
                return self.ref(known)
            if is_typed and (senses := self.called(name)):  # an OBO id, such as PO:0009001
                return choose(name, name_key(name), senses, prefer)
            raise UnknownClassError(
                f"{name} is not a class in the store. Load a source that has it."
            )
        for row in self._select("store/synset", synset=ox.Literal(name.lower().replace(" ", "_"))):
            return self.ref(row["class"])
        for form in forms(name):
            if senses := self.called(form):
                nodes = [sense.ref.node for sense in senses]
                # A general graph's bare IRIs, which are named only by their ends, come last.
                labelled = [node for node in nodes if self.lookups("store/label", node)]
                users = [sense.ref.node for sense in self._own(senses, prefer)]
                preferred = users or [node for node in nodes if node in prefer] or labelled
                return choose(name, name_key(form), senses, preferred)
        if senses := self._qualified(name):
            return choose(name, name_key(name), senses, prefer)
        if any(self.removed.get(key) for key in spellings(name)):
            raise unknown_class(name, [], "An edit removed it, and can be undone.")
        raise unknown_class(name, self._suggestions(name), "`kgzsl info` shows what is loaded.")

    def _own(self, senses: list[Sense], prefer: Container[NamedNode]) -> list[Sense]:
        """Those of a user's tables, or of other sources in `prefer`, which win over WordNet's."""
        named = [s for s in senses if not is_synset(s.ref.node) and s.names]
        preferred = [sense for sense in named if sense.ref.node in prefer]
        return preferred or [s for s in named if s.ref.iri.startswith(mint("class").value)]

    def find_all(self, names: Collection[str | ClassRef]) -> list[ClassRef]:
        ids = (name.node if isinstance(name, ClassRef) else _as_node(name) for name in names)
        self.lookups.expect(filter(None, ids))
        return [self.find(name) for name in names]

    def known_as(self, node: NamedNode) -> NamedNode | None:
        """The class that stands for `node`: itself, or else one declared to be the same."""
        if node in self:
            return node
        return min(
            (same for same in self.identities(node) if same in self),
            key=str,
            default=None,
        )

    def with_equivalents(self, nodes: Collection[NamedNode]) -> set[NamedNode]:
        """`nodes`, and all that are the same as one of them, directly or through a chain."""
        self.lookups.expect(nodes)
        return {same for node in nodes for same in self.identities(node)}

    def called(self, name: str) -> list[Sense]:
        """The classes that have exactly this name, or else those whose name it may mean."""
        return called(name, self.senses(name_key(name)))

    def senses(self, key: str) -> list[Sense]:
        """The classes with a name whose key is `key`. A synset stands for its equivalents."""
        uses: dict[NamedNode, int] = {}
        names: defaultdict[NamedNode, set[str]] = defaultdict(set)
        for row in self._select("store/senses", key=ox.Literal(key)):
            synsets = (n for n in self.identities(row["class"]) if is_synset(n) and n in self)
            node = next(synsets, row["class"])
            uses[node] = max(uses.get(node, 0), int(row["uses"].value) if row["uses"] else 0)
            name = row["name"].value if row["name"] else local_name(row["class"])
            if name_key(name) == key:
                names[node].add(name)
        return [
            Sense(self.ref(n), self.gloss(n), count, set(self.parents(n)), names[n] or {key})
            for n, count in uses.items()
        ]

    @cached_property
    def removed(self) -> dict[str, list[Sense]]:
        """The `senses` of each key that edits have removed."""
        senses = []
        for node, rows in grouped((r["class"], r) for r in self._select("edits/removed")).items():
            label = best_text(r["name"] for r in rows if r["link"] in (RDFS.label, SKOS.prefLabel))
            ref = ClassRef(node, label or local_name(node))
            uses = {row["key"].value: int(row["uses"].value) for row in rows if row["key"]}
            names = grouped((name_key(row["name"].value), row["name"].value) for row in rows)
            senses += [(k, Sense(ref, "", uses.get(k, 0), names={*names[k]})) for k in names]
        return grouped(senses)

    def _qualified(self, name: str) -> list[Sense]:
        """The classes that are called `name` and a bracket, as in "mouse (rodent)"."""
        labels = {row["label"].value for row in self._select("store/qualified-labels")}
        fitting = (label for label in labels if name and may_mean(name, unqualified(label)))
        return list({s.ref: s for label in fitting for s in self.called(label)}.values())

    def _suggestions(self, name: str) -> list[str]:
        known = {row["key"].value for row in self._select("store/keyed-classes")}
        keys = closest(name_key(re.sub(r"\.n\.\d+$", "", name)), known)
        return list(dict.fromkeys(str(sense.ref) for key in keys for sense in self.senses(key)))

    @_kept
    def label(self, node: NamedNode) -> str:
        rows = self.lookups("store/label", node)
        best = best_text((row["preferred"] for row in rows), (row["label"] for row in rows))
        return best or local_name(node)

    @_kept
    def parents(self, node: NamedNode) -> dict[NamedNode, Triple]:
        links = self.links("store/parents", node)
        return {parent: link for parent, link in links.items() if parent not in self._obsolete}

    @cached_property
    def _obsolete(self) -> set[NamedNode]:
        return {row["term"] for row in self._select("store/obsolete")}

    @_kept
    def ancestors(self, node: NamedNode) -> dict[NamedNode, Chain]:
        """`node` and its ancestors."""
        return shortest_paths(node, self.parents)

    @_kept
    def identities(self, node: NamedNode) -> dict[NamedNode, Chain]:
        """`node` and its equivalents. No chain of links makes two synsets the same."""
        if not self._has_equivalents:
            return {node: ()}

        def same_as(resource: NamedNode) -> dict[NamedNode, Triple]:
            links = self.links("store/same-as", resource).items()
            return {same: link for same, link in links if not (is_synset(node) and is_synset(same))}

        return shortest_paths(node, same_as)

    @cached_property
    def _has_equivalents(self) -> bool:
        return any(self._select("store/same-as"))

    @cached_property
    def has_attributes(self) -> bool:
        """Whether any class has or lacks one. Most stores are then spared a query for each."""
        return any(self._select("edits/attributes"))

    def edited(self, node: NamedNode, link: NamedNode) -> list[Any]:
        """The values that a user's edits gave."""
        return self._edited.get((node, link), [])

    @cached_property
    def _edited(self) -> dict[tuple[NamedNode, NamedNode], list[Any]]:
        rows = self._select("edits/facts")
        return grouped(((row["class"], row["link"]), row["value"]) for row in rows)

    def links(self, query: str, node: NamedNode) -> dict[NamedNode, Triple]:
        """What a query finds linked to `node` in either direction, with the triple that says so."""
        triples = (
            Triple(row["subject"] or node, row["link"], row["object"] or node)
            for row in self.lookups(query, node)
        )
        return {
            cast(NamedNode, triple.object if triple.subject == node else triple.subject): triple
            for triple in sorted(triples, key=str)
        }


def shortest_paths(
    start: NamedNode, links: Callable[[NamedNode], Mapping[NamedNode, Triple]]
) -> dict[NamedNode, Chain]:
    """All that `links` lead to from `start`, nearest first, each with the triples on the way."""
    paths: dict[NamedNode, Chain] = {start: ()}
    for node in (queue := [start]):
        for target, triple in links(node).items():
            if target not in paths:
                paths[target] = (*paths[node], triple)
                queue.append(target)
    return paths


def best_text(*tiers: Iterable[object]) -> str | None:
    """Of several literals an English or untagged one, or else any. Earlier tiers come first."""
    ranked = [
        (language not in ("en", "mul"), tier, language != "en", text)
        for tier, terms in enumerate(tiers)
        for term in terms
        if isinstance(term, ox.Literal) and (text := term.value.strip())
        for language in [(term.language or "mul").partition("-")[0]]  # Wikidata's tag for all
    ]
    return min(ranked)[-1] if ranked else None


def _as_node(name: str) -> NamedNode | None:
    """The node for a WordNet id, a prefixed name or an IRI, and None for a plain name."""
    prefix, colon, rest = name.strip("<>").partition(":")
    try:
        return NamedNode(
            PREFIXES[prefix] + rest if colon and prefix in PREFIXES else prefix + colon + rest
        )
    except ValueError:
        return wordnet_node(led[0]) if (led := leading_wnid(name)) else None
