"""Gather the evidence for a class, and word it as a paragraph."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from kgzsl._util.errors import KgzslError
from kgzsl._util.garbage import seldom_collecting
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import track
from kgzsl.explain.explanation import Explanation, Explanations, Sentence
from kgzsl.explain.finding import Finding, cite
from kgzsl.explain.guide import FieldGuide
from kgzsl.explain.nouns import Named, Nouns
from kgzsl.explain.patterns import Patterns
from kgzsl.explain.ranking import trait_findings
from kgzsl.explain.rules import Rule, mine_rules
from kgzsl.explain.taxonomy import Taxonomy
from kgzsl.explain.traits import Traits
from kgzsl.explain.visible import VisibleTrait, VisibleTraits
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, Imsc, KnowledgeStore, Run
from kgzsl.store.facts import class_facts
from kgzsl.store.runs import LookAlike

MAX_SEEN = 8  # rule mining takes time that is exponential in this number

Names = str | ClassRef | Iterable[str | ClassRef]


@seldom_collecting()
def explain(
    store: KnowledgeStore,
    classes: Names | None = None,
    *,
    seen: Names = (),
    against: Names = (),
    run: str | Run | None = None,
    templates: StrPath | None = None,
) -> Explanations:
    """Explain some classes, or else all of a run's unseen ones.

    `against` names classes to tell them from, and `seen` names classes to explain them from.
    Either takes the place of what the run has learned, and then no run is needed. `templates` is
    a folder of Jinja templates that replace kgzsl's.
    """
    store = store.snapshot()
    explainer = Explainer(store, Templates(templates))
    sources, rivals = (list(dict.fromkeys(map(store.find, _listed(n)))) for n in (seen, against))
    if len(sources) > MAX_SEEN:
        raise KgzslError(f"{len(sources)} seen classes are too many. Give at most {MAX_SEEN}.")
    is_chosen = bool(sources or rivals)
    if is_chosen and classes is not None:
        refs = list(map(store.find, _listed(classes)))
    else:
        trained = Run(store, run)
        refs = (
            [ref for ref in store.classes.refs(trained.unseen) if ref not in sources + rivals]
            if classes is None
            else list(map(trained.find, _listed(classes)))
        )
    store.classes.lookups.expect(ref.node for ref in refs)
    explained = (
        explainer.compare(ref, sources, rivals)
        if is_chosen
        else explainer.explain(ref, drawn_on(trained, ref), trained)
        for ref in track(refs, "Explaining")
    )
    return Explanations(explained, explainer.templates)


class Explainer:
    """Explains classes from one state of the store, and keeps what it has looked up."""

    def __init__(self, store: KnowledgeStore, templates: Templates) -> None:
        self.store = store
        self.templates = templates
        self.taxonomy = Taxonomy(store)
        self.traits = Traits(store)
        self.visible = VisibleTraits(store, self.traits)
        self.nouns = Nouns(store)
        self.guide = FieldGuide(self.visible, self.nouns, templates)
        self.patterns = Patterns(store)
        self._names = cache(store.classes.names)
        self._words = cache(lambda label: set(re.findall(r"\w{3,}", label.lower())))
        self._asserted = cache(self._attributes)

    def explain(
        self, ref: ClassRef, imscs: list[Imsc], run: Run, named: Named | None = None
    ) -> Explanation:
        """A field guide's entry, then how the run recognises the class.

        Within a longer text, classes keep the nouns by which that has `named` them.
        """
        others = run.look_alikes(ref.node)
        nouns = self.nouns.distinct([ref, *(one.ref for one in others + imscs)])
        nouns.update(named or {})
        marks = self.guide.marks(ref, (other.ref for other in others))
        sentences = list(self.guide.entry(ref, marks, others, nouns))
        if run.facts or run.is_seen(ref.node):
            sentences.append(self._prompted(ref, run, nouns))
        sentences += self._evidence(ref, imscs, run, marks, nouns)
        sentences += self.guide.advice([ref], nouns)
        return Explanation(ref, run.name, imscs, self._rules(ref, imscs), sentences, marks, others)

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
        sentences += self._evidence(ref, imscs, None, marks, nouns)
        sentences += self.guide.advice([ref, *rivals] if rivals else [], nouns)
        return Explanation(ref, None, imscs, self._rules(ref, imscs), sentences, marks, others)

    def _rules(self, unseen: ClassRef, imscs: list[Imsc]) -> list[Rule]:
        seen = {imsc.ref: self._asserted(imsc.ref) for imsc in imscs}
        return mine_rules(self._asserted(unseen), seen) if seen else []

    def _evidence(
        self,
        unseen: ClassRef,
        imscs: list[Imsc],
        run: Run | None,
        marks: Sequence[VisibleTrait],
        nouns: Named,
    ) -> Iterator[Sentence]:
        """The papers' part: the seen classes that a class draws on, and what they share with it."""
        shared = [self._shared_words(unseen, imsc.ref) if run else set() for imsc in imscs]
        namesakes = [imsc for imsc, words in zip(imscs, shared, strict=True) if words]
        if kin := [imsc for imsc in imscs if imsc not in namesakes]:
            findings = self._findings(
                unseen, [imsc.ref for imsc in kin], " ".join(t.text for t in marks)
            )
            lead, *evidence = self._sentences(unseen, kin, findings, bool(run and run.facts), nouns)
            yield from [lead, *(self._decisive(unseen, run, nouns) if run else []), *evidence]
        if namesakes:
            text = self.templates.sentence(
                "namesake",
                unseen=nouns[unseen],
                seen=[nouns[imsc.ref] for imsc in namesakes],
                words=sorted(set().union(*shared)),
                is_afterthought=bool(kin),
            )
            yield Sentence("lead", text, cite(*(imsc.triples for imsc in namesakes)))

    def _shared_words(self, unseen: ClassRef, seen: ClassRef) -> set[str]:
        """The words in both names, if the classes are far apart in the hierarchy."""
        shared = self._words(unseen.label) & self._words(seen.label)
        return shared if shared and self.taxonomy.are_distant(unseen.node, seen.node) else set()

    def _prompted(self, ref: ClassRef, run: Run, nouns: Named) -> Sentence:
        """A sentence on its own photos, and on the facts that its prompts word."""
        facts = class_facts(self.store.classes, ref.node)
        used = facts.given(run.facts) if run.facts else []
        slots = {"has_photos": run.is_seen(ref.node), "are_compared": _compares_photos(run)}
        text = self.templates.sentence(
            "prompts", unseen=nouns[ref], facts=facts, used=used, **slots
        )
        cited = cite(*(facts.triples[fact] for fact in used))
        return Sentence("prompt" if cited else "lead", text, cited)

    def _decisive(self, unseen: ClassRef, run: Run, nouns: Named) -> list[Sentence]:
        """For a learner that decides by attributes: a sentence on those that weigh most."""
        roles = run.decisive(unseen.node)
        named = {trait: roles[trait.node] for trait in map(self.traits.trait, roles) if trait.verb}
        if not named:
            return []
        text = self.templates.sentence("decisive", unseen=nouns[unseen], traits=list(named))
        return [Sentence("attribute", text, cite(*named.values()))]

    def _attributes(self, ref: ClassRef) -> set[str]:
        held = self.traits.own(ref.node).items()
        return {trait.label for trait, how in held if how.asserted and not how.implied}

    def _findings(self, unseen: ClassRef, seen: Sequence[ClassRef], named: str) -> list[Finding]:
        """All that there is to say, with the findings on the same classes side by side."""
        findings = list(self.taxonomy.findings(unseen, seen))

        def said() -> str:
            """The words that would be no news. Few classes need them."""
            ancestors = self.store.classes.ancestors
            lineage = {node for ref in (unseen, *seen) for node in ancestors(ref.node)}
            words = [name for node in lineage for name in self._names(node)]
            words += [finding.slots.get("taxon") or "" for finding in findings]
            words += [t.label for finding in findings for t in finding.slots.get("traits", ())]
            return " ".join(words)

        findings += trait_findings(self.traits, unseen, seen, said, named)
        findings += self.patterns.findings(unseen, seen, said, most=1 + (len(findings) < 4))
        subjects = list(dict.fromkeys(finding.seen for finding in findings))
        return sorted(findings, key=lambda f: (subjects.index(f.seen), f.form == "inherited"))

    def _sentences(
        self,
        unseen: ClassRef,
        imscs: list[Imsc],
        findings: list[Finding],
        prompted: bool,
        nouns: Named,
    ) -> Iterator[Sentence]:
        previous = tuple(imsc.ref for imsc in imscs)

        def word(name: str, seen: Sequence[ClassRef], **slots: object) -> str:
            return self.templates.sentence(
                name, unseen=nouns[unseen], seen=[nouns[ref] for ref in seen], **slots
            )

        lead = word("lead", previous, weights=[imsc.weight for imsc in imscs], prompted=prompted)
        yield Sentence("lead", lead, cite(*(imsc.triples for imsc in imscs)))
        repeats = 0  # how many sentences in a row were about the same classes before this one
        introduced = {unseen, *previous}  # the classes that the paragraph has named
        for finding in findings:
            repeats = repeats + 1 if finding.seen == previous else 0
            previous = finding.seen
            slots = {
                name: nouns.get(value) or self.nouns.of(value)
                if isinstance(value, ClassRef)
                else value
                for name, value in finding.slots.items()
            }
            text = word(
                finding.kind,
                finding.seen,
                form=finding.form,
                repeats=repeats,
                introduced=finding.slots.get("ancestor") in introduced,
                telling=finding.distinctive,
                **slots,
            )
            yield Sentence(finding.kind, text, finding.triples)
            if finding.form in ("ancestor", "descendant"):  # "they" cannot follow "it"
                repeats = 0
            introduced.add(finding.slots.get("ancestor", unseen))
        if not any(finding.distinctive for finding in findings):
            yield Sentence("caveat", word("caveat", previous, found=len(findings)), ())


def _listed(names: Names) -> list[str | ClassRef]:
    return [names] if isinstance(names, str | ClassRef) else list(names)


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
