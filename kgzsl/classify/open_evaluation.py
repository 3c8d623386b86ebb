"""Measure the answers that `predict` gives for labelled photos."""

from collections import Counter
from collections.abc import Callable

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl.classify.classifier import Classifier
from kgzsl.classify.decision import ANYTHING
from kgzsl.classify.open_metrics import CONFIDENCES, OpenEvaluation, Outcome
from kgzsl.classify.results import Answer
from kgzsl.datasets import Dataset, open_dataset
from kgzsl.model.training_photos import training_photos
from kgzsl.store import ClassRef
from kgzsl.store.names import UnknownClassError
from kgzsl.store.vocab import mint


def evaluate_answers(
    classifier: Classifier, data: StrPath, labels: StrPath | None = None
) -> OpenEvaluation:
    """Photos of a class that is no candidate, or that the store lacks, should get no answer."""
    run, dataset = classifier.run, open_dataset(data)
    dataset.require_backbone(run.backbone)
    truths, learned = _truths(classifier, dataset, labels), training_photos(run)
    confidences = sorted({*CONFIDENCES, classifier.confidence})
    outcomes: dict[float, Counter[Outcome]] = {confidence: Counter() for confidence in confidences}
    judges, left_out = {name: judge_of(classifier, ref) for name, ref in truths.items()}, 0
    for features, names in dataset.batches(truths, "test", run.backbone, classifier.device):
        is_new = ~learned.recognises(features, [truths[name].node for name in names])
        left_out += int((~is_new).sum())
        names = [name for name, new in zip(names, is_new, strict=True) if new]
        decisions = classifier.decider.each(features[is_new])
        for name, (decided, row) in zip(names, decisions, strict=True):
            for confidence, counts in outcomes.items():
                answer = classifier.answer(decided, row, confidence)
                counts[judges[name](answer)] += 1
    if not outcomes[classifier.confidence]:
        cause = "are those that the run learned from" if left_out else "could not be read"
        raise KgzslError(f"The photos in {data} {cause}, so they cannot test it. Give others.")
    if left_out:
        log.warning("Leaving out the photos that the run %s learned from: %d", run.name, left_out)
    return OpenEvaluation(
        outcomes, classifier.confidence, len(classifier.candidates.choices), run.unseen_means,
        dataset.unreadable,
    )  # fmt: skip


def _truths(classifier: Classifier, data: Dataset, labels: StrPath | None) -> dict[str, ClassRef]:
    unknown = []

    def find(name: str) -> ClassRef:
        try:
            return classifier.run.find(name)
        except UnknownClassError:
            unknown.append(name)
            return ClassRef(mint("unknown", name), name)

    truths = data.classes(labels, find)
    if unknown:
        log.warning("The store has no class called %s: those photos should get none", some(unknown))
    return truths


def judge_of(classifier: Classifier, truth: ClassRef) -> Callable[[Answer | None], Outcome]:
    above = classifier.hierarchy.lineage(truth.node)
    below = classifier.hierarchy.below([truth.node])
    is_candidate = not classifier.candidates.choices.isdisjoint(above | below)

    def judge(answer: Answer | None) -> Outcome:
        if not answer:
            return Outcome(truth, is_candidate, None, 0.0, right=not is_candidate, named=False)
        node = answer.ref.node
        named = is_candidate and node in below
        right = named or (is_candidate and (node == ANYTHING or node in above))
        return Outcome(truth, is_candidate, answer.ref, answer.probability, right, named)

    return judge
