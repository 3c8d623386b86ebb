"""Gather what identifies each class in the store."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

from pyoxigraph import NamedNode

from kgzsl.sources.dbpedia import background
from kgzsl.sources.dbpedia.background import Synset
from kgzsl.sources.dbpedia.lead import keys, phrase_keys
from kgzsl.sources.dbpedia.titles import is_resource
from kgzsl.store import KnowledgeStore
from kgzsl.store.vocab import class_id, is_synset, wordnet_node


@dataclass(frozen=True)
class Profile:
    """A class, as a candidate entity is checked against it."""

    node: NamedNode
    names: list[str]  # the main one first
    gloss: str
    broader: list[str]  # the names of its ancestors, nearest first, without the vague ones
    groups: list[str]  # the names of its genus, family and so on, nearest first
    lineage: set[str]  # the keys of all these names, and of the vague ancestors' too


class StoreClasses:
    """The store's classes. Those that a source other than `ignored` declares the same are one."""

    def __init__(self, store: KnowledgeStore, ignored: Container[NamedNode]) -> None:
        self._classes = store.classes
        self._names: defaultdict[NamedNode, set[str]] = defaultdict(set)
        for row in store.select("dbpedia/names"):
            name = row["name"]
            english = name and (getattr(name, "language", None) or "en").startswith("en")
            self._names[row["class"]].update([name.value.strip()] if english else [])
        self._all = set(self._names)
        self._classes.lookups.expect(self._names)
        self._equivalents: dict[NamedNode, set[NamedNode]] = {}
        for row in store.select("dbpedia/same"):
            if row["graph"] not in ignored:
                merged = self._same(row["a"]) | self._same(row["b"])
                self._equivalents |= dict.fromkeys(merged, merged)

    def classes(self, roots: list[NamedNode]) -> list[NamedNode]:
        """The classes under `roots`, or all if there are none."""
        tops = {same for root in roots for same in self._same(root)}
        chosen = (n for n in self._all if not tops or tops & self._classes.ancestors(n).keys())
        return sorted({self.representative(node) for node in chosen}, key=str)

    def representative(self, node: NamedNode) -> NamedNode:
        """Which of a class and its equivalents carries the link: a synset, if there is one."""
        equivalents = self._same(node) & self._all
        return min(equivalents, key=lambda n: (not is_synset(n), n.value), default=node)

    def stated_entities(self, node: NamedNode) -> set[NamedNode]:
        """The DBpedia entities that another source already gives for a class."""
        return set(filter(is_resource, self._same(node)))

    def profile(self, node: NamedNode) -> Profile:
        above = self._ancestors(node)
        own = self._senses(node)
        inherited = [] if own else [s for n in above for s in self._senses(n) or self._guess(n)]
        if not own and not inherited and len(senses := background.senses(self._label(node))) == 1:
            own = senses
        kinds = list(dict.fromkeys(k for sense in own + inherited for k in background.kinds(sense)))
        vague = background.name_keys([kind for kind in kinds if background.is_vague(kind)])
        broader = [
            *(name for ancestor in above for name in self._called(ancestor)),
            *(name for kind in kinds if kind not in own for name in background.names(kind)),
        ]
        groups = [n for k in kinds for g in background.groups(k) for n in background.names(g)]
        return Profile(
            node,
            names=self._called(node),
            gloss=self._classes.gloss(node),
            broader=[name for name in dict.fromkeys(broader) if not keys(name) & vague],
            groups=list(dict.fromkeys(groups)),
            lineage=keys(*self._called(node), *broader, *groups),
        )

    def _same(self, node: NamedNode) -> set[NamedNode]:
        return self._equivalents.get(node, {node})

    def _label(self, node: NamedNode) -> str:
        return self._classes.label(node).replace("_", " ")

    def _called(self, node: NamedNode) -> list[str]:
        others = sorted(name for same in self._same(node) for name in self._names[same] if name)
        return list(dict.fromkeys([self._label(node), *others]))

    def _ancestors(self, node: NamedNode) -> list[NamedNode]:
        return list(self._classes.ancestors(node))[1:]

    def _senses(self, node: NamedNode) -> list[Synset]:
        """The synset that a class is, or else those that its ancestors and gloss point to."""
        for same in sorted(self._same(node), key=str):
            if wordnet_node(wnid := class_id(same)) and (s := background.synset_at(int(wnid[1:]))):
                return [s]
        above = keys(*(name for n in self._ancestors(node) for name in self._called(n)))
        return background.fitting_senses(self._called(node), above) or background.fitting_senses(
            self._called(node), phrase_keys(self._classes.gloss(node))
        )

    def _guess(self, node: NamedNode) -> list[Synset]:
        """The commonest sense of an ancestor's name, or of its last word: "Garden birds"."""
        label = self._label(node)
        return (background.senses(label) or background.senses(label.rpartition(" ")[2]))[:1]
