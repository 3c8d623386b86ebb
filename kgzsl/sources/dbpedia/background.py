"""What WordNet knows of kinds of things, whether or not it is loaded in the store."""

import re
from functools import cache
from typing import Any

from kgzsl.sources.dbpedia.lead import keys
from kgzsl.sources.lexicon import open_wordnet
from kgzsl.store.keys import name_key

Synset = Any

_VAGUE_DEPTH = 5  # "organism", "instrumentality" and all above them


@cache
def senses(name: str) -> list[Synset]:
    """The noun senses of a name or its singular, commonest first."""
    return open_wordnet().synsets(name.replace(" ", "_"), "n")


def synset_at(offset: int) -> Synset | None:
    return open_wordnet().synset_from_pos_and_offset("n", offset)


def names(synset: Synset) -> list[str]:
    return [name.replace("_", " ") for name in synset.lemma_names()]


def name_keys(synsets: list[Synset]) -> set[str]:
    return {name_key(name) for synset in synsets for name in names(synset)}


@cache
def kinds(synset: Synset) -> list[Synset]:
    """A synset, and all that it is a kind or an instance of."""
    parents = synset.hypernyms() + synset.instance_hypernyms()
    return list(dict.fromkeys([synset, *(kind for parent in parents for kind in kinds(parent))]))


@cache
def groups(synset: Synset) -> list[Synset]:
    """The groups that a synset is a member of, nearest first: its genus, family and so on."""
    return list(synset.closure(lambda member: member.member_holonyms()))


def is_vague(synset: Synset) -> bool:
    return synset.max_depth() <= _VAGUE_DEPTH


def depth(name: str) -> int:
    """How specific a kind of thing is, or -1 if WordNet does not have it."""
    return senses(name)[0].max_depth() if senses(name) else -1


@cache
def is_scientific(name: str) -> bool:
    """Whether a name is like "Felis serval", and not like "Siamese cat"."""
    if not re.fullmatch(r"[A-Z][a-z]+( [a-z]{3,}){1,2}", name):
        return False
    genus, *_, epithet = name.split()
    return bool(senses(f"genus {genus}")) or not open_wordnet().synsets(epithet)


def singular(name: str) -> str:
    words, space, last = name.rpartition(" ")
    return words + space + (open_wordnet().morphy(last.lower(), "n") or last)


@cache
def familiarity(word: str) -> int:
    """How often a noun occurs in WordNet's tagged corpus, in its commonest sense."""
    return max((lemma.count() for lemma in open_wordnet().lemmas(word, "n")), default=0)


def is_taxon(name: str, rank: str) -> bool:
    """Whether WordNet has a taxon of a rank, by its Latin name or as its members: "Bird"."""
    nearest = (group for sense in senses(name)[:1] for group in sense.member_holonyms())
    known = (label for synset in [*senses(name), *nearest] for label in names(synset))
    return any(label.startswith(f"{rank} ") for label in known)


def content_words(text: str) -> set[str]:
    """The nouns and adjectives of a text, in their base forms."""
    return set(filter(None, map(_base_form, re.findall(r"[a-z]{4,}", text.lower()))))


def fitting_senses(called: list[str], context: set[str]) -> list[Synset]:
    """The senses of the names that are a kind of something with a key in `context`."""
    context = context - keys(*called)
    return [
        sense
        for name in called
        for sense in senses(name)
        if context & name_keys([kind for kind in kinds(sense)[1:] if not is_vague(kind)])
    ]


@cache
def _base_form(word: str) -> str | None:
    lexicon = open_wordnet()
    if word in ("have", "having", "there", "used", "other", "some", "many", "most", "such"):
        return None
    return lexicon.morphy(word, "n") or lexicon.morphy(word, "a")
