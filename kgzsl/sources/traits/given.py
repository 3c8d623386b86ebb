"""An attribute as a user gave it. Its identity, its meaning and its wording are three things."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.errors import KgzslError
from kgzsl.sources.traits.faithful import faithful_reading, in_own_words
from kgzsl.sources.traits.model import Wording
from kgzsl.sources.traits.ontology import LISTS
from kgzsl.sources.traits.relations import ANSWERS, quoted, split, without_copula
from kgzsl.store.vocab import KG, mint

_PAIR = re.compile(r"(.*[\w)]) ?(?:::|=) ?([^=<>]+)")  # "colour=red", but not ">=5" or "a==b"
_NEGATED = re.compile(
    rf"(?:(?:has|have|is|are|does|do) )?(?:{'|'.join(sorted(LISTS['negations']))}|cannot)[ _](.+)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Attribute:
    """A `value`, perhaps under a `relation`, both as typed.

    Attributes that say the same, and traits mined from text that do, have one `meaning`.
    """

    value: str
    relation: str
    label: str
    meaning: NamedNode
    wording: Wording
    denies: "Attribute | None" = None  # "stripes", for "no stripes"

    def __str__(self) -> str:
        return str(self.wording)

    @property
    def node(self) -> NamedNode:
        """It follows from the typed text alone, so no change to the wording moves it."""
        return mint("attribute", "given", self.relation, self.value)

    @property
    def kind(self) -> str:
        return self.wording.kind

    @property
    def implies(self) -> tuple[Wording, ...]:
        return self.wording.implies

    def triples(self) -> list[Triple]:
        """Describe this attribute and the traits that it implies."""
        node = self.node
        triples = self.wording.describe(node, Literal(self.label))
        triples.append(Triple(node, KG.means, self.meaning))
        if self.relation:
            triples.append(Triple(node, KG.relation, Literal(self.relation)))
            triples.append(Triple(node, KG.value, Literal(self.value)))
        return triples + [triple for weaker in self.implies for triple in weaker.triples()]

    def held_by(self, holder: NamedNode) -> list[Triple]:
        """State that a class has this attribute, and so lacks any that it denies."""
        denial = self.denies.lacked_by(holder) if self.denies else []
        return [Triple(holder, KG.hasAttribute, self.node), *self.triples(), *denial]

    def lacked_by(self, holder: NamedNode) -> list[Triple]:
        """State that a class lacks this attribute."""
        return [Triple(holder, KG.lacksAttribute, self.node), *self.triples()]


@cache
def attribute(value: str, relation: str = "") -> Attribute:
    """Word an attribute without changing its words. `relation=value` gives both in one text.

    >>> [str(attribute(value)) for value in ["long-legged", "walks", "gray", "USB-C"]]
    ['have long legs', 'walk', 'are gray', 'have the attribute “USB-C”']
    >>> attribute("long-legged").label, attribute("black", "wing colour").label
    ('long-legged', 'black wings')
    """
    value, relation = (" ".join(unicodedata.normalize("NFC", t).split()) for t in (value, relation))
    if not value.strip("_ "):
        raise KgzslError(f"The attribute {value!r} has no words. Name it, as in 'long legs'.")
    if not relation and (pair := _PAIR.fullmatch(value)):
        relation, value = pair.groups()
    # Under a yes or a no, the relation is the attribute.
    answer = ANSWERS.get(value.lower()) if relation else None
    text, link = value, relation
    if answer is not None:
        text, link = relation if answer else f"not {relation}", ""
    denies = _denied(text, link)
    is_readable = not denies or faithful_reading(denies.value, denies.relation)
    reading = faithful_reading(text, link) if is_readable else None
    wording = in_own_words(reading, text, link) if reading else None
    if {*split(relation)} <= LISTS["loose"] and answer is None:
        label = value
    elif wording:
        label = wording.label
    else:
        label = f"{link}: {text}" if link else text
    meaning = reading.node if reading else _verbatim(text, link)
    return Attribute(value, relation, label, meaning, wording or quoted(link, text), denies)


def _denied(value: str, relation: str) -> Attribute | None:
    """What is left of a denial without its negation."""
    link = split(relation)
    if LISTS["negations"] & {*link[:2]}:
        rest = (word for word in link if word not in {"does", "do", *LISTS["negations"]})
        return None if _NEGATED.fullmatch(value) else attribute(value, " ".join(rest))
    negated = _NEGATED.fullmatch(value)
    return attribute(negated[1], relation) if negated and negated[1].strip("_ ") else None


def _verbatim(value: str, relation: str) -> NamedNode:
    """The meaning of words that are not understood: only case and a leading "has" are ignored."""
    name, text = (" ".join(without_copula(t.lower().split())[1]) for t in (relation, value))
    return mint("meaning", name, text or value.lower())
