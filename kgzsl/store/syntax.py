"""Tell an RDF syntax from a file's name."""

from pathlib import Path

from pyoxigraph import RdfFormat

from kgzsl._util.errors import KgzslError

_ALIASES = {
    "turtle": "ttl",
    "ntriples": "nt",
    "nquads": "nq",
    "rdfxml": "rdf",
    "owl": "rdf",
    "rdfs": "rdf",
}


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def syntax_of(path: Path, format: str | None = None) -> RdfFormat:
    """The syntax that `format` names, or else that of the extension before any `.gz`."""
    name = format or (path.with_suffix("") if is_gzipped(path) else path).suffix
    name = name.lower().lstrip(".").replace("-", "")
    if syntax := RdfFormat.from_extension(_ALIASES.get(name, name)):
        return syntax
    cause = f"Unknown RDF syntax {format!r}" if format else f"Cannot tell the RDF syntax of {path}"
    raise KgzslError(f"{cause}. Give --format ttl, nt, nq, trig, n3, rdf or jsonld.")
