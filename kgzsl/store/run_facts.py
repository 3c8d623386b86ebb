"""What the store said of a run's classes when it was fitted, for a later comparison.

It is kept among the run's arrays, where no query can take it for present knowledge.
"""

from __future__ import annotations

import json
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from pyoxigraph import NamedNode

from kgzsl._util.traversal import grouped, reachable
from kgzsl.store.vocab import KG

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from kgzsl.store.store import KnowledgeStore

RUN_FACTS = "class facts"  # the array's name
KINDS = ("name", "parents", "description", "attributes", "denials", "strengths", "photos")

# A run that follows the store keeps two earlier states, however often it does.
PREVIOUS, OLDEST = "previous", "oldest"


@dataclass(frozen=True)
class RunFacts:
    """Classes are given by IRI."""

    columns: list[str]  # the class of each of the model's scores
    classes: dict[str, dict[str, list[str]]]  # those and their ancestors, with facts of `KINDS`
    has_strengths: bool = False  # a blend reads none, and a table may have a million

    @classmethod
    def read(
        cls, store: KnowledgeStore, nodes: Sequence[NamedNode], model_kind: str | None = None
    ) -> Self:
        classes, has_strengths = store.classes, model_kind != "blend"
        classes.lookups.expect(nodes)
        stated = grouped(((c, link), a) for c, link, a in store.select("edits/attributes"))
        rated = grouped(_strengths(store) if has_strengths else ())
        photos = Counter[NamedNode]()
        for row in store.select("learn/example-photos"):
            photos[row["class"]] += len(store.arrays(row["file"].value)["features"])

        def attributes(node: NamedNode, link: NamedNode) -> set[NamedNode]:
            return {a for one in classes.identities(node) for a in stated.get((one, link), ())}

        def facts(node: NamedNode) -> dict[str, list[str]]:
            texts = [
                [classes.label(node)],
                map(classes.label, classes.parents(node)),
                filter(None, [classes.gloss(node)]),
                map(classes.label, attributes(node, KG.hasAttribute)),
                map(classes.label, attributes(node, KG.lacksAttribute)),
                {text for one in classes.identities(node) for text in rated.get(one, ())},
                [str(photos[node])] if photos[node] else [],
            ]
            return {kind: own for kind, own in zip(KINDS, map(sorted, texts), strict=True) if own}

        lineage = sorted(reachable(nodes, classes.parents), key=str)
        known = {node.value: facts(node) for node in lineage}
        return cls([node.value for node in nodes], known, has_strengths)

    @classmethod
    def unpack(cls, array: NDArray[Any]) -> Self:
        return cls(**json.loads(zlib.decompress(array.tobytes())))

    def pack(self) -> NDArray[Any]:
        import numpy as np

        return np.frombuffer(zlib.compress(json.dumps(vars(self)).encode(), 1), np.uint8)


def _strengths(store: KnowledgeStore) -> Iterator[tuple[NamedNode, str]]:
    for _, node, attribute, strength in store.select("learn/attributes"):
        if strength is not None:
            yield node, f"{store.classes.label(attribute)}: {float(strength.value):g}"
