"""Gather the evidence for a class, and word it as a paragraph."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from kgzsl._util.errors import KgzslError
from kgzsl._util.garbage import seldom_collecting
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import track
from kgzsl.explain.explanation import Explanation, Explanations, Sentence
from kgzsl.explain.finding import Finding, cite
from kgzsl.explain.nouns import Nouns
from kgzsl.explain.patterns import Patterns
from kgzsl.explain.ranking import distinctive, trait_findings
from kgzsl.explain.rules import mine_rules
from kgzsl.explain.taxonomy import Taxonomy
from kgzsl.explain.traits import Traits
from kgzsl.explain.visible import VisibleTraits
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, Imsc, KnowledgeStore, Run
from kgzsl.store.facts import class_facts

MAX_SEEN = 8  # rule mining takes time that is exponential in this number

Names = str | ClassRef | Iterable[str | ClassRef]


@seldom_collecting()
def explain(
    store: KnowledgeStore,
    classes: Names | None = None,
    *,
    seen: Names = (),
    run: str | Run | None = None,
    templates: StrPath | None = None,
) -> Explanations:
    """Explain some unseen classes, or else all of a run's.

    `seen` names the classes to explain them from, in place of the learned ones, and then no run
    is needed. `templates` is a folder of Jinja templates that replace kgzsl's.
    """
    store = store.snapshot()
    explainer = Explainer(store, Templates(templates))
    sources = dict.fromkeys(map(store.find, _listed(seen)))
    given = [Imsc(ref, None) for ref in sources]
    if len(given) > MAX_SEEN:
        raise KgzslError(f"{len(given)} seen classes are too many. Give at most {MAX_SEEN}.")
    trained = None
    if given and classes is not None:
        cases = [(store.find(name), given) for name in _listed(classes)]
    else:
        trained = Run(store, run)
        refs = (
            store.classes.refs(trained.unseen)
            if classes is None
            else list(map(trained.find, _listed(classes)))
        )
        store.classes.lookups.expect(ref.node for ref in refs)
        cases = [(ref, given or _learned(trained, ref)) for ref in refs if ref not in sources]
    explained = (
        explainer.explain(ref, imscs, None if given else trained)
        for ref, imscs in track(cases, "Explaining")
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
        self.patterns = Patterns(store)
        self._names = cache(store.classes.names)

    def explain(self, unseen: ClassRef, imscs: list[Imsc], run: Run | None) -> Explanation:
        seen = [imsc.ref for imsc in imscs]
        if unseen in seen:
            raise KgzslError(f"Cannot explain {unseen} from itself. Give --from another class.")
        rules, sentences = [], [self._prompted(unseen, run)] if run and run.facts else []
        if seen:
            rules = mine_rules(self._asserted(unseen), {ref: self._asserted(ref) for ref in seen})
            findings = self._findings(unseen, seen)
            lead, *evidence = self._sentences(unseen, imscs, findings, bool(sentences))
            sentences += [lead, *(self._decisive(unseen, run) if run else []), *evidence]
        return Explanation(unseen, run.name if run else None, imscs, rules, sentences)

    def contrast(self, first: ClassRef, second: ClassRef) -> Iterator[Sentence]:
        """For each of two classes, the most specific traits that the store gives it alone."""
        nouns = self.nouns.distinct([first, second])
        for own, other in [(first, second), (second, first)]:
            if held := distinctive(self.traits, own, other):
                slots = {"own": nouns[own], "other": nouns[other], "traits": list(held)}
                cited = cite(*(holding.triples for holding in held.values()))
                yield Sentence("attribute", self.templates.sentence("contrast", **slots), cited)

    def _prompted(self, ref: ClassRef, run: Run) -> Sentence:
        """For a learner that starts from prompts: a sentence on the facts that those word."""
        facts = class_facts(self.store.classes, ref.node)
        used = facts.given(run.facts)
        slots = {"unseen": self.nouns.of(ref), "has_photos": run.is_seen(ref.node)}
        text = self.templates.sentence("prompts", facts=facts, used=used, **slots)
        cited = cite(*(facts.triples[fact] for fact in used))
        return Sentence("prompt" if cited else "lead", text, cited)

    def _decisive(self, unseen: ClassRef, run: Run) -> list[Sentence]:
        """For a learner that decides by attributes: a sentence on those that weigh most."""
        roles = run.decisive(unseen.node)
        named = {trait: roles[trait.node] for trait in map(self.traits.trait, roles) if trait.verb}
        if not named:
            return []
        text = self.templates.sentence("decisive", unseen=self.nouns.of(unseen), traits=list(named))
        return [Sentence("attribute", text, cite(*named.values()))]

    def _asserted(self, ref: ClassRef) -> set[str]:
        held = self.traits.own(ref.node).items()
        return {trait.label for trait, how in held if how.asserted and not how.implied}

    def _findings(self, unseen: ClassRef, seen: Sequence[ClassRef]) -> list[Finding]:
        """All that there is to say, with the findings on the same classes side by side."""
        classes = self.store.classes
        findings = list(self.taxonomy.findings(unseen, seen))
        lineage = {node for ref in (unseen, *seen) for node in classes.ancestors(ref.node)}
        said = [name for node in lineage for name in self._names(node)]
        findings += trait_findings(self.traits, unseen, seen, " ".join(said))
        said += [finding.slots.get("taxon") or "" for finding in findings]
        said += [trait.label for finding in findings for trait in finding.slots.get("traits", ())]
        findings += self.patterns.findings(
            unseen, seen, " ".join(said), most=1 + (len(findings) < 4)
        )
        subjects = list(dict.fromkeys(finding.seen for finding in findings))
        return sorted(findings, key=lambda f: (subjects.index(f.seen), f.form == "inherited"))

    def _sentences(
        self, unseen: ClassRef, imscs: list[Imsc], findings: list[Finding], prompted: bool
    ) -> Iterator[Sentence]:
        previous = tuple(imsc.ref for imsc in imscs)
        nouns = self.nouns.distinct([unseen, *previous])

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
                name: self.nouns.of(value) if isinstance(value, ClassRef) else value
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
            introduced.add(finding.slots.get("ancestor", unseen))
        if not any(finding.distinctive for finding in findings):
            yield Sentence("caveat", word("caveat", previous, found=len(findings)), ())


def _listed(names: Names) -> list[str | ClassRef]:
    return [names] if isinstance(names, str | ClassRef) else list(names)


def _learned(run: Run, ref: ClassRef) -> list[Imsc]:
    if (imscs := run.imscs(ref.node)) or (run.facts and ref.node in run.classes):
        return imscs
    cause = "a seen class, with a classifier of its own" if run.is_seen(ref.node) else "not a class"
    raise KgzslError(
        f"In the run {run.name}, {ref} is {cause}. "
        "Name an unseen class, or compare this one with another by --from."
    )
