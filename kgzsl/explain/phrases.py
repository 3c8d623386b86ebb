"""Quote the phrases of a description that tell how its class looks.

Each word gets a letter for its role, and patterns over those letters find the phrases:

    A  adjective of looks   S  of size    G  degree       N  part or marking   D  determiner
    H  "with", "has"        B  "is"       P  place        O  "of"              I  "in"
    L  "male", "winter"     T  "that"     &  "and", "or"  ,  comma             b  "but"
    U  capitalised          C  comparative                w  any other word
    X  a turn to something else, or to what no photo shows
"""

import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

from kgzsl._util.paths import ONTOLOGIES
from kgzsl.store.facts import word_tables

_LONGEST_CAPTION = 25  # words
_CLAUSE_END = re.compile(r"[.!?]+(?:\s+|$)|[;:]\s|\s[-\u2013\u2014]+\s")
_ASIDE = re.compile(r"\s*\([^()]*\)")
_WORD = re.compile(r"[\w'\u2019]+(?:[-/.][\w'\u2019]+)*|,")
_FIXED_ROLES = {"of": "O", "in": "I", "that": "T", "and": "&", "or": "&", "but": "b", ",": ","}
_IRREGULAR = {"teeth": "tooth", "feet": "foot", "hooves": "hoof", "leaves": "leaf"}

_ADJECTIVES = r"G*A(?:[&,]?G*A)*"
_MODIFIERS = r"(?:[GASw](?:[&,]{1,2}(?=[GAS]))?|N(?=[AN]))*"
_THING = rf"D*{_MODIFIERS}N(?:&N(?![NA]))*"
_WHERE = rf"(?:[PI]{_THING}|O{_THING})*"
_ITEM = re.compile(rf"(?:{_THING}{_WHERE}|{_ADJECTIVES}(?:P{_THING})+)(?![wNUAS])")
_OPENING = re.compile(r"(?:[Dw]{1,3}O)?[DGASNwU&,]*")


@dataclass(frozen=True)
class Phrase:
    text: str  # as the description has it
    wording: str
    is_adjective: bool  # the wording follows "is", and else "has" or "look for"
    kind: str  # colour, pattern, surface, shape, part, inside or scene
    limit: str = ""  # as "in the male", which the wording includes


def phrases(description: str, names: Collection[str], is_own: bool = False) -> list[Phrase]:
    """What a description says of looks, given the names of its class and of those above it.

    A short description that the user wrote (`is_own`) is taken for a caption of a photo.

    >>> [p.wording for p in phrases("spotted cat with long tail that eats striped mice", [])]
    ['spotted', 'long tail']
    """
    texts = [text for text in _CLAUSE_END.split(_ASIDE.sub("", description)) if text.strip()]
    clauses = [_Clause(text, names) for text in texts]
    if is_own and len(clauses) == 1 and clauses[0].is_caption:
        return list(clauses[0].caption())
    return list(dict.fromkeys(phrase for clause in clauses for phrase in clause.phrases()))


class _Clause:
    def __init__(self, text: str, names: Collection[str]) -> None:
        self._text, self._names = text, names
        self._spans = list(_WORD.finditer(text))
        self._words = [span[0].lower() for span in self._spans]
        self._roles = "".join(
            "U" if place and span[0][0].isupper() else role(span[0].lower())
            for place, span in enumerate(self._spans)
        )

    @property
    def is_caption(self) -> bool:
        is_sentence = "B" in self._roles or not {"has", "have"}.isdisjoint(self._words)
        is_visual = _lists()["invisible"].isdisjoint(self._words)
        return is_visual and not is_sentence and len(self._words) <= _LONGEST_CAPTION

    def caption(self) -> Iterator[Phrase]:
        (kept,) = re.findall(r"^(.*?),?T?(?:X|[OIP]D?U|$)", self._roles)[:1]
        for part in re.finditer(r"[^H,](?:[^H,]|,(?!H))*", kept):
            text = self._quote(*part.span())
            yield Phrase(text, text, False, "scene")

    def phrases(self) -> Iterator[Phrase]:
        opening = _OPENING.match(self._roles)
        end = opening.end() if opening else 0
        if self._roles[end : end + 1] == "B":
            opening = _OPENING.match(self._roles, end + 1)
        for run in re.compile(_ADJECTIVES).finditer(
            self._roles, *opening.span() if opening else ()
        ):
            text = self._quote(*run.span())
            yield Phrase(text, text, True, kind_of(self._words[run.end() - 1]) or "shape")
        for have in re.finditer("H", self._roles.partition("X")[0]):
            start = have.end()
            while item := _ITEM.match(self._roles, start):
                text = self._quote(*item.span())
                yield Phrase(text, text, False, "part")
                start = item.end() + 1

    def _quote(self, start: int, end: int) -> str:
        return self._text[self._spans[start].start() : self._spans[end - 1].end()]


@cache
def role(word: str) -> str:
    lists = _lists()
    if word in _FIXED_ROLES:
        return _FIXED_ROLES[word]
    if word in lists["turn"] or word in lists["invisible"]:
        return "X"
    if kind := kind_of(word):
        return "S" if kind == "size" else "A"
    if noun_of(word):
        return "N"
    letters = {"determiner": "D", "degree": "G", "have": "H", "be": "B", "place": "P", "limit": "L"}
    return next((letter for name, letter in letters.items() if word in lists[name]), "w")


@cache
def kind_of(word: str) -> str | None:
    """What an adjective tells of."""
    kinds = ("pattern", "colour", "surface", "shape", "size")
    return next((kind for kind in kinds if word in _lists()[kind]), None)


@cache
def noun_of(word: str) -> str | None:
    """The singular of a part or marking."""
    forms = [word, _IRREGULAR.get(word), word[:-1], word[:-2], f"{word[:-3]}y"]
    return next((f for f in forms[: 5 if word[-1:] == "s" else 2] if f in _lists()["nouns"]), None)


@cache
def _lists() -> dict[str, set[str]]:
    own = tomllib.loads((ONTOLOGIES / "field-marks.toml").read_text(encoding="utf-8"))
    lists = {name: set(words.split()) for table in own.values() for name, words in table.items()}
    looks = word_tables()
    colours = (
        words
        for name, words in looks["colours"].items()
        if not name.endswith("ed") or name == "red"
    )
    lists["colour"] |= set(" ".join(colours).split())
    lists["invisible"] = set(" ".join(looks["invisible"].values()).split())
    lists["nouns"] = set().union(*(lists[name] for name in own["nouns"]))
    return lists
