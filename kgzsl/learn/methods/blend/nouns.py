"""The general nouns that compete with a run's classes."""

from collections.abc import Collection, Iterator
from statistics import mode

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl._util.traversal import reachable
from kgzsl.learn.prompts import Prompts, Worded
from kgzsl.learn.task import Task
from kgzsl.model.nouns import general_nouns, noun_prompts, nouns_by_theme
from kgzsl.sources.synsets import PARENT, NounSynsets, Synset
from kgzsl.store.names import forms
from kgzsl.store.vocab import is_synset

_SAME_THING = 0.7  # the cosine of a noun and a class's prompt, without what all nouns share
_CHUNK = 8192


def rival_nouns(task: Task, prompts: Prompts, worded: Worded) -> Tensor:
    """The rows of those that name no class, nor a kind of one. They lead the `prompts`."""
    nouns = prompts.vectors[: len(noun_prompts())]
    centre = nouns.float().mean(dim=0)
    own = normalize(nouns - centre)
    first = prompts.rows.gather(1, (prompts.shares > 0).long().argmax(dim=1, keepdim=True))
    names = prompts.vectors[first[:, 0]].split(_CHUNK)
    likeness = torch.stack([(own @ normalize(part - centre).T).amax(dim=1) for part in names])
    texts = {prompt.text for own in worded for prompt in own.values()}  # estimates may be too rough
    kinds = kinds_of(_undivided_names(task))
    named = zip(general_nouns(), noun_prompts(), strict=True)
    is_other = torch.tensor([noun not in kinds and text not in texts for noun, text in named])
    return torch.where(is_other & (likeness.amax(dim=0) < _SAME_THING))[0]


def kinds_of(names: Collection[str]) -> set[str]:
    """The general nouns that lie under any of the names, by WordNet or by their theme.

    A photo fits "zebra" far better than "wild animal", but is of a wild animal all the same.
    """
    if not names:
        return set()
    wordnet = NounSynsets()
    classes = {sense for name in names for sense in _senses(wordnet, name)}
    return {noun for noun, above in _categories(wordnet) if above & classes}


def _undivided_names(task: Task) -> list[str]:
    """Of the user's classes that have no subclasses. WordNet's own come with theirs."""
    return [ref.label for ref in task.classes(task.leaves(task.nodes)) if not is_synset(ref.node)]


def _categories(wordnet: NounSynsets) -> Iterator[tuple[str, set[Synset]]]:
    """Each noun has a sense of the sort that its theme mostly has, so a tiger is no person."""
    for theme, nouns in nouns_by_theme().items():
        senses = {noun: _senses(wordnet, noun) for noun in nouns}
        sort = mode(sense.file for own in senses.values() for sense in own)
        for noun, own in senses.items():
            meant = [sense for sense in own if sense.file == sort] or own
            above = reachable(meant[:1], lambda synset: wordnet.linked(synset, PARENT))
            yield noun, above.union(_senses(wordnet, theme))


def _senses(wordnet: NounSynsets, name: str) -> list[Synset]:
    """Those of the name's longest ending that WordNet has."""
    words = name.lower().replace("_", " ").split()
    endings = (form for at in range(len(words)) for form in forms("_".join(words[at:])))
    return [wordnet[offset] for offset in next(filter(None, map(wordnet.offsets, endings)), [])]
