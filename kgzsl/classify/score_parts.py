"""Split a photo's best score, and its lead over the runner-up, into parts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d

from kgzsl.classify.results import SEEN_CLASS, Contribution, Heat, as_heat
from kgzsl.classify.scorer import Scorer
from kgzsl.model.base import ALLOWANCE, Parts
from kgzsl.store import ClassRef, Run

_MOST = 4  # seen classes that are listed for the photo's likeness to them
_MIN_SHARE_OF_TOP = 0.2
_LEAST_LEAD, _LEAD_SHARE = 0.01, 0.25  # of a heat map's hottest place over its mean
_PLACES = [
    *["upper left", "top", "upper right"],
    *["left", "centre", "right"],
    *["lower left", "bottom", "lower right"],
]


class Split(NamedTuple):
    parts: list[Contribution]  # those that are listed
    rest: float  # the sum of all others


class ScoreSplitter:
    def __init__(self, run: Run, scorer: Scorer) -> None:
        self._run = run
        self._scorer = scorer

    def score(self, features: Tensor, ref: ClassRef, cells: Tensor | None) -> Split:
        """With the features of the photo's `cells`, the parts get heat maps."""
        listed, rest = self._listed(self._scorer.parts(features[None], ref.node), [ref])
        return Split(listed if cells is None else self._with_heat(ref, listed, cells), rest)

    def lead(self, features: Tensor, best: ClassRef, runner_up: ClassRef) -> Split:
        ours, theirs = (self._scorer.parts(features[None], ref.node) for ref in (best, runner_up))
        return self._listed(ours - theirs, [best, runner_up])

    def _listed(self, parts: Parts, scored: Sequence[ClassRef]) -> Split:
        """The facts' parts, the `scored` classes' own photos, and the likest other seen classes.

        Another seen class is listed for the photo's likeness to it, and never for unlikeness.
        """
        listed = [
            Contribution(kind, scored[0], round(part.item(), 4))
            for kind, part in parts.facts.items()
        ]
        (seen,) = parts.seen
        amounts, likest = seen.where(parts.weights > 0, 0).topk(min(_MOST, len(seen)))
        likest = likest[(amounts > 0) & (amounts >= _MIN_SHARE_OF_TOP * amounts[:1])]
        own = [self._run.classes[ref.node] for ref in scored if self._run.is_seen(ref.node)]
        own = [column for column in own if seen[column]]  # a lone seen class's may add nothing
        columns = list(dict.fromkeys([*own, *likest.tolist()]))
        for column in columns:
            source = self._run.ref(self._run.seen[column])
            listed.append(Contribution(SEEN_CLASS, source, round(seen[column].item(), 4)))
        unlisted = seen.index_fill(0, torch.tensor(columns, dtype=torch.long), 0)
        return Split(listed, unlisted.sum().item())

    def _with_heat(
        self, ref: ClassRef, contributions: Sequence[Contribution], cells: Tensor
    ) -> list[Contribution]:
        parts = self._scorer.parts(cells.flatten(0, 1), ref.node)

        def heat(part: Contribution) -> Heat:
            is_seen = part.kind == SEEN_CLASS
            own = (
                parts.seen[:, self._run.classes[part.ref.node]]
                if is_seen
                else parts.facts[part.kind]
            )
            return as_heat(own.reshape(cells.shape[:2]))

        return [p if p.kind == ALLOWANCE else replace(p, heat=heat(p)) for p in contributions]


def hottest(heat: Heat) -> str | None:
    """The ninth of the picture where a heat map is hottest, in words. A flat map has none.

    >>> hottest([[0, 0, 0], [0, 1, 3], [0, 0, 0]]), hottest([[2.1, 2, 2], [2, 2, 2], [2, 2, 2]])
    ('right', None)
    """
    if not heat:
        return None
    cells = torch.tensor(heat, dtype=torch.float)
    ninths = adaptive_avg_pool2d(cells[None], 3).flatten()
    lead = ninths.max() - cells.mean()
    is_flat = lead < max(_LEAST_LEAD, _LEAD_SHARE * cells.abs().mean().item())
    return None if is_flat else _PLACES[int(ninths.argmax())]


def apportioned(amounts: Sequence[float], total: float) -> list[float]:
    """Amounts to two decimals that add up to a `total` of two decimals, by largest remainders.

    >>> apportioned([0.334, 0.333, 0.333], 1.0)
    [0.34, 0.33, 0.33]
    """
    cents = [round(100 * amount) for amount in amounts]
    movable = [n for n, amount in enumerate(amounts) if amount] or [0]
    while missing := round(100 * total) - sum(cents):
        step = 1 if missing > 0 else -1
        cents[max(movable, key=lambda n: step * (100 * amounts[n] - cents[n]))] += step
    return [cent / 100 for cent in cents]
