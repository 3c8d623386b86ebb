"""Make valid RDF of the literals that DBpedia serves and dumps."""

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
