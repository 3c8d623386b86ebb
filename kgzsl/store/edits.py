"""A user's corrections, as records in a graph of their own. `overlay` gives them their effect."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Protocol

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.render import table_text, unknown_format
from kgzsl._util.traversal import grouped, reachable
from kgzsl.store.names import ClassRef
from kgzsl.store.transaction import Transaction, provenance
from kgzsl.store.vocab import KG, PROV, RDF, XSD, mint

EDITS = mint("graph", "edits")


@dataclass(frozen=True)
class Change:
    """A class's `name`, `parents` or `description`, an `attribute`, a `denial`, or `removed`."""

    kind: str
    before: list[str]
    after: list[str]

    def __str__(self) -> str:
        before, after = (", ".join(texts) for texts in (self.before, self.after))
        if self.kind == "removed":
            return "removed"
        return f"{self.kind}: {after or 'none'}" + (f" (was: {before})" if before else "")


@dataclass(frozen=True)
class Edit:
    """One correction of one class. `changes` word it, with the class as it then was."""

    number: int
    ref: ClassRef
    created: str
    changes: list[Change]
    terms: Mapping[NamedNode, Sequence[Any]] = field(repr=False)  # see ontologies/edits.ttl
    graph: NamedNode = field(default=EDITS, repr=False)

    def __getitem__(self, link: NamedNode) -> Sequence[Any]:
        return self.terms.get(link, ())

    def __str__(self) -> str:
        return "\n  ".join([f"Edit {self.number} of {self.ref}", *map(str, self.changes)])

    @property
    def nodes(self) -> list[NamedNode]:
        """The class and its equivalents."""
        return [self.ref.node, *self[KG.editedEquivalent]]

    def to_dict(self) -> dict[str, Any]:
        return {
            "number": self.number,
            **self.ref.to_dict(),
            "created": self.created,
            "changes": list(map(asdict, self.changes)),
        }

    def render(self, format: str = "text") -> str:
        """As `text` or `json`."""
        if format not in ("text", "json"):
            raise unknown_format(format, "text or json")
        return json.dumps(self.to_dict(), indent=1) if format == "json" else str(self)

    def triples(self) -> Iterator[Triple]:
        node = mint("graph", "edits", str(self.number))
        summary = {"label": self.ref.label, "changes": list(map(asdict, self.changes))}
        terms = {
            **self.terms,
            RDF.type: [KG.Edit],
            KG.number: [Literal(self.number)],
            KG.editedClass: [self.ref.node],
            KG.summary: [Literal(json.dumps(summary, ensure_ascii=False), datatype=RDF.JSON)],
            PROV.generatedAtTime: [Literal(self.created, datatype=XSD.dateTime)],
        }
        return (Triple(node, link, value) for link, values in terms.items() for value in values)


class Edits(list[Edit]):
    """Edits, oldest first."""

    def __repr__(self) -> str:
        return self.render()

    def render(self, format: str = "table") -> str:
        """As a `table` or `json`."""
        if format == "json":
            return json.dumps([edit.to_dict() for edit in self], indent=1)
        if format != "table":
            raise unknown_format(format, "table or json")
        rows = [
            [edit.number, edit.created[:19].replace("T", " "), edit.ref.label, change]
            for edit in self
            for change in edit.changes
        ]
        return table_text(["edit", "made (UTC)", "class", "change"], rows) if rows else "No edits."


class Graphs(Protocol):
    """A store, or a transaction."""

    def graphs(self) -> list[NamedNode]: ...
    def triples(self, graph: NamedNode) -> list[Triple]: ...


def edit_graphs(held: Graphs) -> list[NamedNode]:
    """There are several where another store's edits were loaded beside this one's."""
    ours = (graph for graph in held.graphs() if graph.value.startswith(EDITS.value))
    return sorted((g for g in ours if not g.value.endswith("/derived")), key=lambda g: g.value)


def read_edits(held: Graphs) -> Edits:
    """Those that came from another store follow the others, and are numbered on from them."""
    edits = Edits()
    for graph in edit_graphs(held):
        about = grouped((triple.subject, triple) for triple in held.triples(graph))
        records = filter(None, (_parsed(graph, triples) for triples in about.values()))
        for edit in sorted(records, key=lambda edit: edit.number):
            edits.append(replace(edit, number=max(edit.number, next_number(edits))))
    return edits


def next_number(edits: Sequence[Edit]) -> int:
    return edits[-1].number + 1 if edits else 1


def write_edits(
    transaction: Transaction, edits: Sequence[Edit], traits: Iterable[Triple] = ()
) -> None:
    """Make these the store's edits. `traits` describe the attributes and keywords of a new one."""
    earlier = edit_graphs(transaction)
    held = (triple for graph in earlier for triple in transaction.triples(graph))
    about: dict[Any, list[Triple]] = grouped((t.subject, t) for t in [*held, *traits])
    records = [triple for edit in edits for triple in edit.triples()]
    used = reachable(
        (triple.object for triple in records), lambda node: (t.object for t in about.get(node, ()))
    )
    for graph in earlier:
        transaction.remove(graph)
    if edits:
        described = (triple for node in used for triple in about.get(node, ()))
        transaction.replace(EDITS, [*provenance(EDITS, KG.Source, "edits"), *records, *described])


def _parsed(graph: NamedNode, triples: list[Triple]) -> Edit | None:
    """None for what is no record, such as one that a change to an export broke."""
    terms: dict[NamedNode, list[Any]] = grouped((t.predicate, t.object) for t in triples)
    try:
        summary = json.loads(terms[KG.summary][0].value)
        return Edit(
            int(terms[KG.number][0].value),
            ClassRef(NamedNode(terms[KG.editedClass][0].value), summary["label"]),
            terms[PROV.generatedAtTime][0].value,
            [Change(**change) for change in summary["changes"]],
            terms,
            graph,
        )
    except (KeyError, ValueError, TypeError):
        return None
