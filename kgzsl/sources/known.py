"""The classes that a table's names can refer to, and the new ones that it can bring."""

import re
from contextlib import suppress

from pyoxigraph import NamedNode, Triple

from kgzsl._util.errors import KgzslError
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.names import Sense, UnknownClassError, choose, name_key, spellings
from kgzsl.store.vocab import OWL, PREFIXES, RDF, RDFS, english, mint, wordnet_node

_ATTRIBUTE_SOURCES = mint("graph", "attributes").value + ":"


class KnownClasses:
    """The store's classes, without what an earlier load of `graph` added.

    A class that only attribute files declare does not count either: it stands in for one that
    was missing, and must not keep a later load from finding that.
    """

    def __init__(self, store: KnowledgeStore, graph: NamedNode) -> None:
        self._store = store.snapshot() if store.exists else None
        self._graph = graph
        added = self._store.select("attributes/spellings", graph=graph) if self._store else ()
        self._added = {(row["class"], name_key(row["spelling"].value)) for row in added}

    def __contains__(self, node: NamedNode) -> bool:
        return self._store is not None and node in self._store.classes

    @staticmethod
    def is_id(name: str) -> bool:
        """Whether a name is a WordNet id, a synset's name or an IRI."""
        return bool(wordnet_node(name) or re.search(r"^(https?://|urn:|wn:)|\.n\.\d+$", name))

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
        for key in spellings(name):
            if senses := self.senses(key):
                return choose(name, key, senses, prefer={mint("class", key)}), len(senses)
        return None

    def senses(self, key: str) -> list[Sense]:
        senses = self._store.classes.senses(key) if self._store else []
        return [
            sense
            for sense in senses
            if (sense.ref.node, key) not in self._added and not self._stands_in(sense.ref.node)
        ]

    def _stands_in(self, node: NamedNode) -> bool:
        if not self._store or not node.value.startswith(mint("class").value):
            return False
        rows = self._store.select("attributes/declared-in", **{"class": node})
        graphs = {row["graph"] for row in rows}
        return bool(graphs) and all(
            graph == self._graph or graph.value.startswith(_ATTRIBUTE_SOURCES) for graph in graphs
        )


def own_class(name: str) -> NamedNode:
    """The IRI of a class that has only a name. It is the same from every file."""
    if key := name_key(name):
        return mint("class", key)
    raise KgzslError(f"{name!r} cannot name a class. Give a name with a letter or a digit.")


def new_class(node: NamedNode, label: str) -> list[Triple]:
    return [Triple(node, RDF.type, OWL.Class), Triple(node, RDFS.label, english(label))]


def synset(wnid: str, name: str) -> NamedNode:
    """The synset that a table gives for `name`."""
    if node := wordnet_node(wnid):
        return node
    raise KgzslError(f"{wnid!r}, given for {name}, is not a WordNet id. Write it as n02126139.")
