"""What a photo that is of no candidate looks more like."""

from functools import cache

from torch import Tensor

from kgzsl.classify.decision import Decider
from kgzsl.model.blend import BlendModel
from kgzsl.model.nouns import general_nouns, noun_prompts
from kgzsl.model.scoring import digests
from kgzsl.store import Run

_NOUN_LEAD = 2.0  # in hundredths of a cosine: a class that nearly ties with a noun says more


def resemblance(run: Run, decider: Decider, features: Tensor) -> list[str]:
    """The name of another class of the run, or else of a general noun."""
    model, rival = decider.whole.model, decider.winning_rival(features)
    if rival and model.noun_leads(features[None]).item() <= _NOUN_LEAD:
        return [run.store.classes.label(rival)]
    if not isinstance(model, BlendModel):
        return []
    row = model.noun_rows[(model.prompts[model.noun_rows].float() @ features).argmax()]
    noun = _nouns_by_key().get(int(model.prompt_keys[row]))  # an older run may have had others
    return [noun] if noun else []


@cache
def _nouns_by_key() -> dict[int, str]:
    return dict(zip(digests(noun_prompts()).tolist(), general_nouns(), strict=True))
