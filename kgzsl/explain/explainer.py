"""Explain a class in a paragraph: a field guide's entry, and then how a run recognises it."""

from collections.abc import Sequence

from kgzsl._util.errors import KgzslError
from kgzsl.explain.evidence import Evidence
from kgzsl.explain.explanation import Explanation, Sentence, cite
from kgzsl.explain.guide import FieldGuide
from kgzsl.explain.nouns import Named, Nouns
from kgzsl.explain.traits import Traits
from kgzsl.explain.visible import VisibleTraits
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, Imsc, KnowledgeStore, Run
from kgzsl.store.facts import class_facts
from kgzsl.store.runs import LookAlike


class Explainer:
    """Explains classes from one state of the store, and keeps what it has looked up."""

    def __init__(self, store: KnowledgeStore, templates: Templates) -> None:
        self._classes = store.classes
        self._word = templates.sentence
        traits = Traits(store)
        self.visible = VisibleTraits(store, traits)
        self.nouns = Nouns(store)
        self.guide = FieldGuide(self.visible, self.nouns, templates)
        self._evidence = Evidence(store, traits, self.nouns, templates)

    def explain(
        self, ref: ClassRef, imscs: list[Imsc], run: Run, named: Named | None = None
    ) -> Explanation:
        """Within a longer text, classes keep the nouns by which that has `named` them."""
        others = run.look_alikes(ref.node)
        rivals = [other.ref for other in others]
        nouns = self.nouns.distinct([ref, *rivals, *(imsc.ref for imsc in imscs)])
        nouns.update(named or {})
        marks = self.guide.marks(ref, rivals)
        sentences = list(self.guide.entry(ref, marks, others, nouns))
        if run.facts or run.is_seen(ref.node):
            sentences.append(self._prompted(ref, run, nouns))
        sentences += self._evidence.sentences(ref, imscs, run, marks, nouns)
        sentences += self.guide.advice([ref], nouns)
        rules = self._evidence.rules(ref, imscs)
        return Explanation(ref, run.name, imscs, rules, sentences, marks, others)

    def compare(
        self, ref: ClassRef, seen: Sequence[ClassRef], rivals: Sequence[ClassRef]
    ) -> Explanation:
        """What tells a class from its `rivals`, and what it shares with the `seen` classes."""
        if ref in (*seen, *rivals):
            raise KgzslError(
                f"Cannot explain {ref} from itself, or against itself. Name another class."
            )
        imscs, others = [Imsc(one, None) for one in seen], [LookAlike(one, None) for one in rivals]
        nouns = self.nouns.distinct([ref, *seen, *rivals])
        marks = self.guide.marks(ref, rivals) if rivals else []
        sentences = list(self.guide.entry(ref, marks, others, nouns)) if rivals else []
        sentences += self._evidence.sentences(ref, imscs, None, marks, nouns)
        sentences += self.guide.advice([ref, *rivals] if rivals else [], nouns)
        rules = self._evidence.rules(ref, imscs)
        return Explanation(ref, None, imscs, rules, sentences, marks, others)

    def _prompted(self, ref: ClassRef, run: Run, nouns: Named) -> Sentence:
        """A sentence on its own photos, and on the facts that its prompts word."""
        facts = class_facts(self._classes, ref.node)
        used = facts.given(run.facts) if run.facts else []
        slots = {"has_photos": run.is_seen(ref.node), "are_compared": _compares_photos(run)}
        text = self._word("prompts", unseen=nouns[ref], facts=facts, used=used, **slots)
        cited = cite(*(facts.triples[fact] for fact in used))
        return Sentence("prompt" if cited else "lead", text, cited)


def drawn_on(run: Run, ref: ClassRef) -> list[Imsc]:
    """The seen classes whose photos shape the classifier of a class."""
    if ref.node not in run.classes:
        raise KgzslError(
            f"In the run {run.name}, {ref} is not a class. "
            "Name one of its classes, or a class to compare this one with."
        )
    return run.imscs(ref.node) if _compares_photos(run) else []


def _compares_photos(run: Run) -> bool:
    """A learner that starts from prompts learns how classes' photos differ, which takes two."""
    return len(run.seen) >= (2 if run.facts else 1)
