"""Answer a saved query for one resource at a time, at the cost of running it for many at once."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from typing import Any

from pyoxigraph import NamedNode, QueryResultsFormat, parse_query_results

from kgzsl._util.traversal import grouped
from kgzsl.store.folder import Generation
from kgzsl.store.queries import Queries
from kgzsl.store.vocab import Term

_BATCH = 1024  # the most that one miss fetches
_SMALLEST_PART = 32  # resources that are worth a thread
_THREADS = min(os.cpu_count() or 1, 8)
_TEXT = QueryResultsFormat.TSV


class Row(dict[str, Any]):
    """A solution's terms by variable. One that is unbound or not selected is None."""

    def __missing__(self, variable: str) -> None:
        return None


class Lookups:
    """Keeps the rows of saved queries by the value of their `?resource`.

    What is asked of one resource is fetched for its whole batch, which will be asked next. A batch
    is resources that were announced together, or that one column of one answer brought up.
    """

    def __init__(self, queries: Queries, generation: Generation) -> None:
        self._queries = queries
        self._generation = generation
        self._rows: dict[object, dict[NamedNode, list[Row]]] = defaultdict(dict)
        self._batch_of: dict[NamedNode, Sequence[NamedNode]] = {}

    def __call__(self, query: str, resource: Term, **bindings: Term) -> list[Row]:
        if not isinstance(resource, NamedNode):  # a query's text cannot name a blank node
            db = self._generation.db
            return _rows(self._queries.select(db, query, resource=resource, **bindings))
        known = self._rows[query, *bindings.items()]
        if resource not in known:
            self.fetch(query, self._batch_of.get(resource, [resource]), **bindings)
        return known[resource]

    def expect(self, resources: Iterable[NamedNode]) -> None:
        """Announce that the same will be asked of each of `resources`."""
        for batch in batched(resources, _BATCH):
            self._batch_of.update(dict.fromkeys(batch, batch))

    def fetch(self, query: str, resources: Iterable[NamedNode], **bindings: Term) -> None:
        """Get the rows of one query ahead of their use."""
        known = self._rows[query, *bindings.items()]
        wanted = [node for node in dict.fromkeys(resources) if node not in known]
        rows = self._select(query, wanted, bindings)
        found = grouped((row["resource"], row) for row in rows)
        known.update({node: found.get(node, []) for node in wanted})  # whole, for other threads
        for variable in rows[0].keys() - {"resource"} if rows else ():
            terms = dict.fromkeys(row[variable] for row in rows)
            nodes = (term for term in terms if isinstance(term, NamedNode))
            self.expect(node for node in nodes if node not in self._batch_of)

    def _select(
        self, query: str, resources: list[NamedNode], bindings: dict[str, Term]
    ) -> list[Row]:
        """Threads share the work, since Oxigraph frees the GIL while it writes rows as text."""

        def answer(part: Sequence[NamedNode]) -> bytes:
            rows = self._queries.select_each(self._generation.db, query, part, **bindings)
            return rows.serialize(format=_TEXT) or b""

        parts = list(batched(resources, max(len(resources) // _THREADS + 1, _SMALLEST_PART)))
        with ThreadPoolExecutor(_THREADS) as pool:
            texts = pool.map(answer, parts) if len(parts) > 1 else map(answer, parts)
            return [row for text in texts for row in _rows(parse_query_results(text, _TEXT))]


def _rows(solutions: Any) -> list[Row]:
    """As dicts, which are several times as quick to read as Oxigraph's rows."""
    names = [variable.value for variable in solutions.variables]
    return [Row(zip(names, solution, strict=True)) for solution in solutions]
