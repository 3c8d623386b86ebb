"""Pick each unseen class's impressive seen classes from its transfer weights."""

from collections.abc import Sequence

from torch import Tensor

from kgzsl.store import ClassRef, Imsc

_MOST = 4
_MIN_WEIGHT = 0.01  # the paper's threshold
_MIN_SHARE_OF_TOP = 0.3


def impressive_seen_classes(shares: Tensor, seen: Sequence[ClassRef]) -> list[list[Imsc]]:
    """The weightiest seen class of each row, and those that come near it."""
    if not seen:
        return [[] for _ in shares]
    weights, columns = shares.topk(min(_MOST, len(seen)))
    keep = (weights > _MIN_WEIGHT) & (weights >= _MIN_SHARE_OF_TOP * weights[:, :1])
    counts = keep.sum(dim=1).clamp(min=1).tolist()
    return [
        [Imsc(seen[column], round(weight, 4)) for column, weight in zip(*top, strict=True)][:count]
        for count, *top in zip(counts, columns.tolist(), weights.tolist(), strict=True)
    ]
