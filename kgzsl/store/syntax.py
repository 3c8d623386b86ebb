"""Tell an RDF syntax from a file's name."""

from pathlib import Path

from pyoxigraph import RdfFormat

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath

_ALIASES = {
    "turtle": "ttl",
    "ntriples": "nt",
    "nquads": "nq",
    "rdfxml": "rdf",
    "owl": "rdf",
    "rdfs": "rdf",
    "skos": "rdf",
}
_VOCABULARIES = {"ttl", "nt", "nq", "trig", "n3", "rdf", "jsonld", "owx", "obo", *_ALIASES}


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def extension(path: Path) -> str:
    """A file's extension before any `.gz`, in lower case and without its dot."""
    return (path.with_suffix("") if is_gzipped(path) else path).suffix.lower().lstrip(".")


def is_vocabulary(path: StrPath) -> bool:
    """Whether a file is named as RDF, OWL or OBO, and so is no table."""
    return extension(Path(path)) in _VOCABULARIES


def syntax_of(path: Path, format: str | None = None) -> RdfFormat:
    """The syntax that `format` names, or else that of the extension before any `.gz`."""
    name = (format or extension(path)).lower().lstrip(".").replace("-", "")
    if syntax := RdfFormat.from_extension(_ALIASES.get(name, name)):
        return syntax
    cause = f"Unknown RDF syntax {format!r}" if format else f"Cannot tell the RDF syntax of {path}"
    raise KgzslError(f"{cause}. Give --format ttl, nt, nq, trig, n3, rdf or jsonld.")
