"""Explain photos: what was checked in each, what made its score, and what is only known."""

import io
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import torch
from PIL import Image
from pyoxigraph import NamedNode
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl.classify.decision import ANYTHING, Decider
from kgzsl.classify.hierarchy import Hierarchy
from kgzsl.classify.resemblance import resemblance
from kgzsl.classify.results import (
    Answer,
    Contribution,
    Guess,
    Observation,
    Prediction,
    Reasons,
    percent,
)
from kgzsl.classify.score_parts import ScoreSplitter, Split, apportioned, hottest
from kgzsl.classify.trait_checks import TraitChecker
from kgzsl.encoders.batches import View
from kgzsl.explain.explainer import Explainer, drawn_on
from kgzsl.explain.explanation import Sentence, cite
from kgzsl.explain.nouns import Named
from kgzsl.explain.roles import stems
from kgzsl.explain.visible import VisibleTrait
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, Run

_MOST_TRAITS = 12  # of each class, which bounds the texts to embed for a photo
_MOST_MARKS = 2  # of each class, to settle a broad answer by


class Reasoner:
    """Keeps what it has worked out for each class. Threads can share it."""

    def __init__(
        self,
        run: Run,
        hierarchy: Hierarchy,
        decider: Decider,
        templates: Templates,
        device: torch.device,
    ) -> None:
        scorer = decider.scorer
        if not scorer.model.splits_scores:
            raise KgzslError(
                f"The scores of the run {run.name} do not split exactly into parts. Explain photos "
                "with a blend or kernel run, or explain the classes of this one."
            )
        self._run = run
        self._hierarchy = hierarchy
        self._explainer = Explainer(run.store, templates)
        self._word = templates.sentence
        self._splitter = ScoreSplitter(run, scorer)
        self._checker = TraitChecker(run.backbone, device, templates, scorer.model)
        self._resembles = partial(resemblance, run, decider)

    def __call__(
        self, predictions: Sequence[Prediction], features: Tensor, views: Sequence[View | None]
    ) -> Iterator[Prediction]:
        """The predictions with their reasons. Saved features have no view."""
        refs = dict.fromkeys(each.ref for one in predictions for each in _contenders(one))
        self._checker.prepare(trait for ref in refs for trait in self._traits(ref))
        for prediction, row, view in zip(predictions, features, views, strict=True):
            yield replace(prediction, reasons=self._reasons(prediction, row, view))

    def _reasons(self, prediction: Prediction, features: Tensor, view: View | None) -> Reasons:
        best, runner_up = prediction.guesses[0], prediction.runner_up
        cells = view.cells if view else None
        score = self._splitter.score(features, best.member, cells)
        lead = Split([], 0.0)
        if runner_up:
            lead = self._splitter.lead(features, best.member, runner_up.member)
        resembles = [] if prediction.answer else self._resembles(features)
        observations = self._observe(prediction, features, cells)
        nouns = self._nouns(prediction, score.parts + lead.parts)
        return Reasons(
            contributions=score.parts,
            remainder=score.rest,
            differences=lead.parts,
            other_differences=lead.rest,
            measured=list(self._measured(best, runner_up, score, lead, nouns)),
            known=self._known(best.member, runner_up, nouns) if prediction.answer else [],
            picture=_jpeg(view) if view else b"",
            summary=list(self._summary(prediction, resembles, nouns)),
            observations=observations,
            checked=[self._checked(prediction, observations, nouns)],
            resembles=resembles,
        )

    def _nouns(self, prediction: Prediction, parts: list[Contribution]) -> Named:
        """For every class that the reasons may name, so that each has one name throughout."""
        guesses = [*prediction.guesses, *_likeliest(prediction), prediction.runner_up]
        imscs = drawn_on(self._run, prediction.guesses[0].member)
        refs = [ref for guess in guesses if guess for ref in (guess.ref, guess.member)]
        refs += [each.ref for some in (_contenders(prediction), parts, imscs) for each in some]
        return self._explainer.nouns.distinct(refs)

    def _traits(self, ref: ClassRef) -> list[VisibleTrait]:
        return self._explainer.visible.of(ref.node)[:_MOST_TRAITS]

    def _is_under(self, one: Answer | Guess, other: Answer | Guess) -> bool:
        return other.ref.node in self._hierarchy.lineage(one.ref.node)

    def _observe(
        self, prediction: Prediction, features: Tensor, cells: Tensor | None
    ) -> list[Observation]:
        """A trait that several contenders have is checked once, under the first of them."""
        first: dict[Hashable, tuple[VisibleTrait, ClassRef]] = {}
        holders: dict[Hashable, set[NamedNode]] = defaultdict(set)
        for contender in _contenders(prediction):
            for trait in self._traits(contender.ref):
                key = (not trait.is_attribute and stems(trait.text)) or trait.text.casefold()
                first.setdefault(key, (trait, contender.ref))
                holders[key] |= {contender.ref.node, trait.owner.node}
        likelihoods = {
            trait: self._likelihood(prediction, holders[key]) for key, (trait, _) in first.items()
        }
        checks = self._checker.check(features, cells, likelihoods)
        return [
            Observation(t.text, ref, check.verdict, check.score, t.triples, t.wording, check.heat)
            for (t, ref), check in zip(first.values(), checks, strict=True)
        ]

    def _likelihood(self, prediction: Prediction, nodes: set[NamedNode]) -> float:
        """That the photo is of one of these classes."""
        if not prediction.answer:
            return 0.0
        known = prediction.probabilities | {
            each.ref.node: each.probability for each in _contenders(prediction)
        }
        nodes = nodes & known.keys()
        broadest = (n for n in nodes if nodes & self._hierarchy.lineage(n) == {n})
        return max([sum(known[n] for n in broadest), *(known[n] for n in nodes)])

    def _summary(
        self, prediction: Prediction, resembles: list[str], nouns: Named
    ) -> Iterator[Sentence]:
        answer, guesses = prediction.answer, _likeliest(prediction)
        others = [guess for guess in guesses if not answer or guess.ref != answer.ref]
        if answer and not answer.is_broad:
            others = [guess for guess in others if not self._is_under(guess, answer)]
        slots = {"answer": answer, "others": others, "resembles": resembles, "percent": percent}
        yield Sentence("lead", self._word("photo-answer", nouns=nouns, **slots), ())
        if (best := prediction.guesses[0]) != guesses[0]:
            text = self._word("photo-likelier", nouns=nouns, best=best, likeliest=guesses[0])
            yield Sentence("caveat", text, ())
        if answer and answer.is_broad and len(guesses) == 2:
            yield self._settling(guesses[0].ref, guesses[1].ref, nouns)

    def _settling(self, first: ClassRef, second: ClassRef, nouns: Named) -> Sentence:
        """What to look for, to tell two classes apart."""
        visible = self._explainer.visible
        marks = {}
        for own, other in [(first, second), (second, first)]:
            contrasts = [d.ours for d in visible.differences(own.node, other.node) if d.ours]
            if found := contrasts or visible.unshared(own.node, other.node):
                marks[own] = found[:_MOST_MARKS]
        cited = cite(*(trait.triples for traits in marks.values() for trait in traits))
        text = self._word("photo-settle", nouns=nouns, marks=marks)
        return Sentence("contrast" if cited else "caveat", text, cited)

    def _checked(
        self, prediction: Prediction, observations: list[Observation], nouns: Named
    ) -> Sentence:
        contenders = [nouns[each.ref] for each in _contenders(prediction)]
        asked = observations if self._checker.reads_text else []
        slots = {"observations": asked, "reads_text": self._checker.reads_text}
        text = self._word(
            "photo-traits", nouns=nouns, contenders=contenders, backbone=self._run.backbone, **slots
        )
        cited = cite(*(each.triples for each in asked))
        return Sentence("observation" if cited else "caveat", text, cited)

    def _measured(
        self, best: Guess, runner_up: Guess | None, score: Split, lead: Split, nouns: Named
    ) -> Iterator[Sentence]:
        """The scores are those of the members, where a candidate stands for its descendants."""

        def sentence(name: str, split: Split, total: float, scored: list[Guess]) -> Sentence:
            parts, rest = split
            *amounts, rest = apportioned([*(part.amount for part in parts), rest], total)
            members = [replace(guess, ref=guess.member) for guess in scored]
            text = self._word(
                name,
                nouns=nouns,
                best=members[0],
                runner_up=members[-1],
                total=total,
                remainder=rest,
                parts=[replace(p, amount=a) for p, a in zip(parts, amounts, strict=True)],
                hottest=hottest,
            )
            return Sentence("measurement", text, ())

        yield sentence("photo-score", score, round(best.score, 2), [best])
        if runner_up:
            gap = round(best.score, 2) - round(runner_up.score, 2)
            yield sentence("photo-lead", lead, gap, [best, runner_up])

    def _known(self, best: ClassRef, runner_up: Guess | None, nouns: Named) -> list[Sentence]:
        """Without its looks where those are checked, or other look-alikes than the runner-up."""
        imscs, is_checked = drawn_on(self._run, best), self._checker.reads_text
        told = {"look-alike", "contrast"} | ({"looks"} if is_checked else set())
        known = []
        if imscs or self._run.facts:
            explained = self._explainer.explain(best, imscs, self._run, nouns)
            known += [sentence for sentence in explained.sentences if sentence.kind not in told]
        if runner_up and not is_checked:
            known += self._explainer.guide.contrast(best, runner_up.member, nouns)
        return known


def _likeliest(prediction: Prediction) -> list[Guess]:
    """Two guesses. Among many classes, the likeliest need not have the best scores."""
    answer = prediction.answer
    found = [prediction.guesses[0], prediction.runner_up, answer.perhaps if answer else None]
    guesses = list(dict.fromkeys(guess for guess in found if guess))
    return sorted(guesses, key=lambda guess: -guess.probability)[:2] if answer else guesses


def _contenders(prediction: Prediction) -> list[Answer | Guess]:
    """The answer and the likeliest guesses, each class once."""
    every = [prediction.answer, *_likeliest(prediction)]
    return list({one.ref: one for one in every if one and one.ref.node != ANYTHING}.values())


def _jpeg(view: View) -> bytes:
    Image.fromarray(view.frame).save(picture := io.BytesIO(), "JPEG", quality=85)
    return picture.getvalue()
