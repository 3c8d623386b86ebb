"""Read OWL/XML through owlready2's parser alone, which follows no imports."""

import io
from collections import defaultdict
from pathlib import Path

import pyoxigraph as ox
from pyoxigraph import BlankNode, Literal, NamedNode

from kgzsl._util.errors import KgzslError
from kgzsl.store.vocab import RDF


def parse_owl_xml(path: Path, content: bytes) -> list[ox.Quad]:
    """The triples of an OWL/XML document."""
    from owlready2 import OwlReadyOntologyParsingError
    from owlready2.owlxml_2_ntriples import parse

    quads = []
    blanks: defaultdict[str, BlankNode] = defaultdict(BlankNode)

    def node(name: str) -> NamedNode | BlankNode:
        return blanks[name] if name.startswith("_") else NamedNode(name)

    def link(subject: str, predicate: str, value: str) -> None:
        quads.append(ox.Quad(node(subject), NamedNode(predicate), node(value)))

    def state(subject: str, predicate: str, value: object, kind: str) -> None:
        if kind.startswith("@"):
            literal = Literal(str(value), language=kind[1:])
        else:
            plain = kind in ("", RDF.PlainLiteral.value)
            literal = Literal(str(value), datatype=None if plain else NamedNode(kind))
        quads.append(ox.Quad(node(subject), NamedNode(predicate), literal))

    try:
        parse(io.BytesIO(content), link, state)
    except OwlReadyOntologyParsingError as error:
        cause = error.__cause__
        if isinstance(cause, KeyError):
            lacking = cause.args[0] or '<Prefix name="">'
            raise KgzslError(
                f"{path} declares no {lacking}, which reading it needs. "
                "Add that, or save it as RDF/XML."
            ) from error
        raise KgzslError(
            f"{path} is not valid OWL/XML ({cause}). Correct it, or save it as RDF/XML."
        ) from error
    return quads
