"""Get whole answers from a SPARQL endpoint that cuts its replies."""

import re
from collections.abc import Iterable, Sequence
from itertools import batched
from string import Template
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.errors import KgzslError
from kgzsl._util.http import Reply, request
from kgzsl._util.progress import track
from kgzsl.sources.dbpedia import session
from kgzsl.sources.dbpedia.session import RESUME, PartialReplyError, Session, web_address
from kgzsl.sources.literals import literal
from kgzsl.store.queries import Queries
from kgzsl.store.vocab import PREFIXES

Value = NamedNode | Literal
Row = tuple[tuple[str, str, str | None, str | None], ...]  # each term's kind, text, tag and type

PAGE_ROWS = 10_000  # the public endpoint's cap
_MAX_ROWS = 1_000_000  # of one batch
_TIME_LIMIT_MS = 120_000  # the most that the public endpoint grants a query
# Virtuoso's states for a query and a transaction that ran out of time, and its advance refusal.
_OUT_OF_TIME = re.compile("S1TAT|S1T00|estimated execution time")
_RESULTS = "application/sparql-results+json"
_PROLOGUE = "".join(f"PREFIX {prefix}: <{base}>\n" for prefix, base in PREFIXES.items())


class Endpoint:
    """Runs the remote queries of `queries/dbpedia`, which all select triples as ?s ?p ?o."""

    def __init__(self, url: str, queries: Queries, session: Session) -> None:
        self.url = web_address(url, "--endpoint")
        self.malformed = 0  # rows that were skipped, as RDF does not allow one of their IRIs
        self._queries = queries
        self._session = session
        self._takes_time_limit = True

    def triples(self, name: str, values: Iterable[Value], batch: int) -> list[Triple]:
        """All that a query selects for `values`, which are sent `batch` at a time."""
        ordered = sorted(set(values), key=str)  # the same batches each time, for resuming
        batches = list(batched(ordered, batch))
        triples = []
        for terms in track(batches, f"Asking for {name}"):
            for row in self._batch(name, terms):
                try:
                    triples.append(_triple(row))
                except ValueError:
                    self.malformed += 1
        return triples

    def has_at_most(self, limit: int, name: str, values: Iterable[Value]) -> bool:
        """Whether a query has no more than `limit` rows, and the server can tell in time."""
        try:
            return self._page(self._query(name, values), 0, rows=1)[0] <= limit
        except PartialReplyError:
            return False

    def _query(self, name: str, values: Iterable[Value]) -> str:
        return self._template(name).substitute(values=" ".join(map(str, values)))

    def _batch(self, name: str, values: Sequence[Value]) -> list[Row]:
        """A batch that takes the server too long is asked for in halves."""
        try:
            return self._rows(self._query(name, values))
        except PartialReplyError:
            if len(values) == 1:
                raise KgzslError(
                    f"{self.url} runs out of time or gives only partial replies, "
                    f"even for {values[0]} alone. {RESUME}"
                ) from None
        half = len(values) // 2
        return self._batch(name, values[:half]) + self._batch(name, values[half:])

    def _rows(self, query: str) -> list[Row]:
        """Page until there are as many rows as the server counted."""
        total, rows = self._page(query, 0)
        if total > _MAX_ROWS:
            raise KgzslError(f"{self.url} has {total:,} rows for one batch. Is it DBpedia?")
        while len(rows) != total:
            count, page = self._page(query, len(rows))
            if count != total or len(rows) > total or not set(page).isdisjoint(rows):
                self._session.finish()
                raise KgzslError(
                    f"The pages from {self.url} do not add up to its {total:,} rows. "
                    "Its data may be changing. The store is unchanged. Run the command again."
                )
            rows += page
        return rows

    def _page(self, query: str, offset: int, rows: int = PAGE_ROWS) -> tuple[int, list[Row]]:
        paged = self._template("page").substitute(query=query, limit=rows, offset=offset)
        return self._session.fetch(self.url, paged, lambda: self._send(paged), _parse)

    def _send(self, query: str) -> Reply:
        form = {"query": _PROLOGUE + query}
        if self._takes_time_limit:
            form["timeout"] = str(_TIME_LIMIT_MS)
        reply = request(self.url, session.TIMEOUT, session.MAX_REPLY_BYTES, _RESULTS, form)
        if reply.head.status == 400 and self._takes_time_limit:
            self._takes_time_limit = False  # Virtuoso's parameter, which others may refuse
            return self._send(query)
        if _is_partial(reply):
            raise PartialReplyError
        return reply

    def _template(self, name: str) -> Template:
        """A query without its comments, which may mention its placeholders."""
        return Template(re.sub(r"(?m)^\s*#.*\n", "", self._queries.text(f"dbpedia/{name}")))


def _is_partial(reply: Reply) -> bool:
    status, headers = reply.head.status, reply.head.headers
    if status >= 500:
        text = reply.body.decode(errors="replace")
        return bool(_OUT_OF_TIME.search(f"{headers.get('X-SQL-State')} {text}"))
    is_marked = bool(headers.get("X-SQL-State") or headers.get("X-SPARQL-Anytime"))
    return status == 206 or (status == 200 and is_marked)


def _parse(reply: Any) -> tuple[int, list[Row]]:
    """The number of rows in all, and those of this page."""
    bindings = reply["results"]["bindings"]
    rows = [
        tuple(
            (term["type"], term["value"], term.get("xml:lang"), term.get("datatype"))
            for term in (binding["s"], binding["p"], binding["o"])
        )
        for binding in bindings
    ]
    return int(bindings[0]["total"]["value"]) if bindings else 0, rows


def _triple(row: Row) -> Triple:
    (_, subject, *_), (_, predicate, *_), (kind, text, language, datatype) = row
    value = NamedNode(text) if kind == "uri" else literal(text, language, datatype)
    return Triple(NamedNode(subject), NamedNode(predicate), value)
