"""Explain one photo: split its score into parts, and say what the store adds."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import torch
from PIL import Image
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl.classify.results import SEEN_CLASS, Contribution, Guess, Prediction, Reasons
from kgzsl.classify.scorer import Scorer
from kgzsl.encoders.batches import frame_of
from kgzsl.encoders.protocol import Encoder
from kgzsl.explain.explainer import Explainer
from kgzsl.explain.explanation import Sentence
from kgzsl.explain.wording import Templates
from kgzsl.model.base import ALLOWANCE, Parts
from kgzsl.store import ClassRef, Run

_MOST = 4  # seen classes that are listed
_MIN_SHARE_OF_TOP = 0.2
_PLACES = [
    ["upper left", "top", "upper right"],
    ["left", "centre", "right"],
    ["lower left", "bottom", "lower right"],
]


class Reasoner:
    def __init__(
        self, run: Run, scorer: Scorer, encoder: Callable[[], Encoder], templates: Templates
    ) -> None:
        if not scorer.model.splits_scores:
            raise KgzslError(
                f"The scores of the run {run.name} do not split exactly into parts. Explain photos "
                "with a blend or kernel run, or explain the classes of this one."
            )
        self._run = run
        self._scorer = scorer
        self._encoder = encoder
        self._explainer = Explainer(run.store, templates)

    def reasons(self, prediction: Prediction, features: Tensor) -> Reasons:
        best, runner_up = prediction.guesses[0].member, prediction.runner_up
        own = self._scorer.parts(features[None], best.node)
        contributions, remainder = self._listed(best, own)
        differences: list[Contribution] = []
        other_differences, picture = 0.0, io.BytesIO()
        if runner_up:
            lead = own - self._scorer.parts(features[None], runner_up.member.node)
            differences, other_differences = self._listed(best, lead)
        if prediction.photo is not None:
            frame = frame_of(self._encoder(), prediction.photo)
            Image.fromarray(frame).save(picture, "JPEG", quality=85)
            ((_, cells),) = self._encoder().encode_cells([frame])
            contributions = self._with_heat(best, contributions, cells)
        return Reasons(
            contributions,
            remainder,
            differences,
            other_differences,
            measured=list(self._measured(prediction, contributions, remainder, differences)),
            known=list(self._known(best, runner_up) if prediction.answer else ()),
            picture=picture.getvalue(),
        )

    def _listed(self, ref: ClassRef, parts: Parts) -> tuple[list[Contribution], float]:
        """The facts' parts and the largest of the seen classes', and the sum of all others.

        A seen class is listed for the photo's likeness to it, and never for unlikeness.
        """
        listed = [
            Contribution(kind, ref, round(part.item(), 4)) for kind, part in parts.facts.items()
        ]
        (seen,) = parts.seen
        amounts, columns = seen.where(parts.weights > 0, 0).topk(min(_MOST, len(seen)))
        columns = columns[(amounts > 0) & (amounts >= _MIN_SHARE_OF_TOP * amounts[:1])]
        for column in columns.tolist():
            source = self._run.store.classes.ref(self._run.seen[column])
            listed.append(Contribution(SEEN_CLASS, source, round(seen[column].item(), 4)))
        return listed, seen.index_fill(0, columns, 0).sum().item()

    def _with_heat(
        self, ref: ClassRef, contributions: Sequence[Contribution], cells: Tensor
    ) -> list[Contribution]:
        parts = self._scorer.parts(cells.flatten(0, 1), ref.node)

        def heat(part: Contribution) -> list[list[float]]:
            is_seen = part.kind == SEEN_CLASS
            own = (
                parts.seen[:, self._run.classes[part.ref.node]]
                if is_seen
                else parts.facts[part.kind]
            )
            return own.reshape(cells.shape[:2]).double().round(decimals=3).tolist()

        return [p if p.kind == ALLOWANCE else replace(p, heat=heat(p)) for p in contributions]

    def _measured(
        self,
        prediction: Prediction,
        contributions: list[Contribution],
        remainder: float,
        differences: list[Contribution],
    ) -> Iterator[Sentence]:
        # The scores are those of the members, where a candidate stands for its descendants.
        best, runner_up = (
            g and replace(g, ref=g.member) for g in (prediction.guesses[0], prediction.runner_up)
        )
        refs = [part.ref for part in (best, runner_up, *contributions, *differences) if part]
        nouns = self._explainer.nouns.distinct(list(dict.fromkeys(refs)))
        places = [_hottest(part.heat) for part in contributions]
        for name in ["photo-score", *(["photo-lead"] if runner_up else [])]:
            text = self._explainer.templates.sentence(
                name, best=best, runner_up=runner_up, nouns=nouns, remainder=remainder,
                is_none=not prediction.answer,
                contributions=contributions, differences=differences, places=places,
            )  # fmt: skip
            yield Sentence("measurement", text, ())

    def _known(self, best: ClassRef, runner_up: Guess | None) -> Iterator[Sentence]:
        if (imscs := self._run.imscs(best.node)) or self._run.facts:
            yield from self._explainer.explain(best, imscs, self._run).sentences
        if runner_up:
            yield from self._explainer.contrast(best, runner_up.member)


def _hottest(heat: list[list[float]]) -> str | None:
    if not heat:
        return None
    cells = torch.tensor(heat)
    row, column = divmod(int(cells.argmax()), cells.shape[1])
    return _PLACES[int(3 * (row + 0.5) / cells.shape[0])][int(3 * (column + 0.5) / cells.shape[1])]
