"""Know a file again that was loaded before, though its folder may have moved since."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import groupby, takewhile
from operator import eq
from pathlib import Path

from pyoxigraph import NamedNode, Triple

from kgzsl._util.traversal import grouped
from kgzsl.sources.mentions import stored_mentions
from kgzsl.store import KnowledgeStore
from kgzsl.store.keys import name_key
from kgzsl.store.origins import Place, digest, file_iri, path_in, place_of
from kgzsl.store.vocab import local_name, mint

_MINTED, _CLASSES, _GRAPHS = "urn:kgzsl:", f"{mint('class').value}:", f"{mint('graph').value}:"
_SAME_SUBJECTS = 0.5  # the share that an edit keeps, and that another file seldom has


@dataclass(frozen=True)
class LoadedFile:
    """A file in the store, with the sources that it gave, by name."""

    place: Place
    origin: NamedNode
    graphs: dict[str, NamedNode]


def loaded_files(store: KnowledgeStore, kind: str, path: Path) -> list[LoadedFile]:
    """The files with the name of `path` that one `kind` of load put into the store."""
    found = []
    for row in store.select("store/files") if store.exists else ():
        if row["place"]:
            place = tuple(row["place"].value.split("/"))
        else:
            place = place_of(path_in(row["origin"]) or Path())
        if place[-1:] == (digest(path.name),) and load_kind(row["graph"]) == kind:
            found.append(((place, row["origin"]), (row["name"].value, row["graph"])))
    return [LoadedFile(*file, dict(graphs)) for file, graphs in grouped(found).items()]


def earlier_load(
    store: KnowledgeStore, kind: str, path: Path, triples: Iterable[Triple]
) -> LoadedFile | None:
    """The earlier load of the file at the resolved `path`, which now holds `triples`.

    It has the same name. It was at the same place, or else two of three signs hold: it lay at the
    same path within the project, it is no longer anywhere else, and it spoke of the same things.
    """
    files = loaded_files(store, kind, path)
    same = next((file for file in files if file.place == place_of(path)), None)
    if same or not files:
        return same
    subjects, disk = _subjects(triples), _Disk()
    named = stored_mentions(store) if kind == "attributes" else {}

    def evidence(file: LoadedFile) -> tuple[int, int, float]:
        old = _subjects(t for graph in file.graphs.values() for t in store.stream(graph))
        # The classes that its names were matched to may have IRIs that tell nothing.
        old |= {name_key(m.words or m.name) for g in file.graphs.values() for m in named.get(g, ())}
        shared = len(old & subjects) / max(min(len(old), len(subjects)), 1)
        signs = [_moved_with_store(store, file, path, disk), not disk.has_other(file.place, path)]
        signs.append(shared >= _SAME_SUBJECTS)
        return sum(signs), _common_end(file.place, place_of(path)), shared

    weight, likeliest = max(((evidence(file), file) for file in files), key=lambda pair: pair[0])
    return likeliest if weight[0] >= 2 else None


def is_gone(place: str) -> bool:
    """Whether this machine has no file at a `kg:place`."""
    return _Disk().find(Path("/"), tuple(place.split("/"))) is None


class _Disk:
    """Finds files by the digests of their names, listing each folder once."""

    def __init__(self) -> None:
        self._entries = cache(_entries)

    def find(self, folder: Path, place: Place) -> Path | None:
        for name in place:
            if not (entry := self._entries(folder).get(name)):
                return None
            folder = entry
        return folder

    def has_other(self, place: Place, path: Path) -> bool:
        """Whether a file other than `path` lies at `place`, or at as much of its end as `path`."""
        ends = [place[-n:] for n in range(_common_end(place, place_of(path)), len(place) + 1)]
        found = (self.find(folder, end) for folder in path.parents for end in ends)
        return any(other and other.resolve() != path for other in found)


def _entries(folder: Path) -> dict[str, Path]:
    try:
        return {digest(entry.name): entry for entry in folder.iterdir()}
    except OSError:
        return {}


def _moved_with_store(store: KnowledgeStore, file: LoadedFile, path: Path, disk: _Disk) -> bool:
    """Whether the file lay where `path` does, as seen from the folder that holds the store."""
    project = store.home.parent
    if not path.is_relative_to(project):
        return False
    if not path_in(file.origin):
        return file.origin == file_iri(path, project)
    # kgzsl 0.1 recorded only the absolute path. Its start must be a folder that the store has left.
    depth = len(path.relative_to(project).parts)
    former = disk.find(Path("/"), file.place[:-depth])
    has_left = former is None or (former / store.home.name).exists()
    return _common_end(file.place, place_of(path)) >= depth and has_left


def _common_end(one: Place, other: Place) -> int:
    return sum(takewhile(bool, map(eq, reversed(one), reversed(other))))


def load_kind(graph: NamedNode) -> str:
    """The sort of load that made a source. A graph that kgzsl did not name is from an RDF file."""
    if not graph.value.startswith(_GRAPHS):
        return "rdf"
    return graph.value.removeprefix(_GRAPHS).partition(":")[0]


def _subjects(triples: Iterable[Triple]) -> set[str]:
    """What triples speak of, by the ends of the IRIs, which no move changes."""
    return {
        name_key(local_name(node))
        for node, _ in groupby(triple.subject for triple in triples)
        if isinstance(node, NamedNode)
        if node.value.startswith(_CLASSES) or not node.value.startswith(_MINTED)
    }
