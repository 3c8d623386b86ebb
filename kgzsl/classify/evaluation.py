"""Measure a run's accuracy on labelled data."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, overload

import torch
from torch import Tensor

from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl.classify.classifier import Classifier
from kgzsl.classify.metrics import Evaluation, Ranks
from kgzsl.classify.open_evaluation import evaluate_answers
from kgzsl.classify.open_metrics import OpenEvaluation
from kgzsl.classify.scorer import Scorer
from kgzsl.datasets import open_dataset
from kgzsl.model.scoring import true_ranks
from kgzsl.model.training_photos import training_photos
from kgzsl.store import ClassRef, KnowledgeStore, Run


@overload
def evaluate(
    store: KnowledgeStore, data: StrPath, *, open: Literal[False] = False, **options: Any
) -> Evaluation: ...
@overload
def evaluate(
    store: KnowledgeStore, data: StrPath, *, open: Literal[True], **options: Any
) -> OpenEvaluation: ...
def evaluate(
    store: KnowledgeStore,
    data: StrPath,
    *,
    labels: StrPath | None = None,
    generalized: bool = False,
    open: bool = False,
    run: str | Run | None = None,
    device: str = "auto",
    **candidates: Any,
) -> Evaluation | OpenEvaluation:
    """Score a folder that holds one folder of photos for each class, or a file of features.

    By the papers' protocol, the candidates are the unseen classes that have photos, or else the
    seen ones that have. `generalized` adds every seen class as a candidate, and the seen classes'
    photos as test photos. `open` scores the answers of `predict` instead, and takes its `classes`,
    `under`, `query` and `confidence`.

    `labels` is a table that maps a `name` in the data to a `wnid`, and limits the run to those
    names. A photo that the run learned from is never scored.
    """
    if open and generalized:
        raise KgzslError("An open evaluation lets all candidates compete. Leave generalized out.")
    if open:
        classifier = Classifier(store, run=run, device=device, **candidates)
        return evaluate_answers(classifier, data, labels)
    if candidates:
        raise KgzslError(f"Only an open evaluation takes {some(candidates)}. Ask for one.")
    return _by_protocol(Trial(Run(store, run), data, labels, generalized), generalized, device)


def _by_protocol(trial: "Trial", generalized: bool, device: str) -> Evaluation:
    outcomes: Counter[tuple[int, ...]] = Counter()  # by true column, its rank, and best column
    for features, truths in trial.batches(device):
        scores = trial.scorer(features)
        columns = [truths, true_ranks(scores, truths), scores.argmax(dim=1)]
        outcomes.update(map(tuple, torch.stack(columns, dim=1).tolist()))

    ranks: defaultdict[ClassRef, Ranks] = defaultdict(Counter)
    covered: Counter[ClassRef] = Counter()
    for (column, rank, best), photos in outcomes.items():
        truth = trial.candidates[column]
        ranks[truth][rank] += photos
        if trial.candidates[best].node in trial.run.store.classes.ancestors(truth.node):
            covered[truth] += photos
    hierarchical = [covered[ref] / own.total() for ref, own in ranks.items()]
    unseen_ranks = {ref: ranks.pop(ref) for ref in trial.unseen if ref in ranks}
    if not hierarchical or (trial.unseen and not unseen_ranks):
        raise KgzslError(
            f"No photo of an unseen class in {trial.data.path} could be scored. Check them."
        )
    return Evaluation(
        unseen_ranks,
        dict(ranks),
        fmean(hierarchical),
        generalized,
        trial.run.split_hash,
        trial.data.unreadable,
        len(trial.candidates),
        trial.run.unseen_means,
    )


class Trial:
    """A run, its candidate classes and the photos to test it on. See `evaluate`."""

    def __init__(self, run: Run, data: StrPath, labels: StrPath | None, generalized: bool) -> None:
        self.run = run
        self.data = open_dataset(data)
        self.data.require_backbone(run.backbone)
        self._classes = self.data.classes(labels, run.find)
        refs = list(dict.fromkeys(self._classes.values()))
        if unknown := [ref for ref in refs if ref.node not in run.classes]:
            log.warning("Leaving out %s: the run %s has no such class", some(unknown), run.name)
        seen = [ref for ref in refs if run.is_seen(ref.node)]
        self.unseen = [ref for ref in refs if ref not in seen and ref not in unknown]
        if not self.unseen and not seen:
            raise KgzslError(f"{data} has no class of the run {run.name}. Train again with them.")
        if seen and self.unseen and not generalized:
            log.info("Leaving out %d seen classes; a generalized evaluation has them", len(seen))
        elif seen and not self.data.unseen and run.options.get("data") == str(Path(data).resolve()):
            raise self._only_training_photos()  # kgzsl 0.1 kept the path, and no sketches
        others = run.store.classes.refs(run.seen) if generalized else [] if self.unseen else seen
        self.candidates = [*self.unseen, *others]
        self.scorer = Scorer(run, [ref.node for ref in self.candidates])

    def batches(self, device: str = "auto") -> Iterator[tuple[Tensor, Tensor]]:
        """Features, and each row's true class as a position in `candidates`."""
        position = {ref: column for column, ref in enumerate(self.candidates)}
        columns = {name: position[ref] for name, ref in self._classes.items() if ref in position}
        learned = training_photos(self.run)
        counts = Counter[tuple[bool, bool]]()  # photos, by whether they are seen, and new
        for features, names in self.data.batches(
            columns, "test", self.run.backbone, choose_device(device)
        ):
            truths = torch.tensor([columns[name] for name in names])
            nodes = [self._classes[name].node for name in names]
            is_new = ~learned.recognises(features, nodes)
            counts.update(zip(map(self.run.is_seen, nodes), is_new.tolist(), strict=True))
            if is_new.any():
                yield features[is_new], truths[is_new]
        if any(counts[side, False] and not counts[side, True] for side in (False, True)):
            raise self._only_training_photos()
        if count := counts[False, False] + counts[True, False]:
            log.warning(
                "Leaving out the photos that the run %s learned from: %d", self.run.name, count
            )

    def _only_training_photos(self) -> KgzslError:
        return KgzslError(
            f"The run {self.run.name} was trained on the photos in {self.data.path}, so they "
            "cannot test it. Evaluate on other photos, or on its unseen classes alone."
        )
