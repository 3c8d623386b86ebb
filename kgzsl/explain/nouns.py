"""How a sentence refers to a class."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

from kgzsl._util.traversal import grouped
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.catalogue import qualifier
from kgzsl.store.classes import best_text
from kgzsl.store.vocab import KG, is_synset

_LONGEST_QUALIFIER = 60  # characters. It is repeated wherever the class is named
_AFTER_HEAD = re.compile(r" (?:of|in|with|for|on|from) .*| \(.*")
_PLURAL = re.compile(
    r"(?:\b(?:cattle|people|vermin|mice|geese|children|(?:wo)?men)|[a-z][a-hj-rtv-z]s)$"
)
_SINGULAR = re.compile(
    r"\b(?:atlas|bias|canvas|gas|lens|pancreas|rhinoceros|series|species|thermos)$"
)


def definite(name: str) -> str:
    """With the definite article, which a name such as "Grevy's zebra" does not take."""
    return name if re.match(r"[A-Z]\w+'s? |[Tt]he ", name) else f"the {name}"


@dataclass(frozen=True)
class Noun:
    """A class's name, as in "a kind of `name`", "`the` `is` …" and "both are `plural`"."""

    iri: str
    name: str
    plural: str
    is_plural: bool  # the name itself is one, as "cattle" is

    @cached_property
    def the(self) -> str:
        return definite(self.name)

    @property
    def be(self) -> str:
        return "are" if self.is_plural else "is"

    @property
    def kind_of(self) -> str:
        """What a class under this one is."""
        return f"among {self.the}" if self.is_plural else f"a kind of {self.name}"


Named = Mapping[ClassRef, Noun]  # what one text calls each of its classes


class Nouns:
    def __init__(self, store: KnowledgeStore) -> None:
        self._store = store
        self.of = cache(self._noun)

    def _noun(self, ref: ClassRef) -> Noun:
        rows = self._store.classes.lookups("store/values", ref.node, property=KG.plural)
        plural = best_text(row["value"] for row in rows)
        # Only parents have a stored plural. WordNet's other names in -s are mostly Latin.
        may_be_plural = plural == ref.label if plural or is_synset(ref.node) else True
        head = _AFTER_HEAD.sub("", ref.label).lower()
        is_plural = may_be_plural and bool(_PLURAL.search(head)) and not _SINGULAR.search(head)
        plural = plural or (ref.label if is_plural else f"kinds of {ref.label}")
        return Noun(ref.iri, ref.label, plural, is_plural)

    def distinct(self, refs: Iterable[ClassRef]) -> dict[ClassRef, Noun]:
        """Nouns for all the classes that one text names. Namesakes get a qualifier."""
        nouns = {ref: self.of(ref) for ref in refs}
        for bearers in grouped((ref.label.casefold(), ref) for ref in nouns).values():
            for ref in bearers if len(bearers) > 1 else ():
                mark = qualifier(self._store.classes, ref.node, [one.node for one in bearers])
                mark = mark if len(mark) <= _LONGEST_QUALIFIER else ref.id
                nouns[ref] = replace(nouns[ref], name=f"{ref.label} ({mark})")
        return nouns
