"""The triples behind sentences, with readable labels and the sources that hold them."""

from collections.abc import Hashable, Iterable
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl.explain.explanation import Sentence
from kgzsl.store import KnowledgeStore
from kgzsl.store.origins import pathless
from kgzsl.store.transaction import derived_graph
from kgzsl.store.vocab import KG, OWL, RDF, RDFS, SKOS, Term

_VERBS = {
    RDF.type: "is a",
    RDFS.subClassOf: "is a kind of",
    SKOS.broader: "is a kind of",
    OWL.sameAs: "is the same as",
    KG.imsc: "draws on",
    KG.fromClass: "comes from",
    KG.weight: "weighs",
    KG.lookAlike: "includes",
    KG.similarity: "has the similarity",
}


class Numbering[T: Hashable](dict[T, int]):
    """Numbers things as they are first looked up, so that the page holds each only once."""

    def __missing__(self, key: T) -> int:
        self[key] = len(self)
        return self[key]


class Citations:
    def __init__(self, store: KnowledgeStore) -> None:
        self._store = store
        self._triples: Numbering[Triple] = Numbering()

    def numbers(self, triples: Iterable[Triple]) -> list[int]:
        return [self._triples[triple] for triple in triples]

    def sentence(self, sentence: Sentence) -> dict[str, Any]:
        numbers = self.numbers(sentence.triples)
        return {"kind": sentence.kind, "text": sentence.text, "triples": numbers}

    def tables(self) -> dict[str, Any]:
        """What the sentences so far cite. A triple is three `terms`, then its `sources`."""
        terms: Numbering[Term] = Numbering()
        graphs: Numbering[NamedNode] = Numbering()
        triples = [
            [*(terms[term] for term in triple), *(graphs[graph] for graph in self._graphs(triple))]
            for triple in self._triples
        ]
        names = self._graph_names()
        return {
            "triples": triples,
            "terms": [[self._label(term), str(term)] for term in terms],
            "sources": [
                [names.get(graph, pathless(graph).value), str(pathless(graph))] for graph in graphs
            ],
        }

    def _graphs(self, triple: Triple) -> list[NamedNode]:
        rows = self._store.select(
            "report/graphs",
            subject=triple.subject,
            predicate=triple.predicate,
            object=triple.object,
        )
        return sorted((row["graph"] for row in rows), key=str)

    def _graph_names(self) -> dict[NamedNode, str]:
        names = {}
        for graph in self._store.info():
            node = NamedNode(graph.iri)
            names[node] = f"run {graph.name}" if graph.kind == "run" else graph.name
            names[derived_graph(node)] = f"derived from {graph.name}"
        return names

    def _label(self, term: Term) -> str:
        if isinstance(term, NamedNode):
            return _VERBS.get(term) or self._store.classes.label(term)
        return term.value if isinstance(term, Literal) else str(term)
