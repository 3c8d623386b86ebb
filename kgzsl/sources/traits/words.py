"""What WordNet and inflect know about single words."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import Any

from kgzsl.sources.lexicon import open_wordnet
from kgzsl.sources.traits.ontology import ADJECTIVES, ANCHORS, LISTS, SYNONYMS

PARTS = LISTS["plural"] | LISTS["single"] | LISTS["coat"]
ARTICLES = frozenset({"a", "an"})
_ADJECTIVE_ENDINGS = ("like", "-shaped", "-coloured", "-sized")
_COMPOUND_SPELLINGS = {r"\bgray": "grey", r"-colored\b": "-coloured", r"-shape\b": "-shaped"}


@cache
def inflector() -> Any:
    import inflect  # takes seconds

    return inflect.engine()


@cache
def senses(word: str, pos: str) -> list[Any]:
    """The WordNet lemmas that are spelt as `word` is, commonest first. Names are left out."""
    name = word.replace(" ", "_")
    return [lemma for lemma in open_wordnet().lemmas(name, pos) if lemma.name() == name]


@cache
def weight(word: str, pos: str) -> int:
    """How strongly WordNet attests a base form as that part of speech."""
    return sum(1 + lemma.count() for lemma in senses(word, pos))


@cache
def base(word: str, pos: str) -> str:
    """The uninflected form of a noun, verb or adjective; the word itself if it has none."""
    if pos == "n" and word.removesuffix("s") in PARTS:
        return word.removesuffix("s")
    forms = open_wordnet()._morphy(word, pos)
    if word.endswith("ss") or word in LISTS["mass"] or not forms:
        return word
    if len(forms) == 1:  # saves reading its senses
        return forms[0]
    return max(forms, key=lambda form: (form in PARTS, weight(form, pos)))


def before_preposition(words: Sequence[str]) -> list[str]:
    """A noun phrase up to its head: "small eggs", of "small eggs of birds"."""
    return [words[0], *takewhile(lambda word: word not in LISTS["prepositions"], words[1:])]


def is_number(word: str) -> bool:
    return word in LISTS["numbers"] or word.isdecimal()


def is_noun(word: str) -> bool:
    return base(word, "n") in PARTS or weight(base(word, "n"), "n") > 0


@cache
def is_adjective(word: str) -> bool:
    """Whether the word can be an adjective or a past participle."""
    last = word.rpartition("-")[2]
    return (
        word in ADJECTIVES
        or word.endswith(_ADJECTIVE_ENDINGS)
        or weight(base(word, "a"), "a") > 0
        or (last.endswith("ed") and base(last, "v") != last)
        or (last != word and (last.endswith("ing") or is_adjective(last)))
    )


@cache
def part_of_speech(word: str) -> str:
    """The likeliest of "a", "n" and "v" for a word alone, or "" for an unknown word."""
    if word in ADJECTIVES or (word.endswith("ed") and is_adjective(word)):
        return "a"
    if base(word, "n") in PARTS:
        return "n"
    best = max("anv", key=lambda pos: weight(base(word, pos), pos))
    return best if weight(base(word, best), best) else "a" if is_adjective(word) else ""


@cache
def lineage(synset: Any) -> frozenset[str]:
    """The names of a synset and of all that lie above it."""
    parents = synset.hypernyms() + synset.instance_hypernyms()
    return frozenset([synset.name()]).union(*map(lineage, parents))


def is_a(noun: str, anchors: set[str], among: int = 1) -> bool:
    """Whether one of the noun's `among` commonest senses lies under an anchor."""
    return any(lineage(lemma.synset()) & anchors for lemma in senses(noun, "n")[:among])


@cache
def adjective_kind(word: str) -> str:
    """An adjective's kind, from the word lists or from what WordNet says that it measures."""
    if kind := ADJECTIVES.get(word) or ADJECTIVES.get(base(word, "a")):
        return kind
    last = word.rpartition("-")[2]
    if last == "coloured" or ADJECTIVES.get(last) == "Colour":
        return "Colour"
    if word.endswith(("-shaped", "like")):
        return "Shape"
    for lemma in senses(word, "a")[:1]:
        heads = [lemma.synset(), *lemma.synset().similar_tos()[:1]]
        if {head.name() for head in heads} & {"chromatic.a.03", "achromatic.a.01"}:
            return "Colour"
        measured = {noun.name() for head in heads for noun in head.attributes()}
        return next((kind for kind, anchors in ANCHORS.items() if anchors & measured), "Quality")
    return "Quality"


def is_mass(noun: str) -> bool:
    uncountable = {"substance.n.01", "substance.n.07", "food.n.02", "attribute.n.02"}
    return noun in LISTS["mass"] | LISTS["materials"] or (
        noun not in PARTS and is_a(noun, uncountable)
    )


def with_article(phrase: str) -> str:
    return inflector().a(phrase)


def respell(text: str) -> list[str]:
    """Split a lower-case text into words, each in the one spelling that is used for it."""
    words = " ".join(SYNONYMS.get(word, word) for word in text.split())
    for pattern, spelling in _COMPOUND_SPELLINGS.items():
        words = re.sub(pattern, spelling, words)
    return words.split()
