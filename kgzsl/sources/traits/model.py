"""A trait as English words it, whether it was mined from text or read from an attribute."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl.sources.traits.ontology import DEFAULT_VERBS, IDIOMS
from kgzsl.store.vocab import KG, RDF, RDFS, english, mint

# A wording has one kind, whether an idiom or a rule gives it.
_IDIOM_KINDS = {(verb, complement): kind for kind, verb, complement in IDIOMS.values()}


@dataclass(frozen=True, order=True)
class Wording:
    """What can be said of a class in the plural: `verb`, then `complement`.

    All sources share the one `node` of a wording. `implies` is transitively closed.
    """

    verb: str
    complement: str
    kind: str = field(compare=False)
    implies: tuple["Wording", ...] = field(default=(), compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.verb} {self.complement}".strip()

    @property
    def node(self) -> NamedNode:
        return mint("attribute", str(self).replace(" ", "_"))

    @property
    def label(self) -> str:
        """The wording without a leading "have a" or "are"."""
        if self.verb == "have":
            return self.complement.removeprefix("a ").removeprefix("an ")
        return str(self).removeprefix("are ")

    def triples(self) -> list[Triple]:
        """Describe this trait and those that it implies."""
        described = (self, *self.implies)
        return [
            triple for one in described for triple in one.describe(one.node, english(one.label))
        ]

    def describe(self, node: NamedNode, label: Literal) -> list[Triple]:
        """The triples that make `node` an attribute with this wording."""
        return [
            Triple(node, RDF.type, KG.Attribute),
            Triple(node, RDFS.label, label),
            Triple(node, KG.kind, getattr(KG, self.kind)),
            Triple(node, KG.verb, Literal(self.verb)),
            Triple(node, KG.complement, Literal(self.complement)),
            *(Triple(node, KG.implies, other.node) for other in self.implies),
        ]


def trait(kind: str, complement: str, implies: Iterable[Wording] = (), verb: str = "") -> Wording:
    """A trait with its kind's verb, unless another is given, and with closed implications."""
    verb = verb or DEFAULT_VERBS[kind]
    itself = Wording(verb, complement, _IDIOM_KINDS.get((verb, complement), kind))
    closure = {other for direct in implies for other in (direct, *direct.implies)} - {itself}
    return replace(itself, implies=tuple(sorted(closure)))
