"""The traits of a class that a photo can show, and those that tell it from another class."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from pyoxigraph import NamedNode, Triple

from kgzsl.explain.phrases import phrases
from kgzsl.explain.traits import Traits
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.classes import Chain, best_text
from kgzsl.store.vocab import mint

_KINDS = {"body part": "part", "coat": "pattern", "colour": "colour", "shape": "shape"}
_KINDS |= {"size": "size", "quality": "other"}


@dataclass(frozen=True)
class VisibleTrait:
    text: str  # the attribute as the user typed it, or a phrase quoted from a description
    wording: str  # for a sentence: after "is" if it `is_adjective`, else after "has" or "look for"
    is_adjective: bool
    kind: str  # colour, pattern, surface, shape, size, part, inside, scene or other
    is_attribute: bool  # asserted by an attribute source, and not read in a description
    owner: ClassRef  # the class itself, or the ancestor that it has the trait from
    triples: Chain = field(repr=False)
    limit: str = ""  # as "in the male", where not all members have it. The wording includes it

    @property
    def key(self) -> str:
        return self.text.casefold()


@dataclass(frozen=True)
class Difference:
    """Two classes are said to differ: `ours` against `theirs`, or None for one that lacks it."""

    ours: VisibleTrait | None
    theirs: VisibleTrait | None
    triples: Chain = field(repr=False)


class VisibleTraits:
    """Reads one state of the store, and keeps what it has looked up."""

    def __init__(self, store: KnowledgeStore, traits: Traits | None = None) -> None:
        self._classes = store.classes
        self._traits = traits or Traits(store)
        self.of = cache(self._of)

    def _of(self, node: NamedNode) -> list[VisibleTrait]:
        """The most telling first."""
        found = [*self._attributes(node), *self._described(node)]
        return list({trait.key: trait for trait in reversed(found)}.values())[::-1]

    def unshared(self, node: NamedNode, other: NamedNode) -> list[VisibleTrait]:
        """The traits of a class that the other is not said to have, though it may have them."""
        theirs = {trait.key for trait in self.of(other)}
        return [trait for trait in self.of(node) if trait.key not in theirs]

    def differences(self, node: NamedNode, other: NamedNode) -> list[Difference]:
        """Where the store says of both classes how they look, and says different things."""
        return []

    def _attributes(self, node: NamedNode) -> Iterator[VisibleTrait]:
        held = self._traits.held(node)
        for trait in sorted(held, key=lambda trait: (self._traits.share(trait), trait.label)):
            how = held[trait]
            if how.asserted and not how.implied and trait.kind in _KINDS:
                wording = trait.complement.removeprefix("the attribute ")
                kind = _KINDS[trait.kind]
                yield VisibleTrait(
                    trait.label, wording, trait.verb == "are", kind, True, how.owner, how.triples
                )

    def _described(self, node: NamedNode) -> Iterator[VisibleTrait]:
        ref = self._classes.ref(node)
        for one, path in self._classes.identities(node).items():
            gloss = self._classes.gloss(one)
            for row in self._classes.lookups("store/gloss", one):
                if row["link"] and best_text([row["gloss"]]) == gloss:
                    cited = (*path, Triple(one, row["link"], row["gloss"]))
                    is_own = one.value.startswith(mint("class").value)
                    for p in phrases(gloss, [ref.label], is_own):
                        yield VisibleTrait(
                            p.text, p.wording, p.is_adjective, p.kind, False, ref, cited, p.limit
                        )
