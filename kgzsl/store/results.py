"""The result of a query, as Python values or in a W3C format."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from kgzsl._util.errors import KgzslError
from kgzsl._util.render import csv_text, table_text, unknown_format
from kgzsl.store.syntax import syntax_of
from kgzsl.store.vocab import PREFIXES, XSD, Term

if TYPE_CHECKING:
    import pandas
    import rdflib

_CONVERTERS: dict[ox.NamedNode, Any] = {
    XSD.integer: int,
    XSD.decimal: float,
    XSD.double: float,
    XSD.float: float,
    XSD.boolean: lambda text: text in ("true", "1"),
}
_NAMESPACE = re.compile("|".join(f"(?P<{name}>{re.escape(iri)})" for name, iri in PREFIXES.items()))


class QueryResult:
    """Rows for SELECT, triples for CONSTRUCT and DESCRIBE, and a truth value for ASK.

    Iterating gives one dict for each row, with IRIs as strings and literals as Python values.
    """

    def __init__(self, result: ox.QuerySolutions | ox.QueryTriples | ox.QueryBoolean) -> None:
        self._triples: list[ox.Triple] | None = None
        self._answer: bool | None = None
        self._terms: list[tuple[Term | None, ...]]
        if isinstance(result, ox.QuerySolutions):
            self.columns = [variable.value for variable in result.variables]
            self._terms = [tuple(solution) for solution in result]
        elif isinstance(result, ox.QueryTriples):
            self._triples = list(dict.fromkeys(result))
            self.columns = ["subject", "predicate", "object"]
            self._terms = [tuple(triple) for triple in self._triples]
        else:
            self._answer = bool(result)
            self.columns = ["answer"]
            self._terms = [(ox.Literal(self._answer),)]

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, map(to_python, row), strict=True)) for row in self._terms]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self._terms)

    def __bool__(self) -> bool:
        return bool(self._terms) if self._answer is None else self._answer

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self.to_pandas().to_html(max_rows=60)

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        return pandas.DataFrame(self.rows, columns=self.columns)

    def to_rdflib(self) -> rdflib.Graph:
        return rdflib_graph(self._graph())

    def render(self, format: str | None = None) -> str:
        """The result as `table`, `csv`, `json` or `turtle`. Triples default to Turtle."""
        match format or ("table" if self._triples is None else "turtle"):
            case "table":
                return table_text(self.columns, [map(_short, row) for row in self._terms])
            case "csv":
                return csv_text(self.columns, [row.values() for row in self.rows])
            case "json":
                return self._w3c_json()
            case "turtle":
                return rdf_text(self._graph(), "turtle")
        raise unknown_format(str(format), "table, csv, json or turtle")

    def _graph(self) -> list[ox.Triple]:
        if self._triples is None:
            raise KgzslError(
                "Only CONSTRUCT and DESCRIBE give a graph. Ask for a table, CSV or JSON instead."
            )
        return self._triples

    def _w3c_json(self) -> str:
        """Oxigraph writes only results of its own, and these rows become that by way of TSV."""
        lines = [[f"?{name}" for name in self.columns], *(map(_tsv, row) for row in self._terms)]
        tsv = "".join("\t".join(line) + "\n" for line in lines)
        text = tsv if self._answer is None else str(self._answer).lower()
        results = ox.parse_query_results(text, ox.QueryResultsFormat.TSV)
        return (results.serialize(format=ox.QueryResultsFormat.JSON) or b"").decode()


def to_python(term: Term | None) -> Any:
    """A number or truth value for such a literal, and text for any other term."""
    if isinstance(term, ox.Literal):
        try:
            return _CONVERTERS.get(term.datatype, str)(term.value)
        except ValueError:  # RDF allows ill-typed literals
            return term.value
    return term.value if isinstance(term, ox.NamedNode) else term and str(term)


def rdf_text(triples: Iterable[ox.Triple], format: str) -> str:
    return (
        ox.serialize(triples, format=syntax_of(Path(), format), prefixes=PREFIXES) or b""
    ).decode()


def rdflib_graph(triples: Iterable[ox.Triple]) -> rdflib.Graph:
    import rdflib

    return rdflib.Graph().parse(data=rdf_text(triples, "turtle"), format="turtle")


def _short(term: Term | None) -> str:
    if isinstance(term, ox.NamedNode) and (base := _NAMESPACE.match(term.value)):
        return f"{base.lastgroup}:{base.string[base.end() :]}"
    return term.value if isinstance(term, ox.NamedNode | ox.Literal) else str(term or "")


def _tsv(term: Term | None) -> str:
    return f"<<( {term} )>>" if isinstance(term, ox.Triple) else str(term or "")
