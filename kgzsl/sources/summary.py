"""Tell the user what a load found, and what it left unused."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from pyoxigraph import NamedNode, Triple

from kgzsl._util.errors import some
from kgzsl._util.progress import log
from kgzsl.store.vocab import OWL, RDF, RDFS, SKOS

_MOST_UNUSED = 30  # that a report spells out


class ClassCounts(NamedTuple):
    """How many classes a load found, and how many of them have a label, description and parent."""

    classes: int
    labelled: int
    described: int
    with_parent: int

    @classmethod
    def of(cls, triples: Collection[Triple]) -> Self:
        """Those of the classes that a table's triples declare."""
        classes = {s for s, link, kind in triples if link == RDF.type and kind == OWL.Class}
        links = [RDFS.label, SKOS.definition, RDFS.subClassOf]
        having = ({t.subject for t in triples if t.predicate == link} for link in links)
        return cls(len(classes), *(len(classes & subjects) for subjects in having))

    def __str__(self) -> str:
        if not self.classes:
            return "0 classes"
        return (
            f"{self.classes:,} {'class' if self.classes == 1 else 'classes'}: "
            f"{self.labelled:,} with a label, {self.described:,} with a description, "
            f"{self.with_parent:,} with a parent"
        )

    def warn_of_gaps(self, source: str, advice: str) -> None:
        """Warn where a count is nought. `advice` says how to give what is missing."""
        parts = zip(["a label", "a description", "a parent"], self[1:], strict=True)
        if not self.classes:
            log.warning("Found no classes in %s. %s", source, advice)
        elif missing := [part for part, count in parts if not count]:
            log.warning("No class of %s has %s. %s", source, " or ".join(missing), advice)


@dataclass(frozen=True)
class LoadReport:
    """What a load stored, with notes on what it dropped or could not match.

    `unused` names the columns or properties that gave no label, description or parent.
    """

    name: str
    triples: int
    notes: list[str] = field(default_factory=list)
    graph: NamedNode | None = None
    counts: ClassCounts | None = None
    unused: Sequence[str] = ()

    def __str__(self) -> str:
        lines = [f"Loaded {self.name}: {self.triples:,} triples", self.counts, *self.notes]
        if self.unused:
            unused = some(self.unused, _MOST_UNUSED)
            lines.append(f"Not used for names, descriptions or parents: {unused}")
        return "\n  ".join(map(str, filter(None, lines)))

    __repr__ = __str__
