"""The default model: what a class's prompts say, plus what photos of the seen classes teach."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl.model.base import ALLOWANCE, Model, Parts
from kgzsl.store.facts import FACTS

# The weights are fitted in folds, whose models have fewer photos and so more reason for doubt.
_ALL_PHOTOS = 1.5
# Beyond its spread, nearness to a class fades over this many more spreads. A class as varied as
# "mammal" would so reach unrelated photos, whose squared distance starts at about 0.7.
_FADE, _LONGEST_FADE = 1.5, 0.25
_OWN_LEAD = 2.0  # about seven to one


@dataclass(frozen=True)
class BlendModel(Model):
    """For unit features x, and a class with the text vector t and the expected photo m:

        score = text_weight * x.t + photo_weight * (x - centre).precision.m / |m| + allowance

    Here m = slope * (t - text_centre) + transfer.residuals, and |m| is its length under
    `precision`. So the second term is how far x lies towards m, in standard deviations. Given |m|,
    both terms are linear in the prompts and in the residuals, and the score splits exactly.
    A seen class that would lose on its own photos also gets a lift near them.
    """

    kind = "blend"

    prompts: Tensor  # a unit vector for each prompt
    prompt_keys: Tensor  # a digest of each one's text
    prompt_rows: Tensor  # classes by `FACTS`: a row of `prompts`
    prompt_shares: Tensor  # classes by `FACTS`: each prompt's share of t, or 0 where it has none
    noun_rows: Tensor  # the rows of `prompts` that are of general nouns
    text_weight: float
    photo_weight: float
    slope: float
    centre: Tensor
    text_centre: Tensor
    precision: Tensor
    transfer: Tensor  # classes by seen classes
    residuals: Tensor  # for each seen class: where its photos lie, beyond what its text foretells
    allowances: Tensor  # for each class: for how far its photos may lie from m
    photo_rows: Tensor  # for each class: its row among the seen classes, or -1
    means: Tensor  # of each seen class's photos
    lifts: Tensor  # what each seen class gains on a photo that lies among its own
    spread: float  # the mean squared distance of a photo from its class's mean

    @property
    def width(self) -> int:
        return self.prompts.shape[1]

    @property
    def splits_scores(self) -> bool:
        return True

    @property
    def takes_new_classes(self) -> bool:
        return True

    @property
    def logit_scale(self) -> float:
        return _ALL_PHOTOS if len(self.residuals) else 1.0

    def scores(self, features: Tensor) -> Tensor:
        x = normalize(features)
        scores, has_photos = self._unlifted(x), self.photo_rows >= 0
        scores[:, has_photos] += (self.lifts * self._nearness(x))[:, self.photo_rows[has_photos]]
        return scores

    def with_lifts(self) -> Self:
        """Lift each seen class by what it lacks to win on its own photos, whatever its name."""
        scores = self._unlifted(self.means)
        own = scores.diagonal().clone()
        best_other = scores.fill_diagonal_(-torch.inf).amax(dim=1)
        return replace(self, lifts=(best_other + _OWN_LEAD - own).clamp(min=0))

    def noun_leads(self, features: Tensor, nouns: int = 1, classes: int = 1) -> Tensor:
        """No noun leads for a photo that lies among those of a class, whatever that is called."""
        x = normalize(features)
        theirs, ours = x @ self.prompts[self.noun_rows].float().T, self._text_fits(x)
        leads = 100 * (_mean_of_best(theirs, nouns) - _mean_of_best(ours, classes))
        nearness = self._nearness(x)[:, self.photo_rows[self.photo_rows >= 0]]
        return leads.masked_fill((nearness > 0).any(dim=1), -torch.inf)

    def among(self, classes: Sequence[int]) -> Self:
        rows = list(classes)
        return replace(
            self,
            prompt_rows=self.prompt_rows[rows],
            prompt_shares=self.prompt_shares[rows],
            transfer=self.transfer[rows],
            allowances=self.allowances[rows],
            photo_rows=self.photo_rows[rows],
        )

    def class_vectors(self) -> Tensor:
        """Without what all texts share, which brings even unrelated ones close."""
        nouns = self.prompts[self.noun_rows].float()
        return self._classifiers[0] - self.text_weight * nouns.sum(dim=0) / max(len(nouns), 1)

    def parts(self, features: Tensor, column: int) -> Parts:
        x, shares = normalize(features), self.prompt_shares[column]
        texts = shares[:, None] * self.prompts[self.prompt_rows[column]].float()
        from_texts = self.slope * (texts - shares[:, None] * self.text_centre)
        from_seen = self.transfer[column, :, None] * self.residuals
        expected = from_texts.sum(dim=0) + from_seen.sum(dim=0)
        scale = self.photo_weight / _lengths(expected, expected @ self.precision)
        pull = scale * (x - self.centre) @ self.precision
        amounts = self.text_weight * x @ texts.T + pull @ from_texts.T
        facts = {fact: amounts[:, n] for n, fact in enumerate(FACTS) if shares[n]}
        if self.allowances[column]:
            facts[ALLOWANCE] = self.allowances[column].expand(len(x))
        seen = pull @ from_seen.T
        if (row := self.photo_rows[column]) >= 0:
            seen[:, row] += self.lifts[row] * self._nearness(x)[:, row]
        return Parts(facts, seen, self.transfer[column])

    def _unlifted(self, x: Tensor) -> Tensor:
        weights, biases = self._classifiers
        return x @ weights.T + biases

    def _text_fits(self, x: Tensor) -> Tensor:
        return x @ self.texts.T

    def _nearness(self, x: Tensor) -> Tensor:
        """For each seen class: 1 within the usual distance of its photos, and 0 far from them."""
        squares = 1 - 2 * x @ self.means.T + self.means.square().sum(dim=1)
        return (1 - (squares - self.spread) / min(_FADE * self.spread, _LONGEST_FADE)).clamp(0, 1)

    @cached_property
    def _classifiers(self) -> tuple[Tensor, Tensor]:
        if not len(self.residuals):
            return self.text_weight * self.texts, self.allowances
        pulls = self.photo_weight * directions(self._expected, self.precision)
        return self.text_weight * self.texts + pulls, self.allowances - pulls @ self.centre

    @cached_property
    def texts(self) -> Tensor:
        """Each class's text vector."""
        return text_vectors(self.prompts, self.prompt_rows, self.prompt_shares)

    @cached_property
    def _expected(self) -> Tensor:
        return self.slope * (self.texts - self.text_centre) + self.transfer @ self.residuals


def directions(expected: Tensor, precision: Tensor) -> Tensor:
    """For each m: precision.m / |m|."""
    pulls = expected @ precision
    return pulls / _lengths(expected, pulls)


def _mean_of_best(fits: Tensor, count: int) -> Tensor:
    return fits.topk(count).values.mean(dim=1)


def _lengths(expected: Tensor, pulls: Tensor) -> Tensor:
    return (expected * pulls).sum(dim=-1, keepdim=True).clamp(min=1e-12).sqrt()


def text_vectors(prompts: Tensor, rows: Tensor, shares: Tensor) -> Tensor:
    """Each class's weighted mean of its prompts."""
    total = torch.zeros(len(rows), prompts.shape[1])
    for fact in torch.where(shares.any(dim=0))[0]:
        total.addcmul_(prompts[rows[:, fact]], shares[:, fact, None])
    return total
