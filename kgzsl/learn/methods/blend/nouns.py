"""The general nouns that compete with a run's classes."""

import tomllib

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl import defaults
from kgzsl._util.paths import ONTOLOGIES
from kgzsl.learn.prompts import Prompts, Worded

_SAME_THING = 0.7  # the cosine of a noun and a class's prompt, without what all nouns share
_CHUNK = 8192


def general_nouns() -> list[str]:
    themes = tomllib.loads((ONTOLOGIES / "general-nouns.toml").read_text(encoding="utf-8"))
    return [" ".join(noun.split()) for theme in themes.values() for noun in theme.split(",")]


def noun_prompts() -> list[str]:
    return [f"{defaults.PROMPT.format(noun)}." for noun in general_nouns()]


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
