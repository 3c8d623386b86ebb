"""Read OBO files through fastobo, as the triples of their usual translation into OWL."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl.store.vocab import OWL, PREFIXES, RDF, RDFS

_Lines = list[tuple[int, bytes]]  # each with its number

_DISPENSABLE = re.compile(
    rb"(?!(id|name|def|is_a|is_obsolete|synonym|relationship|intersection_of):)[\w-]+:"
)
_TEXT = rb'"(?:[^"\\\n]|\\.)*"'
# What fastobo does not take, with what it does: instances, and the short forms of OBO before 1.4.
_RESPELLED: dict[bytes, Any] = {
    rb"(?m)^\[Instance\]": b"[Term]",
    rb"(?m)^instance_of:": b"is_a:",
    rb"(?m)^(exact|narrow|broad|related)_(synonym: *%b)" % _TEXT: (
        lambda old: b"%b %b" % (old[2], old[1].upper())
    ),
    rb"(?m)^synonym: *%b(?= *(\[|$))" % _TEXT: rb"\g<0> RELATED",
    rb"(?m)^(def|synonym): *%b( [A-Z]+)?$" % _TEXT: rb"\g<0> []",
}
_OBO = "http://purl.obolibrary.org/obo/"
_OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
_DEFINITION = NamedNode(f"{_OBO}IAO_0000115")
_KINDS = {b"Term": OWL.Class, b"Typedef": OWL.ObjectProperty, b"Instance": OWL.NamedIndividual}
# The clauses whose value is another term.
_LINKS = {
    "equivalent_to": OWL.equivalentClass,
    "disjoint_from": OWL.disjointWith,
    "replaced_by": NamedNode(f"{_OBO}IAO_0100001"),
}
# The annotations that OWL calls otherwise than OBO does.
_RENAMED = {
    "xref": "hasDbXref",
    "subset": "inSubset",
    "alt_id": "hasAlternativeId",
    "namespace": "hasOBONamespace",
}


def parse_obo(path: Path, file: IO[bytes]) -> Iterator[Quad]:
    """The triples of an OBO document, a frame at a time. Its imports are not followed."""
    skipped: list[int] = []
    frames = _frames(file)
    translation = _Translation(_parsed(path, next(frames), skipped).header)
    for lines in frames:
        (frame,) = _parsed(path, lines, skipped)
        _, heading = lines[0]
        yield from translation.of(frame, _KINDS[heading[1 : heading.index(b"]")]])
    if skipped:
        log.warning(
            "Left out invalid lines of %s, which give no name, definition or parent: %s",
            path,
            some(skipped),
        )


def _frames(file: IO[bytes]) -> Iterator[_Lines]:
    """The header, and then each frame."""
    lines: _Lines = []
    unbroken = chain.from_iterable(map(bytes.splitlines, file))  # at a lone CR too
    for number, line in enumerate(map(bytes.strip, unbroken), 1):
        if line.startswith(b"["):
            yield lines
            lines = []
        if line and not line.startswith(b"!"):
            lines.append((number, line))
    yield lines


def _parsed(path: Path, lines: _Lines, skipped: list[int]) -> Any:
    """fastobo is stricter than the tools that publish OBO, as on dates and cross-references."""
    import fastobo

    while True:
        text = b"".join(line + b"\n" for _, line in lines)
        for old, new in _RESPELLED.items():
            text = re.sub(old, new, text)
        try:
            return fastobo.loads(text.decode(), threads=1)
        except UnicodeDecodeError as error:
            number, _ = lines[text.count(b"\n", 0, error.start)]
            raise KgzslError(f"Line {number} of {path} is not UTF-8. Save it so.") from error
        except SyntaxError as error:
            number, line = lines.pop(min(error.lineno or 1, len(lines)) - 1)
            if not _DISPENSABLE.match(line):
                raise KgzslError(
                    f"Line {number} of {path} is not valid OBO ({error.msg}): "
                    f"{line.decode()[:200]}. Correct it, or load the ontology's OWL file."
                ) from error
            skipped.append(number)


class _Translation:
    def __init__(self, header: Any) -> None:
        self._spaces = {
            prefix: PREFIXES[prefix] for prefix in ("rdf", "rdfs", "owl", "xsd", "skos")
        }
        self._own = f"{_OBO}ontology#"  # for ids without a prefix
        self._annotations: set[NamedNode] = set()
        for clause in header:
            if clause.raw_tag() == "idspace":
                self._spaces[str(clause.prefix)] = str(clause.url)
            elif clause.raw_tag() == "ontology":
                self._own = f"{_OBO}{quote(clause.ontology)}#"

    def of(self, frame: Any, kind: NamedNode) -> Iterator[Quad]:
        node = self._node(frame.id)
        yield Quad(node, RDF.type, kind)
        yield from self._annotated(node, NamedNode(f"{_OBO_IN_OWL}id"), Literal(str(frame.id)))
        for clause in frame:
            tag = clause.raw_tag()
            if kind == OWL.Class and tag in ("is_a", "relationship", "intersection_of"):
                yield from self._superclass(node, clause)
            elif kind == OWL.Class and tag in _LINKS:
                yield Quad(node, _LINKS[tag], self._node(clause.term))
            elif kind == OWL.NamedIndividual and tag in ("is_a", "relationship"):
                link = RDF.type if tag == "is_a" else self._node(clause.typedef)
                yield Quad(node, link, self._node(clause.term))
            else:
                yield from self._annotated(node, *self._annotation(tag, clause))

    def _superclass(self, node: NamedNode, clause: Any) -> Iterator[Quad]:
        """A class is a subclass of each part of the intersection that defines it."""
        if (relation := getattr(clause, "typedef", None)) is None:
            yield Quad(node, RDFS.subClassOf, self._node(clause.term))
            return
        yield Quad(node, RDFS.subClassOf, restriction := BlankNode())
        yield Quad(restriction, RDF.type, OWL.Restriction)
        yield Quad(restriction, OWL.onProperty, self._node(relation))
        yield Quad(restriction, OWL.someValuesFrom, self._node(clause.term))

    def _annotation(self, tag: str, clause: Any) -> tuple[NamedNode, NamedNode | Literal]:
        match tag:
            case "name":
                return RDFS.label, Literal(clause.name)
            case "def":
                return _DEFINITION, Literal(clause.definition)
            case "comment":
                return RDFS.comment, Literal(clause.raw_value())
            case "is_obsolete":
                return OWL.deprecated, Literal(clause.obsolete)
            case "synonym":
                link = NamedNode(f"{_OBO_IN_OWL}has{clause.synonym.scope.title()}Synonym")
                return link, Literal(clause.synonym.desc)
            case "property_value":
                link = self._node(clause.property_value.relation)
                value = clause.property_value.value
                return link, Literal(value) if isinstance(value, str) else self._node(value)
        return NamedNode(_OBO_IN_OWL + _RENAMED.get(tag, tag)), Literal(clause.raw_value())

    def _annotated(self, node: NamedNode, link: NamedNode, value: Any) -> Iterator[Quad]:
        yield Quad(node, link, value)
        if link not in self._annotations:
            self._annotations.add(link)
            yield Quad(link, RDF.type, OWL.AnnotationProperty)

    def _node(self, id: Any) -> NamedNode:
        match type(id).__name__:
            case "PrefixedIdent":
                base = self._spaces.get(id.prefix, f"{_OBO}{quote(id.prefix)}_")
                return NamedNode(base + quote(id.local))
            case "UnprefixedIdent":
                return NamedNode(self._own + quote(id.unescaped))
        return NamedNode(str(id))
