"""The figures that a comparison can show. Each is None where there was no photo for it."""

from collections.abc import Callable, Mapping

from kgzsl.classify.metrics import Evaluation, Ranks, hit_share
from kgzsl.store import ClassRef

Measure = Callable[[Evaluation], float | None]


def _per_photo(ranks: Mapping[ClassRef, Ranks]) -> float | None:
    return hit_share(1, *ranks.values()) if ranks else None


GENERALIZED: dict[str, Measure] = {
    "seen": lambda result: result.seen,
    "unseen": lambda result: result.unseen,
    "harmonic": lambda result: result.harmonic,
    "seen hit@1": lambda result: _per_photo(result.seen_ranks),
    "unseen hit@1": lambda result: _per_photo(result.unseen_ranks),
}
FIGURES: dict[str, Measure] = {
    "accuracy": lambda result: result.accuracy,
    "hit@1": lambda result: result.hit_at[1],
    "hit@2": lambda result: result.hit_at[2],
    "hit@5": lambda result: result.hit_at[5],
    **GENERALIZED,
}
DEFAULT_FIGURES = ["accuracy", "seen", "unseen", "harmonic"]
