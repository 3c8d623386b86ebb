"""The classes that a table's names can refer to, and the new ones that it can bring."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import count

from pyoxigraph import Literal, NamedNode

from kgzsl._util.errors import KgzslError
from kgzsl._util.traversal import grouped
from kgzsl.sources.mentions import stored_mentions
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.keys import identity_key, may_mean, name_key
from kgzsl.store.names import Sense, UnknownClassError, called, choose, singulars, unqualified
from kgzsl.store.origins import pathless
from kgzsl.store.vocab import KG, OWL, PREFIXES, is_synset, mint, wordnet_node

_ATTRIBUTE_SOURCES = mint("graph", "attributes").value + ":"
_OWN_CLASSES = mint("class").value + ":"
_MANY_NAMES = 2000  # whose queries take longer than reading all of WordNet's keys


class KnownClasses:
    """The store's classes, without what an earlier load of `graph` added.

    A class that tables only mention does not count either: it stands in for one that was missing,
    and must not keep a later match from finding that. Only attributes see a taxonomy's top classes.
    A class that an edit has removed does count, or a table would bring it back as a new one.

    `names` are all that the table uses. A class that has exactly one of them is not taken for
    another, so a table with both Bär and Bar has two classes. Unless `quiet`, a notice says
    where one of several senses won.
    """

    def __init__(
        self,
        store: KnowledgeStore,
        graph: NamedNode,
        names: Iterable[str] = (),
        quiet: bool = False,
    ) -> None:
        self._quiet = quiet
        self._names = set(map(identity_key, names))
        self._store = store.snapshot() if store.exists else None
        stored = self._store.graphs() if self._store else ()
        self.has_wordnet = mint("graph", "wordnet") in stored
        self._graph = graph = next((name for name in stored if pathless(name) == graph), graph)
        added = self._store.select("attributes/spellings", graph=graph) if self._store else ()
        self._added = {(row["class"], name_key(row["spelling"].value)) for row in added}
        mentions = stored_mentions(self._store) if self._store else {}
        self._mentioned = {
            (source, mention.node)
            for source, its in mentions.items()
            for mention in its
            if not (mention.label and is_attribute_source(graph))
        }

    def __contains__(self, node: NamedNode) -> bool:
        return self._store is not None and (node in self._store.classes or node in self._removed)

    @staticmethod
    def is_id(name: str) -> bool:
        """Whether a name is a WordNet id, a synset's name or an IRI."""
        return bool(
            wordnet_node(name) or re.search(r"^(https?://|urn:|wn:|kgzsl:/)|\.n\.\d+$", name)
        )

    def by_id(self, id: str) -> NamedNode:
        """The class with an id. A WordNet id that is not loaded gives its synset."""
        if removed := next((node for node in self._removed if node.value == id), None):
            return removed
        if self._store:
            with suppress(UnknownClassError):
                return self._store.find(id).node
        if node := wordnet_node(id.removeprefix(PREFIXES["wn"]).removeprefix("wn:")):
            return node
        raise KgzslError(f"{id} is not a class in the store. Load a source that has it first.")

    def by_name(self, name: str) -> tuple[ClassRef, int] | None:
        """The class that a name means, and how many senses it has. A user's own class wins."""
        for form in [name, *singulars(name)]:
            key = name_key(form)
            senses = called(form, self.senses(key))
            if name_key(name) == key:  # a plural may well stand beside its singular
                senses = [s for s in senses if not self._is_taken(s, name)]
            if senses:
                refs = (sense.ref for sense in senses)
                own = {ref.node for ref in refs if _is_own(ref.node) and name_key(ref.label) == key}
                own.add(own_class(form))  # which an edit may have renamed
                return choose(name, key, senses, own, self._quiet), len(senses)
        return None

    def by_bare_name(self, name: str) -> tuple[ClassRef, int] | None:
        """As `by_name`, among the classes that are called `name` and a bracket."""
        labels = self._qualified.get(name_key(name), ())
        fitting = (label for label in labels if may_mean(name, unqualified(label)))
        senses = {s.ref: s for one in fitting for s in called(one, self.senses(name_key(one)))}
        if not senses:
            return None
        return choose(name, name_key(name), list(senses.values()), (), self._quiet), len(senses)

    def names(self, node: NamedNode) -> list[str]:
        return self._store.classes.names(node) if self._store else []

    def own(self, name: str) -> NamedNode:
        """The IRI of the user's own class of this name: the one that it has, or else a free one."""
        return _own_class_in(self._store, name) if self.has_key(name) else own_class(name)

    def has_key(self, name: str, but: NamedNode | None = None) -> bool:
        """False if no class `but` one has a name like this, which spares a large table queries."""
        if not self._store:
            return False
        if len(self._names) < _MANY_NAMES:
            return True
        return any(node != but for node in self._holders.get(name_key(name), ()))

    def other_spelling(self, name: str, node: NamedNode) -> str | None:
        """The label of the class that `name` found, unless that is exactly one of its names."""
        if not self._store or self.is_id(name):
            return None
        names = self.names(node)
        return None if identity_key(name) in map(identity_key, names) else names[0]

    def parents_elsewhere(self, node: NamedNode) -> dict[NamedNode, str]:
        """The parents that other sources give a class, with their labels."""
        if not self._store:
            return {}
        rows = self._store.select("store/parents-by-source", **{"class": node})
        parents = (row["parent"] for row in rows if row["graph"] != self._graph)
        return {parent: self._store.classes.label(parent) for parent in parents}

    def senses(self, key: str) -> list[Sense]:
        classes = self._store.classes if self._store else None
        senses = [*classes.senses(key), *classes.removed.get(key, ())] if classes else []
        return [
            sense
            for sense in senses
            if (sense.ref.node, key) not in self._added and not self._stands_in(sense.ref.node)
        ]

    def _is_taken(self, sense: Sense, name: str) -> bool:
        exact = set(map(identity_key, sense.names))
        return identity_key(name) not in exact and not exact.isdisjoint(self._names)

    @cached_property
    def _holders(self) -> dict[str, list[NamedNode]]:
        rows = self._store.select("store/keyed-classes") if self._store else ()
        return grouped((row["key"].value, row["class"]) for row in rows)

    @cached_property
    def _removed(self) -> set[NamedNode]:
        removed = self._store.classes.removed.values() if self._store else ()
        return {sense.ref.node for senses in removed for sense in senses}

    @cached_property
    def _qualified(self) -> dict[str, list[str]]:
        rows = self._store.select("store/qualified-labels") if self._store else ()
        labels = {row["label"].value for row in rows}
        return grouped((name_key(unqualified(label)), label) for label in labels)

    def _stands_in(self, node: NamedNode) -> bool:
        if not self._store or is_synset(node):
            return False
        # An RDF file need not declare its classes, but the graph derived from it does.
        kind = OWL.Class if _is_own(node) else KG.Class
        rows = self._store.select("attributes/declared-in", kind=kind, **{"class": node})
        graphs = (NamedNode(row["graph"].value.removesuffix("/derived")) for row in rows)
        return all(
            graph == self._graph or is_attribute_source(graph) or (graph, node) in self._mentioned
            for graph in graphs
        )


def is_attribute_source(graph: NamedNode) -> bool:
    return graph.value.startswith(_ATTRIBUTE_SOURCES)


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


def synset(wnid: str, name: str) -> NamedNode:
    """The synset that a table gives for `name`."""
    if node := wordnet_node(wnid):
        return node
    raise KgzslError(f"{wnid!r}, given for {name}, is not a WordNet id. Write it as n02126139.")
