"""The general nouns that compete with a run's classes."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl.learn.prompts import Prompts, Worded
from kgzsl.model.nouns import noun_prompts

_SAME_THING = 0.7  # the cosine of a noun and a class's prompt, without what all nouns share
_CHUNK = 8192


def rival_nouns(prompts: Prompts, worded: Worded) -> Tensor:
    """The rows of those that name no class. They are the first of the `prompts`."""
    nouns = prompts.vectors[: len(noun_prompts())]
    centre = nouns.float().mean(dim=0)
    own = normalize(nouns - centre)
    first = prompts.rows.gather(1, (prompts.shares > 0).long().argmax(dim=1, keepdim=True))
    names = prompts.vectors[first[:, 0]].split(_CHUNK)
    likeness = torch.stack([(own @ normalize(part - centre).T).amax(dim=1) for part in names])
    texts = {prompt.text for own in worded for prompt in own.values()}  # estimates may be too rough
    is_other = torch.tensor([text not in texts for text in noun_prompts()])
    return torch.where(is_other & (likeness.amax(dim=0) < _SAME_THING))[0]
