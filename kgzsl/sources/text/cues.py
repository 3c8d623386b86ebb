"""The word lists of text mining, and the small steps that all its readers share."""

import re
import tomllib
from collections.abc import Collection
from itertools import dropwhile

from kgzsl._util.paths import ONTOLOGIES
from kgzsl.sources.traits.ontology import LISTS
from kgzsl.sources.traits.words import respell

Words = list[str]

_FILE = tomllib.loads((ONTOLOGIES / "text-words.toml").read_text(encoding="utf-8"))
CUES = {name: frozenset(words.split()) for name, words in _FILE["lists"].items()}
BOUNDARIES = CUES["boundaries"] | LISTS["prepositions"] | {":"}
LINKS = frozenset({",", "and", "or"})
_NAME_WITH_OF = r"(?:Gulf|Bay|Sea|Isle|Strait|States) of [A-Z]\w+"
_TOKEN = re.compile(rf"e\.g\.|U\.S\.|{_NAME_WITH_OF}|\w[\w'\u2019-]*|[,;:]")


def _forms(phrase: str) -> list[tuple[str, ...]]:
    verb, *rest = phrase.split()
    forms = [verb, f"{verb}s", f"{verb.removesuffix('e')}ing", f"{verb}ring"]
    return [(form, *rest) for form in (["has", *forms] if verb == "have" else forms)]


_OPENERS = {
    form: role
    for role, phrases in _FILE["openers"].items()
    for phrase in phrases
    for form in _forms(phrase)
}


def is_prose(text: str) -> bool:
    """Whether a text is written in sentences, and not as a dictionary's gloss."""
    return text[:1].isupper() and ". " in f"{text} "


def tokens(text: str) -> Words:
    """The words and marks of a text, without what is in brackets. Only names keep capitals."""
    words = _TOKEN.findall(re.sub(r"\([^()]*\)|\[[^][]*\]", " ", text))
    return [part for word in words for part in (respell(word) if word.islower() else [word])]


def skip(words: Words, skipped: Collection[str]) -> Words:
    return list(dropwhile(skipped.__contains__, words))


def skip_last(words: Words, skipped: Collection[str]) -> Words:
    return skip(words[::-1], skipped)[::-1]


def opener(words: Words) -> tuple[str, Words]:
    """The role of the opener that `words` start with, or "", and the words after it."""
    if len(words) > 2 and words[1] in CUES["fillers"] - {",", "and", "that", "which"}:
        role, rest = opener([words[0], *words[2:]])  # "feeds chiefly on"
        if role:
            return role, rest
    for size in (3, 2, 1):
        if role := _OPENERS.get(tuple(words[:size]), ""):
            return role, words[size:]
    return "", words
