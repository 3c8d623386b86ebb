"""The classes that a table's names can refer to, and the new ones that it can bring."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import count

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.errors import KgzslError
from kgzsl._util.traversal import grouped
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.keys import identity_key, name_key
from kgzsl.store.names import Sense, UnknownClassError, called, choose, forms
from kgzsl.store.origins import pathless
from kgzsl.store.vocab import OWL, PREFIXES, RDF, RDFS, english, mint, wordnet_node

_ATTRIBUTE_SOURCES = mint("graph", "attributes").value + ":"
_OWN_CLASSES = mint("class").value + ":"


class KnownClasses:
    """The store's classes, without what an earlier load of `graph` added.

    A class that only attribute files declare does not count either: it stands in for one that
    was missing, and must not keep a later load from finding that.

    `names` are all that the table uses. A class that has exactly one of them is not taken for
    another, so a table with both Bär and Bar has two classes.
    """

    def __init__(self, store: KnowledgeStore, graph: NamedNode, names: Iterable[str] = ()) -> None:
        self._names = set(map(identity_key, names))
        self._store = store.snapshot() if store.exists else None
        stored = self._store.graphs() if self._store else ()
        self._graph = graph = next((name for name in stored if pathless(name) == graph), graph)
        added = self._store.select("attributes/spellings", graph=graph) if self._store else ()
        self._added = {(row["class"], name_key(row["spelling"].value)) for row in added}

    def __contains__(self, node: NamedNode) -> bool:
        return self._store is not None and node in self._store.classes

    @staticmethod
    def is_id(name: str) -> bool:
        """Whether a name is a WordNet id, a synset's name or an IRI."""
        return bool(
            wordnet_node(name) or re.search(r"^(https?://|urn:|wn:|kgzsl:/)|\.n\.\d+$", name)
        )

    def by_id(self, id: str) -> NamedNode:
        """The class with an id. A WordNet id that is not loaded gives its synset."""
        if self._store:
            with suppress(UnknownClassError):
                return self._store.find(id).node
        if node := wordnet_node(id.removeprefix(PREFIXES["wn"]).removeprefix("wn:")):
            return node
        raise KgzslError(f"{id} is not a class in the store. Load a source that has it first.")

    def by_name(self, name: str) -> tuple[ClassRef, int] | None:
        """The class that a name means, and how many senses it has. A user's own class wins."""
        for form in forms(name):
            key = name_key(form)
            senses = called(form, self.senses(key))
            if name_key(name) == key:  # a plural may well stand beside its singular
                senses = [s for s in senses if not self._is_taken(s, name)]
            if senses:
                refs = (sense.ref for sense in senses)
                own = {ref.node for ref in refs if _is_own(ref.node) and name_key(ref.label) == key}
                return choose(name, key, senses, prefer=own), len(senses)
        return None

    def own(self, name: str) -> NamedNode:
        """The IRI of the user's own class of this name: the one that it has, or else a free one."""
        return _own_class_in(self._store, name)

    def other_spelling(self, name: str, node: NamedNode) -> str | None:
        """The label of the class that `name` found, unless that is exactly one of its names."""
        if not self._store or self.is_id(name):
            return None
        names = self._store.classes.names(node)
        return None if identity_key(name) in map(identity_key, names) else names[0]

    def parents_elsewhere(self, node: NamedNode) -> dict[NamedNode, str]:
        """The parents that other sources give a class, with their labels."""
        if not self._store:
            return {}
        rows = self._store.select("store/parents-by-source", **{"class": node})
        parents = (row["parent"] for row in rows if row["graph"] != self._graph)
        return {parent: self._store.classes.label(parent) for parent in parents}

    def senses(self, key: str) -> list[Sense]:
        senses = self._store.classes.senses(key) if self._store else []
        return [
            sense
            for sense in senses
            if (sense.ref.node, key) not in self._added and not self._stands_in(sense.ref.node)
        ]

    def _is_taken(self, sense: Sense, name: str) -> bool:
        exact = set(map(identity_key, sense.names))
        return identity_key(name) not in exact and not exact.isdisjoint(self._names)

    def _stands_in(self, node: NamedNode) -> bool:
        if not self._store or not _is_own(node):
            return False
        rows = self._store.select("attributes/declared-in", **{"class": node})
        graphs = {row["graph"] for row in rows}
        return bool(graphs) and all(
            graph == self._graph or graph.value.startswith(_ATTRIBUTE_SOURCES) for graph in graphs
        )


def added_class(store: KnowledgeStore, name: str) -> tuple[NamedNode, NamedNode]:
    """The IRI of the user's own class of this name, existing or new, and the graph of its `add`."""
    node = _own_class_in(store if store.exists else None, name)
    graph = f"{mint('graph', 'added').value}:{node.value.removeprefix(_OWN_CLASSES)}"
    return node, NamedNode(graph)


def own_class(name: str) -> NamedNode:
    """The usual IRI of a class that has only a name. `KnownClasses.own` also asks the store."""
    if name_key(name):
        return mint("class", identity_key(name))
    raise KgzslError(f"{name!r} cannot name a class. Give a name with a letter or a digit.")


def _own_class_in(store: KnowledgeStore | None, name: str) -> NamedNode:
    """kgzsl 0.1 made IRIs from `name_key`, so the IRI for "C" may be that of a stored "C++"."""
    usual, identity, key = own_class(name), identity_key(name), name_key(name)
    rows = store.select("store/labelled", key=Literal(key)) if store else ()
    holders = grouped(
        (row["class"], identity_key(row["label"].value))
        for row in rows
        if _is_own(row["class"]) and name_key(row["label"].value) == key
    )
    # Where 0.1 merged two names, one keeps the IRI, and the other leaves when it is loaded again.
    if same := [node for node, labels in holders.items() if min(labels) == identity]:
        return min(same, key=str)
    numbered = (mint("class", identity, str(number)) for number in count(2))
    return next(n for n in numbered if n not in holders) if usual in holders else usual


def _is_own(node: NamedNode) -> bool:
    return node.value.startswith(_OWN_CLASSES)


def new_class(node: NamedNode, label: str) -> list[Triple]:
    return [Triple(node, RDF.type, OWL.Class), Triple(node, RDFS.label, english(label))]


def synset(wnid: str, name: str) -> NamedNode:
    """The synset that a table gives for `name`."""
    if node := wordnet_node(wnid):
        return node
    raise KgzslError(f"{wnid!r}, given for {name}, is not a WordNet id. Write it as n02126139.")
