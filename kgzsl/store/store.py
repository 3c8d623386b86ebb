"""The knowledge store."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pyoxigraph as ox

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.store import folder, queries
from kgzsl.store.arrays import read_arrays
from kgzsl.store.classes import Classes
from kgzsl.store.export import export
from kgzsl.store.lookups import Lookups
from kgzsl.store.names import ClassRef
from kgzsl.store.overlay import edits_applied
from kgzsl.store.removal import named_graph, to_remove
from kgzsl.store.results import QueryResult
from kgzsl.store.transaction import Transaction
from kgzsl.store.vocab import Term, local_name

if TYPE_CHECKING:
    import dgl
    from numpy.typing import NDArray

_LAST_CHANGE = "last-change"  # a file in each generation


@dataclass(frozen=True)
class GraphInfo:
    """A source or a run in the store. `triples` leaves out what kgzsl derived from a source."""

    name: str
    kind: str
    iri: str
    triples: int
    created: str


class KnowledgeStore:
    """A folder of RDF and arrays, created by the first write.

    `path` defaults to `KGZSL_STORE`, or else `./kgzsl-store`. The `.rq` files in `query_dir`
    add to the saved queries or replace them. An open store holds no lock, and sees each write
    by any process as soon as it is complete.
    """

    def __init__(self, path: StrPath | None = None, query_dir: StrPath | None = None) -> None:
        self.path = Path(path).expanduser().absolute() if path else self.default_path()
        self.queries = queries.Queries(query_dir or os.environ.get("KGZSL_QUERIES"))
        self._open: tuple[folder.Generation, Classes] | None = None
        self._pinned = False
        folder.current_generation(self.path)  # refuses what is not a store at once

    @staticmethod
    def default_path() -> Path:
        return Path(os.environ.get("KGZSL_STORE") or "kgzsl-store").expanduser().absolute()

    def __repr__(self) -> str:
        return f"KnowledgeStore({str(self.path)!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the store's files. A later call opens them again."""
        self._open = None

    @property
    def exists(self) -> bool:
        """Whether anything was written yet."""
        return folder.current_generation(self.path) is not None

    @property
    def home(self) -> Path:
        """The store's resolved folder, also for the copy that `staged` yields."""
        return folder.home(self.path).resolve()

    @property
    def generation(self) -> str:
        """A name for the store's present state, which no other state of any store has."""
        return self._state()[0].path.name

    @property
    def last_change(self) -> str | None:
        """The time of the last write to more than runs, unless kgzsl 0.1 made all those."""
        file = self._state()[0].path / _LAST_CHANGE
        return file.read_text(encoding="ascii") if file.exists() else None

    def snapshot(self) -> Self:
        """A view of the store as it is now, which later writes do not change."""
        self._state()
        view = copy.copy(self)
        view._pinned = True
        return view

    def query(
        self,
        query: StrPath,
        /,
        *,
        allow_service: bool = False,
        language: str | None = None,
        **bindings: str | Term,
    ) -> QueryResult:
        """Run SPARQL, a file of it or a saved query over all graphs.

        `bindings` gives projected variables a value: an RDF term, or the name of a class.
        `SERVICE` clauses reach other endpoints, and run only with `allow_service`.
        `language` is the one to prefer, for a query with `VALUES ?language { "en" }`.
        """
        sparql = self.queries.resolve(query)
        sparql = queries.in_language(sparql, language) if language else sparql
        terms = {
            name: self.find(value).node if isinstance(value, str) else value
            for name, value in bindings.items()
        }
        try:
            return QueryResult(queries.run(self._db, sparql, terms, allow_service))
        except (RuntimeError, OSError) as error:
            raise KgzslError(f"The query failed: {error}. Correct it and run it again.") from error

    def select(self, name: str, /, **bindings: Term) -> Iterator[ox.QuerySolution]:
        """Stream the solutions of a saved SELECT query as RDF terms."""
        return _select(self.queries, self._state()[0], name, **bindings)

    def __contains__(self, triple: ox.Triple) -> bool:
        return ox.Quad(*triple) in self._db

    def graphs(self) -> list[ox.NamedNode]:
        """The names of all graphs, derived ones too. A store that does not exist has none."""
        names = self._db.named_graphs() if self.exists else ()
        return [name for name in names if isinstance(name, ox.NamedNode)]

    def triples(
        self, graph: ox.NamedNode, link: ox.NamedNode | None = None, value: Term | None = None
    ) -> list[ox.Triple]:
        """The content of one graph, or its triples with this property and value."""
        return list(self.stream(graph, link, value))

    def stream(
        self, graph: ox.NamedNode, link: ox.NamedNode | None = None, value: Term | None = None
    ) -> Iterator[ox.Triple]:
        """The same as `triples`, one at a time."""
        return (quad.triple for quad in self._db.quads_for_pattern(None, link, value, graph))

    @property
    def classes(self) -> Classes:
        """Names, descriptions and the hierarchy."""
        return self._state()[1]

    def find(self, name: str | ClassRef) -> ClassRef:
        """The class with a name (`serval`), WordNet id, synset name (`serval.n.01`) or IRI."""
        return self.classes.find(name)

    def arrays(self, file: str) -> dict[str, NDArray[Any]]:
        """The arrays in a file that a `kg:arrays` triple names."""
        return read_arrays(self._state()[0].path / "arrays", file)

    def to_dgl(self, query: StrPath = "hierarchy") -> dgl.DGLGraph:
        """The class graph, with an edge from each `?child` that `query` selects to its `?parent`.

        The graph's `classes` attribute lists the class of each node.
        """
        from kgzsl.store.graph import ClassGraph

        return ClassGraph.of(self, query).to_dgl()

    def info(self) -> list[GraphInfo]:
        """The sources and runs in the store, oldest first."""
        return [
            GraphInfo(
                name=row["name"].value,
                kind=local_name(row["kind"]).lower(),
                iri=row["graph"].value,
                triples=int(row["triples"].value),
                created=row["created"].value,
            )
            for row in self.select("graphs")
        ]

    def export(
        self, path: StrPath | None = None, graphs: Sequence[str] = (), format: str | None = None
    ) -> None:
        """Write the named `graphs`, or all, to a file or else to standard output.

        The syntax is `format`, or else the file's extension, or else TriG. Arrays go into a
        folder beside the file, where `load_rdf` finds them. Only an earlier export is
        overwritten, and only where that loses nothing.
        """
        view = self.snapshot()
        chosen = [ox.NamedNode(named_graph(view.info(), name).iri) for name in graphs]
        export(view._state()[0], chosen, path, format)

    def copy_to(self, path: StrPath) -> Self:
        """A new store at `path` with this one's present content. It shares unchanging files."""
        other = type(self)(path)
        if other.exists:
            raise KgzslError(f"{path} is a store already. Give a new or empty folder.")
        other.queries = self.queries
        with other._writing():
            folder.copy_store(self._state()[0], other.path)
        return other

    def remove(self, *names: str) -> list[str]:
        """Remove sources or runs, and return the names of all that went.

        A class's name stands for all that `add` was given for it. Runs that used any of it become
        stale; `kgzsl.remove` also brings the latest up to date.
        """
        graphs = to_remove(self, names)
        with self.write(only_runs=all(graph.kind == "run" for graph in graphs)) as transaction:
            for graph in graphs:
                transaction.remove(ox.NamedNode(graph.iri))
        return [graph.name for graph in graphs]

    @contextmanager
    def write(self, only_runs: bool = False) -> Iterator[Transaction]:
        """Change the store wholly or, if the block raises, not at all.

        `only_runs` promises that no source changes, which spares checking whether runs are stale.
        """
        with (
            self._writing(),
            folder.next_generation(self.path) as draft,
            closing(Transaction(draft, self.queries)) as transaction,
        ):
            with nullcontext() if only_runs else edits_applied(transaction):
                yield transaction
            transaction.finish()
            if not only_runs:
                (draft / _LAST_CHANGE).write_text(datetime.now(UTC).isoformat(), encoding="ascii")

    @contextmanager
    def staged(self) -> Iterator[Self]:
        """Yield a copy of the store. All writes to it reach this store together, or none does."""
        with self._writing(), folder.staging_store(self.path) as stage:
            draft = copy.copy(self)
            draft.path, draft._open, draft._pinned = stage, None, False
            yield draft

    @contextmanager
    def _writing(self) -> Iterator[None]:
        if not self._pinned:
            self.close()  # so that the write can delete the state before it
        try:
            yield
        except OSError as error:
            raise KgzslError(
                f"Could not write to {self.path}: {error}. Check its permissions and free space."
            ) from error

    @property
    def _db(self) -> ox.Store:
        return self._state()[0].db

    def _state(self) -> tuple[folder.Generation, Classes]:
        if self._open is None or not (
            self._pinned or self._open[0].path == folder.current_generation(self.path)
        ):
            generation = folder.open_generation(self.path)
            select = partial(_select, self.queries, generation)
            self._open = generation, Classes(select, Lookups(self.queries, generation))
        return self._open


def _select(
    saved: queries.Queries, generation: folder.Generation, name: str, /, **bindings: Term
) -> Iterator[ox.QuerySolution]:
    """The solutions hold on to `generation`, so that no writer deletes it under them."""
    yield from saved.select(generation.db, name, **bindings)
