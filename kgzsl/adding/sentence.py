"""Read a new class's name and parent from a sentence that defines it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from kgzsl._util.errors import KgzslError
from kgzsl.sources.text.analysis import parse
from kgzsl.store import ClassRef
from kgzsl.store.keys import name_key
from kgzsl.store.names import UnknownClassError, spellings

_DEFINITION = re.compile(r"(?:(?:an?|the)\s+)?(.+?)(?:\s+(?:is|are)|\s*:)\s+(.+)", re.I | re.S)
_KIND_OF = re.compile(r"^(?:an?\s+)?(?:kind|type|sort|breed|species|variety)s?\s+of\s+", re.I)
_EXAMPLE = "An okapi is a giraffe with striped legs."


def name_and_description(sentence: str) -> tuple[str, str]:
    """
    >>> name_and_description("The Gala apple is a red apple. It is sweet.")
    ('Gala apple', 'a red apple. It is sweet')
    """
    if not (match := _DEFINITION.fullmatch(sentence.strip().removesuffix("."))):
        raise KgzslError(f"The sentence does not say what the class is. Write it like: {_EXAMPLE}")
    return match[1], match[2]


def parents_in(description: str, name: str, find: Callable[[str], ClassRef]) -> list[ClassRef]:
    """The class that the longest ending of the description's first noun phrase names, if any.

    The description may begin by naming its class, as a sentence does.
    """
    match = _DEFINITION.fullmatch(description := description.strip())
    if match and name_key(name) in spellings(match[1]):
        description = match[2]
    for ending in _endings(parse(f"It is {_KIND_OF.sub('a ', description)}")):
        with suppress(UnknownClassError):
            return [find(ending)]
    return []


def _endings(doc: Any) -> Iterator[str]:
    for phrase in list(doc.noun_chunks)[1:2]:  # the first is "It"
        yield from (phrase[start:].text for start in range(len(phrase)))
