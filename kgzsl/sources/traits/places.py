"""Word where something lives: a named place, or a kind of habitat."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from kgzsl.sources.lexicon import open_wordnet
from kgzsl.sources.traits.model import Wording, trait
from kgzsl.sources.traits.ontology import ANCHORS, HABITATS, LISTS, PLACE_NAMES, PLACES
from kgzsl.sources.traits.plurals import plural
from kgzsl.sources.traits.words import (
    ARTICLES,
    base,
    before_preposition,
    is_mass,
    is_noun,
    is_number,
    lineage,
)

_LISTED = {name.removeprefix("the ").lower(): name for name in PLACES} | {
    alias.lower(): name for alias, name in PLACE_NAMES.items()
}


@cache
def place(name: str) -> Wording | None:
    """The range that a place's name or adjective states, if the place is known.

    >>> str(place("southern African"))
    'are found in southern Africa'
    """
    name = name.lower().removeprefix("the ")
    if listed := _LISTED.get(name):
        return trait("Place", listed, filter(None, map(place, PLACES[listed])))
    direction, _, rest = name.partition(" ")
    # WordNet would turn "southwestern United States" into "Southwest".
    if (
        not direction.endswith("ern")
        and name not in LISTS["directions"]
        and (lemma := _lemma(name))
    ):
        return _named(lemma)
    if direction in LISTS["directions"] and (whole := place(rest)):
        if direction in ("north", "south", "east", "west"):
            if not (rest in _LISTED or whole.complement.startswith("the ")):
                return None  # South Georgia is no part of Georgia
            direction += "ern"
        if whole.complement == "the New World" and "americ" in rest:
            return trait("Place", f"{direction} America", [whole])
        article = "the " if whole.complement.startswith("the ") else ""
        part = f"{article}{direction} {whole.complement.removeprefix('the ')}"
        return trait("Place", part, [whole])
    return None


def _lemma(name: str) -> Any:
    """The place that is a name's usual sense, or that an adjective pertains to."""
    lexicon, key = open_wordnet(), name.replace(" ", "_")
    nouns = lexicon.lemmas(key, "n")
    states = [noun for noun in nouns[:3] if "american_state.n.01" in lineage(noun.synset())]
    adjectives = [lemma for lemma in lexicon.lemmas(key, "a") if lemma.name()[0].isupper()]
    for lemma in [*states, *nouns[:1], *(noun for a in adjectives for noun in a.pertainyms())]:
        if lemma.synset().instance_hypernyms() and lineage(lemma.synset()) & ANCHORS["Place"]:
            return lemma
    return None


def _named(lemma: Any) -> Wording | None:
    synset = lemma.synset()
    above = lineage(synset)
    # One name for "Atlantic" and "Atlantic Ocean", but "Sri Lanka" does not become "Ceylon".
    names = [n for n in synset.lemma_names() if n in lemma.name() or lemma.name() in n]
    name = (max(names, key=len) if "lake.n.01" in above else names[0]).replace("_", " ")
    if name.lower() in _LISTED:
        return place(name)
    is_water = "body_of_water.n.01" in above and not name.startswith("Lake")
    is_group = name.endswith("s") and above & {"range.n.04", "archipelago.n.01"}
    the = is_water or is_group or "desert.n.01" in above or LISTS["the"] & {*name.split()}
    return trait("Place", f"the {name}" if the else name, _regions(synset))


def _regions(synset: Any) -> Iterator[Wording]:
    """The country or continent that a place lies in, unless it straddles several."""
    if synset.lemma_names()[0] in LISTS["outlying"] or "body_of_water.n.01" in lineage(synset):
        return
    wholes = [
        whole
        for whole in synset.part_holonyms()
        if lineage(whole) & {"continent.n.01", "country.n.02"}
        or whole.lemma_names()[0].endswith(("_America", "_Africa", "_Asia"))
    ]
    regions = set(filter(None, (_named(whole.lemmas()[0]) for whole in wholes)))
    yield from (region for region in regions if regions <= {region, *region.implies})


def known_habitat(words: Sequence[str]) -> Wording | None:
    """The listed habitat that a phrase ends in, with the adjectives before it."""
    words = _without_article(words)
    for size in (2, 1):
        before, name = words[:-size], " ".join(words[-size:])
        stem = " ".join([*words[-size:-1], base(words[-1], "n")])
        if wording := HABITATS.get(name) or HABITATS.get(stem):
            preposition, noun = wording.split(" ", 1)
            plain = trait("Habitat", noun, verb=f"live {preposition}")
            if not before:
                return plain
            noun = plural(stem) if noun.startswith("the ") else noun
            noun = "waters" if name == "waters" else noun
            return trait("Habitat", " ".join([*before, noun]), [plain], plain.verb)
    return None


def habitat(words: Sequence[str]) -> Wording:
    """The trait of living in whatever the words name."""
    if known := known_habitat(words):
        return known
    return trait(
        "Habitat", in_general(words) if is_noun(words[-1]) else f"{' '.join(words)} places"
    )


def in_general(words: Sequence[str]) -> str:
    """A noun phrase as it names a whole kind: "small insects", "grass"."""
    core = before_preposition(words)
    if not is_noun(core[-1]) or is_mass(core[-1]):
        return " ".join(words)
    return " ".join([plural(" ".join(_without_article(core))), *words[len(core) :]])


def _without_article(words: Sequence[str]) -> Sequence[str]:
    """For a phrase that turns plural. "A few" keeps its own."""
    return words[1:] if words[1:] and words[0] in ARTICLES and not is_number(words[1]) else words
