"""Links from classes to entities: choosing among rivals, and their RDF."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.traversal import grouped
from kgzsl.store.vocab import KG, OWL, RDF, mint

USER = "user"  # what verifies a link that the user gave
_MARGIN = 0.01  # closer confidences than this do not tell two classes apart


class Naming(IntEnum):
    """How an entity bears a class's name, from the weakest way to the strongest."""

    REDIRECT = 1  # a name redirects to it
    LEAD = 2  # its first sentence calls it by a name
    SYNONYM = 3  # its title is one of the other names
    NAME = 4  # its title is the main name
    SCIENTIFIC_NAME = 5  # its title is a name, and the scientific names agree

    @property
    def check(self) -> str:
        """Its name in kg:verifiedBy."""
        return self.name.lower().replace("_", " ")


def claim(naming: Naming, scientific: bool) -> Naming:
    """The strength of a class's claim. A title outranks any lead, even with a scientific name."""
    return Naming.SCIENTIFIC_NAME if scientific and naming >= Naming.SYNONYM else naming


@dataclass(frozen=True)
class Link:
    """That a class is an entity. A user's link without an entity says that it is none."""

    node: NamedNode
    entity: NamedNode | None
    confidence: float = 1.0
    verified_by: str = USER
    naming: Naming = Naming.NAME

    def triples(self) -> Iterator[Triple]:
        link = mint("link", self.node.value)
        yield Triple(link, RDF.type, KG.Link)
        yield Triple(link, KG.linkedClass, self.node)
        yield Triple(link, KG.linkConfidence, Literal(self.confidence))
        yield Triple(link, KG.verifiedBy, Literal(self.verified_by))
        if self.entity:
            yield Triple(link, KG.linkedEntity, self.entity)
            yield Triple(self.node, OWL.sameAs, self.entity)


def one_to_one(proposals: Iterable[Link]) -> list[Link]:
    """Each class's best link, unless another class has as good a claim to that entity.

    A class that loses gets no second choice: its best evidence pointed elsewhere.
    """
    best: dict[NamedNode, Link] = {}
    for link in sorted(proposals, key=lambda p: (-p.naming, -p.confidence, str(p.entity))):
        best.setdefault(link.node, link)
    claims = grouped((link.entity, link) for link in best.values())
    return [first for first, *rest in claims.values() if all(_beats(first, b) for b in rest)]


def _beats(link: Link, rival: Link) -> bool:
    return link.naming > rival.naming or link.confidence - rival.confidence >= _MARGIN
