"""Read the benchmarks' names and attributes, with their misspellings and idioms."""

import re
import unicodedata
from functools import cache

from kgzsl._util.errors import KgzslError
from kgzsl.sources.attributes.facts import Raw
from kgzsl.sources.traits.model import Wording, trait
from kgzsl.sources.traits.ontology import CUES, IDIOMS, LISTS, SPELLINGS
from kgzsl.sources.traits.relations import ANSWERS, quoted, read, split, without_copula

_HOMES = {"Habitat", "Place"}


def class_words(name: str) -> str:
    """A class's name without the benchmarks' numbering and joining marks.

    >>> class_words("001.Black_footed_Albatross"), class_words("killer+whale")
    ('Black footed Albatross', 'killer whale')
    """
    return " ".join(re.sub(r"^\d+\.(?=\D)|_|(?<=\w)\+(?=\w)", " ", name).split())


def parse(name: str, relation: str = "") -> Raw:
    """Split a name such as `has_bill_shape::dagger`, and drop a stray full stop."""
    head, _, value = name.replace("::", "=").rpartition("=")
    plain = (
        unicodedata.normalize("NFKC", t).strip().rstrip(".") for t in (value, head or relation)
    )
    return Raw(*plain)


@cache
def benchmark_wording(value: str, relation: str = "") -> Wording:
    """What AwA, CUB, aPY or the Attribute Graph means by a value under a relation.

    >>> [str(benchmark_wording(value, "has")) for value in ["longleg", "fish", "ocean"]]
    ['have long legs', 'eat fish', 'live in the ocean']
    """
    words, link = split(value), split(relation)
    if not words:
        raise KgzslError(f"The attribute {value!r} has no words. Name it, as in 'long legs'.")
    text = " ".join(words)
    if found := _idiom(text, link):
        return found
    if link and text in ANSWERS:
        words, link = link if ANSWERS[text] else ["not", *link], []
    words = " ".join(SPELLINGS.get(word, word) for word in words).split()
    return read(words, link) or quoted(" ".join(link), " ".join(value.replace("_", " ").split()))


def _idiom(text: str, link: list[str]) -> Wording | None:
    """The idiom for this relation, or else a general one that the relation does not contradict."""
    copula, rest = without_copula(link)
    name = " ".join(rest)
    if found := _listed(f"{name}: {text}"):
        return found
    if not (found := _listed(text)):
        return None
    if {*rest} <= LISTS["loose"]:
        return None if (copula, found.verb) == ("is", "eat") else found
    kind = CUES.get(name)
    return found if found.kind == kind or (kind in _HOMES and found.kind != "Diet") else None


def _listed(key: str) -> Wording | None:
    if key not in IDIOMS:
        return None
    kind, verb, complement = IDIOMS[key]
    return trait(kind, complement, verb=verb)
