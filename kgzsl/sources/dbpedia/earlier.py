"""Read what an earlier load stored, so that a new one keeps what it does not ask for again."""

from collections import defaultdict

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl.sources.dbpedia.links import USER, Link, Naming, claim
from kgzsl.sources.literals import literal
from kgzsl.store import KnowledgeStore
from kgzsl.store.vocab import RDFS


class EarlierLoad:
    """The automatic links in a graph, and its triples by subject."""

    def __init__(self, store: KnowledgeStore, graph: NamedNode) -> None:
        self.facts: defaultdict[NamedNode, list[Triple]] = defaultdict(list)
        for row in store.select("dbpedia/stored", graph=graph):
            if isinstance(value := row["o"], Literal):  # version 0.1.0 stored invalid ones
                value = literal(value.value, value.language, value.datatype.value)
            self.facts[row["s"]].append(Triple(row["s"], row["p"], value))
        self.links = [
            Link(row["class"], row["entity"], float(row["confidence"].value), how, _claim(how))
            for row in store.select("links")
            if (how := row["verifiedBy"].value) != USER and row["class"] in self.facts
        ]

    def comment(self, entity: NamedNode) -> str:
        """The entity's fullest rdfs:comment, which is where Lookup's lead is stored."""
        values = (value for _, predicate, value in self.facts[entity] if predicate == RDFS.comment)
        return max((v.value for v in values if isinstance(v, Literal)), key=len, default="")


def _claim(verified_by: str) -> Naming:
    checks = verified_by.split(" + ")
    ways = [way for way in Naming if way.check in checks]
    return claim(min(ways, default=Naming.REDIRECT), Naming.SCIENTIFIC_NAME in ways)
