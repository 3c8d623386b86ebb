"""A set of triples that lies on disk, for graphs that would not fit in memory."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Set
from contextlib import closing
from itertools import chain, islice

import pyoxigraph as ox

from kgzsl._util.batching import weighed

_BATCH = 10_000  # triples that are turned into text, or back, in one call
_FEW = 200_000  # triples, which take about 100 MB in memory
_USUAL = 500  # characters; a longer triple counts as several
_LINES = ox.RdfFormat.N_TRIPLES


class TripleSet(Set[ox.Triple]):
    """Sorted lines of N-Triples in a temporary SQLite table, which no crash leaves behind.

    >>> a, b = (ox.Triple(*[ox.NamedNode(name)] * 3) for name in ["urn:a", "urn:b"])
    >>> triples = TripleSet([b, a, b])
    >>> list(triples) == [a, b], list(triples - {a}) == triples.about(b.subject) == [b]
    (True, True)
    """

    def __init__(self, triples: Iterable[ox.Triple] = ()) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)  # any thread may collect it
        weakref.finalize(self, self._db.close)
        self._db.execute("PRAGMA journal_mode = OFF")
        self._db.execute("CREATE TABLE triples (line PRIMARY KEY) WITHOUT ROWID")
        self.update(triples)

    def update(self, triples: Iterable[ox.Triple]) -> None:
        for batch in in_batches(triples, _BATCH):
            try:
                self._db.executemany("INSERT OR IGNORE INTO triples VALUES (?)", zip(_lines(batch)))
                self._db.commit()
            except sqlite3.OperationalError as error:
                raise OSError(f"No room for temporary files ({error}). Set TMPDIR") from error

    def __len__(self) -> int:
        return self._db.total_changes

    def __contains__(self, triple: object) -> bool:
        if not isinstance(triple, ox.Triple):
            return False
        rows = self._db.execute("SELECT 1 FROM triples WHERE line = ?", _lines([triple]))
        return rows.fetchone() is not None

    def __iter__(self) -> Iterator[ox.Triple]:
        return chain.from_iterable(self.parts(_BATCH))

    def about(self, subject: object) -> list[ox.Triple]:
        """The triples that have this subject."""
        start, end = (f"{subject}{mark}".encode() for mark in " !")  # the next character
        rows = self._db.execute("SELECT line FROM triples WHERE line BETWEEN ? AND ?", (start, end))
        return _triples(b"".join(line for (line,) in rows))

    def parts(self, size: int) -> Iterator[list[ox.Triple]]:
        """The triples in order, `size` at a time, or fewer if they are long."""
        rows = self._db.execute("SELECT line FROM triples ORDER BY line")
        for lines in weighed(rows, size, lambda row: 1 + len(row[0]) // _USUAL):
            yield _triples(b"".join(line for (line,) in lines))


def in_batches[Statement: (ox.Triple, ox.Quad)](
    statements: Iterable[Statement], size: int
) -> Iterator[list[Statement]]:
    """Lists of `size` triples or quads, or of fewer where their literals are long."""

    def weight(statement: Statement) -> int:
        value = statement.object
        return 1 + len(value.value) // _USUAL if isinstance(value, ox.Literal) else 1

    return weighed(statements, size, weight)


def collected(triples: Iterable[ox.Triple]) -> Set[ox.Triple]:
    """A set in memory if the triples are few, and else one on disk."""
    rest = iter(triples)
    first, more = next(in_batches(rest, _FEW), []), list(islice(rest, 1))
    return TripleSet(chain(first, more, rest)) if more else set(first)


def sorted_on_disk(texts: Iterable[str]) -> Iterator[str]:
    """As `sorted`, for more than fits in memory.

    >>> list(sorted_on_disk("bébZ")) == sorted("bébZ")
    True
    """
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE texts (text)")
        db.executemany("INSERT INTO texts VALUES (?)", zip(texts))
        yield from (text for (text,) in db.execute("SELECT text FROM texts ORDER BY text"))


def _lines(triples: list[ox.Triple]) -> list[bytes]:
    return (ox.serialize(triples, format=_LINES) or b"").splitlines(keepends=True)


def _triples(text: bytes) -> list[ox.Triple]:
    return [quad.triple for quad in ox.parse(text, _LINES, lenient=True)]
