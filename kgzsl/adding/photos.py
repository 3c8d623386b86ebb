"""Keep the features of a class's photos as a source, so that later runs use them too."""

import torch
from pyoxigraph import Literal, NamedNode, Triple
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError, some
from kgzsl._util.local_files import content_of
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.batches import embed_at_once
from kgzsl.encoders.finding import find_photos
from kgzsl.learn.refresh import Trained
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.transaction import provenance
from kgzsl.store.vocab import KG, mint

# The unit features of one photo, computed in another batch or precision, lie within this distance.
# Two frames of one scene lie several times as far apart.
_SAME = 0.03


def save_photos(store: KnowledgeStore, ref: ClassRef, images: StrPath, trained: Trained) -> None:
    """Add to the photos that the class has for the run's backbone. Each counts once."""
    run = trained.run
    if run.is_seen(ref.node) and not run.facts:
        raise KgzslError(f"{ref} is a seen class, which a kernel run cannot refine. Use blend.")
    batch = embed_at_once(load_encoder(run.backbone, choose_device()), find_photos([images]))
    if batch.broken:
        raise KgzslError(f"Nothing was added. {batch.broken[0]}")
    backbone = run.backbone
    graph, name, kept = _earlier(store, ref, backbone)
    count, repeated = len(kept), []
    were_trained_on = trained.photos.recognises(batch.features, [ref.node] * len(batch.features))
    for photo, row, is_known in zip(batch.photos, batch.features, were_trained_on, strict=True):
        if is_known or _is_among(row, kept):
            repeated.append(photo.name)
        else:
            kept.append(row)
    if repeated:
        log.warning("%s has these photos already, and each counts once: %s", ref, some(repeated))
    if len(kept) == count:
        return
    with store.write() as transaction:
        file = transaction.save_arrays({"features": torch.stack(kept).numpy()})
        triples = [
            Triple(ref.node, KG.examplePhotos, graph),
            Triple(graph, KG.backbone, Literal(backbone)),
            Triple(graph, KG.arrays, file),
        ]
        transaction.replace(graph, [*triples, *provenance(graph, KG.Source, name)])
    log.info("Photos in the source %r: %d", name, len(kept))


def _earlier(
    store: KnowledgeStore, ref: ClassRef, backbone: str
) -> tuple[NamedNode, str, list[Tensor]]:
    """The IRI, name and features of the source for a class's photos. Each backbone has its own."""
    graph, name = mint("graph", "photos", ref.iri), f"{ref.label} photos"
    features: list[Tensor] = []
    own = list(store.select("learn/example-photos", **{"class": ref.node}))
    for row in own:
        if content_of(row["backbone"].value) == content_of(backbone):
            names = store.select("store/values", resource=row["source"], property=KG.name)
            features += torch.from_numpy(store.arrays(row["file"].value)["features"])
            return row["source"], next(names)["value"].value, features
    if any(row["source"] == graph for row in own):
        return mint("graph", "photos", ref.iri, backbone), f"{name} ({backbone})", features
    return graph, name, features


def _is_among(features: Tensor, rows: list[Tensor]) -> bool:
    if not rows:
        return False
    distances = (normalize(torch.stack(rows)) - normalize(features, dim=0)).norm(dim=1)
    return bool(distances.min() <= _SAME)
