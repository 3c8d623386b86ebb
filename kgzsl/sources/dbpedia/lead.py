"""Read the opening of an article: what it calls its subject, and what it says the subject is."""

import re
from dataclasses import dataclass

from kgzsl.store.keys import name_key
from kgzsl.store.names import spellings

_OPENING_LENGTH = 600
_VERB = re.compile(r"\b(?:is|are|was|were)\b")
_BETWEEN_NAMES = re.compile(r"[(),;:]|\b(?:or|and|(?:known|referred to) as|called|simply|also)\b")
_ARTICLE = re.compile(r"^\s*(?:the|an?)\s", re.IGNORECASE)
# What follows these words is about something else: "a film about a dog".
_DIGRESSION = re.compile(r"[.;]|\b(?:about|by|for|that|which|who|with|used|named|featuring)\b")


@dataclass(frozen=True)
class Lead:
    """
    >>> lead = read_lead("The cougar (Puma concolor), also called puma, is a cat that hunts deer.")
    >>> lead.names, lead.definition
    (['cougar', 'Puma concolor', 'puma'], 'a cat')
    """

    opening: str
    names: list[str]
    definition: str


def read_lead(text: str) -> Lead:
    opening = text[:_OPENING_LENGTH]
    subject, *rest = _VERB.split(opening, maxsplit=1)
    if not rest or re.search(r"\w{3}\. [A-Z]", subject):  # the first sentence defines nothing
        return Lead(opening, [], "")
    names = (_ARTICLE.sub("", part).strip() for part in _BETWEEN_NAMES.split(subject))
    return Lead(opening, list(filter(None, names)), defining_part(rest[0]))


def defining_part(phrase: str) -> str:
    return _DIGRESSION.split(phrase, maxsplit=1)[0].strip()


def keys(*names: str) -> set[str]:
    """The keys of names, and of the singulars that they may be plurals of."""
    return {key for name in names for key in spellings(name) if key}


def phrase_keys(text: str) -> set[str]:
    """The keys of every phrase of up to three words in a text."""
    words = [name_key(word) for word in re.findall(r"\w+", text)]
    return keys(*("".join(words[i : i + n]) for n in (1, 2, 3) for i in range(len(words))))
