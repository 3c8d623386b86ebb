"""The example photos of classes. The store has their features and names, and no pictures."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.local_files import content_of
from kgzsl.store.names import ClassRef
from kgzsl.store.transaction import Transaction, provenance
from kgzsl.store.vocab import DCT, KG, PROV, mint

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from kgzsl.store.store import KnowledgeStore


@dataclass(frozen=True)
class ExampleSource:
    """The source that holds one class's examples for one backbone."""

    graph: NamedNode
    name: str
    ref: ClassRef
    backbone: str


@dataclass(frozen=True, eq=False)
class Example:
    source: ExampleSource
    image: str | None  # the name of its file, which kgzsl 0.1 did not keep
    features: NDArray[Any] = field(repr=False)

    @property
    def id(self) -> str:
        return _id(self.source.ref, self.features)

    def to_dict(self) -> dict[str, Any]:
        named, backbone = self.source.ref.to_dict(), self.source.backbone
        return {"id": self.id, **named, "image": self.image, "backbone": backbone}


def stored_examples(store: KnowledgeStore, ref: ClassRef | None = None) -> list[Example]:
    """Those of one class or of all, by class and then as they were given."""
    files = example_sources(store, ref)
    ordered = sorted(files, key=lambda source: (str(source.ref), source.name))
    return [example for source in ordered for example in _read(store, source, files[source])]


def example_sources(store: KnowledgeStore, ref: ClassRef | None = None) -> dict[ExampleSource, str]:
    """Those of one class or of all, each with the file of its features."""
    rows = store.select("learn/example-photos", **({"class": ref.node} if ref else {}))
    return {_source(store, row): row["file"].value for row in rows}


def of_backbone(examples: Iterable[Example], backbone: str) -> list[Example]:
    return [each for each in examples if content_of(each.source.backbone) == content_of(backbone)]


def write_examples(
    transaction: Transaction, source: ExampleSource, examples: Sequence[Example]
) -> None:
    """Make `examples` the content of their source, which goes if there are none."""
    import numpy as np

    graph = source.graph
    if not examples:
        transaction.remove(graph)
        return
    file = transaction.save_arrays({"features": np.stack([each.features for each in examples])})
    triples = [
        *provenance(graph, KG.Source, source.name),
        Triple(source.ref.node, KG.examplePhotos, graph),
        Triple(graph, KG.backbone, Literal(source.backbone)),
        Triple(graph, KG.arrays, file),
    ]
    for example in examples:
        if example.image:
            triples.append(Triple(graph, PROV.hadMember, photo := mint("photo", example.id)))
            triples.append(Triple(photo, DCT.title, Literal(example.image)))
    transaction.replace(graph, triples)


def _source(store: KnowledgeStore, row: Any) -> ExampleSource:
    """Where the class has left the store, only the source's name still tells what it was called."""
    graph, ref = row["source"], store.classes.ref(row["class"])
    name = _texts(store, graph, KG.name).get(graph, ref.label)
    if store.classes.is_gone(ref.node):
        ref = ClassRef(ref.node, name.rpartition(" photos")[0] or name)
    return ExampleSource(graph, name, ref, row["backbone"].value)


def _read(store: KnowledgeStore, source: ExampleSource, file: str) -> Iterator[Example]:
    titles = _texts(store, source.graph, DCT.title)
    for features in store.arrays(file)["features"]:
        yield Example(source, titles.get(mint("photo", _id(source.ref, features))), features)


def _texts(store: KnowledgeStore, graph: NamedNode, link: NamedNode) -> dict[object, str]:
    triples = store.triples(graph, link)
    return {t.subject: t.object.value for t in triples if isinstance(t.object, Literal)}


def _id(ref: ClassRef, features: NDArray[Any]) -> str:
    return sha256(ref.iri.encode() + features.tobytes()).hexdigest()[:16]
