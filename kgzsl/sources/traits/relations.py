"""Read the words of an attribute as English, in the light of its relation."""

import re

from kgzsl.sources.traits.aspects import ASPECTS, of_kind, of_part
from kgzsl.sources.traits.model import Wording, trait
from kgzsl.sources.traits.ontology import CUES, LISTS
from kgzsl.sources.traits.phrases import is_part, possession
from kgzsl.sources.traits.places import in_general
from kgzsl.sources.traits.values import action, are_adjectives, made_of, typed
from kgzsl.sources.traits.words import ARTICLES, base, is_noun, is_number, part_of_speech, respell

_COPULAS = {"has": "has", "have": "has", "is": "is", "are": "is"}
_BARE_VERBS = {"eat", "eats", "inhabit", "inhabits"}
_MATERIAL = {"made of", "made from"}
ANSWERS = {"yes": True, "true": True, "no": False, "false": False, "none": False}


def split(text: str) -> list[str]:
    """The words of a text or an identifier, in lower case and in their one spelling."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_+,]", " ", text).replace("/", " or ")
    return [word for word in respell(spaced.lower()) if word == "-" or re.search(r"\w", word)]


def read(words: list[str], link: list[str]) -> Wording | None:
    """What the words of a value say under those of its relation, or None if that is unclear."""
    return _read(words[1:] if len(words) > 1 and words[0] in ("some", "the") else words, link)


def without_copula(link: list[str]) -> tuple[str, list[str]]:
    """The "has" or "is" that a relation starts with, and the rest of it."""
    verb = _COPULAS.get(link[0].lower(), "") if link else ""
    return verb, link[bool(verb) :]


def _read(words: list[str], link: list[str]) -> Wording | None:
    if LISTS["negations"] & {*link[:2], *words[:-1][:1]}:
        return _denial(words, link)
    verb, link = without_copula(link)
    name = " ".join(link)
    if {*link} <= LISTS["loose"] or (verb and name in ARTICLES):
        return _statement(words) or typed(words, verb)
    if name in LISTS["classifiers"]:
        return typed(words, "is")
    if name in _MATERIAL or name == "material":
        return made_of(words)
    if name in CUES:
        return of_kind(CUES[name], words)
    if CUES.get(link[-1]) in ASPECTS:
        return of_part(link[:-1], link[-1], words)
    part = name.removeprefix("number of ").split()
    if is_part(part[-1]) and (are_adjectives(words) or is_number(words[-1])):
        return possession([*words, *part])
    return _with_verb(words, link, verb)


def _statement(words: list[str]) -> Wording | None:
    """Read a value that holds its own relation: "eats grass", "has a mane"."""
    for size in range(min(3, len(words) - 1), 0, -1):
        link = words[:size]
        name = " ".join(without_copula(link)[1])
        # Only a cue that is a verb, for "range finder" and "food bowl" are no statements.
        is_verb = name in CUES and (link[-1] in LISTS["prepositions"] or link[0] in _BARE_VERBS)
        if not name or is_verb or name in _MATERIAL:
            return _read(words[size:], link)
    return None


def _denial(words: list[str], link: list[str]) -> Wording | None:
    """The opposite of the trait that is left without the negation. It implies nothing."""
    if words[0] in LISTS["negations"] and len(words) > 1:
        if LISTS["negations"] & {*link}:
            return None
        words = words[1:]
    link = [word for word in link if word not in {"does", "do", *LISTS["negations"]}]
    stated = _read(words, link)
    if not stated:
        return None
    if stated.verb == "have":
        return trait(stated.kind, f"no {stated.label}", verb="have")
    first, *rest = stated.verb.split()
    denied = ["are", "not", *rest] if first == "are" else ["do", "not", first, *rest]
    return trait(stated.kind, stated.complement, verb=" ".join(denied))


def _with_verb(words: list[str], link: list[str], copula: str) -> Wording | None:
    """Word a relation that is a verb phrase: "used for", "can", "hunts"."""
    first, *rest = link
    thing = " ".join(words) if words[-1].endswith("ing") else in_general(words)
    stem = base(first, "v")
    conjugated = first.endswith("s") and stem != first
    participle = first.endswith(("ed", "en")) and stem != first
    if link[-1] in LISTS["prepositions"] and (
        copula == "is" or participle or part_of_speech(first) == "a"
    ):
        return trait("Quality", thing, verb=" ".join(["are", *link]))
    if first == "can":
        return action([*rest, *words])
    likely = part_of_speech(first) == "v" and (conjugated or stem == first)
    is_verb = (likely or (conjugated and rest)) and {*rest} <= LISTS["prepositions"]
    if is_verb and not copula and is_noun(words[-1]):
        return trait("Behaviour", thing, verb=" ".join([stem, *rest]))
    return None


def quoted(relation: str, value: str) -> Wording:
    """Wording that is true of any relation and value."""
    name = " ".join(without_copula(relation.split())[1])
    if name in ARTICLES:  # "is a" names no kind of value
        name, value = "", f"{relation}: {value}"
    return trait("Quality", f"the {name or 'attribute'} “{value}”", verb="have")
