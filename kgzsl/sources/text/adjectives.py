"""Decide which adjectives of a phrase hold for certain, and which traits they state."""

from collections.abc import Iterator
from itertools import groupby, takewhile

from kgzsl.sources.lexicon import open_wordnet
from kgzsl.sources.text.cues import CUES, Words, skip_last
from kgzsl.sources.traits.model import Wording
from kgzsl.sources.traits.modifiers import borne, is_colour, modifiers
from kgzsl.sources.traits.ontology import ADJECTIVES, LISTS
from kgzsl.sources.traits.phrases import quality
from kgzsl.sources.traits.places import known_habitat, place
from kgzsl.sources.traits.values import diet
from kgzsl.sources.traits.words import adjective_kind, base, is_noun


def certain(words: Words) -> Words:
    """The modifiers that no hedge, negation or alternative puts in doubt."""
    words = list(takewhile(lambda word: word not in CUES["doubts"] | {"no"}, words))
    words = [word for word in words if word == "and" or word not in CUES["fillers"]]
    choices = {word for at in range(len(words)) for word in _alternatives(words, at)}
    # In "red white or pale pink", all the colours are alternatives.
    kinds = {_sort(word) for word in choices} - {"Quality"}
    return [word for word in words if word not in choices and _sort(word) not in kinds]


def _alternatives(words: Words, at: int) -> Words:
    """The words that a link at this position offers a choice between, with the link."""
    around = words[max(at - 1, 0) : at + 2]
    divides = words[at] == "and" and len(CUES["rivals"] & {*around}) == 2  # "wild and domestic"
    if words[at] not in ("or", "to") and not divides:
        return []
    is_adverb = around[-1].endswith("ly") or around[-1] in LISTS["intensifiers"]
    return around + words[at + 2 : at + 2 + is_adverb]


def _sort(word: str) -> str:
    if word[0].isupper() or word in LISTS["directions"]:
        return "Place"
    return "Colour" if word in LISTS["shades"] else adjective_kind(word)


def stated(adjectives: Words, nouns: Words) -> Iterator[Wording]:
    """The traits that `adjectives` state of the class that `nouns` name."""
    words = certain(_hyphenate(adjectives[: _name_start(adjectives, nouns)]))
    for is_place, group in groupby(words, lambda word: _sort(word) == "Place"):
        run = list(group)
        if not is_place:
            yield from filter(None, map(_trait, modifiers(run)))
        else:
            name = skip_last(run, LISTS["directions"])
            tropics = known_habitat(["tropics"]) if run[-1] == "tropical" else None
            yield from filter(None, [place(" ".join(name)) if name else None, tropics])


def _name_start(adjectives: Words, nouns: Words) -> int:
    """Where a name such as "black bass" begins, whose colour or size may be untrue."""
    words = [*adjectives, *nouns]
    for start, word in enumerate(adjectives):
        if _sort(word) in ("Colour", "Size", "Shape") or word == "sandy":
            for end in range(start + 2, min(start + 3, len(words)) + 1):
                name = "_".join([*words[start : end - 1], base(words[end - 1], "n")])
                if end > len(adjectives) and open_wordnet().lemmas(name, "n"):
                    return start
    return len(adjectives)


def _hyphenate(words: Words) -> Words:
    """Read "white breasted" as "white-breasted", but not "small toothed" as "small-toothed"."""
    joined: Words = []
    for word in words:
        bound = joined and "-" not in word and borne(f"{joined[-1]}-{word}")
        if bound and (joined[-1] in ("long", "short") or is_colour(joined[-1])):
            joined[-1] += f"-{word}"
        else:
            joined.append(word)
    return joined


def _trait(unit: str) -> Wording | None:
    """The trait of one modifier, if it is of a sort that is safe to repeat out of context."""
    *adverbs, word = unit.split()
    food, _, last = word.rpartition("-")
    if adverbs and adverbs[0] not in LISTS["intensifiers"] | LISTS["shades"]:
        return None
    if word in CUES["tastes"] and not adverbs:
        return None
    if word == "freshwater":
        return known_habitat([word])
    if last == "eating" and is_noun(food) and food not in ("man", "non"):
        return diet([food])
    if word in ADJECTIVES or borne(word) or (is_colour(word) and last != "coloured"):
        return quality(unit.split())
    return None
