"""The names by which a table refers to classes. Its source keeps them, to match them again."""

import json
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.traversal import grouped
from kgzsl.store import KnowledgeStore
from kgzsl.store.vocab import DCT, OWL, RDF, RDFS, SKOS, english


class Rating(NamedTuple):
    """What a table says of one attribute, which is given by its IRI."""

    attribute: str
    held: bool = False
    denied: bool = False
    strength: float | None = None


class Mention(NamedTuple):
    """A name as it was typed, and the class that it means for now."""

    name: str
    words: str = ""  # the name without a benchmark's numbering, if that differs
    wnid: str = ""  # the table's own id
    choice: str = ""  # what --labels gives
    iri: str = ""
    label: str = ""  # of the class, if it only stands in for one that the store lacks
    is_spelling: bool = False  # whether the class gains `name`, so that look-up finds it
    children: tuple[str, ...] = ()  # the rows that have it as their parent
    ratings: tuple[Rating, ...] = ()  # its own, where it shares its class with another name

    @property
    def node(self) -> NamedNode:
        return NamedNode(self.iri)

    def unmatched(self) -> "Mention":
        return self._replace(iri="", label="", is_spelling=False)

    def triples(self, graph: NamedNode) -> list[Triple]:
        """The record, and what it adds to its class. As text, the record is nobody's evidence."""
        given = {field: value for field, value in self._asdict().items() if value}
        record = Literal(json.dumps(given, ensure_ascii=False), datatype=RDF.JSON)
        triples = [Triple(graph, DCT.references, record)]
        if self.label:
            triples += new_class(self.node, self.label)
        if self.is_spelling:
            triples.append(Triple(self.node, SKOS.hiddenLabel, Literal(self.name)))
        return triples


def stored_mentions(store: KnowledgeStore) -> dict[NamedNode, list[Mention]]:
    """The mentions of each source that has any."""
    rows = store.select("store/mentions") if store.exists else ()
    read = ((row["graph"], _parsed(row["record"].value)) for row in rows)
    return grouped((graph, mention) for graph, mention in read if mention)


def new_class(node: NamedNode, label: str) -> list[Triple]:
    return [Triple(node, RDF.type, OWL.Class), Triple(node, RDFS.label, english(label))]


def _parsed(record: str) -> Mention | None:
    """None for a record that an edit of an export broke. Its facts then stay where they are."""
    try:
        mention = Mention(**json.loads(record))
        return mention._replace(
            iri=mention.node.value,
            children=tuple(mention.children),
            ratings=tuple(Rating(*rating) for rating in mention.ratings),
        )
    except (ValueError, TypeError):
        return None
