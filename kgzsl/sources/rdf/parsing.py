"""Stream the quads of an RDF, OWL or OBO file, or say why it cannot be read."""

import codecs
import gzip
import re
import shutil
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from xml.parsers import expat

import pyoxigraph as ox

from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import log
from kgzsl.sources.literals import literal, valid_tag
from kgzsl.sources.rdf.obo import parse_obo
from kgzsl.sources.rdf.owl_xml import parse_owl_xml
from kgzsl.store.origins import file_iri
from kgzsl.store.syntax import extension, is_gzipped, syntax_of
from kgzsl.store.triple_set import in_batches

MAX_UNPACKED = 2**31
MAX_HELD = 2**26  # bytes of a document that its parser holds whole, in up to 30 times the space
MAX_ENTITY = 10_000  # bytes; ontologies use XML entities for namespaces

_HEAD = 2**20  # the bytes that tell a syntax, and in which XML must declare its entities
_BATCH = 10_000  # quads that are checked together
_STREAM_ADVICE = "Save it as Turtle or RDF/XML, which are read a part at a time"
_TABLES = {"csv", "tsv", "txt", "xlsx", "json"}
_TABLE_ADVICE = "For a table, a list or plain JSON, use `kgzsl load taxonomy` or `load attributes`"
# What a file is instead of RDF, by its start.
_OTHER_KINDS = {
    rb"(?i)\s*<(!doctype )?html[\s>]": "a web page. Download the raw file",
    rb"\s*(#.*\s+)*(Prefix|Ontology) ?(\(|:\s)": (
        "in OWL's functional or Manchester syntax. Save it as RDF/XML or Turtle"
    ),
    rb"PK\x03\x04|BZh\d|\xfd7zXZ|\x1f\x8b": "an archive. Unpack it first",
    rb"\xff\xfe|\xfe\xff": "in UTF-16. Save it as UTF-8",
}
_OBO_START = re.compile(rb"\s*(!.*\s+)*(format-version:|\[Term\])")
# The name of an XML document's root. Turtle's `<urn:a>` is no tag, since a root has attributes.
_XML_ROOT = re.compile(rb"<(?:[\w.-]+:)?([\w.-]+)\s")
_XML_START = re.compile(rb"\s*<(?:[?!]|[\w:.-]+\s)")
_XML_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_XML_ENTITY = re.compile(rb"<!ENTITY[\s%]*([^\s<]+)([^<]*)")


def parse_file(
    path: Path, format: str | None = None, base: ox.NamedNode | None = None
) -> Iterator[ox.Quad]:
    """The quads of a file, with relative IRIs resolved against `base`, or else the file's IRI."""
    with _opened(path) as file:
        start = file.tell()
        head = file.read(_HEAD)
        file.seek(start)
        name = _syntax_name(path, head, format)
        if name == "obo":
            quads = parse_obo(path, file)
        elif name == "owx":
            _limit_size(path, file, MAX_HELD, _STREAM_ADVICE)
            quads = iter(parse_owl_xml(path, file.read()))
        else:
            syntax = syntax_of(path, name if name != extension(path) else None)
            quads = _parse_rdf(path, file, head, syntax, base or file_iri(path.resolve()))
        if not (first := next(quads, None)):
            advice = _TABLE_ADVICE if extension(path) in _TABLES else "Check that it is RDF or OBO"
            raise KgzslError(f"{path} holds no triples. {advice}.")
        yield first
        yield from quads


def _syntax_name(path: Path, head: bytes, format: str | None) -> str:
    """A syntax as its usual extension. What the file starts with counts for more than its name."""
    if _XML_START.match(head) and (root := _XML_ROOT.search(_XML_COMMENT.sub(b"", head))):
        if root[1] == b"Ontology" and b"ontologyIRI" in head:
            return "owx"
        if root[1] == b"RDF":
            return format or "rdf"
    if format:
        return format.lower()
    if _OBO_START.match(head):
        return "obo"
    if (name := extension(path)) in _TABLES - {"json"}:
        raise KgzslError(
            f"{path} is not named as RDF. {_TABLE_ADVICE}. If it is RDF, give --format."
        )
    for start, kind in _OTHER_KINDS.items():
        if re.match(start, head):
            raise KgzslError(f"{path} is {kind}.")
    return "ttl" if name in ("owl", "rdf", "rdfs", "skos") and not _XML_START.match(head) else name


def _parse_rdf(
    path: Path, file: Any, head: bytes, syntax: ox.RdfFormat, base: ox.NamedNode
) -> Iterator[ox.Quad]:
    """Published dumps have literals that RDF forbids. Those are mended, and no other fault."""
    tags: dict[str, str] = {}
    try:
        if syntax == ox.RdfFormat.RDF_XML:
            _check_xml(path, file, head)
        elif syntax == ox.RdfFormat.JSON_LD and _can_stream(file, base):
            syntax = ox.RdfFormat.STREAMING_JSON_LD
        elif syntax == ox.RdfFormat.JSON_LD:
            _limit_size(path, file, MAX_HELD, _STREAM_ADVICE)
        quads = ox.parse(file, syntax, base_iri=base.value, rename_blank_nodes=True, lenient=True)
        for batch in in_batches(quads, _BATCH):
            try:
                _check(batch)
            except SyntaxError:
                batch = [ox.Quad(s, p, _mended(o, tags), graph) for s, p, o, graph in batch]
                _check(batch)
            yield from batch
    except (SyntaxError, MemoryError, expat.ExpatError) as error:  # a term past Oxigraph's buffer
        advice = "Correct it and save it as UTF-8, or name its syntax with --format"
        raise KgzslError(
            f"{path} is not valid {syntax.name}: {error.args[0]}. "
            f"{_TABLE_ADVICE if extension(path) in _TABLES else advice}."
        ) from error
    for old, new in tags.items():
        log.warning("%s has the invalid language tag %s, which is stored as %s", path, old, new)


def _can_stream(file: Any, base: ox.NamedNode) -> bool:
    """Whether JSON-LD has its keys in the order that lets it be read a part at a time."""
    start, syntax = file.tell(), ox.RdfFormat.STREAMING_JSON_LD
    try:
        deque(ox.parse(file, syntax, base_iri=base.value, lenient=True), maxlen=0)
    except SyntaxError:
        return False
    finally:
        file.seek(start)
    return True


def _check(quads: list[ox.Quad]) -> None:
    """Parse quads strictly, which finds the faults that leniency let pass."""
    text = ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b""
    try:
        deque(ox.parse(text, ox.RdfFormat.N_QUADS), maxlen=0)
    except SyntaxError as error:
        statement = text.splitlines()[(error.lineno or 1) - 1].decode(errors="replace")
        raise SyntaxError(f"{error.msg.partition(': ')[2]}, in {statement[:300]}") from error


def _mended(term: Any, tags: dict[str, str]) -> Any:
    if not isinstance(term, ox.Literal):
        return term
    if not term.language:
        return literal(term.value, None, term.datatype.value)
    if (tag := valid_tag(term.language)) == term.language:
        return term
    tags[term.language] = tag
    return ox.Literal(term.value, language=tag)


def _check_xml(path: Path, file: Any, head: bytes) -> None:
    """Oxigraph takes a cut document for a whole one, and expands any entity without a limit."""
    too_large = KgzslError(
        f"{path} has an XML entity of more than {MAX_ENTITY:,} bytes, or too many. Save it without."
    )
    sizes: dict[bytes, int] = {}
    for name, value in _XML_ENTITY.findall(head):
        sizes[name] = len(value) + sum(sizes.get(n, 0) for n in re.findall(rb"&([^&;]+);", value))
        if sizes[name] > MAX_ENTITY:
            raise too_large

    def check_end() -> None:
        if parser.CurrentByteIndex > len(head):
            raise too_large

    parser, start = expat.ParserCreate("utf-8"), file.tell()  # Oxigraph reads no other encoding
    parser.EndDoctypeDeclHandler = check_end
    parser.ParseFile(file)
    file.seek(start)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """A file's unpacked bytes, from after any byte-order mark."""
    try:
        with ExitStack() as stack:
            file: Any = stack.enter_context(path.open("rb"))
            if not file.seekable():  # a pipe
                shutil.copyfileobj(file, file := stack.enter_context(TemporaryFile()))
                file.seek(0)
            if is_gzipped(path):
                file = stack.enter_context(gzip.open(file))
            if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
                file.seek(0)
            _limit_size(path, file, MAX_UNPACKED, "Split it")
            yield file
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise KgzslError(f"Cannot read {path}: {cause}. Check the path and the file.") from error


def _limit_size(path: Path, file: Any, most: int, advice: str) -> None:
    """Seeking unpacks a file without keeping it, so a refusal takes no memory."""
    start = file.tell()
    if file.seek(most) and file.read(1):
        raise KgzslError(f"{path} holds more than {most:,} bytes. {advice}.")
    file.seek(start)
