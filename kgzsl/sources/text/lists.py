"""Read the lists that follow an opener: of parts, of places and habitats, or of foods."""

from collections.abc import Callable
from dataclasses import dataclass

from kgzsl.sources.text.adjectives import certain
from kgzsl.sources.text.cues import BOUNDARIES, CUES, LINKS, Words, opener, skip, skip_last
from kgzsl.sources.text.nounphrase import is_participle
from kgzsl.sources.traits.model import Wording
from kgzsl.sources.traits.ontology import ADJECTIVES, HABITATS, LISTS
from kgzsl.sources.traits.phrases import possession
from kgzsl.sources.traits.places import known_habitat, place
from kgzsl.sources.traits.values import diet
from kgzsl.sources.traits.words import PARTS, base, is_a, is_adjective, part_of_speech, senses

_PADDING = CUES["determiners"] | CUES["fillers"]
# "Legs shorter than", "wings reduced" and "the head of a lion" are no plain parts.
_QUALIFIERS = {"than", "is", "are", "of a", "of an", "only", "not"} | LISTS["privatives"]
_FOODS = {"animal.n.01", "plant.n.02", "plant_part.n.01", "food.n.02", "fungus.n.01"}
_ORGANS = {"external_body_part.n.01", "plant_organ.n.01", "horny_structure.n.01", "process.n.05"}


@dataclass(frozen=True)
class ParsedList:
    """The traits of a list, and the words after it. None are left if the subject may change."""

    traits: list[Wording]
    rest: Words


def _split(words: Words, ends_item: Callable[[str], bool]) -> tuple[list[Words], Words]:
    """Cut off the noun phrases of one list. Alternatives hold for no one, so they give none."""
    items: list[Words] = [[]]
    for at, word in enumerate(words):
        item = items[-1]
        whole = bool(item) and ends_item(item[-1])
        if word == "of" and item and _only_measures(item[-1], words[at + 1 : at + 2]):
            item[:] = [word for word in item if word in CUES["doubts"] - {"most"}]
        elif word == "to" and item and not whole:
            item.append(word)
        elif word in BOUNDARIES or (whole and _starts_clause(words[at:])):
            return [item for item in items if item], words[at:]
        elif word == "or" and (whole or not item):
            return [], []
        elif whole and word in LINKS:
            items.append([])
        elif item or word not in LINKS:
            item.append(word)
    return [item for item in items if item], []


def _only_measures(noun: str, following: Words) -> bool:
    """True of "rows of teeth" and "parts of Asia", but not of "flat heads of the West Indies"."""
    counts = all(word.islower() and word != "the" for word in following)
    return noun in CUES["areas"] or (noun in CUES["bundles"] and counts)


def _starts_clause(words: Words) -> bool:
    is_new = (is_participle(words[0]) and words[0] not in PARTS) or words[0] in CUES["doubts"]
    return is_new or bool(opener(skip(words, CUES["fillers"]))[0])


def _is_noun(word: str) -> bool:
    if base(word, "n") in PARTS or word in LISTS["mass"] - {"light"}:
        return True
    is_content = word not in CUES["determiners"] and not is_adjective(word)
    return is_content and part_of_speech(word) in ("n", "v")


def read_parts(words: Words) -> ParsedList:
    items, rest = _split(words, _is_noun)
    qualified = {*rest[:1], " ".join(rest[:2])} & _QUALIFIERS
    traits: list[Wording] = []
    for item in items[:-1] if qualified else items:
        if CUES["negations"] & {*item} or item[0] in CUES["doubts"]:
            return ParsedList(traits, [])
        traits += filter(None, [_part(item)])
    # What a coat has, its wearer has; what a leaf or a tail has, only that part has.
    last = items[-1][-1] if items else ""
    on_topic = last in CUES["wholes"] if rest[:1] == ["with"] else _is_organ(last)
    return ParsedList(traits, rest if on_topic else [])


def _is_organ(noun: str) -> bool:
    return base(noun, "n") in PARTS | LISTS["senses"] or is_a(base(noun, "n"), _ORGANS)


def _part(item: Words) -> Wording | None:
    *before, noun = skip(item, _PADDING) or item
    stem, kept = base(noun, "n"), _description(before)
    if not _is_organ(noun) or (LISTS["privatives"] | CUES["doubts"]) & ({*before} - {*kept}):
        return None
    if stem in CUES["counted"] and item[0] in LISTS["numbers"] - {"some", "few", "one"}:
        kept = [item[0], *kept]
    undescribed = {*kept} <= LISTS["positions"] and stem in CUES["ordinary"]
    if undescribed or (not kept and stem in LISTS["bland"] | LISTS["senses"]):
        return None
    return possession(["a"] * (noun == stem) + [*kept, noun])


def _description(before: Words) -> Words:
    """Those of the words before a part that can be repeated of it."""
    kept = certain([word for word in before if word not in LISTS["numbers"]])
    if not all(map(_describes_part, kept)):
        return []
    if before and before[-1] not in kept:  # what is left may qualify a word that was dropped
        kept = [word for word in kept if word in ADJECTIVES and before[-1] not in PARTS]
    if "and" in kept[1:] and kept[kept.index("and") - 1] in LISTS["positions"] | PARTS:
        kept = kept[kept.index("and") + 1 :]  # "pectoral and pelvic fins"
    return skip_last(kept, {"and"} | LISTS["intensifiers"])


def _describes_part(word: str) -> bool:
    if word in LISTS["positions"] | LISTS["intensifiers"] | PARTS or word == "and":
        return True
    if not (word.replace("-", "").isalpha() and word.islower()) or word in CUES["determiners"]:
        return False
    comparative = word.endswith(("er", "est")) and base(word, "a") != word
    is_adverb = word.endswith("ly") and bool(senses(word, "r"))
    return not comparative and (is_adjective(word) or is_adverb)


def _ends_place(word: str) -> bool:
    is_listed = word in LISTS["directions"] or base(word, "n") in HABITATS
    return word not in CUES["settings"] and (word[0].isupper() or is_listed or _is_noun(word))


def read_places(words: Words, at_home: bool) -> ParsedList:
    """`at_home` says that the opener is a verb of living, so that trees count as a habitat."""
    items, rest = _split(words, _ends_place)
    traits: list[Wording] = []
    for item in filter(None, (skip(item, _PADDING) for item in items)):
        if CUES["doubts"] & {*item} or "or" in item:
            return ParsedList(traits, [])
        if item in (["North"], ["South"], ["Central"]) and items[-1][-1] == "America":
            item = [*item, "America"]
        harmless = item[-1] in CUES["edges"] | CUES["areas"] | LISTS["directions"]
        if found := _place(item) or _habitat(item, at_home):
            traits.append(found)
        elif not (harmless or item[-1][0].isupper()):
            return ParsedList(traits, [])
    return ParsedList(traits, ["of", *rest[1:]] if rest[:1] == ["in"] else rest)


def _place(item: Words) -> Wording | None:
    words = skip_last(item, CUES["areas"] | {"waters"})
    if not words or not (words[-1][0].isupper() or words[-1] == "hemisphere"):
        return None
    name = skip(words, {word for word in words[:-1] if word.islower()})
    before = words[: -len(name)]
    directed = LISTS["directions"] & {*before[-1:]} and place(" ".join([before[-1], *name]))
    return directed or place(" ".join(name))


def _habitat(item: Words, at_home: bool) -> Wording | None:
    stem = base(item[-1], "n")
    size = 2 if " ".join([*item[-2:-1], stem]) in HABITATS else 1
    before = item[:-size]
    if stem in CUES["hosts"] and (before or not at_home):
        return None
    if stem in CUES["edges"] and any(word[0].isupper() for word in before):
        return None  # fish "of the Atlantic coast" do not live on it
    return known_habitat([*CUES["settings"] & {*before[-1:]}, *item[-size:]])


def read_foods(words: Words) -> ParsedList:
    items, rest = _split(words, _is_noun)
    traits = []
    for item in items:
        *before, noun = skip(item, _PADDING) or item
        stem = base(noun, "n")
        # A singular count noun may be a verb: "feed on insects and fly south".
        is_general = noun != stem or stem in LISTS["mass"]
        is_food = stem in LISTS["foods"] or (is_general and is_a(stem, _FOODS))
        if not is_food or CUES["doubts"] & {*before}:
            break
        if before[-1:] == ["small"] or senses(" ".join([*before[-1:], stem]), "n"):
            traits.append(diet([*before[-1:], noun]))
        elif all(map(is_adjective, before)):
            traits.append(diet([noun]))
    return ParsedList(traits, rest if rest[:1] in (["and"], [","]) else [])
