"""Type a value whose relation says little, by its parts of speech and its place in WordNet."""

from collections.abc import Sequence

from kgzsl.sources.traits.model import Wording, trait
from kgzsl.sources.traits.ontology import ANCHORS, LISTS
from kgzsl.sources.traits.phrases import is_part, possession, quality
from kgzsl.sources.traits.places import habitat, in_general, known_habitat, place
from kgzsl.sources.traits.words import (
    PARTS,
    base,
    before_preposition,
    is_a,
    is_adjective,
    is_mass,
    is_noun,
    part_of_speech,
    senses,
)

_BEINGS = {"animal.n.01", "person.n.01"}
_FUNCTION_WORDS = LISTS["prepositions"] | {"a", "an", "the", "and", "or", "mostly"}


def diet(words: Sequence[str]) -> Wording:
    """The trait of eating what the words name. Eating small fish is eating fish."""
    *before, head = core = before_preposition(words)
    whole = in_general([*before, base(head, "n"), *words[len(core) :]] if is_noun(head) else words)
    plain = len(words) == 2 and part_of_speech(words[0]) == "a" and not senses(" ".join(words), "n")
    return trait("Diet", whole, [diet(words[1:])] if plain else [])


def made_of(words: Sequence[str]) -> Wording:
    return trait("Quality", " ".join(words), verb="are made of")


def action(words: Sequence[str]) -> Wording:
    """The trait of doing something: "walks", "lays eggs", "swims in rivers"."""
    verb, *rest = words
    verb = base(verb, "v")
    if len(rest) > 1 and rest[0] in LISTS["prepositions"]:
        verb += f" {rest.pop(0)}"
    return trait("Behaviour", " ".join(rest), verb=verb)


def associated(words: Sequence[str]) -> Wording:
    """What stays true when nothing is known of a value."""
    text = " ".join(words)
    if not all(part_of_speech(word) or word in _FUNCTION_WORDS for word in words):
        return trait("Quality", f"the attribute “{text}”", verb="have")
    is_thing = is_a(words[-1], {"physical_entity.n.01"}) and not words[-1].endswith("ing")
    return trait("Quality", in_general(words) if is_thing else text, verb="are associated with")


def are_adjectives(words: Sequence[str]) -> bool:
    links = {"and", "or"}
    return (
        part_of_speech(words[-1]) == "a"
        and words[0] not in links
        and all(word in links or is_adjective(word) or senses(word, "r") for word in words)
    )


def _is_action(word: str) -> bool:
    """Whether a word alone says what something does: "walks", "flying", but not "sail"."""
    verb = base(word, "v")
    if word.endswith("ed"):
        return False
    is_verb = part_of_speech(word) == "v" and not word.endswith("ing")
    return verb in LISTS["motions"] or (is_verb and (verb != word or not is_noun(word)))


def typed(words: Sequence[str], verb: str = "") -> Wording:
    """The trait that a value states alone, or after the loose `verb` "has" or "is"."""
    text, last = " ".join(words), words[-1]
    stem = base(last, "n")
    if stem not in PARTS and (found := place(text)):
        return found
    if len(words) == 1 and _is_action(last):
        return action(words)
    if are_adjectives(words) and not (last in LISTS["materials"] or last == "light"):
        return quality(words)
    if text in LISTS["materials"]:
        return made_of(words)
    home = known_habitat(words) if stem not in PARTS else None
    return _clause(words) or home or _thing(words, verb)


def _clause(words: Sequence[str]) -> Wording | None:
    """The trait of a phrase that does not end in its head: "lays eggs", "active at night"."""
    first, *rest = words
    if not rest or base(first, "n") in PARTS:
        return None
    if rest[0] in LISTS["prepositions"] and part_of_speech(first) == "a":
        with_part = rest[0] == "with" and len(rest) > 1 and is_part(rest[-1])
        tail = f"with {possession(rest[1:]).complement}" if with_part else " ".join(rest)
        return trait("Quality", f"{first} {tail}")
    if first in ("can", "cannot"):
        return action(rest) if first == "can" else trait("Behaviour", " ".join(rest), verb=first)
    inflected = first.endswith("s") and base(first, "v") != first
    plain = part_of_speech(first) == "v" and base(first, "v") == first and not is_adjective(first)
    if inflected or (plain and not is_part(words[-1]) and not senses(" ".join(words), "n")):
        return action(words)
    return None


def _thing(words: Sequence[str], verb: str) -> Wording:
    head = base(before_preposition(words)[-1], "n")
    if head in PARTS:
        return possession(words)
    if is_a(head, _BEINGS) and verb != "has":
        return trait("Quality", in_general(words))
    if is_part(head):
        return possession(words)
    if is_a(head, ANCHORS["Habitat"]) and verb != "has" and not is_mass(head):
        return habitat(words)
    if is_a(head, {"artifact.n.01"}) and not head.endswith("ing"):
        return trait("Quality", in_general(words)) if verb == "is" else possession(words)
    return possession(words) if verb == "has" and is_noun(head) else associated(words)
