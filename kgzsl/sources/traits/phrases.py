"""Word what something has ("a long neck") and what it is like ("nocturnal")."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from kgzsl.sources.traits.model import Wording, trait
from kgzsl.sources.traits.modifiers import borne, modifiers, weaker
from kgzsl.sources.traits.ontology import ANCHORS, LISTS
from kgzsl.sources.traits.plurals import plural
from kgzsl.sources.traits.words import (
    ARTICLES,
    PARTS,
    adjective_kind,
    base,
    before_preposition,
    inflector,
    is_a,
    is_adjective,
    is_mass,
    is_number,
    with_article,
)


def is_part(noun: str) -> bool:
    stem = base(noun, "n")
    return (
        stem in PARTS
        or is_a(stem, ANCHORS["BodyPart"] | ANCHORS["Coat"], among=2)
        or stem in LISTS["senses"]
    )


def quality(words: Sequence[str]) -> Wording:
    """The trait that one or more adjectives state."""
    units = modifiers(words)
    if len(units) > 1:
        return trait("Quality", " and ".join(units), [quality(unit.split()) for unit in units])
    (unit,) = units
    if part := borne(unit):
        return possession(part)
    implied = [quality(plainer.split())] if (plainer := weaker(unit)) else []
    return trait(adjective_kind(unit.split()[-1]), unit, implied, verb="are")


def possession(words: Sequence[str]) -> Wording:
    """The trait of having what a noun phrase names.

    Parts that come in numbers turn plural, unless the phrase starts with "a".
    """
    phrase = before_preposition(words)
    if rest := words[len(phrase) :]:
        core = possession(phrase)
        return trait(core.kind, f"{core.complement} {_locate(rest)}", [core], verb="have")
    for at, word in enumerate(phrase[1:-1], 1):
        if word == "and" and base(phrase[at - 1], "n") in PARTS:  # "bare hands and feet"
            both = [possession(phrase[:at]), possession(phrase[at + 1 :])]
            return trait(both[0].kind, " and ".join(t.complement for t in both), both, "have")
    one = len(phrase) > 1 and phrase[0] in ARTICLES
    *before, noun = phrase[one:]
    one = one or (bool(before) and noun in LISTS["either"])
    # Nouns and positions next to the head belong to it: "hind legs", "wing tips".
    compound = list(takewhile(_belongs_to_head, reversed(before)))[::-1]
    return _having(modifiers(before[: len(before) - len(compound)]), compound, noun, one)


def _belongs_to_head(word: str) -> bool:
    described = is_adjective(word) and word not in PARTS
    return word in LISTS["positions"] or not (
        described or is_number(word) or word in ("and", "or", "no")
    )


def _locate(words: Sequence[str]) -> str:
    """Put the article into "on tail", and make "with spot" plural."""
    preposition, *rest = words
    if rest and base(rest[-1], "n") in PARTS and rest[0] not in {"the", "its", "their", *ARTICLES}:
        if preposition == "with":
            return f"with {possession(rest).complement}"
        return " ".join([preposition, "the", *rest])
    return " ".join(words)


def _having(units: list[str], compound: list[str], noun: str, one: bool) -> Wording:
    stem = base(noun, "n")
    units = [
        inflector().number_to_words(unit) if unit.isdecimal() and len(unit) < 3 else unit
        for unit in units
    ]
    counted = bool(units) and is_number(units[0])
    if counted:
        head, article = stem if units[0] == "one" else plural(stem), False
    elif stem != noun and (compound or stem not in PARTS):
        head, article = noun, False
    elif stem in LISTS["plural"] and not one:
        head, article = plural(stem), False
    else:
        head, article = stem, not is_mass(stem) and units[:1] != ["no"]
    text = " ".join([*units, *compound, head])
    kind = "Coat" if stem in LISTS["coat"] else "BodyPart" if is_part(stem) else "Quality"
    implied = () if LISTS["privatives"] & {*units} else _implied(units, compound, head, one)
    return trait(kind, with_article(text) if article else text, implied, verb="have")


def _implied(units: list[str], compound: list[str], head: str, one: bool) -> Iterator[Wording]:
    if len(units) > 1:
        # Two black spots need not be the only two spots.
        described = [unit for unit in units if not is_number(unit)]
        yield from (_having([unit], compound, head, one) for unit in described)
    elif units:
        if plainer := weaker(units[0]):
            yield _having([plainer], compound, head, one)
        if units[0] in ("spotted", "striped"):
            yield quality(units)
        if base(head, "n") not in LISTS["bland"] and is_part(head):
            yield _having([], compound, head, one)
