"""Ask a vision-language model whether a photo shows a trait.

A trait's score is how well its prompt fits the photo and its best cells, in standard deviations of
how well the general nouns' prompts fit. So no other photo has a say, and backbones share a scale.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl.classify.results import NOT_SEEN, SEEN, UNCLEAR, Heat, as_heat
from kgzsl.encoders.backbones import reads_text
from kgzsl.encoders.texts import embed_prompts
from kgzsl.explain.roles import borne, is_in
from kgzsl.explain.visible import VisibleTrait
from kgzsl.explain.wording import Templates
from kgzsl.model.base import Model
from kgzsl.model.blend import BlendModel
from kgzsl.model.nouns import noun_prompts
from kgzsl.model.scoring import digests
from kgzsl.store.facts import word_tables

# A look-alike's traits fit fairly well whether they are there or not, so the bars go by how likely
# a class with the trait is. All of these numbers were chosen on training photos.
_LIKELIHOODS = (0.0, 0.5, 1.0)
_SEEN_ABOVE = (5.5, 3.0, 2.4)
_NOT_SEEN_BELOW = (1.25, 0.8, 0.4)
_MARKING_BELOW = (-0.3, -0.45, -0.6)  # a colour against the others, or a pattern against none
_MARKING_ABOVE = 0.5
_USUAL_MARKING = 0.75  # a clearer one adds to a trait's score, and a fainter one takes from it
_PEAK_SHARE, _PEAK_SAY = 0.015, 0.33  # how many of the cells are the best, and their say
_FOR_PROSE = 0.4  # less is asked of a phrase out of prose, which fits any photo less than a label
_FOR_FORM = 0.5  # more is asked of "a long bill", which any bill fits nearly as well

_PLAIN, _PATTERNS = "plain", ("spotted", "striped")
_NEUTRAL = {"black", "white", "grey"}  # shadows, sky and snow have these too


@dataclass(frozen=True)
class Question:
    """What the model is asked about a trait."""

    prompt: str  # a line for each way to word it
    markings: frozenset[str]  # the colours and patterns that it names, each checked by itself too
    is_choice: bool  # whether one of those is enough, as in "grey or brown"
    names_form: bool  # whether it names a size or a shape
    is_prose: bool  # whether it is neither an attribute nor a piece of a caption


@dataclass(frozen=True)
class Check:
    verdict: str
    score: float | None = None  # None where the model was not asked
    heat: Heat = field(default_factory=list)  # only where the trait is seen


class _Nouns(NamedTuple):
    centre: Tensor  # of the general nouns' prompts
    directions: Tensor  # from there to each


class TraitChecker:
    """Keeps the prompts that it has embedded. The text tower is loaded only for uncached ones."""

    def __init__(
        self, backbone: str, device: torch.device, templates: Templates, model: Model | None = None
    ) -> None:
        self._model = model
        self.reads_text = reads_text(backbone)
        self._backbone, self._device, self._templates = backbone, device, templates
        self._directions: dict[str, Tensor] = {}
        self.question = cache(self._question)

    def prepare(self, traits: Iterable[VisibleTrait]) -> None:
        """Embed the prompts of these traits together."""
        if prompts := [asked.prompt for trait in traits if (asked := self.question(trait))]:
            self._directions_of([*prompts, *self._marking_prompts.values()])

    def check(
        self, features: Tensor, cells: Tensor | None, likelihoods: dict[VisibleTrait, float]
    ) -> list[Check]:
        """Check each trait in one photo, given how likely a class that has it is."""
        checks = dict.fromkeys(likelihoods, Check(UNCLEAR))
        if questions := {trait: asked for trait in checks if (asked := self.question(trait))}:
            directions = self._directions_of([asked.prompt for asked in questions.values()])
            scores, heat = self._scores(features, cells, directions)
            markings = self._markings(features)
            for column, (trait, asked) in enumerate(questions.items()):
                score = round(scores[column].item(), 3)
                verdict = _verdict(asked, score, markings, likelihoods[trait])
                where = as_heat(heat[..., column]) if verdict == SEEN and heat is not None else []
                checks[trait] = Check(verdict, score, where)
        return list(checks.values())

    def _scores(
        self, features: Tensor, cells: Tensor | None, directions: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """The traits' scores, and their fit to each cell. Its best cells find a small thing."""
        whole, _ = self._fits(features, directions)
        if cells is None:
            return whole, None
        heat, of_nouns = self._fits(cells, directions)
        peaks, noun_peaks = _peaks(heat), _peaks(of_nouns)
        return whole.lerp((peaks - noun_peaks.mean()) / noun_peaks.std(), _PEAK_SAY), heat

    def _fits(self, features: Tensor, directions: Tensor) -> tuple[Tensor, Tensor]:
        """Of some directions and of the nouns, in standard deviations of the nouns' fits."""
        of_nouns = features @ self._nouns.directions.T
        unit = of_nouns.std(dim=-1, keepdim=True).clamp(min=1e-12)
        return features @ directions.T / unit, of_nouns / unit

    def _question(self, trait: VisibleTrait) -> Question | None:
        """None for a kind of trait that the model cannot tell."""
        words = set(re.findall(r"\w+", trait.wording.lower()))
        table = word_tables()["colours"]
        markings = frozenset(name for name in table if not words.isdisjoint(table[name].split()))
        if not self.reads_text or not _can_tell(trait, words, markings):
            return None
        phrase = " ".join(trait.wording.removesuffix(trait.limit).split()).strip(' ,"“”')
        is_form = (is_in("size", word) or is_in("shape", word) for word in words)
        names_form = trait.kind != "scene" and any(is_form)
        prompt = self._prompt(phrase, trait.is_adjective)
        is_prose = trait.kind != "scene" and not trait.is_attribute
        return Question(prompt, markings, "or" in words, names_form, is_prose)

    def _markings(self, features: Tensor) -> dict[str, float]:
        """How far each colour and pattern stands out in a photo.

        The model hardly ties a colour to a part: every bird fits "a red breast" fairly well.
        """
        found, _ = self._fits(features, self._directions_of([*self._marking_prompts.values()]))
        fits = dict(zip(self._marking_prompts, found.tolist(), strict=True))
        plain = fits.pop(_PLAIN)
        usual = float(np.mean([fit for name, fit in fits.items() if name not in _PATTERNS]))
        return {name: fit - (plain if name in _PATTERNS else usual) for name, fit in fits.items()}

    @cached_property
    def _marking_prompts(self) -> dict[str, str]:
        names = [*word_tables()["colours"], _PLAIN]
        return {name: self._prompt(f"{name} colouring").splitlines()[0] for name in names}

    def _prompt(self, phrase: str, is_adjective: bool = False) -> str:
        return self._templates.render("prompts/trait", phrase=phrase, is_adjective=is_adjective)

    @cached_property
    def _nouns(self) -> _Nouns:
        """A blend run has their vectors, which spares a cache that lacks them."""
        model, keys = self._model, digests(noun_prompts())
        if isinstance(model, BlendModel) and model.prompt_keys[: len(keys)].equal(keys):
            vectors = model.prompts[: len(keys)].float()
        else:
            vectors = embed_prompts(noun_prompts(), self._backbone, self._device).half().float()
        return _Nouns(vectors.mean(dim=0), normalize(vectors - vectors.mean(dim=0)))

    def _directions_of(self, prompts: Sequence[str]) -> Tensor:
        if new := [prompt for prompt in prompts if prompt not in self._directions]:
            lines = [prompt.splitlines() for prompt in new]
            vectors = embed_prompts(
                [*chain(*lines)], self._backbone, self._device, approximate=True
            )
            means = torch.stack([part.mean(dim=0) for part in vectors.split([*map(len, lines)])])
            self._directions.update(zip(new, normalize(means - self._nouns.centre), strict=True))
        return torch.stack([self._directions[prompt] for prompt in prompts])


def _peaks(fits: Tensor) -> Tensor:
    """For each last index: the mean of the best few cells."""
    cells = fits.flatten(0, 1)
    return cells.topk(max(round(_PEAK_SHARE * len(cells)), 1), dim=0).values.mean(dim=0)


def _can_tell(trait: VisibleTrait, words: set[str], markings: frozenset[str]) -> bool:
    """The model reads "no stripes" as stripes. Of adjectives, it tells colours and patterns, and
    those that name a part, as "horned" does.
    """
    if trait.kind in ("inside", "size") or not words.isdisjoint(["no", "not", "non", "without"]):
        return False
    return not trait.is_adjective or bool(markings - _NEUTRAL) or any(map(borne, words))


def _verdict(asked: Question, score: float, markings: dict[str, float], likelihood: float) -> str:
    def bar(bars: Sequence[float]) -> float:
        return float(np.interp(likelihood, _LIKELIHOODS, bars))

    score += _FOR_PROSE if asked.is_prose else 0
    named = [markings[name] for name in asked.markings] or [_USUAL_MARKING]
    marking = max(named) if asked.is_choice else min(named)
    evidence = score + (marking - _USUAL_MARKING) - (_FOR_FORM if asked.names_form else 0)
    if evidence > bar(_SEEN_ABOVE) and marking > _MARKING_ABOVE:
        return SEEN
    is_absent = score < bar(_NOT_SEEN_BELOW) or max(named) < bar(_MARKING_BELOW)
    return NOT_SEEN if is_absent else UNCLEAR
