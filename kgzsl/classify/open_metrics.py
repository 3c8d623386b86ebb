"""The figures of an evaluation of answers."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kgzsl._util.paths import StrPath
from kgzsl._util.render import table_text, unknown_format
from kgzsl.store import ClassRef
from kgzsl.store.overwriting import save_figure
from kgzsl.store.runs import UNSEEN_MEANINGS

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

CONFIDENCES = (0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)  # the points of the curve
_BINS = 10
_MOST_CONFUSIONS = 10


class Outcome(NamedTuple):
    """What became of a photo. Photos with the same outcome are counted together."""

    truth: ClassRef
    is_candidate: bool  # whether its class is one, or lies under or above one
    answer: ClassRef | None
    probability: float
    right: bool  # the class, an ancestor or a descendant; or none, for a photo of no candidate
    named: bool  # the class or a descendant


@dataclass(frozen=True, repr=False)
class OpenEvaluation:
    """All shares are fractions of 1, and None where no photo counts for them."""

    outcomes: Mapping[float, Counter[Outcome]]  # by confidence
    confidence: float
    candidates: int
    unseen_means: str
    unreadable: list[str]

    @property
    def photos(self) -> int:
        return self._counts.total()

    @property
    def right(self) -> float:
        return _share(self._counts, lambda each: each.right) or 0.0

    @property
    def wrong(self) -> float:
        return 1 - self.right

    @property
    def named(self) -> float | None:
        """Of the candidates' photos."""
        return _share(self._counts, lambda each: each.named, of_candidates=True)

    @property
    def none(self) -> float:
        return _share(self._counts, _is_none) or 0.0

    @property
    def calibration_error(self) -> float | None:
        """How far the answers' probabilities lie from the share that is right, in ten bins."""
        gaps: defaultdict[int, float] = defaultdict(float)
        answered = Counter({each: n for each, n in self._counts.items() if each.answer})
        for each, photos in answered.items():
            gaps[min(int(each.probability * _BINS), _BINS - 1)] += photos * (
                each.probability - each.right
            )
        return sum(map(abs, gaps.values())) / answered.total() if answered else None

    @property
    def confusions(self) -> list[tuple[ClassRef, ClassRef | None, int]]:
        """The commonest wrong answers: the true class, the answer, and how many photos."""
        pairs: Counter[tuple[ClassRef, ClassRef | None]] = Counter()
        for each, photos in self._counts.items():
            pairs[each.truth, each.answer] += 0 if each.right else photos
        return [(*pair, photos) for pair, photos in (+pairs).most_common(_MOST_CONFUSIONS)]

    @property
    def curve(self) -> list[dict[str, Any]]:
        """Right against named, at several confidences."""
        at = (OpenEvaluation(self.outcomes, each, 0, "", []) for each in self.outcomes)
        return [{"confidence": e.confidence, "right": e.right, "named": e.named} for e in at]

    def __repr__(self) -> str:
        return self.render()

    def to_dict(self) -> dict[str, Any]:
        return {
            **self._shares(),
            "calibration_error": self.calibration_error,
            "confusions": [
                {**truth.to_dict(), "photos": photos} | {"answer": answer and answer.to_dict()}
                for truth, answer, photos in self.confusions
            ],
            "curve": self.curve,
            "photos": self.photos,
            "candidates": self.candidates,
            "confidence": self.confidence,
            "unseen_means": self.unseen_means,
        }

    def to_pandas(self) -> pandas.DataFrame:
        """The `curve`."""
        import pandas

        return pandas.DataFrame(self.curve)

    def render(self, format: str = "table") -> str:
        """The figures as `table` or `json`."""
        if format == "json":
            return json.dumps(self.to_dict(), ensure_ascii=False, indent=1)
        if format != "table":
            raise unknown_format(format, "table or json")
        shares = {name.replace("_", " "): share for name, share in self._shares().items()}
        figures = {name: f"{share:.1%}" for name, share in shares.items() if share is not None}
        if (error := self.calibration_error) is not None:
            figures["calibration error"] = f"{error:.3f}"
        wrong = [[a.label, b.label if b else "none of these", n] for a, b, n in self.confusions]
        curve = [
            [
                p["confidence"],
                f"{p['right']:.1%}",
                "-" if p["named"] is None else f"{p['named']:.1%}",
            ]
            for p in self.curve
        ]
        parts = [
            table_text(["class", "answered as", "photos"], wrong) if wrong else "",
            table_text(["confidence", "right", "named"], curve),
            f"Candidates: {self.candidates:,}. {UNSEEN_MEANINGS[self.unseen_means]}",
            table_text(["photos", *figures], [[self.photos, *figures.values()]]),
        ]
        return "\n\n".join(filter(None, parts))

    def plot(self, path: StrPath | None = None) -> Figure:
        """Draw the `curve`. `path` is a file such as `plot.svg`, or a folder for a PNG file."""
        from kgzsl.classify.plot import curve_figure

        figure = curve_figure(self.curve, self.confidence)
        if path is not None:
            save_figure(figure, Path(path), "answers")
        return figure

    @property
    def _counts(self) -> Counter[Outcome]:
        return self.outcomes[self.confidence]

    def _shares(self) -> dict[str, float | None]:
        return {
            "right": self.right,
            "named": self.named,
            "wrong": self.wrong,
            "none": self.none,
            "none_for_candidates": _share(self._counts, _is_none, of_candidates=True),
            "none_for_others": _share(self._counts, _is_none, of_candidates=False),
        }


def _is_none(outcome: Outcome) -> bool:
    return outcome.answer is None


def _share(
    counts: Counter[Outcome], test: Callable[[Outcome], bool], of_candidates: bool | None = None
) -> float | None:
    own = {each: n for each, n in counts.items() if of_candidates in (None, each.is_candidate)}
    return sum(n for each, n in own.items() if test(each)) / sum(own.values()) if own else None
