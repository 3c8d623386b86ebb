"""The traits of a class that a photo can show, and those that tell it from another class."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from pyoxigraph import NamedNode, Triple

from kgzsl.explain.opposites import are_opposed, aspects
from kgzsl.explain.phrases import Phrase, phrases
from kgzsl.explain.roles import role, stems
from kgzsl.explain.traits import Holding, Trait, Traits
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.classes import Chain, best_text
from kgzsl.store.vocab import KG, mint

# How much each kind tells, on the whole.
_WEIGHTS = {"scene": 1.1, "pattern": 1.0, "colour": 0.9, "part": 0.8, "other": 0.8}
_WEIGHTS |= {"surface": 0.7, "shape": 0.6, "size": 0.2, "inside": 0.1}
_KINDS = {"body part": "part", "coat": "surface", "colour": "colour", "shape": "shape"}
_KINDS |= {"size": "size", "quality": "other"}
_INHERITED = ("pattern", "part", "surface", "shape")
_OWN_CLASSES = mint("class").value


@dataclass(frozen=True)
class VisibleTrait:
    text: str  # the attribute as the user typed it, or a phrase quoted from a description
    wording: str  # for a sentence: after "is" if it `is_adjective`, else after "has" or "look for"
    is_adjective: bool
    kind: str  # colour, pattern, surface, shape, size, part, inside, scene or other
    is_attribute: bool  # asserted by an attribute source, and not read in a description
    owner: ClassRef  # the class itself, or the parent that it has the trait from
    triples: Chain = field(repr=False, compare=False)
    limit: str = ""  # as "in the male", where not all members have it. The wording includes it
    share: float = 0.0  # of all classes, those that have it. It is counted for attributes only
    is_common: bool = False  # so many have it that it tells little

    def covers(self, other: "VisibleTrait") -> bool:
        """Whether it says all that the other does, as "a long bushy tail" does of "long-tailed"."""
        return stems(other.text) <= stems(self.text)

    def to_dict(self) -> dict[str, object]:
        triples = [f"{triple} ." for triple in self.triples]
        return {"trait": self.text, "wording": self.wording, "triples": triples}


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
        self.own = cache(self._own)
        self.of = cache(self._with_inherited)

    def unshared(self, node: NamedNode, other: NamedNode) -> list[VisibleTrait]:
        """The traits of a class that the other is not said to have, though it may have them."""
        theirs = self.of(other)
        return [ours for ours in self.of(node) if not any(one.covers(ours) for one in theirs)]

    def differences(self, node: NamedNode, other: NamedNode) -> list[Difference]:
        """What one has and the other is said to lack, then what they are said to have unalike."""
        ours, theirs = self.own(node), self.own(other)
        found = [Difference(t, None, t.triples + c) for t in ours if (c := self._denial(other, t))]
        found += [
            Difference(None, t, t.triples + c) for t in theirs if (c := self._denial(node, t))
        ]
        for one, two in are_opposed([t.text for t in ours], [t.text for t in theirs]):
            found.append(
                Difference(ours[one], theirs[two], ours[one].triples + theirs[two].triples)
            )
        return found

    def _own(self, node: NamedNode) -> list[VisibleTrait]:
        """The most telling first. An attribute stays, though a description says more."""
        is_needed = any(self._adds_to_quotes(fact) for fact, _ in self._traits.stated(node))
        usable = self._traits.usable(node).items() if is_needed else ()
        held = [(t, h) for t, h in usable if not h.implied and self._adds_to_quotes(h.triples[-1])]
        found = [one for t, how in held if how.asserted and (one := self._attribute(t, how))]
        mined = (one for t, how in held if not how.asserted for one in self._mined(t, how))
        for trait in [*self._quoted(node), *mined]:
            if not any(kept.covers(trait) for kept in found) and not self._denial(node, trait):
                found.append(trait)
        return sorted(found, key=lambda trait: -_WEIGHTS[trait.kind] * (1 - trait.share**0.5))

    def _with_inherited(self, node: NamedNode) -> list[VisibleTrait]:
        """Its own, then its parents' that are of parts of which it says nothing itself."""
        own = self.own(node)
        parts = {part for trait in own for part, _ in aspects(trait.text)}
        inherited = (
            replace(trait, triples=(link, *trait.triples))
            for parent, link in self._classes.parents(node).items()
            for trait in self.own(parent)
            if trait.kind in _INHERITED or (trait.is_attribute and trait.kind == "other")
            if parts.isdisjoint(part for part, _ in aspects(trait.text))
            if not any(kept.covers(trait) for kept in own) and not self._denial(node, trait)
        )
        return [*own, *inherited]

    def _adds_to_quotes(self, fact: Triple) -> bool:
        """An attribute does, and a trait from an abstract, but not one from a description."""
        is_described = isinstance(fact.subject, NamedNode) and self._classes.gloss(fact.subject)
        return fact.predicate == KG.hasAttribute or not is_described

    def _denial(self, node: NamedNode, trait: VisibleTrait) -> Chain:
        """The triples that say that a class lacks a trait, if any do."""
        for denied, cited in self._traits.denials(node).items():
            if stems(denied.label) and stems(denied.label) <= stems(trait.text):
                return cited
        return ()

    def _attribute(self, trait: Trait, how: Holding) -> VisibleTrait | None:
        roles = "".join(map(role, trait.label.lower().replace("_", " ").split()))
        kind, is_adjective = _KINDS.get(trait.kind), trait.verb == "are"
        if not kind or trait.verb not in ("are", "have") or {*roles} & {*"Xf"}:
            return None
        wording = trait.complement
        if kind == "other" and is_adjective:
            if not ({*roles} & {*"KkYA"} or wording.endswith(("ed", "less"))):
                return None  # such as "venomous"
        elif kind == "other" and wording.startswith("the ") and "the attribute" not in wording:
            return None  # a value under a relation that is not known to be of looks
        elif kind == "other" or wording.startswith("the attribute"):
            wording = f"“{trait.label}”"
        kind = "pattern" if {*roles} & {*"YM"} else kind
        return VisibleTrait(
            trait.label,
            wording,
            is_adjective,
            kind,
            is_attribute=True,
            owner=how.owner,
            triples=how.triples,
            share=self._traits.share(trait),
            is_common=self._traits.is_common(trait),
        )

    def _quoted(self, node: NamedNode) -> Iterator[VisibleTrait]:
        ref = self._classes.ref(node)
        for one, path in self._classes.identities(node).items():
            gloss = self._classes.gloss(one)
            for row in self._classes.lookups("store/gloss", one):
                if row["link"] and best_text([row["gloss"]]) == gloss:
                    names = [self._classes.label(above) for above in self._classes.ancestors(node)]
                    found = phrases(gloss, names, is_own=one.value.startswith(_OWN_CLASSES))
                    yield from _traits(found, ref, (*path, Triple(one, row["link"], row["gloss"])))

    def _mined(self, trait: Trait, how: Holding) -> Iterable[VisibleTrait]:
        if trait.kind not in _KINDS or trait.verb not in ("are", "have"):
            return ()
        return _traits(_as_phrases(f"{trait.verb} {trait.complement}"), how.owner, how.triples)


@cache
def _as_phrases(predicate: str) -> list[Phrase]:
    return phrases(f"they {predicate}")


def _traits(found: Iterable[Phrase], owner: ClassRef, cited: Chain) -> Iterator[VisibleTrait]:
    for p in found:
        yield VisibleTrait(p.text, p.wording, p.is_adjective, p.kind, False, owner, cited, p.limit)
