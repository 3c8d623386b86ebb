"""The knowledge that a run's learner reads, as the store has it now."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pyoxigraph import NamedNode

from kgzsl._util.local_files import content_of
from kgzsl._util.traversal import grouped, reachable
from kgzsl.store.facts import FACTS, chosen_facts, class_facts
from kgzsl.store.vocab import DCT, KG, OWL, RDF, RDFS, SKOS

if TYPE_CHECKING:
    from kgzsl.store.store import KnowledgeStore

Fact = tuple[object, ...]  # its kind, which is a key of `PROPERTIES`, and then its terms

# The properties with which a source states each kind of knowledge.
PROPERTIES = {
    "classes": [RDF.type],
    "names": [RDFS.label, SKOS.prefLabel, SKOS.altLabel],
    "hierarchy": [RDFS.subClassOf, SKOS.broader, SKOS.narrower],
    "descriptions": [SKOS.definition, RDFS.comment, DCT.description],
    "attributes": [KG.hasAttribute, KG.lacksAttribute, KG.means, KG.annotation, KG.strength],
    "groups": [KG.memberOf],
    "photos": [KG.arrays],
    "equivalents": [OWL.sameAs, SKOS.exactMatch],
}

_GRAPH_LEARNERS = {"gcnz", "sgcn", "dgp", "azsl-d", "azsl-g"}
_ATTRIBUTE_LEARNERS = {"dap", "iap", "acpsg"}
_ATTRIBUTE_OR_TEXT_LEARNERS = {"conse", "devise", "eszsl", "sync"}
_SLOTS = {
    "parent": "parents|top",
    "description": "looks",
    "attributes": "attributes",
}  # of templates
_CONTEXT_HOPS = 2  # how far the kernel's `context` looks


class Knowledge:
    """What a learner with these `settings` reads of these classes.

    This follows `kgzsl.learn`, which cannot be asked, since it imports torch. A test retrains
    each learner to check that the two agree.
    """

    def __init__(
        self,
        store: KnowledgeStore,
        settings: Mapping[str, Any],
        model_kind: str | None,
        seen: Collection[NamedNode],
        unseen: Collection[NamedNode],
    ) -> None:
        self._store, self._classes = store, store.classes
        self._settings, self._model_kind = settings, model_kind
        self._seen, self._own = set(seen), {*seen, *unseen}
        self._parents: dict[NamedNode, list[NamedNode]] = {}
        for child, parent in ((row["child"], row["parent"]) for row in store.select("hierarchy")):
            self._parents.setdefault(child, [])
            if parent and parent != child:
                self._parents[child].append(parent)
                self._parents.setdefault(parent, [])

    def __iter__(self) -> Iterator[Fact]:
        yield from (("classes", node) for node in self._candidates())
        if self._model_kind != "linear":
            yield from self._photos()
        learner = self._settings["model"]
        if self._model_kind == "blend":
            yield from self._prompts(self._own, chosen_facts(self._settings["facts"]))
            if self._seen:  # only photos are passed on along the hierarchy
                yield from self._links(self._lineage)
        elif learner == "kernel":
            yield from self._kernel()
        elif learner in _ATTRIBUTE_LEARNERS:
            yield from self._attributes()
        elif learner in _ATTRIBUTE_OR_TEXT_LEARNERS:
            choice = self._settings["knowledge"]
            is_text = choice == "text" or (choice == "auto" and self._own - self._traits.keys())
            yield from self._vectors(self._own) if is_text else self._attributes()
        else:
            connected = reachable(self._own, self._neighbours.get)
            yield from self._vectors(connected)
            yield from self._links(connected)
            if learner not in _GRAPH_LEARNERS:  # a user's own may read anything
                yield from self._attributes()

    def _candidates(self) -> set[NamedNode]:
        """The classes that the run would have, were it trained now."""
        chosen = self._own & self._parents.keys()
        if not self._settings.get("all_classes"):
            return chosen
        others = set(self._parents) if self._model_kind == "blend" else self._related()
        return (chosen & self._seen) | (chosen | others) - self._classes.with_equivalents(
            self._seen
        )

    def _related(self) -> set[NamedNode]:
        rows = self._store.select("learn/annotated")
        tables = grouped((row["source"], row["class"]) for row in rows).values()
        related = reachable(self._seen, self._neighbours.get)
        return related.union(*(t for t in tables if self._seen.issubset(t))) & self._parents.keys()

    def _kernel(self) -> Iterator[Fact]:
        choice = self._settings["knowledge"]

        def reads(*kinds: str) -> bool:
            return choice == "all" or any(kind.strip() in kinds for kind in choice.split("+"))

        yield from self._links(self._lineage)
        if reads("text", "context"):
            near = set(self._own)
            for _ in range(_CONTEXT_HOPS if reads("context") else 0):
                pairs = [(a, b) for a in near for b in self._neighbours.get(a, ())]
                yield from (("hierarchy", "beside", *pair) for pair in pairs)
                near.update(neighbour for _, neighbour in pairs)
            yield from self._vectors(near)
        if reads("words", "colours", "size"):
            yield from self._texts(self._own, self._settings["vectors"] != "names")
        if reads("groups"):
            groups = grouped((r["member"], r["group"]) for r in self._store.select("learn/groups"))
            for member in reachable(self._lineage, groups.get):
                yield from (("groups", member, group) for group in groups.get(member, ()))
        if reads("attributes") and 2 * len(self._seen & self._traits.keys()) >= len(self._seen):
            yield from self._attributes()

    def _vectors(self, nodes: Collection[NamedNode]) -> Iterator[Fact]:
        source = self._settings["vectors"]
        if source == "prompts":
            return self._prompts(nodes, FACTS)
        if source not in ("gloss", "names"):  # a file of word vectors falls back on ancestors
            nodes = reachable(nodes, self._parents.get)
        return self._texts(nodes, source == "gloss")

    def _texts(self, nodes: Collection[NamedNode], with_gloss: bool) -> Iterator[Fact]:
        self._classes.lookups.expect(nodes)
        for node in nodes:
            yield "names", node, self._classes.names(node)
            if with_gloss and (gloss := self._classes.gloss(node)):
                yield "descriptions", node, gloss

    def _prompts(self, nodes: Collection[NamedNode], facts: Collection[str]) -> Iterator[Fact]:
        """A user's template for one fact may word another."""
        templates = " ".join(self._settings[f"{fact}_template"] for fact in {"name", *facts})
        read = {f for f, slot in _SLOTS.items() if f in facts or re.search(slot, templates)}
        self._classes.lookups.expect(nodes)
        for node in nodes:
            yield "names", node, self._classes.label(node)
            if not read:
                continue
            known = class_facts(self._classes, node)
            if "parent" in read and known.parents:
                yield "hierarchy", node, known.parents, known.top
            if "description" in read and known.looks:
                yield "descriptions", node, known.looks, known.is_caption
            if "attributes" in read and known.attributes:
                yield "attributes", node, known.attributes

    def _links(self, nodes: Collection[NamedNode]) -> Iterator[Fact]:
        return (("hierarchy", node, up) for node in nodes for up in self._parents.get(node, ()))

    def _attributes(self) -> Iterator[Fact]:
        return (("attributes", node, *one) for node, own in self._traits.items() for one in own)

    def _photos(self) -> Iterator[Fact]:
        backbone = content_of(self._settings["backbone"])
        for row in self._store.select("learn/example-photos"):
            if row["class"] in self._own and content_of(row["backbone"].value) == backbone:
                yield "photos", row["class"], row["file"]

    @cached_property
    def _lineage(self) -> set[NamedNode]:
        return reachable(self._own, self._parents.get)

    @cached_property
    def _neighbours(self) -> dict[NamedNode, list[NamedNode]]:
        links = [(child, parent) for child, own in self._parents.items() for parent in own]
        return grouped([*links, *((parent, child) for child, parent in links)])

    @cached_property
    def _traits(self) -> dict[NamedNode, list[Fact]]:
        """The meanings and strengths of the attributes of those classes that have any."""
        meanings = {r["attribute"]: r["meaning"] for r in self._store.select("attributes/meanings")}
        stated: dict[NamedNode, list[Fact]] = defaultdict(list)
        for row in self._store.select("learn/attributes"):
            meaning = meanings.get(row["attribute"], row["attribute"])
            stated[row["class"]].append((meaning, row["strength"]))
        self._classes.lookups.expect(self._own)
        return {
            node: own
            for node in (self._own if stated else ())
            if (own := [one for same in self._classes.identities(node) for one in stated[same]])
        }
