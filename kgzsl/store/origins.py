"""Say which file a source is from, without the path that it has on the user's machine."""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl.store.vocab import KG, PROV, RDF, mint

Place = tuple[str, ...]  # a digest of each name on an absolute path

_DIGITS = 12  # of a digest: 48 bits tell the names in a folder apart
# kgzsl 0.1 spelt a file's absolute path out in the IRI of its graph.
_PATH_GRAPH = re.compile(
    r"urn:kgzsl:graph:(rdf|taxonomy|attributes):([^:/]+(?::[^:/]+)+)(/derived)?"
)


def digest(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:_DIGITS]


def place_of(path: Path) -> Place:
    return tuple(map(digest, path.parts[1:]))


def place_triple(graph: NamedNode, path: Path) -> Triple:
    return Triple(graph, KG.place, Literal("/".join(place_of(path))))


def file_graph(kind: str, path: Path, part: str = "") -> NamedNode:
    """The usual graph for a file, or for one `part` of it."""
    return NamedNode(f"{mint('graph', kind, path.name).value}@{digest(f'{path}{part}')}")


def file_iri(path: Path, project: Path | None = None) -> NamedNode:
    """A file's IRI: its path from the `project` folder, or else its name under a digest."""
    names: Iterable[str] = (digest(str(path.parent)), path.name)
    if project and project.name and path.is_relative_to(project):  # from the root it is absolute
        names = path.relative_to(project).parts
    return NamedNode("kgzsl:/" + "/".join(quote(os.fsencode(name)) for name in names))


def path_in(origin: object) -> Path | None:
    """The path in a `file:` IRI."""
    if isinstance(origin, NamedNode) and origin.value.startswith("file:///"):
        return _path(origin.value.removeprefix("file://"))
    return None


def is_base(origin: NamedNode, triples: Iterable[Triple]) -> bool:
    """Whether a source's resources got their IRIs from that of its file, which must then stay."""
    scheme = origin.value.partition(":")[0] + ":"
    return any(
        isinstance(t.subject, NamedNode) and t.subject.value.startswith(scheme) for t in triples
    )


def pathless(graph: NamedNode) -> NamedNode:
    """A graph's IRI, without the absolute path that kgzsl 0.1 put into it."""
    if not (match := _PATH_GRAPH.fullmatch(graph.value)):
        return graph
    path = _path("/" + match[2].replace(":", "/"))
    return NamedNode(file_graph(match[1], path).value + (match[3] or ""))


def without_paths(graph: NamedNode, triples: Collection[Triple]) -> Iterator[Triple]:
    """The triples of a graph that kgzsl 0.1 may have written, as they are written now."""
    about = []
    for triple in (triple for triple in triples if triple.subject == graph):
        origin: Any = triple.object
        path = path_in(origin) if triple.predicate == PROV.wasDerivedFrom else None
        if path and not is_base(origin, triples):
            about += [Triple(graph, PROV.wasDerivedFrom, file_iri(path)), place_triple(graph, path)]
        else:
            about.append(triple)
    yield from sorted(renamed(about, pathless), key=str)
    facts = (triple for triple in triples if triple.subject != graph)
    yield from map(_without_folder, facts) if Triple(graph, RDF.type, KG.Run) in about else facts


def _without_folder(setting: Triple) -> Triple:
    """A run's setting that is a file's path, as that file's name."""
    value = setting.object
    if setting.predicate == RDF.value and isinstance(value, Literal) and value.value[:1] == "/":
        return Triple(setting.subject, RDF.value, Literal(Path(value.value).name))
    return setting


def renamed(triples: Iterable[Triple], rename: Callable[[NamedNode], NamedNode]) -> set[Triple]:
    def term(value: Any) -> Any:
        return rename(value) if isinstance(value, NamedNode) else value

    return {Triple(term(subject), predicate, term(value)) for subject, predicate, value in triples}


def _path(quoted: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(quoted)))
