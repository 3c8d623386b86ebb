"""Explain one photo: split its score among the seen classes, and say what the store adds."""

import io
from collections.abc import Iterator

import torch
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl.classify.prediction import Contribution, Prediction, Reasons
from kgzsl.classify.scorer import Scorer
from kgzsl.encoders.backbone import Backbone
from kgzsl.explain.explainer import Explainer
from kgzsl.explain.explanation import Sentence
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, Run

_MOST = 4
_MIN_SHARE_OF_TOP = 0.2
_PLACES = [
    ["upper left", "top", "upper right"],
    ["left", "centre", "right"],
    ["lower left", "bottom", "lower right"],
]


class Reasoner:
    def __init__(self, run: Run, scorer: Scorer, backbone: Backbone, templates: Templates) -> None:
        if scorer.mixtures is None:
            raise KgzslError(
                f"The scores of the run {run.name} do not split exactly into seen classes' parts. "
                "Use a kernel run for --explain, or `kgzsl explain CLASS` with this one."
            )
        self._run = run
        self._scorer = scorer
        self._mixtures = scorer.mixtures
        self._backbone = backbone
        self._explainer = Explainer(run.store, templates)

    def reasons(self, prediction: Prediction, features: Tensor) -> Reasons:
        best, runner_up = prediction.guesses[0], prediction.runner_up
        responses = self._scorer.responses(features[None])[0]
        picture, cells = self._backbone.feature_map(prediction.image)
        maps = self._scorer.outputs(cells.flatten(0, 1)).T.unflatten(1, cells.shape[:2])
        weights = self._weights(best.ref)
        contributions = self._largest(weights, responses, maps)
        differences, lead = [], 0.0
        if runner_up:
            differences = self._largest(weights - self._weights(runner_up.ref), responses, None)
            lead = best.score - runner_up.score
        picture.save(jpeg := io.BytesIO(), "JPEG", quality=85)
        return Reasons(
            contributions,
            remainder=best.score - sum(part.amount for part in contributions),
            differences=differences,
            other_differences=lead - sum(part.amount for part in differences),
            measured=list(self._measured(prediction, contributions, differences)),
            known=list(self._known(best.ref, runner_up.ref if runner_up else None)),
            picture=jpeg.getvalue(),
        )

    def _weights(self, ref: ClassRef) -> Tensor:
        return self._mixtures[self._scorer.candidates.index(ref.node)]

    def _largest(
        self, weights: Tensor, responses: Tensor, maps: Tensor | None
    ) -> list[Contribution]:
        """The largest parts that come from looking like a seen class, and not from unlikeness."""
        amounts, columns = (weights.clamp(min=0) * responses).topk(min(_MOST, len(weights)))
        return [
            Contribution(
                self._run.store.classes.ref(self._run.seen[column]),
                round(amount, 4),
                []
                if maps is None
                else (weights[column] * maps[column]).double().round(decimals=3).tolist(),
            )
            for amount, column in zip(amounts.tolist(), columns.tolist(), strict=True)
            if amount > 0 and amount >= _MIN_SHARE_OF_TOP * amounts[0]
        ]

    def _measured(
        self,
        prediction: Prediction,
        contributions: list[Contribution],
        differences: list[Contribution],
    ) -> Iterator[Sentence]:
        best, runner_up = prediction.guesses[0], prediction.runner_up
        refs = [part.ref for part in (best, runner_up, *contributions, *differences) if part]
        nouns = self._explainer.nouns.distinct(list(dict.fromkeys(refs)))
        places = [_hottest(part.heat) for part in contributions]
        for name in ["photo-score", *(["photo-lead"] if runner_up else [])]:
            text = self._explainer.templates.sentence(
                name, best=best, runner_up=runner_up, fallback=prediction.fallback,
                close_call=prediction.is_close_call, nouns=nouns,
                contributions=contributions, differences=differences, places=places,
            )  # fmt: skip
            yield Sentence("measurement", text, ())

    def _known(self, best: ClassRef, runner_up: ClassRef | None) -> Iterator[Sentence]:
        if imscs := self._run.imscs(best.node):
            yield from self._explainer.explain(best, imscs, self._run).sentences
        if runner_up:
            yield from self._explainer.contrast(best, runner_up)


def _hottest(heat: list[list[float]]) -> str:
    cells = torch.tensor(heat)
    row, column = divmod(int(cells.argmax()), cells.shape[1])
    return _PLACES[int(3 * (row + 0.5) / cells.shape[0])][int(3 * (column + 0.5) / cells.shape[1])]
