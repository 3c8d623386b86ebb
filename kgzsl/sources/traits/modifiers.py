"""Group the adjectives of a phrase, and say what each group entails."""

import re
from collections.abc import Sequence
from itertools import pairwise

from kgzsl.sources.traits.ontology import ADJECTIVES, BEARING, LISTS, SYNONYMS
from kgzsl.sources.traits.plurals import plural
from kgzsl.sources.traits.words import PARTS, adjective_kind, is_adjective, part_of_speech, senses

_ORDER = {word: rank for rank, word in enumerate(ADJECTIVES)}


def is_colour(word: str) -> bool:
    return adjective_kind(word) == "Colour"


def modifiers(words: Sequence[str]) -> list[str]:
    """Group adjectives into units, each in its one wording.

    >>> modifiers("very long pale-grey and silky".split()), modifiers("white and black".split())
    (['very long', 'pale grey', 'silky'], ['black-and-white'])
    """
    units: list[str] = []
    for at, (before, word) in enumerate(pairwise(["", *words])):
        if word == "and":
            continue
        first, _, rest = word.partition("-")
        spelt = f"{first} {rest}" if first in LISTS["shades"] and is_colour(rest) else word
        if units and (joint := _joint(units[-1], before, word, listing="and" in words[at:])):
            units[-1] += joint + spelt
        else:
            units.append(spelt)
    return [_colour_list(unit) for unit in units]


def _joint(unit: str, before: str, word: str, listing: bool) -> str:
    """What ties a word to the unit before it, or "" if it starts a new one."""
    if "or" in (word, before) or _is_adverb(before):
        return " "
    last = unit.split()[-1].rpartition("-and-")[2]
    if last in LISTS["shades"]:
        if before == "and":
            return " and "
        return " " if is_colour(word) else ""
    if not (is_colour(last) and is_colour(word)):
        return ""
    # WordNet writes lists without commas: "white black and grey".
    if before == "and" or (listing and not before.endswith("ish")):
        return "-and-"
    return "" if "-" in before + word else "-"


def _is_adverb(word: str) -> bool:
    return word in LISTS["intensifiers"] or (bool(senses(word, "r")) and not is_adjective(word))


def _colour_list(unit: str) -> str:
    colours = unit.split("-and-")
    if len(colours) == 1 or not is_colour(colours[-1].split()[-1]):
        return unit
    *others, last = sorted(colours, key=lambda colour: _ORDER.get(colour, len(_ORDER)))
    is_plain = len(others) == 1 and (others[0] + last).isalpha()
    return f"{others[0]}-and-{last}" if is_plain else f"{', '.join(others)} and {last}"


def weaker(unit: str) -> str | None:
    """What a modifier entails: "very long" is "long", and "reddish-brown" is "brown"."""
    if {"and", "or"} & {*unit.replace("-", " ").split()}:
        return None
    first, _, rest = unit.partition(" ")
    if rest:
        return rest if first in LISTS["intensifiers"] | LISTS["shades"] else None
    first, _, last = unit.rpartition("-")
    blend = ADJECTIVES.get(last) == "Colour" and first.endswith(("ish", "y"))
    return last if first and (blend or last in ("spotted", "striped")) else None


def borne(unit: str) -> list[str] | None:
    """The noun phrase in an adjective: "long leg" in "long-legged", "spot" in "spotted"."""
    if unit in BEARING:
        return BEARING[unit].split()
    first, _, last = unit.rpartition("-")
    if not last.endswith("ed") or first in LISTS["numbers"] | LISTS["figurative"]:
        return None
    undoubled = re.sub(r"(.)\1ed$", r"\1", last)
    stems = [last[:-2], last[:-1], undoubled, last.replace("ied", "y"), last.replace("ved", "f")]
    part = next((stem for stem in stems if stem in PARTS), None)
    if not part or part_of_speech(first) != "a":
        return None
    return [SYNONYMS.get(first, first), plural(part) if part in LISTS["either"] else part]
