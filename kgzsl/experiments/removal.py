"""What a class loses when seen classes are taken out of its classifier: X-ZSL's Figure 7."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean

import torch
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.classify.evaluation import Trial
from kgzsl.classify.scorer import Scorer
from kgzsl.experiments.plots import bars
from kgzsl.experiments.table import Row, Share, Table, mean_share
from kgzsl.learn.linear import ridge_weights
from kgzsl.model.linear import LinearModel
from kgzsl.store import ClassRef, KnowledgeStore, Run

_RIDGE = 0.01  # in units of the mean squared length of a seen classifier
_EXACT = "Exact: each score has a term for each seen class, and loses the removed terms."
_FITTED = (
    "Approximate: each classifier is written as a ridge regression on the centred seen ones plus "
    "a remainder, and loses the removed terms."
)


@dataclass(frozen=True)
class _Case:
    """An unseen class on its own photos. Each tensor has a row for each photo."""

    ref: ClassRef
    imscs: list[int]  # positions among the seen classes, the weightiest first
    score: Tensor
    rivals: Tensor  # the other candidates' scores
    terms: Tensor  # what each seen class adds to `score`

    def hits(self, k: int, removed: list[int]) -> Share:
        score = self.score - self.terms[:, removed].sum(dim=1)
        return Share(((self.rivals >= score[:, None]).sum(dim=1) < k).double().mean())


def imsc_removal(
    store: KnowledgeStore,
    data: StrPath,
    *,
    labels: StrPath | None = None,
    run: str | Run | None = None,
    device: str = "auto",
) -> Table:
    """Each class's Hit@1 and Hit@2 as it is, without its top IMSC, and without all its IMSCs.

    The other candidates keep their classifiers meanwhile.
    """
    trial = Trial(Run(store, run), data, labels, generalized=False)
    removals = {"intact": 0, "without top": 1, "without all": None}
    hits = {
        case.ref: {
            f"hit@{k} {name}": case.hits(k, case.imscs[:count])
            for k in (1, 2)
            for name, count in removals.items()
        }
        for case in _cases(trial, device)
    }
    rows = [{**ref.to_dict(), **shares} for ref, shares in hits.items()]
    columns = next(iter(hits.values()))
    means = {name: mean_share(shares[name] for shares in hits.values()) for name in columns}
    draw = bars("Hit@2 with IMSCs removed", "label", *(f"hit@2 {name}" for name in removals))
    return Table("removal", rows, draw, {**means, "split": trial.run.split_hash}, _method(trial))


def faithfulness(
    store: KnowledgeStore,
    data: StrPath,
    *,
    labels: StrPath | None = None,
    run: str | Run | None = None,
    device: str = "auto",
) -> Table:
    """How far each class's score on its own photos drops without its top IMSC.

    The yardstick is the absolute drop without a random seen class. It is the mean over all seen
    classes, so it needs no seed.
    """
    trial = Trial(Run(store, run), data, labels, generalized=False)

    def figures(top: float, chance: float) -> dict[str, float | None]:
        return {"top drop": top, "random drop": chance, "ratio": top / chance if chance else None}

    def row(case: _Case) -> Row:
        top, drops = case.imscs[0], case.terms.mean(dim=0)
        return {
            "class": case.ref.id,
            "label": case.ref.label,
            "top IMSC": trial.run.store.classes.label(trial.run.seen[top]),
            **figures(drops[top].item(), drops.abs().mean().item()),
        }

    rows = list(map(row, _cases(trial, device)))
    means = (fmean(row[name] for row in rows) for name in ("top drop", "random drop"))
    summary = {**figures(*means), "split": trial.run.split_hash}
    draw = bars("Drop in a class's score on its own photos", "label", "top drop", "random drop")
    return Table("faithfulness", rows, draw, summary, _method(trial))


def _cases(trial: Trial, device: str) -> Iterator[_Case]:
    run = trial.run
    batches = list(trial.batches(device))
    if not batches:
        raise KgzslError(f"No photo in {trial.data.path} could be scored. Check them.")
    if not (run.seen and trial.unseen):
        raise KgzslError("This needs a run with seen classes, and photos of its unseen ones.")
    features, truths = map(torch.cat, zip(*batches, strict=True))
    scores, terms = trial.scorer(features), _terms(trial)
    for column in truths.unique().tolist():
        ref, own = trial.candidates[column], truths == column
        yield _Case(
            ref,
            imscs=[run.classes[imsc.ref.node] for imsc in run.imscs(ref.node)],
            score=scores[own, column],
            rivals=scores[own][:, torch.arange(scores.shape[1]) != column],
            terms=terms(features[own], column),
        )


def _terms(trial: Trial) -> Callable[[Tensor, int], Tensor]:
    """From features and a candidate to what each seen class adds to its score.

    A model without such parts gets the weights on the seen classifiers that come closest to each
    candidate's. What all seen classifiers share tells no classes apart, so it is left out.
    """
    run, model = trial.run, trial.scorer.model
    if not isinstance(model, LinearModel):
        return lambda features, column: model.parts(features, column).seen
    seen = Scorer(run, run.seen)
    assert isinstance(seen.model, LinearModel)
    basis = seen.model.classifiers.double()
    mean = basis.mean(dim=0)
    weights = ridge_weights(model.classifiers - mean, basis - mean, _RIDGE)

    def fitted(features: Tensor, column: int) -> Tensor:
        responses = seen(features)
        return (responses - responses.mean(dim=1, keepdim=True)) * weights[column]

    return fitted


def _method(trial: Trial) -> str:
    return _EXACT if trial.scorer.model.splits_scores else _FITTED
