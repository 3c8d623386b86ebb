"""Word a value whose relation names its kind ("habitat") or an aspect of a part ("wing colour")."""

import re

from kgzsl.sources.traits.model import Wording, trait
from kgzsl.sources.traits.modifiers import is_colour
from kgzsl.sources.traits.ontology import CUES, MODIFIERS
from kgzsl.sources.traits.phrases import possession, quality
from kgzsl.sources.traits.places import habitat, known_habitat, place
from kgzsl.sources.traits.values import are_adjectives, diet, typed
from kgzsl.sources.traits.words import base, is_adjective, is_noun

ASPECTS = ("Colour", "Size", "Shape", "Coat")
_SUFFIXES = {"Shape": "-shaped", "Colour": "-coloured"}
_MEASURED = re.compile(r"(\D+) \((\d+) - (\d+) (\w+)\)")
_COMPARED = re.compile(r"(\w+ than|about the same as) (\w+)")


def of_kind(kind: str, words: list[str]) -> Wording | None:
    """The trait of that kind which the value states, or None if it states none plainly."""
    if kind in ("Habitat", "Place"):
        return _home(kind, words)
    alone = typed(words)
    if kind == "BodyPart":
        return alone if alone.verb == "have" else possession(words)
    if kind == "Diet":
        names_eater = words[-1].endswith(("vore", "vores", "vorous"))
        return alone if alone.kind == "Diet" or names_eater else diet(words)
    text = " ".join(words)
    if measured := _MEASURED.fullmatch(text):
        size = typed(MODIFIERS.get(f"size: {measured[1]}", measured[1]).split())
        unit = {"in": "inches"}.get(measured[4], measured[4])
        return trait(kind, f"{size.complement} ({measured[2]} to {measured[3]} {unit})", [size])
    if any(map(str.isdigit, text)):
        return None
    if kind == "Colour" and alone.kind not in ("Colour", "Coat"):
        return trait(kind, f"{text} in colour")
    if kind == "Shape" and text.endswith("-like"):
        return trait(kind, f"{text} in shape")
    if kind == "Shape" and not are_adjectives(words) and is_noun(text):
        return trait(kind, f"{text}-shaped")
    return alone if alone.kind in (kind, "Diet") or are_adjectives(words) else None


def _home(kind: str, words: list[str]) -> Wording | None:
    text = " ".join(words)
    if are_adjectives(words) and (adjective := quality(words)).kind == "Habitat":
        return adjective
    return known_habitat(words) or place(text) or (habitat(words) if kind == "Habitat" else None)


def of_part(part: list[str], aspect: str, words: list[str]) -> Wording | None:
    """The colour, size, shape or pattern of a part: "black wings"."""
    text = MODIFIERS.get(f"{aspect}: {' '.join(words)}", " ".join(words))
    if part in (["primary"], ["main"]) and is_colour(words[-1]):
        return trait("Colour", f"mainly {text}", [quality(words)])
    if not is_noun(part[-1]) or any(map(str.isdigit, text)):
        return None
    part = " ".join(part).replace("under tail", "undertail").split()
    if compared := _COMPARED.fullmatch(text):
        how = compared[1].replace("the same", f"the same {aspect}")
        return trait("BodyPart", f"{possession(part).complement} {how} the {compared[2]}")
    # The value may repeat the part: "forked tail", "long-wings".
    described = re.sub(rf"[ -]{re.escape(base(part[-1], 'n'))}s?$", "", text).split()
    if len(described) == 1 and not is_adjective(described[0]):
        if CUES[aspect] not in _SUFFIXES:
            return None
        described[0] += _SUFFIXES[CUES[aspect]]
    return possession([*described, *part])
