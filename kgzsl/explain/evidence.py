"""The papers' part of an explanation: the seen classes that a class draws on, and their ties."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from kgzsl.explain.explanation import Finding, Sentence, cite
from kgzsl.explain.nouns import Named, Nouns
from kgzsl.explain.patterns import Patterns
from kgzsl.explain.ranking import trait_findings
from kgzsl.explain.rules import Rule, mine_rules
from kgzsl.explain.taxonomy import Taxonomy
from kgzsl.explain.traits import Traits
from kgzsl.explain.visible import VisibleTrait
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, Imsc, KnowledgeStore, Run

_ENOUGH = 4  # findings. With as many, a general graph adds one sentence and not two


class Evidence:
    """Reads one state of the store, and keeps what it has looked up."""

    def __init__(
        self, store: KnowledgeStore, traits: Traits, nouns: Nouns, templates: Templates
    ) -> None:
        self._classes = store.classes
        self._traits = traits
        self._nouns = nouns
        self._word = templates.sentence
        self._taxonomy = Taxonomy(store)
        self._patterns = Patterns(store)
        self._names = cache(store.classes.names)
        self._words = cache(lambda label: set(re.findall(r"\w{3,}", label.lower())))

    def rules(self, unseen: ClassRef, imscs: Sequence[Imsc]) -> list[Rule]:
        seen = {imsc.ref: self._traits.asserted(imsc.ref.node) for imsc in imscs}
        return mine_rules(self._traits.asserted(unseen.node), seen) if any(seen.values()) else []

    def sentences(
        self,
        unseen: ClassRef,
        imscs: Sequence[Imsc],
        run: Run | None,
        marks: Sequence[VisibleTrait],
        nouns: Named,
    ) -> Iterator[Sentence]:
        """Without a `run`, the user chose the `imscs`. The class's `marks` have been told."""
        shared = [self._shared_words(unseen, imsc.ref) if run else set() for imsc in imscs]
        kin = [imsc for imsc, words in zip(imscs, shared, strict=True) if not words]
        if kin:
            seen, weights = tuple(imsc.ref for imsc in kin), [imsc.weight for imsc in kin]
            slots = {"weights": weights, "prompted": bool(run and run.facts)}
            text = self._about("lead", unseen, seen, nouns, **slots)
            yield Sentence("lead", text, cite(*(imsc.triples for imsc in kin)))
            if run:
                yield from self._decisive(unseen, run, nouns)
            yield from self._worded(unseen, seen, self._findings(unseen, seen, marks), nouns)
        if strangers := [imsc for imsc, words in zip(imscs, shared, strict=True) if words]:
            slots = {"words": sorted(set().union(*shared)), "is_afterthought": bool(kin)}
            text = self._about("namesake", unseen, [imsc.ref for imsc in strangers], nouns, **slots)
            yield Sentence("lead", text, cite(*(imsc.triples for imsc in strangers)))

    def _shared_words(self, unseen: ClassRef, seen: ClassRef) -> set[str]:
        """The words in both names, if the classes are far apart in the hierarchy."""
        shared = self._words(unseen.label) & self._words(seen.label)
        return shared if shared and self._taxonomy.are_distant(unseen.node, seen.node) else set()

    def _decisive(self, unseen: ClassRef, run: Run, nouns: Named) -> Iterator[Sentence]:
        """For a learner that decides by attributes: a sentence on those that weigh most."""
        roles = run.decisive(unseen.node)
        if cited := {t: roles[t.node] for t in map(self._traits.trait, roles) if t.verb}:
            text = self._word("decisive", unseen=nouns[unseen], traits=list(cited))
            yield Sentence("attribute", text, cite(*cited.values()))

    def _findings(
        self, unseen: ClassRef, seen: Sequence[ClassRef], marks: Sequence[VisibleTrait]
    ) -> list[Finding]:
        """All that there is to say, with the findings on the same classes side by side."""
        findings = list(self._taxonomy.findings(unseen, seen))

        def said() -> str:
            """The words that would be no news. Few classes need them."""
            lineage = set().union(*(self._classes.ancestors(ref.node) for ref in (unseen, *seen)))
            words = [name for node in lineage for name in self._names(node)]
            words += [finding.slots.get("taxon") or "" for finding in findings]
            words += [t.label for finding in findings for t in finding.slots.get("traits", ())]
            return " ".join(words)

        looks = " ".join(mark.text for mark in marks)
        findings += trait_findings(self._traits, unseen, seen, said, looks)
        most = 2 if len(findings) < _ENOUGH else 1
        findings += self._patterns.findings(unseen, seen, said, most)
        subjects = [finding.seen for finding in findings]
        return sorted(findings, key=lambda f: (subjects.index(f.seen), f.form == "inherited"))

    def _worded(
        self, unseen: ClassRef, seen: tuple[ClassRef, ...], findings: list[Finding], nouns: Named
    ) -> Iterator[Sentence]:
        """They follow a sentence that names all the `seen` classes."""
        repeats = 0  # how many sentences in a row were about the same classes before this one
        introduced: set[ClassRef | None] = {unseen, *seen}  # those that the paragraph has named
        for finding in findings:
            repeats = repeats + 1 if finding.seen == seen else 0
            seen, ancestor = finding.seen, finding.ancestor
            text = self._about(
                finding.kind,
                unseen,
                seen,
                nouns,
                form=finding.form,
                repeats=repeats,
                ancestor=ancestor and self._nouns.of(ancestor),
                introduced=ancestor in introduced,
                telling=finding.distinctive,
                **finding.slots,
            )
            yield Sentence(finding.kind, text, finding.triples)
            if finding.form in ("ancestor", "descendant"):  # "they" cannot follow "it"
                repeats = 0
            introduced.add(ancestor)
        if not any(finding.distinctive for finding in findings):
            text = self._about("caveat", unseen, seen, nouns, found=len(findings))
            yield Sentence("caveat", text, ())

    def _about(
        self, name: str, unseen: ClassRef, seen: Sequence[ClassRef], nouns: Named, **slots: object
    ) -> str:
        return self._word(name, unseen=nouns[unseen], seen=[nouns[ref] for ref in seen], **slots)
