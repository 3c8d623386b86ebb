"""Match the class names of a file to the classes of the store."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Set
from pathlib import Path

from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.tables import read_records
from kgzsl.sources.known import KnownClasses, synset
from kgzsl.sources.mentions import Mention
from kgzsl.store import KnowledgeStore
from kgzsl.store.keys import identity_key, name_key
from kgzsl.store.names import AmbiguousClassError

_NOTES = {
    "unloaded": "Kept the attributes of WordNet ids that are not loaded ({n}): {names}",
    "new": "Names that the store lacks became classes of their own ({n}): {names}",
    "ambiguous": "Ambiguous names became classes of their own ({n}): {names}. "
    "`kgzsl find NAME` lists a name's senses, and --labels FILE (name, wnid) settles it.",
    "chosen": "Of several senses one wins, unless --labels says otherwise ({n}): {names}",
    "respelt": "Taken in another spelling, unless --labels says otherwise ({n}): {names}",
}


class Matcher:
    """Gives each of the `mentions` of the source `graph` its class."""

    def __init__(
        self, store: KnowledgeStore, graph: NamedNode, source: str, mentions: Collection[Mention]
    ) -> None:
        names = (mention.words or mention.name for mention in mentions)
        self._known = KnownClasses(store, graph, names, quiet=True)
        self._source = Path(source).stem
        self._outcomes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._names: defaultdict[NamedNode, list[str]] = defaultdict(list)

    def match(self, mention: Mention) -> Mention:
        """A name's class: by the labels file, else by its id, else by the name.

        A name that has become ambiguous keeps the class that it had.
        """
        name, fresh = mention.name, mention.unmatched()
        if mention.choice == "-":
            return self._own(fresh, "new")
        if mention.choice:
            return self._spelt(fresh, self._by_id(mention.choice, name))
        if mention.wnid or self._known.is_id(name):
            id = synset(mention.wnid, name).value if mention.wnid else name
            return fresh._replace(iri=self._by_id(id, name).value)
        try:
            return self._by_name(fresh)
        except AmbiguousClassError:
            is_settled = mention.iri and not mention.label and mention.node in self._known
            return mention if is_settled else self._own(fresh, "ambiguous")

    def notes(self, about: Set[str]) -> Iterator[str]:
        """What there is to say of the matches of these names."""
        for outcome, note in _NOTES.items():
            texts = (text for name, text in self._outcomes[outcome].items() if name in about)
            if names := list(dict.fromkeys(texts)):
                yield note.format(n=len(names), names=some(names, 3 if outcome == "new" else 8))
        groups = (names for names in self._names.values() if len(names) > 1)
        if shared := [" = ".join(group) for group in groups if not about.isdisjoint(group)]:
            yield f"These names mean one class, so their attributes are merged: {some(shared)}"

    def _by_id(self, id: str, name: str) -> NamedNode:
        node = self._known.by_id(id)
        if node not in self._known:
            self._outcomes["unloaded"][name] = name
        return node

    def _by_name(self, mention: Mention) -> Mention:
        name, words = mention.name, mention.words or mention.name
        spellings = dict.fromkeys([name, words, *_other_greys(words)])
        found = next(filter(None, map(self._known.by_name, spellings)), None)
        if not (found := found or self._known.by_bare_name(words)):
            return self._own(mention, "new")
        ref, senses = found
        if senses > 1:
            self._outcomes["chosen"][name] = f"{name} as {ref.id}"
        elif label := self._known.other_spelling(words, ref.node):
            self._outcomes["respelt"][name] = f"{name} as {label}"
        self._names[ref.node].append(name)
        if len(set(map(name_key, _other_greys(words)))) > 1 and not self._known.by_name(words):
            return self._spelt(mention, ref.node)
        return mention._replace(iri=ref.iri)

    def _own(self, mention: Mention, outcome: str) -> Mention:
        """A new class. An ambiguous name is qualified, so that it gains no further sense."""
        words = mention.words or mention.name
        label = f"{words} ({self._source})" if outcome == "ambiguous" else words
        self._outcomes[outcome][mention.name] = label
        self._names[node := self._known.own(words)].append(mention.name)
        is_spelling = name_key(mention.name) != name_key(words)
        return mention._replace(iri=node.value, label=label, is_spelling=is_spelling)

    def _spelt(self, mention: Mention, node: NamedNode) -> Mention:
        """Let the file's spelling find the class."""
        is_new = name_key(mention.name) not in map(name_key, self._known.names(node))
        return mention._replace(iri=node.value, is_spelling=is_new)


def read_labels(path: StrPath, words: Callable[[str], str]) -> dict[str, str]:
    """The id that a table gives for each name, by the `identity_key` of the name's `words`."""
    labels: dict[str, str] = {}
    for record in read_records(path, ["name", "wnid"]):
        if id := record["wnid"]:
            id = id if id == "-" else synset(id, record["name"]).value
            if labels.setdefault(identity_key(words(record["name"])), id) != id:
                raise KgzslError(f"{path} gives {record['name']} two ids. Keep one of them.")
    return labels


def _other_greys(name: str) -> list[str]:
    return [re.sub(r"(?<![a-z])gr[ae]y", grey, name, flags=re.I) for grey in ("grey", "gray")]
