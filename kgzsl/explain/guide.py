"""What a field guide says of a class: how it looks, its look-alikes, and what tells them apart."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from kgzsl.explain.explanation import Sentence, cite
from kgzsl.explain.nouns import Named, Noun, Nouns
from kgzsl.explain.visible import VisibleTrait, VisibleTraits
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef
from kgzsl.store.runs import LookAlike
from kgzsl.store.vocab import is_synset

_MOST_OWN = 4  # traits in a sentence on the class
_MOST_OTHER = 2  # and in one on a look-alike


class FieldGuide:
    def __init__(self, visible: VisibleTraits, nouns: Nouns, templates: Templates) -> None:
        self._visible = visible
        self._nouns = nouns
        self._word = templates.sentence
        self._own = cache(lambda node: _telling(visible.own(node)))
        self._known_by = cache(lambda node: self._own(node) or _telling(visible.of(node)))
        self._looks = cache(self._word_looks)  # a look-alike's sentence serves many classes

    def marks(self, ref: ClassRef, others: Iterable[ClassRef] = ()) -> list[VisibleTrait]:
        """The traits to know a class by: its own, or else those of one parent.

        Those that `others` are said to have too come last.
        """
        traits = self._known_by(ref.node)
        if len(traits) < 2:
            return traits
        traits = [trait for trait in traits if trait.owner == traits[0].owner]
        theirs = [trait for other in others for trait in self._visible.own(other.node)]
        return sorted(traits, key=lambda ours: any(t.covers(ours) for t in theirs))[:_MOST_OWN]

    def entry(
        self,
        ref: ClassRef,
        marks: Sequence[VisibleTrait],
        others: Sequence[LookAlike],
        nouns: Named,
    ) -> Iterator[Sentence]:
        yield self._looks(nouns[ref], tuple(marks))
        if cited := cite(*(other.triples for other in others)):
            named = [nouns[other.ref] for other in others]
            is_same = [other.similarity == 1 for other in others]
            text = self._word("look-alikes", unseen=nouns[ref], others=named, is_same=is_same)
            yield Sentence("look-alike", text, cited)
        for other in others:
            if other.similarity is None:
                yield from self._comparison(ref, other.ref, nouns)
            else:
                yield from self.contrast(ref, other.ref, nouns)

    def contrast(self, ref: ClassRef, other: ClassRef, nouns: Named) -> Iterator[Sentence]:
        """Where two classes are said to differ, or else how the other looks."""
        if differing := self._differences(ref, other, nouns):
            yield differing
            return
        ours = self._visible.own(ref.node)
        theirs = self._own(other.node)
        if alone := [trait for trait in theirs if not any(t.covers(trait) for t in ours)]:
            yield self._looks(nouns[other], tuple(alone[:_MOST_OTHER]), "contrast")

    def advice(self, refs: Iterable[ClassRef], nouns: Named) -> Iterator[Sentence]:
        """What to add, for the first of some classes of whose looks nothing is known."""
        for ref in refs:
            if all(trait.kind == "inside" for trait in self.marks(ref)):
                is_ambiguous = is_synset(ref.node) or nouns[ref].name != ref.label
                name = shlex.quote(ref.id if is_ambiguous else ref.label)
                text = self._word("advice", unseen=nouns[ref], argument=name)
                yield Sentence("advice", text, ())
                return

    def _comparison(self, ref: ClassRef, other: ClassRef, nouns: Named) -> Iterator[Sentence]:
        """With a class that the user chose, of which more is said."""
        marks = self.marks(other, [ref])
        yield self._looks(nouns[other], tuple(marks))
        if differing := self._differences(ref, other, nouns):
            yield differing
        elif marks and self.marks(ref):
            text = self._word("contrast", unseen=nouns[ref], other=nouns[other], differences=[])
            yield Sentence("caveat", text, ())

    def _differences(self, ref: ClassRef, other: ClassRef, nouns: Named) -> Sentence | None:
        if not (found := self._visible.differences(ref.node, other.node)):
            return None
        form = bool(found[0].ours), bool(found[0].theirs)
        found = [one for one in found if (bool(one.ours), bool(one.theirs)) == form][:_MOST_OTHER]
        text = self._word("contrast", unseen=nouns[ref], other=nouns[other], differences=found)
        return Sentence("contrast", text, cite(*(one.triples for one in found)))

    def _word_looks(
        self, noun: Noun, traits: Sequence[VisibleTrait], kind: str = "looks"
    ) -> Sentence:
        is_inherited = traits and traits[0].owner.iri != noun.iri
        parent = self._nouns.of(traits[0].owner) if is_inherited else None
        is_sought = any(t.kind in ("scene", "other") and not t.is_adjective for t in traits)
        slots = {"is_look_alike": kind != "looks", "is_sought": is_sought}
        text = self._word("looks", unseen=noun, traits=traits, parent=parent, **slots)
        return Sentence(kind if traits else "caveat", text, cite(*(t.triples for t in traits)))


def _telling(traits: Sequence[VisibleTrait]) -> list[VisibleTrait]:
    """Without those that tell little or that another one covers. What is inside comes alone."""
    traits = [t for t in traits if not (t.is_common or t.kind == "size" or t.text == t.owner.label)]
    traits = [trait for trait in traits if trait.kind != "inside"] or traits
    return [
        trait
        for at, trait in enumerate(traits)
        if not any(
            t.covers(trait) and (n < at or not trait.covers(t)) for n, t in enumerate(traits)
        )
    ]
