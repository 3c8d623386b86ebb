"""Make valid RDF of the literals that DBpedia and Wikidata serve and dump."""

import re
from contextlib import suppress
from functools import cache

from pyoxigraph import Literal, NamedNode

from kgzsl.store.vocab import RDF

_NEED_A_TAG = {RDF.langString.value, RDF.dirLangString.value}


def literal(text: str, language: str | None, datatype: str | None) -> Literal:
    """DBpedia types some untagged text as rdf:langString, which no RDF parser takes back.

    >>> print(literal("light", None, RDF.langString.value))
    "light"
    """
    if language:
        return Literal(text, language=language)
    if datatype and datatype not in _NEED_A_TAG:
        return Literal(text, datatype=NamedNode(datatype))
    return Literal(text)


@cache
def valid_tag(tag: str) -> str:
    """A language tag, with what BCP 47 does not allow in it moved into private subtags.

    >>> [valid_tag(tag) for tag in ["en-gb", "en_US", "zh-classical"]]
    ['en-gb', 'en-us', 'zh-x-classica-l']
    """
    first, *rest = re.findall(r"[a-z0-9]{1,8}", tag.lower()) or ["und"]
    for subtags in [re.split(r"[-_]", tag), [first, "x", *rest]]:
        with suppress(ValueError):
            return str(Literal("", language="-".join(subtags)).language)
    return "-".join(["und", "x", first, *rest])
