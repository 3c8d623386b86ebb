"""A process that answers queries, since Oxigraph can be stopped only by ending its process.

It reads pickled `Job`s from standard input, and writes a pickled `Outcome` for each.
"""

import io
import pickle
import resource
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyoxigraph as ox
from mimeparse import MimeTypeParseException, best_match

from kgzsl._util.errors import KgzslError
from kgzsl.store import queries
from kgzsl.store.folder import open_generation
from kgzsl.web.server.limits import Limits, megabytes

# The default comes last, since the last wins a tie.
_ROWS, _RDF = ox.QueryResultsFormat, ox.RdfFormat
_FOR_ROWS = {
    "text/tab-separated-values": _ROWS.TSV,
    "text/csv": _ROWS.CSV,
    "application/xml": _ROWS.XML,
    "application/json": _ROWS.JSON,
    "application/sparql-results+xml": _ROWS.XML,
    "application/sparql-results+json": _ROWS.JSON,
}
_FOR_TRIPLES = {
    "text/n3": _RDF.N3,
    "application/ld+json": _RDF.JSON_LD,
    "application/rdf+xml": _RDF.RDF_XML,
    "application/n-triples": _RDF.N_TRIPLES,
    "text/turtle": _RDF.TURTLE,
}


@dataclass(frozen=True)
class Job:
    sparql: str
    accept: str  # the request's header
    default_graphs: list[str]
    named_graphs: list[str]


@dataclass(frozen=True)
class Outcome:
    """The result, or else why there is none."""

    status: int
    content: bytes
    media_type: str = ""


class _Bounded(io.BytesIO):
    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._most:
            raise KgzslError(f"The result is over {megabytes(self._most)}. Add a LIMIT.")
        return super().write(data)


def work(path: str) -> None:
    jobs, outcomes, store = sys.stdin.buffer, sys.stdout.buffer, Path(path)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    limits: Limits = pickle.load(jobs)
    with suppress(ValueError):  # the system's own limit is lower
        resource.setrlimit(resource.RLIMIT_DATA, (limits.query_bytes, limits.query_bytes))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(EOFError, BrokenPipeError):  # the server has ended
        while job := pickle.load(jobs):
            # The kernel ends the process at the alarm, even if the server was killed meanwhile.
            signal.setitimer(signal.ITIMER_REAL, limits.query_seconds)
            outcome = _outcome(store, job, limits)
            signal.setitimer(signal.ITIMER_REAL, 0)
            pickle.dump(outcome, outcomes)
            outcomes.flush()


def _outcome(store: Path, job: Job, limits: Limits) -> Outcome:
    try:
        generation = open_generation(store)
        result = queries.run(generation.db, job.sparql, {}, allow_service=False, **_dataset(job))
        formats: dict[str, Any] = _FOR_TRIPLES if isinstance(result, ox.QueryTriples) else _FOR_ROWS
        if not (media_type := best_match(formats, job.accept)):
            choices = ", ".join(reversed(formats))
            return Outcome(406, f"This query's result comes only as {choices}.".encode())
        result.serialize(output := _Bounded(limits.result_bytes), formats[media_type])
        return Outcome(200, output.getvalue(), media_type)
    except KgzslError as error:
        return Outcome(400, str(error).encode())
    except MimeTypeParseException:
        return Outcome(400, b"The Accept header is malformed. Name a media type, or send none.")
    except (RuntimeError, OSError, ValueError) as error:
        return Outcome(400, f"The query failed: {error}.".encode())


def _dataset(job: Job) -> dict[str, list[ox.NamedNode]]:
    """The protocol's graphs take the place of all that the query names."""
    graphs = {"default_graph": job.default_graphs, "named_graphs": job.named_graphs}
    nodes = {name: list(map(ox.NamedNode, iris)) for name, iris in graphs.items()}
    return nodes if any(nodes.values()) else {}
