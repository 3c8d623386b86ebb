"""The figures of an evaluation."""

import json
from collections import Counter
from dataclasses import dataclass
from statistics import fmean, harmonic_mean
from typing import TYPE_CHECKING, Any

from kgzsl._util.render import table_text, unknown_format
from kgzsl.store import ClassRef
from kgzsl.store.runs import UNSEEN_MEANINGS

if TYPE_CHECKING:
    import pandas

Ranks = Counter[int]  # how many photos had their true class at each rank, 1 being first


@dataclass(frozen=True)
class Evaluation:
    """Where each class ranked on its own photos. All shares are fractions of 1."""

    unseen_ranks: dict[ClassRef, Ranks]
    seen_ranks: dict[ClassRef, Ranks]
    # The mean over classes of the share of photos that got their class or an ancestor of it
    hierarchical: float
    generalized: bool
    split: str  # the hash of the run's seen and unseen classes
    unreadable: list[str]
    candidates: int  # how many classes competed
    unseen_means: str  # as `Run` has it

    @property
    def ranks(self) -> dict[ClassRef, Ranks]:
        return self.unseen_ranks | self.seen_ranks

    @property
    def photos(self) -> int:
        """How many photos were scored."""
        return sum(ranks.total() for ranks in self.ranks.values())

    @property
    def per_class(self) -> dict[ClassRef, float]:
        return {ref: hit_share(1, ranks) for ref, ranks in self.ranks.items()}

    @property
    def accuracy(self) -> float:
        """Top-1 accuracy, as the mean over classes."""
        return fmean(self.per_class.values())

    @property
    def hit_at(self) -> dict[int, float]:
        """The share of photos whose class is among the top 1, 2 and 5."""
        return {k: hit_share(k, *self.ranks.values()) for k in (1, 2, 5)}

    @property
    def unseen(self) -> float | None:
        """None where no photo of an unseen class was scored."""
        return _mean_accuracy(self.unseen_ranks)

    @property
    def seen(self) -> float | None:
        """None where no photo of a seen class was scored."""
        return _mean_accuracy(self.seen_ranks)

    @property
    def harmonic(self) -> float | None:
        seen, unseen = self.seen, self.unseen
        return None if seen is None or unseen is None else float(harmonic_mean([seen, unseen]))

    def __repr__(self) -> str:
        return self.render()

    def to_dict(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "hit_at": {str(k): share for k, share in self.hit_at.items()},
            "per_class": {ref.id: share for ref, share in self.per_class.items()},
            **self._balance(),
            "hierarchical": self.hierarchical,
            "photos": self.photos,
            "candidates": self.candidates,
            "split": self.split,
            "unseen_means": self.unseen_means,
        }

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each class."""
        import pandas

        rows = [
            [ref.id, ref.label, ref in self.seen_ranks, ranks.total(), hit_share(1, ranks)]
            for ref, ranks in self.ranks.items()
        ]
        return pandas.DataFrame(rows, columns=["class", "label", "seen", "photos", "accuracy"])

    def render(self, format: str = "table") -> str:
        """The figures as `table` or `json`."""
        if format == "json":
            return json.dumps(self.to_dict(), indent=1)
        if format != "table":
            raise unknown_format(format, "table or json")
        ranks = self.ranks
        classes = [[r.label, ranks[r].total(), f"{s:.1%}"] for r, s in self.per_class.items()]
        hits = {f"Hit@{k}": share for k, share in self.hit_at.items()}
        figures = {
            "accuracy": self.accuracy,
            **hits,
            "hierarchical": self.hierarchical,
            **self._balance(),
        }
        shown = {name: f"{share:.1%}" for name, share in figures.items() if share is not None}
        return "\n\n".join(
            [
                table_text(["class", "photos", "accuracy"], sorted(classes)),
                f"Candidates: {self.candidates:,}. {UNSEEN_MEANINGS[self.unseen_means]}",
                table_text(
                    ["photos", "classes", *shown], [[self.photos, len(classes), *shown.values()]]
                ),
            ]
        )

    def _balance(self) -> dict[str, float | None]:
        balance = {"seen": self.seen, "unseen": self.unseen, "harmonic": self.harmonic}
        return balance if self.generalized else {}


def _mean_accuracy(ranks: dict[ClassRef, Ranks]) -> float | None:
    return fmean(hit_share(1, own) for own in ranks.values()) if ranks else None


def hit_share(k: int, *classes: Ranks) -> float:
    """The share of these classes' photos whose class is among the top `k`."""
    hits = sum(photos for ranks in classes for rank, photos in ranks.items() if rank <= k)
    return hits / sum(ranks.total() for ranks in classes)
