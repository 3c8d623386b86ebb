"""Which properties give labels, synonyms, descriptions, parents and obsolete terms."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import pyoxigraph as ox
from pyoxigraph import NamedNode, Triple

from kgzsl._util.paths import ONTOLOGIES
from kgzsl._util.traversal import grouped, reachable
from kgzsl.sources.statements import having
from kgzsl.store.vocab import KG, OWL, PREFIXES, RDF, RDFS

DECLARING = {KG.readAs, RDFS.subPropertyOf}  # the properties with which a source adds its own


class Properties:
    """`ontologies/properties.ttl`, with what the triples of users' sources add to it.

    Their `kg:readAs` overrules the file. An unlisted property is read as the one that it is a
    subproperty of.
    """

    def __init__(self, declared: Iterable[Triple] = ()) -> None:
        shipped, self._prefixes = _shipped()
        declared = list(declared)
        listed = _links(shipped, KG.readAs) | _links(declared, KG.readAs)
        unlisted = {
            p: up for p, up in _links(declared, RDFS.subPropertyOf).items() if p not in listed
        }
        self._terms = listed | {
            link: list({t for up in reachable([link], unlisted.get) for t in listed.get(up, ())})
            for link in unlisted
        }
        spaces = (
            t.subject for t in having(shipped, {RDF.type}) if t.object == KG.ClasslessNamespace
        )
        self._classless = tuple(space.value for space in spaces)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Properties) and self._readings() == other._readings()

    def read_as(self, term: object) -> list[NamedNode]:
        """The standard terms that a property or type stands for."""
        return self._terms.get(term, [])

    def giving(self, *standard: NamedNode) -> list[NamedNode]:
        """The properties or types that stand for one of these terms."""
        return [term for term, own in self._terms.items() if not set(own).isdisjoint(standard)]

    def may_be_class(self, node: object) -> bool:
        is_top = node in (OWL.Thing, RDFS.Resource)
        return isinstance(node, NamedNode) and not (
            is_top or node.value.startswith(self._classless)
        )

    def short(self, node: NamedNode) -> str:
        """A prefixed name, where the namespace is well known."""
        for prefix, base in self._prefixes.items():
            if (rest := node.value.removeprefix(base)) != node.value and "/" not in rest:
                return f"{prefix}:{rest}"
        return str(node)

    def _readings(self) -> set[tuple[object, NamedNode]]:
        return {(term, one) for term, own in self._terms.items() for one in own}


@cache
def _shipped() -> tuple[list[Triple], dict[str, str]]:
    parser = ox.parse(path=ONTOLOGIES / "properties.ttl")
    return [quad.triple for quad in parser], PREFIXES | parser.prefixes


def _links(triples: Iterable[Triple], link: NamedNode) -> dict[Any, list[NamedNode]]:
    return grouped((s, o) for s, _, o in having(triples, {link}) if isinstance(o, NamedNode))
