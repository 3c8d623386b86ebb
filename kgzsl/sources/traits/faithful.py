"""Accept an English reading of a user's attribute only where it adds and loses nothing."""

import re
from dataclasses import replace

from kgzsl.sources.traits.model import Wording
from kgzsl.sources.traits.ontology import CUES, LISTS
from kgzsl.sources.traits.relations import read, split
from kgzsl.sources.traits.words import (
    ARTICLES,
    base,
    inflector,
    is_noun,
    part_of_speech,
    respell,
    with_article,
)

# Signs, accents, codes such as M6, and abbreviations such as LED or the A of "grade A" are not.
_WORD = r"(?:[A-Z]?[a-z]+|[A-Z]{4,}|0|[1-9][0-9]*)"
_PLAIN = re.compile(rf"{_WORD}(?:[ _-]{_WORD})*")
_PLAIN_RELATION = re.compile(r"[A-Za-z _-]*")
# Words that a wording may drop, since its verb says the same.
_GRAMMAR = {"a", "an", "the", "does", "do", "can", "from"}.union(
    LISTS["loose"], LISTS["negations"], *(cue.split() for cue in CUES)
)
# The verbs that reading supplies for a bare noun: "garden" need not mean living in gardens.
_SUPPLIED = re.compile(r"\b(live|found|eat)\b")
_SUPPLYING = [cue for cue, kind in CUES.items() if kind in ("Habitat", "Place", "Diet")]


def faithful_reading(value: str, relation: str) -> Wording | None:
    """The shared wording of an attribute, or None where that would be a guess."""
    if not (_PLAIN.fullmatch(value) and _PLAIN_RELATION.fullmatch(relation)):
        return None
    words, link = split(value), split(relation)
    reading = read(words, link)
    if not reading or "“" in reading.complement or reading.verb == "are associated with":
        return None
    if " and " in reading.complement and "and" not in words:  # "solar powered" is one quality
        return None
    text = " ".join(["", *link, *words, ""])
    stated = _SUPPLIED.search(text) or any(f" {cue} " in text for cue in _SUPPLYING)
    if _SUPPLIED.search(reading.verb) and not stated:
        return None
    if link and value.isdecimal() and reading.verb != "have":  # the column "ports" is no verb
        return None
    return None if not reading.complement and _may_be_noun(words, link) else reading


def in_own_words(reading: Wording, value: str, relation: str) -> Wording | None:
    """A reading in the user's spelling, or None if it lacks one of the value's words."""
    complement = reading.complement
    typed = re.split(r"[ _]", value)
    for word in [*typed, *re.split(r"[ _]", relation)]:
        if word and (shared := _shared_spelling(word, complement)):
            complement = re.sub(rf"\b{re.escape(shared)}\b", _shown(word), complement, count=1)
    article, _, rest = complement.partition(" ")
    if complement != reading.complement and article in ARTICLES:
        complement = with_article(rest)
    wording = replace(reading, complement=complement)
    roots = {root for word in _parts(str(wording)) for root in _roots(word)}
    kept = (word in _GRAMMAR or _is_among(word, roots) for word in _parts(value))
    return wording if all(kept) else None


def _may_be_noun(words: list[str], link: list[str]) -> bool:
    """Whether a word that was read as a verb may name a thing: "handles", "bark"."""
    if link or len(words) > 1 or not is_noun(word := words[0]):
        return False
    return base(word, "v") not in LISTS["motions"] or part_of_speech(word) == "n"


def _shared_spelling(word: str, complement: str) -> str:
    """How the shared wording spells a typed word, or "" if that leaves nothing to restore."""
    if word.isdecimal():
        is_spelt_out = word not in complement and len(word) < 3
        return inflector().number_to_words(word) if is_spelt_out else ""
    shared = " ".join(respell(word.lower()))
    return "" if shared == _shown(word) else shared


def _shown(word: str) -> str:
    """A name keeps its capitals, and a common word loses them."""
    return word.lower() if part_of_speech(word.lower()) else word


def _parts(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _roots(word: str) -> set[str]:
    return {word, base(word, "n"), base(word, "v")}


def _is_among(word: str, roots: set[str]) -> bool:
    """Whether a word is a form of one of the roots, as "legged" is of "leg"."""
    bare = {word.removesuffix("ed"), word.removesuffix("d"), re.sub(r"(.)\1ed$", r"\1", word)}
    return not roots.isdisjoint(_roots(word) | bare)
