"""Turn what a user asks of a class into the terms of an edit, or refuse it."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl.sources.text import text_triples
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.edits import Change, Edit, next_number, read_edits, write_edits
from kgzsl.store.keys import identity_key, name_key
from kgzsl.store.vocab import KG, RDFS, SKOS, english

if TYPE_CHECKING:  # that package imports NLTK, which takes a second that most edits can spare
    from kgzsl.sources.traits import Attribute


class Correction:
    """An edit in the making. It passes over what the class has already."""

    def __init__(self, store: KnowledgeStore, ref: ClassRef) -> None:
        self._store, self._classes, self._ref = store, store.classes, ref
        self._same = self._classes.identities(ref.node).keys()
        self._terms: dict[NamedNode, list[Any]] = {KG.editedEquivalent: [*self._same - {ref.node}]}
        self._traits: list[Triple] = []  # these describe the attributes and keywords
        self.changes: list[Change] = []

    def rename(self, name: str) -> None:
        from kgzsl.sources.traits.plurals import plural

        if not name_key(name):
            raise KgzslError(f"{name!r} cannot name a class. Give a name with a letter or a digit.")
        if name != self._ref.label:
            refuse_namesake(self._store, self._ref.node, name)
            self._terms |= {KG.newName: [english(name)], KG.newPlural: [english(plural(name))]}
            self.changes.append(Change("name", [self._ref.label], [name]))

    def move(self, parents: list[ClassRef]) -> None:
        for parent in parents:
            if self._same & self._classes.ancestors(parent.node).keys():
                raise KgzslError(
                    f"{self._ref.label!r} would be its own ancestor. "
                    f"Give a parent other than {parent}."
                )
        before, after = self._classes.parents(self._ref.node), [p.node for p in parents]
        if set(after) != before.keys():
            self._terms[KG.newParent] = after
            self.changes.append(Change("parents", self._labels(before), self._labels(after)))

    def describe(self, description: str) -> None:
        node, before = self._ref.node, self._classes.gloss(self._ref.node)
        if description == before:
            return
        self._terms[KG.newDescription] = [english(description)]
        mined = text_triples(
            [*self._outline(), Triple(node, SKOS.definition, english(description))]
        )
        for link, new in {KG.describedAs: KG.newTrait, KG.hasKeyword: KG.newKeyword}.items():
            self._terms[new] = [t.object for t in mined if t.predicate == link]
        self._traits += [triple for triple in mined if triple.subject != node]
        self.changes.append(
            Change("description", *([t] if t else [] for t in (before, description)))
        )

    def settle(self, held: list[str], lacked: list[str]) -> None:
        """Assert and deny attributes. To have "no stripes" is to lack stripes."""
        has, lacks = list(map(read_attribute, held)), list(map(read_attribute, lacked))
        asserted = [a for a in has if not a.denies] + [a.denies for a in lacks if a.denies]
        denied = [a for a in lacks if not a.denies] + [a.denies for a in has if a.denies]
        for one in asserted:
            if against := [other.label for other in denied if other.meaning in _entailed(one)]:
                raise KgzslError(
                    f"{self._ref.label} cannot have {one.label!r} and lack {against[0]!r}. "
                    "Leave one out."
                )
        self._terms[KG.retracts] = self._contradicted(asserted, denied)
        for kind, link, stated, given in [
            ("attribute", KG.asserts, KG.hasAttribute, asserted),
            ("denial", KG.denies, KG.lacksAttribute, denied),
        ]:
            earlier = {node for edit in self._earlier() for node in edit[link]}
            for one in dict.fromkeys(given):
                if one.node in earlier and Triple(self._ref.node, stated, one.node) in self._store:
                    continue
                self._terms.setdefault(link, []).append(one.node)
                self._traits += one.triples()
                self.changes.append(Change(kind, [], [one.label]))

    def remove(self) -> None:
        self._terms[KG.removes] = [Literal(True)]
        self.changes.append(Change("removed", [self._ref.label], []))
        links = self._store.select("hierarchy")
        if children := self._labels(child for child, parent in links if parent == self._ref.node):
            parents = some(self._labels(self._classes.parents(self._ref.node)))
            log.info("Now %s: %s", f"under {parents}" if parents else "top classes", some(children))

    def save(self) -> Edit:
        edits, now = read_edits(self._store), datetime.now(UTC).isoformat()
        edit = Edit(next_number(edits), self._ref, now, self.changes, self._terms)
        with self._store.write() as transaction:
            write_edits(transaction, [*edits, edit], self._traits)
        return read_edits(self._store)[-1]

    def _earlier(self) -> list[Edit]:
        return [edit for edit in read_edits(self._store) if edit.ref == self._ref]

    def _contradicted(self, asserted: list[Attribute], denied: list[Attribute]) -> list[NamedNode]:
        """The class's traits that are called as a denied one is, or that deny an asserted one."""
        words = {identity_key(one.label) for one in denied}
        meanings = set().union(*map(_entailed, asserted))
        traits = {
            row["trait"]: self._classes.label(row["trait"])
            for node in self._same
            for row in self._classes.lookups("edits/traits", node)
        }
        return [
            trait
            for trait, label in traits.items()
            if identity_key(label) in words
            or (meanings and (other := read_attribute(label).denies) and other.meaning in meanings)
        ]

    def _outline(self) -> list[Triple]:
        """The names of the class and its ancestors, which are no traits of it."""
        node = self._ref.node
        parents = self._terms.get(KG.newParent) or self._classes.parents(node)
        above = {one for parent in parents for one in self._classes.ancestors(parent)}
        names = [
            (one, english(name)) for one in {node, *above} for name in self._classes.names(one)
        ]
        names += [(node, name) for name in self._terms.get(KG.newName, ())]
        links = [Triple(node, RDFS.subClassOf, one) for one in above]
        return links + [Triple(one, RDFS.label, name) for one, name in names]

    def _labels(self, nodes: Iterable[NamedNode]) -> list[str]:
        return sorted(map(self._classes.label, set(nodes)))


def read_attribute(text: str) -> Attribute:
    from kgzsl.sources.traits import attribute

    return attribute(text)


def several(given: Any) -> list[Any]:
    """An argument that may be one name or class, or several."""
    return [given] if isinstance(given, str | ClassRef) else list(given)


def refuse_namesake(store: KnowledgeStore, node: NamedNode, name: str) -> None:
    senses = store.classes.called(name)
    namesakes = [s.ref for s in senses if identity_key(name) in map(identity_key, s.names)]
    if namesakes and all(ref.node != node for ref in namesakes):
        raise KgzslError(
            f"{name!r} already names {namesakes[0]}. Give the class a name of its own."
        )


def _entailed(one: Attribute) -> set[NamedNode]:
    return {one.meaning, *(weaker.node for weaker in one.implies)}
