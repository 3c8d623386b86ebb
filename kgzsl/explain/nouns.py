"""How a sentence refers to a class."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.classes import best_text
from kgzsl.store.vocab import KG

_PLURAL_ONLY = re.compile(r"\b(cattle|people|vermin|\w+[^aiosu\W]s|\w*[^i]es)$")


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

    @property
    def the(self) -> str:
        return definite(self.name)

    @property
    def be(self) -> str:
        return "are" if self.is_plural else "is"


class Nouns:
    def __init__(self, store: KnowledgeStore) -> None:
        self._store = store
        self.of = cache(self._noun)

    def _noun(self, ref: ClassRef) -> Noun:
        rows = self._store.classes.lookups("store/values", ref.node, property=KG.plural)
        plural = best_text(row["value"] for row in rows)
        is_plural = plural == ref.label and bool(_PLURAL_ONLY.search(ref.label))
        return Noun(ref.iri, ref.label, plural or f"kinds of {ref.label}", is_plural)

    def distinct(self, refs: Sequence[ClassRef]) -> dict[ClassRef, Noun]:
        """Nouns for classes that stand in one paragraph. Namesakes get a synonym or id added."""
        uses = Counter(ref.label.casefold() for ref in refs)
        nouns = {ref: self.of(ref) for ref in refs}
        for ref in refs:
            if uses[ref.label.casefold()] > 1:
                mark = [*self._store.classes.names(ref.node), ref.id][1]
                nouns[ref] = replace(nouns[ref], name=f"{ref.label} ({mark})")
        return nouns
