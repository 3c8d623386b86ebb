"""The plurals of nouns and of class names."""

import re
from functools import cache

from kgzsl.sources.traits.ontology import LISTS, PLURALS
from kgzsl.sources.traits.words import base, inflector, senses

_AFTER_HEAD = re.compile(r"( (?:of|in|on|with|without|for|from|de) | \(|, )")


@cache
def plural(name: str) -> str:
    """The plural of a noun phrase. A plural or a mass noun stays as it is.

    >>> [plural(name) for name in ["bird of prey", "mongoose", "cattle", "true frogs"]]
    ['birds of prey', 'mongooses', 'cattle', 'true frogs']
    """
    phrase, *rest = _AFTER_HEAD.split(" ".join(name.split()), maxsplit=1)
    start, space, head = phrase.rpartition(" ")
    if _is_singular(head.lower()):
        many = _inflect(head.lower())
        # Letters that the ending leaves alone keep their case.
        head = "".join(
            old if old.lower() == new else new
            for old, new in zip(head.ljust(len(many)), many, strict=False)
        )
    return "".join([start, space, head, *rest])


def _is_singular(noun: str) -> bool:
    last = noun.rpartition("-")[2]
    if not last.isalpha() or last in LISTS["mass"] | LISTS["unchanged"] or base(last, "n") != last:
        return False
    if last.endswith(("ese", "ae")) and not last.endswith("cheese"):  # Pekingese, Felidae
        return False
    known = last in PLURALS or (last.endswith(("us", "is")) and bool(senses(last, "n")))
    return known or last.endswith("ss") or not last.endswith("s")


def _inflect(noun: str) -> str:
    if noun in PLURALS:
        return PLURALS[noun]
    if noun.endswith("o"):  # inflect would write "bonoboes"
        return f"{noun}s"
    return inflector().plural_noun(noun)
