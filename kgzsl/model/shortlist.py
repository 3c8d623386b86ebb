"""The default model for very many classes, which embeds a class only once a photo may be of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import torch
from torch import Tensor

from kgzsl.encoders.texts import embed_prompts
from kgzsl.model.base import Parts
from kgzsl.model.blend import BlendModel

# Chosen on photos of seen classes; see docs/accuracy.md.
SHORTLIST = 64  # the classes with the best estimates, which are scored exactly
_LEADERS = 8  # more are embedded until this many of the best scores are exact


@dataclass(frozen=True)
class ShortlistModel(BlendModel):
    """In place of a class's prompts, `prompts` has one estimate of its text vector.

    Those estimates shortlist the classes for each photo by itself. The prompts of a shortlist are
    embedded then, and kept in the user's cache.
    """

    wording: Tensor  # the UTF-8 of all prompts, one after another
    bounds: Tensor  # for each class: where each of its `FACTS` starts there, and the last one ends
    fact_shares: Tensor  # what `prompt_shares` is once the prompts are embedded
    backbone: Tensor  # its name, in UTF-8

    @classmethod
    def of(
        cls, estimated: BlendModel, texts: Sequence[Sequence[str]], shares: Tensor, backbone: str
    ) -> Self:
        """`texts` has a row for each class, in which a fact that it lacks is empty."""
        encoded = [text.encode() for row in texts for text in row]
        ends = torch.tensor([0, *map(len, encoded)]).cumsum(dim=0)
        facts = shares.shape[1]
        own = {
            "wording": _as_array(b"".join(encoded)),
            "bounds": ends.unfold(0, facts + 1, facts).contiguous(),
            "fact_shares": shares,
            "backbone": _as_array(backbone.encode()),
        }
        return cls.from_arrays(estimated.arrays() | own)

    def among(self, classes: Sequence[int]) -> Self:
        rows = list(classes)
        model = super().among(rows)
        return replace(model, bounds=self.bounds[rows], fact_shares=self.fact_shares[rows])

    def parts(self, features: Tensor, column: int) -> Parts:
        return self.embedded([column]).parts(features, 0)

    def _unlifted(self, x: Tensor) -> Tensor:
        return self._refined(BlendModel._unlifted, x)

    def _text_fits(self, x: Tensor) -> Tensor:
        return self._refined(BlendModel._text_fits, x)

    def _refined(self, score: Callable[[BlendModel, Tensor], Tensor], x: Tensor) -> Tensor:
        """The estimated scores, with exact ones in place of each photo's best."""
        scores = score(self, x)
        is_exact, count = torch.zeros_like(scores, dtype=torch.bool), SHORTLIST
        while True:
            best = scores.topk(min(count, scores.shape[1])).indices
            is_due = torch.zeros_like(is_exact).scatter_(1, best, True) & ~is_exact
            if not (columns := torch.where(is_due.any(dim=0))[0].tolist()):
                return scores
            exact = score(self.embedded(columns), x)
            scores[:, columns] = exact.where(is_due[:, columns], scores[:, columns])
            is_exact, count = is_exact | is_due, _LEADERS

    def embedded(self, columns: Sequence[int]) -> BlendModel:
        """The model that these classes would have if training had embedded them."""
        some = self.among(columns)
        spans = (span for row in some.bounds.tolist() for span in pairwise(row))
        texts = [_as_text(self.wording[start:end]) for start, end in spans if end > start]
        vectors = embed_prompts(texts, _as_text(self.backbone), torch.device("cpu"))
        is_given = some.bounds.diff() > 0
        rows = torch.zeros_like(is_given, dtype=torch.long)
        rows[is_given] = torch.arange(len(texts))
        own = {"prompts": vectors.half(), "prompt_rows": rows, "prompt_shares": some.fact_shares}
        return BlendModel.from_arrays(some.arrays() | own)


def _as_array(data: bytes) -> Tensor:
    return torch.frombuffer(bytearray(data), dtype=torch.uint8)


def _as_text(array: Tensor) -> str:
    return array.numpy().tobytes().decode()
