"""What the store says of a class that a vision-language model can use."""

import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice, takewhile

from pyoxigraph import NamedNode, Triple

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import ONTOLOGIES
from kgzsl.store.classes import Chain, Classes, best_text
from kgzsl.store.vocab import KG, SKOS, is_synset

FACTS = ("name", "parent", "description", "attributes")

_MOST_ATTRIBUTES = 6  # a text tower reads about 60 tokens, and heeds the first ones most
_CLAUSE_END = re.compile(r"[.!?]+(?:\s+|$)|[,;:]\s+|\s(?:but|that|which|though|although)\s")
_PHRASE = re.compile(r"(?= (?:and|with) )")
_PHRASE_OR_CLAUSE = re.compile(r"(?=[,;:.] | (?:and|with|having) )")


@dataclass(frozen=True)
class ClassFacts:
    name: str
    parents: list[str]
    top: str | None  # the farthest ancestor, unless it is a parent
    looks: str  # what the description says of them
    is_caption: bool  # whether that is the whole description, and no gloss of WordNet's
    attributes: list[str]  # those of edits first, and then the rarest
    triples: dict[str, Chain]  # for each of `FACTS`: where the store says so

    def given(self, wanted: Collection[str]) -> list[str]:
        """Those of the `wanted` facts that the class has, or else its name."""
        values = zip(FACTS, [self.name, self.parents, self.looks, self.attributes], strict=True)
        return [fact for fact, value in values if value and fact in wanted] or ["name"]


def chosen_facts(facts: str) -> list[str]:
    """The facts that a setting such as `name+parent` names."""
    chosen = list(FACTS) if facts == "all" else [fact.strip() for fact in facts.split("+")]
    if set(chosen) - set(FACTS):
        raise KgzslError(f"Cannot use the facts {facts!r}. Give all, or some of {'+'.join(FACTS)}.")
    return chosen


def class_facts(classes: Classes, node: NamedNode) -> ClassFacts:
    """A class without a description or a parent takes that of an equivalent."""
    same, name = classes.identities(node), classes.label(node)
    parents: dict[str, Chain] = {}
    gloss, is_gloss, described = "", False, Chain()
    for one, chain in same.items():
        links = classes.parents(one).items()
        parents = parents or {
            classes.label(p): (*chain, link) for p, link in links if p not in same
        }
        if not gloss and (gloss := classes.gloss(one)):
            is_gloss = is_synset(one) and not classes.edited(one, SKOS.definition)
            rows = classes.lookups("store/gloss", one)
            own = (row for row in rows if row["link"] and best_text([row["gloss"]]) == gloss)
            described = (*chain, *(Triple(one, row["link"], row["gloss"]) for row in own))
    attributes = dict(islice(_attributes(classes, node), _MOST_ATTRIBUTES))
    triples = {
        "name": Chain(),
        "parent": sum(parents.values(), Chain()),
        "description": described,
        "attributes": sum(attributes.values(), Chain()),
    }
    denied = classes.edited(node, KG.lacksAttribute)
    visual = looks(without(gloss, [classes.label(one) for one in denied]), name)
    if is_gloss and not _is_visual(visual, name):  # most only say what a class is a kind of
        visual = ""
    is_caption = not is_gloss and _is_all_visual(gloss)
    farthest = classes.label(next(reversed(classes.ancestors(node))))
    top = None if farthest in (name, *parents) else farthest
    return ClassFacts(name, list(parents), top, visual, is_caption, list(attributes), triples)


def looks(description: str, name: str = "") -> str:
    """All of a description, unless it also tells of what no photo shows: then its visual clauses.

    >>> looks("rows of boats moored at docks")
    'rows of boats moored at docks'
    >>> looks("A round melon with a yellow shell and a sweet taste. It suits desserts.")
    'A round melon with a yellow shell'
    """
    if _is_all_visual(description):
        return " ".join(description.split()).rstrip(".")

    def before_invisible(clause: str) -> str:
        return "".join(takewhile(_is_all_visual, _PHRASE.split(clause)))

    clauses = map(before_invisible, _CLAUSE_END.split(" ".join(description.split())))
    return ", ".join(clause for clause in clauses if _is_visual(clause, name))


def without(description: str, denied: Collection[str]) -> str:
    """A description without the phrases that speak of these attributes.

    >>> without("a horse with black and white stripes and a mane", ["striped"])
    'a horse and a mane'
    """
    if not denied:
        return description
    hues = tuple(f" {hue}" for hue in word_tables()["colours"])  # as in "black and white"
    phrases: list[str] = []
    for piece in _PHRASE_OR_CLAUSE.split(description):
        is_joined = phrases and piece.startswith(" and ") and f" {phrases[-1]}".endswith(hues)
        phrases.append(phrases.pop() + piece if is_joined else piece)
    kept = (p for p in phrases if not any(_stems(one) <= _stems(p) for one in denied))
    return "".join(kept).lstrip(" ,;:.")


def _attributes(classes: Classes, node: NamedNode) -> Iterator[tuple[str, Chain]]:
    if not classes.has_attributes:
        return
    held = {
        row["attribute"]: (*chain, Triple(one, KG.hasAttribute, row["attribute"]))
        for one, chain in classes.identities(node).items()
        for row in classes.lookups("store/visible-attributes", one)
    }

    def holders(attribute: NamedNode) -> int:
        return int(classes.lookups("store/attribute-holders", attribute)[0]["count"].value)

    asserted = classes.edited(node, KG.hasAttribute)
    for attribute in sorted(held, key=lambda one: (one not in asserted, holders(one), one.value)):
        yield classes.label(attribute), held[attribute]


def _is_all_visual(text: str) -> bool:
    _, invisible = _word_lists()
    return invisible.isdisjoint(_words(text))


def _is_visual(text: str, name: str) -> bool:
    """A colour in the class's own name does not count."""
    visible, _ = _word_lists()
    return not visible.isdisjoint(_words(text) - _words(name))


def _stems(text: str) -> set[str]:
    """The same for "stripe" and "stripes", and for "spots" and "spotted"."""
    return {re.sub(r"(?<=(.))\1ed$|(?<=...)(e?s|ed|e)$", "", word) for word in _words(text)}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


@cache
def word_tables() -> dict[str, dict[str, str]]:
    return tomllib.loads((ONTOLOGIES / "looks.toml").read_text(encoding="utf-8"))


@cache
def _word_lists() -> tuple[set[str], set[str]]:
    words = {name: set(" ".join(table.values()).split()) for name, table in word_tables().items()}
    invisible = words.pop("invisible")
    return set().union(*words.values()) - invisible, invisible
