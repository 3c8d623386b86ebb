"""Read a clause from the left for as long as it is plainly about the class.

Only known openers lead on. At any other word ("resembling", "developed in", "whose prey") the
reading stops, so nothing is taken from a phrase about something else.
"""

from collections.abc import Iterator

from kgzsl.sources.text.adjectives import stated
from kgzsl.sources.text.cues import CUES, LINKS, Words, opener, skip
from kgzsl.sources.text.lists import read_foods, read_parts, read_places
from kgzsl.sources.text.nounphrase import NounPhrase, is_living, noun_phrase
from kgzsl.sources.traits.model import Wording
from kgzsl.sources.traits.ontology import LISTS

_FINITE = {"is", "are", "was", "were", "has", "have"}


def definition(words: Words) -> Iterator[Wording]:
    """The traits of a phrase that says what the class is: "small cat of Africa with long legs"."""
    if words[:2] in (["any", "of"], ["either", "of"], ["one", "of"]):
        words = words[2:]
    phrase = noun_phrase(words)
    if not phrase.nouns or opener(skip(words, CUES["fillers"]))[0]:
        yield from remark(words)
        return
    if _FINITE & {*phrase.rest[:1]} or CUES["negations"] & {*phrase.adjectives[:1]}:
        return  # a sentence about something else, or a denial
    traits = [] if phrase.head in CUES["taxa"] else [*stated(phrase.adjectives, phrase.nouns)]
    traits += definition(phrase.rest[1:]) if _names_again(phrase) else continuation(phrase.rest)
    # A breed's country is its origin, not its range.
    yield from (t for t in traits if not (t.kind == "Place" and phrase.head.startswith("breed")))


def _names_again(phrase: NounPhrase) -> bool:
    """Whether the phrase goes on to name the same things: "breed of small ponies"."""
    if phrase.head not in CUES["sorts"] | CUES["taxa"] or phrase.rest[:1] != ["of"]:
        return False
    head = noun_phrase(phrase.rest[1:]).head
    wider = phrase.rest[1:2] == ["the"] or head in CUES["taxa"]
    return not wider and head.islower() and (is_living(head) or head in CUES["sorts"])


def remark(words: Words) -> Iterator[Wording]:
    """The traits of a clause without a subject: "nocturnal", "feeds on fish", "Asia"."""
    words = skip(words, CUES["fillers"])
    if opener(words)[0]:
        yield from continuation(words)
    elif all(word[0].isupper() or word in LISTS["directions"] | LINKS for word in words):
        yield from read_places(words, at_home=False).traits
    elif _is_adjectives_alone(phrase := noun_phrase(words)) and not CUES["limits"] & {*words}:
        yield from stated(phrase.adjectives, [])
        yield from continuation(phrase.rest)


def _is_adjectives_alone(phrase: NounPhrase) -> bool:
    """True of "brown with spots", but not of "brown above" or "eating small insects"."""
    if phrase.nouns or any(w.endswith("ing") and "-" not in w for w in phrase.adjectives):
        return False
    return {*phrase.rest[:1]} <= {"with", "having"} or phrase.adjectives[-1:] in (["and"], [","])


def continuation(words: Words) -> Iterator[Wording]:
    """The traits of the phrases that follow the class's name, one opener after another."""
    while words := skip(_after_taxon(skip(words, CUES["fillers"])), CUES["fillers"]):
        role, rest = opener(words)
        if not role or (words[0] != "of" and CUES["limits"] & {*rest}):
            return
        if role == "parts":
            reading = read_parts(rest)
        elif role == "food":
            reading = read_foods(rest)
        else:
            reading = read_places(rest, at_home=role == "home")
        yield from reading.traits
        words = reading.rest


def _after_taxon(words: Words) -> Words:
    """Pass over "of the genus Equus"."""
    rank = skip(words, {"of", "in", "the", "belonging", "to", "constituting"})
    if rank == words or len(rank) < 2 or rank[0] not in CUES["taxa"] or not rank[1][0].isupper():
        return words
    return skip(rank[1:], {"and", "or", *(word for word in rank if word[0].isupper())})
