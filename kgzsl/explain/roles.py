"""Give each word of a description a letter for its role, by `ontologies/field-marks.toml`.

K  colour     k  colour or thing   Y  pattern   A  surface or shape   S  size   G  degree
N  part       M  marking           D  article   2  number             R  "breed", "any"
H  "with"     V  "having", "has"   B  "is"      P  "on", "along"      O  "of"
&  "and"      |  "or"              ,  comma     b  "but"              C  comparative
L  "male"     l  "young"           Z  "when"    y  "like"             x  "to", "in"
f  "found"    U  a name            w  any other word
X  a turn to something else, or to what no photo shows
"""

import re
import tomllib
from functools import cache
from typing import Any

from kgzsl._util.paths import ONTOLOGIES
from kgzsl.store.facts import word_tables

_LINKS = {"of": "O", "and": "&", "or": "|", "but": "b", ",": ","}
_LINKS |= dict.fromkeys(["may vary from", "varies from", "ranges from"], "B") | {"similar to": "y"}
# The first list that has a word decides.
_LETTERS = {
    "sort": "R", "turn": "X", "invisible": "X", "tint": "k", "pattern": "Y", "colour": "K",
    "surface": "A", "shape": "A", "size": "S", "degree": "G", "article": "D", "number": "2",
    "with": "H", "have": "V", "be": "B", "place": "P", "sex": "L", "stage": "l", "condition": "Z",
    "likeness": "y", "aside": "x", "background": "f",
}  # fmt: skip
_ENDING = re.compile(r"(?<=(.))\1ed$|(?<=...)(?:ed|es?|s)$")  # of "webbed" and "rounded"
_IRREGULAR = {"teeth": "tooth", "feet": "foot", "hooves": "hoof", "leaves": "leaf"}
_IRREGULAR |= {"antennae": "antenna"}


@cache
def role(word: str) -> str:
    """
    >>> "".join(map(role, "a long-legged reddish-brown cat with darker spots".split()))
    'DAKwHCM'
    """
    if word != word.lower():
        return "U" if word.istitle() else role(word.lower())
    if letter := _listed_roles().get(word):
        return letter
    if re.search(r"\w[- ]", word):
        return _compound(re.findall(r"[^- ]+", word))
    if word.endswith(("'s", "\u2019s")):
        return role(word[:-2]) if role(word[:-2]) in "Ll" else "U"
    if noun := singular(word):
        return "M" if is_in("marking", noun) else "N"
    if re.fullmatch(r"\w{3,}like", word) or singular(word.removesuffix("less")):
        return "A"
    if word in ("more", "less", "most") or any(role(s) in "SAG" for s in _stems(word, "er|est")):
        return "C"
    return "G" if re.search(r"..[^f]ly$", word) else "w"


def _compound(pieces: list[str]) -> str:
    *firsts, last = pieces
    roles = "".join(map(role, pieces))
    if re.fullmatch(r"[KkG&]*[Kk]|[wAS]K", roles) or last in ("colored", "coloured"):
        return "K"
    if roles == "GS" and pieces[0] in ("very", "extra", "extremely"):
        return "A"  # it stands out among its kind
    is_told = re.fullmatch(r"[KkYASG2&NM]+", roles[:-1]) or pieces[0] in ("web", "fork", "hook")
    # As "long-legged", but not "sure-footed".
    is_borne = (borne(last) and is_told) or is_in("borne", last)
    if roles[-1] == "Y" or (is_borne and {*roles} & {*"KkYM"}):
        return "Y"
    return "A" if firsts and (is_borne or roles[-1] == "A" or last == "like") else "w"


def _stems(word: str, endings: str) -> list[str]:
    """What a word may be without one of the endings: "large" for "larger", "leg" for "legged"."""
    stem = re.sub(f"(?<=..)(?:{endings})$", "", word)
    undoubled = stem[:-1] if stem[-2:] == stem[-1:] * 2 else stem
    return [] if stem == word else [stem, f"{stem}e", undoubled, re.sub("i$", "y", stem)]


@cache
def singular(word: str) -> str | None:
    """Of a word that names a part or a marking."""
    forms = [word, _IRREGULAR.get(word, word), word.removesuffix("s"), *_stems(word, "es")]
    return next((form for form in forms if is_in("noun", form)), None)


def borne(word: str) -> str | None:
    """The part in an adjective such as "legged"."""
    return next(filter(None, map(singular, _stems(word, "ed"))), None)


@cache
def stems(text: str) -> frozenset[str]:
    """The words of a trait, in the forms by which two wordings of it match.

    >>> stems("long-legged") == stems("long legs"), stems("a gray coat") == stems("grey")
    (True, True)
    """
    spelt = (_synonyms().get(word, word) for word in re.findall(r"\w+", text.lower()))
    words = (word for word in spelt if role(word) not in "D&|,HVB")
    found = (singular(w) or borne(w) or _ENDING.sub("", w) for w in words)
    return frozenset(stem for stem in found if not is_in("whole", stem))


def is_in(name: str, word: str) -> bool:
    return word in _lists()[name]


@cache
def values() -> dict[str, tuple[str, str]]:
    """For each word that can tell classes apart: what it tells of, and a name for its value."""
    groups = {
        name: {line.split()[0]: line for line in lines}
        for name, lines in _tables()["opposites"].items()
    }
    colours = dict(word_tables()["colours"])
    groups["pattern"] = {name: colours.pop(name) for name in ("spotted", "striped")}
    return {
        word: (name, value)
        for name, lines in {**groups, "colour": colours}.items()
        for value, line in lines.items()
        for word in line.split()
    }


@cache
def _listed_roles() -> dict[str, str]:
    listed = {word: _LETTERS[name] for name in reversed(_LETTERS) for word in _lists()[name]}
    return listed | _LINKS


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads((ONTOLOGIES / "field-marks.toml").read_text(encoding="utf-8"))


@cache
def _synonyms() -> dict[str, str]:
    """Traits are mined in these spellings, and quoted in those of their source."""
    return tomllib.loads((ONTOLOGIES / "trait-words.toml").read_text(encoding="utf-8"))["synonyms"]


@cache
def _lists() -> dict[str, set[str]]:
    tables = (_tables()[name] for name in ("adjectives", "nouns", "grammar"))
    lists = {name: set(words.split()) for table in tables for name, words in table.items()}
    lists["colour"] |= {word for word, (name, _) in values().items() if name == "colour"}
    lists["noun"] = set().union(*(lists[name] for name in _tables()["nouns"]))
    unseen = word_tables()["invisible"]
    lists["invisible"] = set(" ".join(unseen[name] for name in ("senses", "ingredients")).split())
    lists["background"] |= set(" ".join(unseen.values()).split())
    return lists
