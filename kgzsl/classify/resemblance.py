"""What a photo that is of no candidate looks more like."""

from functools import cached_property

from torch import Tensor

from kgzsl.classify.candidates import Candidates
from kgzsl.classify.scorer import Scorer
from kgzsl.learn.methods.blend.nouns import general_nouns, noun_prompts
from kgzsl.model.blend import BlendModel
from kgzsl.model.scoring import digests
from kgzsl.store import Run

_NOUN_LEAD = 2.0  # in hundredths of a cosine: a class that nearly ties with a noun says more


class Resemblance:
    def __init__(self, run: Run, candidates: Candidates) -> None:
        self._run = run
        self._candidates = candidates

    def __call__(self, features: Tensor) -> list[str]:
        """The name of another class of the run, or else of a general noun."""
        scorer = self._scorer
        best = scorer.candidates[int(scorer(features[None]).argmax())]
        is_foreign = scorer.model.noun_leads(features[None], 1).item() > _NOUN_LEAD
        if best not in self._candidates.outcomes and not is_foreign:
            return [self._run.store.classes.label(best)]
        return self._best_noun(features)

    def _best_noun(self, features: Tensor) -> list[str]:
        model = self._scorer.model
        if not isinstance(model, BlendModel):
            return []
        row = model.noun_rows[(model.prompts[model.noun_rows].float() @ features).argmax()]
        noun = self._nouns.get(int(model.prompt_keys[row]))  # an older run may have had others
        return [noun] if noun else []

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self._run, [*self._candidates.outcomes, *self._candidates.rivals])

    @cached_property
    def _nouns(self) -> dict[int, str]:
        return dict(zip(digests(noun_prompts()).tolist(), general_nouns(), strict=True))
