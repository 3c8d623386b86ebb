"""Search and browse the classes of one state of the store."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError
from kgzsl._util.traversal import grouped
from kgzsl.store.classes import Classes
from kgzsl.store.examples import stored_examples
from kgzsl.store.keys import identity_key, name_key
from kgzsl.store.names import ClassRef, closest, spellings
from kgzsl.store.runs import Run
from kgzsl.store.store import KnowledgeStore
from kgzsl.store.vocab import KG

Json = dict[str, Any]

_ID = re.compile(r"\s*(n\d{8}|\S+\.n\.\d+|<?\w+:\S+)\s*")


class Catalogue:
    """`run` tells which classes are seen."""

    def __init__(self, store: KnowledgeStore, run: Run | None = None) -> None:
        self._store = store.snapshot()
        self._classes = self._store.classes
        self._run = run

    def __len__(self) -> int:
        return len(self._links)

    def listing(
        self, search: str = "", parent: ClassRef | None = None, offset: int = 0, limit: int = 50
    ) -> Json:
        """A page of the classes that match, or of a parent's children, or else of the top ones."""
        if search.strip():
            nodes = self.search(search)
            nodes = [n for n in nodes if not parent or parent.node in self._classes.ancestors(n)]
        elif parent:
            nodes = self._by_name(self._children.get(parent.node, ()))
        else:
            nodes = self._by_name(node for node, parents in self._links.items() if not any(parents))
        self._classes.lookups.expect(shown := nodes[offset : offset + limit])
        return {"total": len(nodes), "classes": [self.summary(node) for node in shown]}

    def search(self, text: str) -> list[NamedNode]:
        """Whole names come first, then their words, the beginnings of those, and any part.

        Among whole names a class's own comes before a synonym, as typed before a singular, and a
        common sense before a rare one. If nothing matches, the text is taken as misspelt.
        """
        typed = [key for key in dict.fromkeys(spellings(text)) if key]
        found = self._matches(text, typed)
        if typed and not found:
            found = self._matches(text, closest(typed[0], self._names))
        if _ID.fullmatch(text):
            with suppress(KgzslError):
                found.insert(0, self._classes.find(text).node)
        return list(dict.fromkeys(found))

    def summary(self, node: NamedNode) -> Json:
        """`qualifier` tells a class from others of its name."""
        _, *synonyms = self._classes.names(node)
        return self._named(node) | {
            "qualifier": self._qualifier(node),
            "description": self._classes.gloss(node),
            "synonyms": synonyms,
            "parents": [self._named(parent) for parent in self._classes.parents(node)],
            "children": len(self._children.get(node, ())),
            "seen": bool(self._run and self._run.is_seen(node)),
            "in_run": bool(self._run and node in self._run.classes),
        }

    def details(self, ref: ClassRef) -> Json:
        _, *ancestors = self._classes.ancestors(ref.node)
        rows = self._store.select("store/class-attributes", **{"class": ref.node})
        stated = grouped((row["link"], row["attribute"].value) for row in rows)
        return self.summary(ref.node) | {
            "iri": ref.iri,
            "ancestors": [self._named(node) for node in reversed(ancestors)],
            "attributes": stated.get(KG.hasAttribute, []),
            "denied": stated.get(KG.lacksAttribute, []),
            "examples": len(stored_examples(self._store, ref)),
        }

    def _matches(self, text: str, keys: list[str]) -> list[NamedNode]:
        uses = {sense.ref.node: sense.uses for key in keys for sense in self._classes.senses(key)}
        hits = [
            (node, name, _closeness(key, name, own), form)
            for form, key in enumerate(keys)
            for own, bearers in self._names.items()
            if key in own
            for node, name in bearers
        ]
        exact = identity_key(text)

        def rank(hit: tuple[NamedNode, str, int, int]) -> tuple[object, ...]:
            node, name, closeness, form = hit
            is_synonym, is_inexact = name != self._labels[node], identity_key(name) != exact
            return closeness, is_synonym, is_inexact, form, -uses.get(node, 0), len(name), str(node)

        return [node for node, *_ in sorted(hits, key=rank)]

    def _qualifier(self, node: NamedNode) -> str:
        key = name_key(self._classes.label(node))
        bearers = (other for other, name in self._names.get(key, ()) if name == self._labels[other])
        return qualifier(self._classes, node, bearers)

    def _named(self, node: NamedNode) -> Json:
        return self._classes.ref(node).to_dict()

    def _by_name(self, nodes: Iterable[NamedNode]) -> list[NamedNode]:
        refs = self._classes.refs(list(nodes))
        return [ref.node for ref in sorted(refs, key=lambda ref: (ref.label.casefold(), ref.iri))]

    @cached_property
    def _links(self) -> dict[NamedNode, list[NamedNode | None]]:
        """Each class's parents, among which None stands for itself."""
        links = {(row["child"], row["parent"]) for row in self._store.select("hierarchy")}
        return grouped([*links, *((parent, None) for _, parent in links if parent)])

    @cached_property
    def _children(self) -> dict[NamedNode, list[NamedNode]]:
        return grouped((p, child) for child, parents in self._links.items() for p in parents if p)

    @cached_property
    def _labels(self) -> dict[NamedNode, str]:
        return {ref.node: ref.label for ref in self._classes.refs(self._links)}

    @cached_property
    def _names(self) -> dict[str, list[tuple[NamedNode, str]]]:
        """The classes, each with one of its names, by that name's key."""

        def names() -> Iterator[tuple[NamedNode, str]]:
            yield from self._labels.items()
            for row in self._store.select("store/all-names"):
                if row["class"] in self._labels:
                    yield row["class"], row["name"].value

        return grouped((name_key(name), (node, name)) for node, name in dict.fromkeys(names()))


def qualifier(classes: Classes, node: NamedNode, bearers: Iterable[NamedNode]) -> str:
    """The first of a class's parents, synonym, description and id that no namesake has too."""

    def parent_names(child: NamedNode) -> str:
        return ", ".join(map(classes.label, classes.parents(child)))

    def synonym(named: NamedNode) -> str:
        return min(classes.names(named)[1:], key=len, default="")

    if not (namesakes := set(bearers) - {node}):
        return ""
    for describe in (parent_names, synonym, classes.gloss):
        if (own := describe(node)) and own not in map(describe, namesakes):
            return own
    return classes.ref(node).id


def _closeness(key: str, name: str, own: str) -> int:
    """For a `name` whose `own` key holds `key`: 0 if it is all of it, up to 3 if within a word."""
    if key == own:
        return 0
    words = [name_key(word) for word in re.split(r"[\s_/(-]+", name)]
    if key in words:
        return 1
    return 2 if any("".join(words[n:]).startswith(key) for n in range(len(words))) else 3
