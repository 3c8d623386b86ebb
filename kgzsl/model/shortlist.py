"""The default model for very many classes, which embeds a class only once a photo may be of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from kgzsl.encoders.texts import embed_prompts
from kgzsl.model.base import Parts
from kgzsl.model.blend import BlendModel

# These were chosen on training photos; see docs/accuracy.md.
ROUNDS = (32, *[24] * 15)  # the classes that each round of the search embeds
_FRONT = 20  # a photo's search ends with the first round that adds none to this many best fits
_SHARPNESS = 100  # with which the best fits so far steer the next round
_SWEPT = 3  # the most branches that are embedded whole
_NEAR = 0.02  # the cosine by which the best fit of such a branch may trail the best of all
_LEADERS = 32  # all prompts of more classes are embedded until this many best scores are exact

Score = Callable[[BlendModel, Tensor], Tensor]


class Sketches(NamedTuple):
    """What guides the search. Sketches are unit rows in the space of a cheaper text tower."""

    nouns: Tensor
    landmarks: Tensor
    classes: Tensor
    branches: Tensor  # for each class: a number that it shares with its kin, such as all birds


@dataclass(frozen=True)
class ShortlistModel(BlendModel):
    """`prompts` has the general nouns, some landmarks, and an estimate of each class's text vector.

    Each photo gets a shortlist of its own: first the classes whose sketches lie near the nouns that
    fit it best, as "hermit crab" does near "shell" and "crab"; then those near the best of all fits
    so far; and last the best fits' whole branches, since no sketch leads from "bird" to "waxwing".
    The main prompt of each is embedded then, and cached. Any other class's score is an estimate.
    """

    noun_sketches: Tensor
    landmark_sketches: Tensor
    class_sketches: Tensor
    branches: Tensor
    wording: Tensor  # the UTF-8 of all prompts, one after another
    bounds: Tensor  # for each class: where each of its `FACTS` starts there, and the last one ends
    fact_shares: Tensor  # what `prompt_shares` is once the prompts are embedded
    backbone: Tensor  # its name, in UTF-8

    @classmethod
    def of(
        cls,
        estimated: BlendModel,
        sketches: Sketches,
        texts: Sequence[Sequence[str]],
        shares: Tensor,
        backbone: str,
    ) -> Self:
        """`texts` has a row for each class, in which a fact that it lacks is empty."""
        encoded = [text.encode() for row in texts for text in row]
        ends = torch.tensor([0, *map(len, encoded)]).cumsum(dim=0)
        facts = shares.shape[1]
        own = {
            "noun_sketches": sketches.nouns,
            "landmark_sketches": sketches.landmarks,
            "class_sketches": sketches.classes,
            "branches": sketches.branches,
            "wording": _as_array(b"".join(encoded)),
            "bounds": ends.unfold(0, facts + 1, facts).contiguous(),
            "fact_shares": shares,
            "backbone": _as_array(backbone.encode()),
        }
        return cls.from_arrays(estimated.arrays() | own)

    def among(self, classes: Sequence[int]) -> Self:
        rows, by_class = list(classes), ["class_sketches", "branches", "bounds", "fact_shares"]
        return replace(super().among(rows), **{n: getattr(self, n)[rows] for n in by_class})

    def parts(self, features: Tensor, column: int) -> Parts:
        return self.embedded([column]).parts(features, 0)

    def embedded(self, columns: Sequence[int], *, roughly: bool = False) -> BlendModel:
        """The model that these classes would have if training had embedded them.

        `roughly` takes only the prompt that weighs most for each.
        """
        some = self.among(columns)
        shares = some.fact_shares
        if roughly:
            shares = one_hot(shares.argmax(dim=1), shares.shape[1]).float()
        is_used = shares > 0
        spans = some.bounds.unfold(1, 2, 1)[is_used].tolist()
        texts = [_as_text(self.wording[start:end]) for start, end in spans]
        vectors = embed_prompts(texts, _as_text(self.backbone), torch.device("cpu"))
        rows = torch.zeros_like(is_used, dtype=torch.long)
        rows[is_used] = torch.arange(len(texts))
        own = {"prompts": vectors.half(), "prompt_rows": rows, "prompt_shares": shares}
        return BlendModel.from_arrays(some.arrays() | own)

    def _unlifted(self, x: Tensor) -> Tensor:
        return self._refined(BlendModel._unlifted, x)

    def _text_fits(self, x: Tensor) -> Tensor:
        return self._refined(BlendModel._text_fits, x)

    def _refined(self, score: Score, x: Tensor) -> Tensor:
        """The estimated scores, with rough ones for a photo's shortlist and exact leaders."""
        is_due = self._shortlists(x) & (self.photo_rows < 0)  # training embedded the seen classes
        scores = self._redone(score(self, x), is_due, score, x, roughly=True)
        is_exact = torch.zeros_like(is_due)
        while (is_due := _are_best(scores, _LEADERS) & ~is_exact).any():
            scores = self._redone(scores, is_due, score, x)
            is_exact = is_exact | is_due
        return scores

    def _shortlists(self, x: Tensor) -> Tensor:
        """Photos by classes: whether the photo's search reaches the class."""
        nouns = len(self.noun_sketches)
        known = nouns + len(self.landmark_sketches)
        of_known, sketches = x @ self.prompts[:known].float().T, self._all_sketches
        fits = x.new_full([len(x), len(self.class_sketches)], -torch.inf)
        guides = of_known[:, :nouns]
        goes_on = torch.ones(len(x), 1, dtype=torch.bool)
        for count in ROUNDS:
            aims = (_SHARPNESS * guides).softmax(dim=1) @ sketches[: guides.shape[1]]
            nearness = (aims @ sketches[known:].T).masked_fill(fits.isfinite(), -torch.inf)
            is_due = _are_best(nearness, count) & goes_on
            fits = self._redone(fits, is_due, BlendModel._text_fits, x, roughly=True)
            goes_on = (_are_best(fits, _FRONT) & is_due).any(dim=1, keepdim=True)
            if not goes_on.any():
                break
            guides = torch.cat([of_known, fits], dim=1)
        return fits.isfinite() | self._in_best_branches(fits)

    def _in_best_branches(self, fits: Tensor) -> Tensor:
        distinct, own = self.branches.unique(return_inverse=True)
        best = fits.new_full([len(fits), len(distinct)], -torch.inf)
        best.scatter_reduce_(1, own.expand_as(fits), fits, "amax")
        is_near = best > best.amax(dim=1, keepdim=True) - _NEAR
        return (_are_best(best, _SWEPT) & is_near)[:, own]

    def _redone(
        self, scores: Tensor, is_due: Tensor, score: Score, x: Tensor, *, roughly: bool = False
    ) -> Tensor:
        """A class that is embedded for one photo changes no score of another."""
        if columns := torch.where(is_due.any(dim=0))[0].tolist():
            better = score(self.embedded(columns, roughly=roughly), x)
            scores[:, columns] = better.where(is_due[:, columns], scores[:, columns])
        return scores

    @cached_property
    def _all_sketches(self) -> Tensor:
        return torch.cat([self.noun_sketches, self.landmark_sketches, self.class_sketches]).float()


def _are_best(scores: Tensor, count: int) -> Tensor:
    best = scores.topk(min(count, scores.shape[1])).indices
    return torch.zeros_like(scores, dtype=torch.bool).scatter_(1, best, True)


def _as_array(data: bytes) -> Tensor:
    return torch.frombuffer(bytearray(data), dtype=torch.uint8)


def _as_text(array: Tensor) -> str:
    return array.numpy().tobytes().decode()
