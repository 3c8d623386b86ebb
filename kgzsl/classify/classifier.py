"""Name the classes of photos."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import NamedNode

from kgzsl import defaults
from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.classify.candidates import choose_candidates
from kgzsl.classify.decision import ANYTHING, Decider, Decisions
from kgzsl.classify.hierarchy import Hierarchy
from kgzsl.classify.inputs import Encoded, PhotoLike, Photos, encode
from kgzsl.classify.reasons import Reasoner
from kgzsl.classify.results import Answer, Guess, Prediction, Predictions
from kgzsl.classify.sorting import Pile
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.batches import View, view_of
from kgzsl.encoders.protocol import Encoder
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.class_lists import ClassList

_FEW = 64


class Classifier:
    """A run, loaded once to classify many photos. `predict` documents the options.

    It keeps to the store as it was when it was made. Threads can share it.
    """

    def __init__(
        self,
        store: KnowledgeStore,
        *,
        classes: ClassList | None = None,
        under: ClassList = (),
        query: StrPath | None = None,
        confidence: float = defaults.CONFIDENCE,
        run: str | Run | None = None,
        templates: StrPath | None = None,
        device: str = "auto",
    ) -> None:
        if not 0 < confidence <= 1:
            raise KgzslError(f"A confidence of {confidence} is no probability. Give one like 0.9.")
        self.run = Run(store, run)
        self.confidence = confidence
        self.device = choose_device(device)
        self.templates = Templates(templates)
        self.hierarchy = Hierarchy(self.run.store)
        self.candidates = choose_candidates(self.run, self.hierarchy, classes, under, query)
        self.decider = Decider(self.run, self.hierarchy, self.candidates)

    def __repr__(self) -> str:
        return f"Classifier among {len(self.candidates.choices):,} classes of {self.run.name}"

    def __call__(self, photo: PhotoLike, *, top: int = 3, explain: bool = False) -> Prediction:
        """Classify one photo."""
        first, *others = self.predict([photo], top=top, explain=explain)
        if others:
            raise KgzslError(f"{photo!r} holds several photos. Give it to `predict` or `pipe`.")
        return first

    def predict(
        self,
        photos: Photos,
        *,
        top: int = 3,
        explain: bool = False,
        sort_into: StrPath | None = None,
    ) -> Predictions:
        """Classify any photos."""
        results = Predictions(self.run, self.templates)
        results += self.pipe(
            photos, top=top, explain=explain, sort_into=sort_into, unreadable=results.unreadable
        )
        if results.unreadable and not results:
            raise KgzslError(results.unreadable[-1])
        return results

    def pipe(
        self,
        photos: Photos,
        *,
        top: int = 3,
        explain: bool = False,
        sort_into: StrPath | None = None,
        unreadable: list[str] | None = None,
    ) -> Iterator[Prediction]:
        """Like `predict`, as a stream. `unreadable` gets a message for each broken photo."""
        if top < 1:
            raise KgzslError(f"Cannot show the top {top} classes. Give a positive number.")
        pile = Pile(sort_into, self.run.store) if sort_into else None
        broken = [] if unreadable is None else unreadable
        check = pile.check if pile else None
        for batch in encode(photos, self.run.backbone, self.device, broken, check, explain):
            for prediction in self.decide(batch, top=top, explain=explain):
                if pile:
                    pile.add(prediction)
                yield prediction

    def decide(
        self, batch: Encoded, *, top: int, explain: bool, confidence: float | None = None
    ) -> Iterator[Prediction]:
        """Classify photos that are encoded already, at its own confidence or at another."""
        predictions = self._decide(batch, top, confidence or self.confidence)
        if not explain:
            return predictions
        views: Sequence[View | None] = batch.views or [
            view_of(self.encoder.approximate, photo) if photo else None for photo in batch.photos
        ]
        return self._reasoner(list(predictions), batch.features, views)

    def answer(self, decided: Decisions, row: int, confidence: float) -> Answer | None:
        if decided.is_none[row]:
            return None
        node = self.decider.answer(decided.probabilities[row], confidence)
        ref = ClassRef(node, "one of the candidates") if node == ANYTHING else self.run.ref(node)
        return Answer(ref, self._probability(decided, row, node), self.decider.is_broad(node))

    @cached_property
    def encoder(self) -> Encoder:
        return load_encoder(self.run.backbone, self.device)

    @cached_property
    def _reasoner(self) -> Reasoner:
        return Reasoner(self.run, self.hierarchy, self.decider, self.templates, self.device)

    def _decide(self, batch: Encoded, top: int, confidence: float) -> Iterator[Prediction]:
        decisions = self.decider.each(batch.features)
        for name, photo, (decided, row) in zip(batch.names, batch.photos, decisions, strict=True):
            guesses = self._guesses(decided, row, max(top, 2))
            answer = self.answer(decided, row, confidence)
            if answer and answer.is_broad:
                answer = replace(answer, perhaps=self._perhaps(answer, guesses))
            runner_up = next(iter(guesses[1:]), None)
            yield Prediction(
                name, guesses[:top], runner_up, answer, photo=photo,
                among=len(self.candidates.choices),
                probabilities=self._along(decided, row, guesses[:top], answer),
            )  # fmt: skip

    def _guesses(self, decided: Decisions, row: int, count: int) -> list[Guess]:
        """The candidates with the best scores, of which none lies under another."""
        scores, shares = decided.scores.numpy()[row], decided.shares.numpy()[row]
        guesses: list[Guess] = []
        taken: set[NamedNode] = set()  # the guesses and their ancestors
        for outcome in _best_first(scores):
            if (node := self.decider.choice_for(outcome)) in taken:
                continue
            if self.decider.is_broad(node) and not shares[outcome]:
                continue  # its members outweigh it
            lineage = self.hierarchy.lineage(node)
            if not any(guess.ref.node in lineage for guess in guesses):
                member = self.candidates.outcomes[outcome]
                probability = self._probability(decided, row, node)
                score, seen = round(scores.item(outcome), 4), self.run.is_seen(member)
                guesses.append(
                    Guess(self.run.ref(node), score, seen, probability, self.run.ref(member))
                )
                taken |= lineage
            if len(guesses) == count:
                break
        return guesses

    def _perhaps(self, answer: Answer, guesses: list[Guess]) -> Guess | None:
        """The likeliest of the guesses that lie under an answer."""
        under = (
            guess
            for guess in guesses
            if guess.ref != answer.ref
            and answer.ref.node in {ANYTHING, *self.hierarchy.lineage(guess.ref.node)}
        )
        return max(under, key=lambda guess: guess.probability, default=None)

    def _along(
        self, decided: Decisions, row: int, guesses: list[Guess], answer: Answer | None
    ) -> dict[NamedNode, float]:
        """The probabilities along the hierarchy, from the guesses and the answer up."""
        lineages = (self.hierarchy.lineage(each.ref.node) for each in [*guesses, answer] if each)
        nodes = self.decider.columns.keys() & set().union(*lineages)
        return {node: self._probability(decided, row, node) for node in nodes}

    def _probability(self, decided: Decisions, row: int, node: NamedNode) -> float:
        return round(decided.probabilities.item(row, self.decider.columns[node]), 4)


def _best_first(scores: NDArray[np.float32]) -> Iterator[int]:
    """Their columns. The few best mostly do, so the others are sorted only on demand."""
    bar = np.sort(scores)[-_FEW:][0]
    for columns in map(np.flatnonzero, (scores >= bar, scores < bar)):
        yield from columns[np.argsort(-scores[columns], kind="stable")].tolist()


def predict(
    store: KnowledgeStore,
    photos: Photos,
    *,
    classes: ClassList | None = None,
    under: ClassList = (),
    query: StrPath | None = None,
    confidence: float = defaults.CONFIDENCE,
    top: int = 3,
    explain: bool = False,
    sort_into: StrPath | None = None,
    run: str | Run | None = None,
    templates: StrPath | None = None,
    device: str = "auto",
) -> Predictions:
    """Classify photos: paths of files or folders, bytes, PIL images, arrays, or saved features.

    The candidates are `classes` (a list, or a file of names), all that lie `under` some classes,
    and those that a SPARQL `query` selects; or else all that the run knows. The answer is the most
    specific class whose probability reaches `confidence`. `explain` adds the reasons for each
    answer, with the traits that were checked in the photo, and `sort_into` links the photos into a
    folder for each answer. For many calls, make a `Classifier` once.
    """
    classifier = Classifier(
        store, classes=classes, under=under, query=query, confidence=confidence,
        run=run, templates=templates, device=device,
    )  # fmt: skip
    return classifier.predict(photos, top=top, explain=explain, sort_into=sort_into)
