"""Tell where two classes are said to look unalike, as with a long tail and a short one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile

from kgzsl.explain.roles import borne, is_in, role, singular, values

Aspect = tuple[str, str]  # a part, or "" for the whole, and what of it: its colour, length, ...
Aspects = Mapping[Aspect, set[str]]


@cache
def aspects(text: str) -> Aspects:
    """What a trait says of the first part that it names.

    >>> aspects("a long reddish tail with a white tip")
    {('tail', 'length'): {'long'}, ('tail', 'colour'): {'red'}}
    """
    said, part = [], ""
    for word in takewhile(lambda word: role(word) not in "HPO", re.findall(r"\w+", text.lower())):
        if word in values():
            said.append(values()[word])
        named = singular(word) or (borne(word) if role(word) == "w" or "-" in text else None)
        is_unlisted = role(word) == "w" and word.endswith("s") and not word.endswith(("ous", "ss"))
        part = named or (word if is_unlisted else part)
    found: dict[Aspect, set[str]] = {}
    for name, value in said:
        # A coat gives the whole its colour, but thick fur is no thick body.
        is_whole = is_in("whole", part) and (name != "build" or part == "body")
        of = "" if is_whole else part
        if of or name not in ("size", "length"):  # those of a whole are relative
            found.setdefault(("" if name == "pattern" else of, name), set()).add(value)
    return found


def are_opposed(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places of two classes' traits that tell of one aspect, of which they share no value."""
    if not (ours and theirs):
        return
    first: dict[Aspect, dict[int, int]] = defaultdict(dict)
    said: dict[tuple[Aspect, int], set[str]] = defaultdict(set)
    for side, traits in enumerate([ours, theirs]):
        for place, trait in enumerate(traits):
            for aspect, held in aspects(trait).items():
                first[aspect].setdefault(side, place)
                said[aspect, side] |= held
    yield from dict.fromkeys(
        (places[0], places[1])
        for aspect, places in first.items()
        if len(places) == 2 and said[aspect, 0].isdisjoint(said[aspect, 1])
    )
