"""Match the class names of a file to the classes of the store."""

import re
from collections import defaultdict
from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.tables import read_records
from kgzsl.sources.attributes.facts import Subject
from kgzsl.sources.known import KnownClasses, new_class, own_class, synset
from kgzsl.store import KnowledgeStore
from kgzsl.store.names import AmbiguousClassError, name_key
from kgzsl.store.vocab import SKOS

_NOTES = {
    "unloaded": "Kept the attributes of {n} WordNet ids that are not loaded: {names}",
    "new": "{n} names that the store lacks became classes of their own: {names}",
    "ambiguous": "{n} ambiguous names became classes of their own: {names}. "
    "`kgzsl find NAME` lists a name's senses, and --labels FILE (name, wnid) settles it.",
    "chosen": "{n} names have several senses, of which one wins (--labels overrides it): {names}",
}


class Matcher:
    """Gives each subject of a source its class, and collects the triples that this needs."""

    def __init__(
        self, store: KnowledgeStore, graph: NamedNode, source: str, labels: StrPath | None
    ) -> None:
        self._known = KnownClasses(store, graph)
        self._source = source
        self._labels = _read_labels(labels) if labels else {}
        self._outcomes: defaultdict[str, list[str]] = defaultdict(list)
        self._names: defaultdict[NamedNode, dict[str, str]] = defaultdict(dict)
        self.triples: list[Triple] = []

    def match(self, subject: Subject) -> NamedNode:
        """The class of a subject: by the labels file, else by its id, else by its name."""
        labelled = self._labels.get(_key(subject.name))
        if labelled == "-":
            return self._own(subject.name, "new")
        if labelled:
            node = self._by_id(labelled, subject.name)
            self._spell(node, subject.name)
            return node
        if subject.wnid:
            return self._by_id(synset(subject.wnid, subject.name).value, subject.name)
        if self._known.is_id(subject.name):
            return self._by_id(subject.name, subject.name)
        return self._by_name(subject.name)

    def notes(self) -> Iterator[str]:
        for outcome, note in _NOTES.items():
            if names := list(dict.fromkeys(self._outcomes[outcome])):
                yield note.format(n=len(names), names=some(names, 3 if outcome == "new" else 8))
        if shared := [" = ".join(n.values()) for n in self._names.values() if len(n) > 1]:
            yield f"These names mean one class, so their attributes are merged: {some(shared)}"

    def _by_id(self, id: str, name: str) -> NamedNode:
        node = self._known.by_id(id)
        if node not in self._known:
            self._outcomes["unloaded"].append(name)
        return node

    def _by_name(self, name: str) -> NamedNode:
        for spelling in dict.fromkeys([name, *_other_greys(name)]):
            try:
                found = self._known.by_name(spelling)
            except AmbiguousClassError:
                return self._own(name, "ambiguous")
            if found:
                ref, senses = found
                if senses > 1:
                    self._outcomes["chosen"].append(f"{name} as {ref.id}")
                if spelling != name:
                    self._spell(ref.node, name)
                self._names[ref.node][_key(name)] = name
                return ref.node
        return self._own(name, "new")

    def _own(self, name: str, outcome: str) -> NamedNode:
        """A new class. An ambiguous name is qualified, so that it gains no further sense."""
        words = _words(name)
        label = f"{words} ({self._source})" if outcome == "ambiguous" else words
        node = own_class(words)
        self.triples += new_class(node, label)
        if name_key(name) != name_key(words):
            self.triples.append(Triple(node, SKOS.hiddenLabel, Literal(name)))
        self._outcomes[outcome].append(label)
        return node

    def _spell(self, node: NamedNode, name: str) -> None:
        """Let the data set's spelling find the class."""
        if all(sense.ref.node != node for sense in self._known.senses(name_key(name))):
            self.triples.append(Triple(node, SKOS.hiddenLabel, Literal(name)))


def _words(name: str) -> str:
    """A name without a data set's numbering and joining marks.

    >>> _words("001.Black_footed_Albatross"), _words("killer+whale")
    ('Black footed Albatross', 'killer whale')
    """
    return " ".join(re.sub(r"^\d+\.(?=\D)|_|(?<=\w)\+(?=\w)", " ", name).split())


def _key(name: str) -> str:
    return name_key(_words(name))


def _other_greys(name: str) -> list[str]:
    return [re.sub(r"(?<![a-z])gr[ae]y", grey, name, flags=re.I) for grey in ("grey", "gray")]


def _read_labels(path: StrPath) -> dict[str, str]:
    labels: dict[str, str] = {}
    for record in read_records(path, ["name", "wnid"]):
        if id := record["wnid"]:
            id = id if id == "-" else synset(id, record["name"]).value
            if labels.setdefault(_key(record["name"]), id) != id:
                raise KgzslError(f"{path} gives {record['name']} two ids. Keep one of them.")
    return labels
