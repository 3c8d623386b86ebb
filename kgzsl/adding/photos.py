"""Keep the features of a class's photos as a source, so that later runs use them too."""

import os
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl._util.traversal import grouped
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.batches import embed_at_once
from kgzsl.encoders.finding import find_photos
from kgzsl.learn.refresh import Trained
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.examples import (
    Example,
    ExampleSource,
    of_backbone,
    stored_examples,
    write_examples,
)
from kgzsl.store.vocab import mint

# The unit features of one photo, computed in another batch or precision, lie within this distance.
# Two frames of one scene lie several times as far apart.
_SAME = 0.03


def save_photos(store: KnowledgeStore, ref: ClassRef, images: StrPath, trained: Trained) -> None:
    """Add to the photos that the class has for the run's backbone. Each counts once."""
    run = trained.run
    require_refinable(run, ref)
    batch = embed_at_once(load_encoder(run.backbone, choose_device()), find_photos([images]))
    if batch.broken:
        raise KgzslError(f"Nothing was added. {batch.broken[0]}")
    were_trained_on = trained.photos.recognises(batch.features, [ref.node] * len(batch.features))
    names = [photo.name for photo in batch.photos]
    save_features(store, ref, run.backbone, names, batch.features, were_trained_on.tolist())


def require_refinable(run: Run, ref: ClassRef) -> None:
    if run.is_seen(ref.node) and not run.facts:
        raise KgzslError(f"{ref} is a seen class, which a kernel run cannot refine. Use blend.")


def save_features(
    store: KnowledgeStore,
    ref: ClassRef,
    backbone: str,
    names: Sequence[str],
    features: Tensor,
    known: Sequence[bool] = (),
) -> None:
    """Add photos to a class's examples, but for those that it has, or that are `known`."""
    source, kept = _earlier(store, ref, backbone)
    count, repeated = len(kept), []
    for number, (name, row) in enumerate(zip(names, features, strict=True)):
        if (known and known[number]) or are_same(row[None], kept).any():
            repeated.append(name)
        else:
            kept.append(Example(source, os.fsencode(name).decode(errors="replace"), row.numpy()))
    if repeated:
        log.warning("%s has these photos already, and each counts once: %s", ref, some(repeated))
    if len(kept) > count:
        with store.write() as transaction:
            write_examples(transaction, source, kept)
        log.info("Photos in the source %r: %d", source.name, len(kept))


def drop_examples(store: KnowledgeStore, examples: Iterable[Example]) -> None:
    with store.write() as transaction:
        for source, ids in grouped((each.source, each.id) for each in examples).items():
            own = (each for each in stored_examples(store, source.ref) if each.source == source)
            write_examples(transaction, source, [each for each in own if each.id not in ids])


def are_same(features: Tensor, examples: Sequence[Example]) -> Tensor:
    """For each photo and each example: whether they are one photo."""
    if not examples:
        return torch.zeros(len(features), 0, dtype=torch.bool)
    theirs = torch.from_numpy(np.stack([example.features for example in examples]))
    return torch.cdist(normalize(features), normalize(theirs)) <= _SAME


def _earlier(
    store: KnowledgeStore, ref: ClassRef, backbone: str
) -> tuple[ExampleSource, list[Example]]:
    """The source for a class's photos, and those that it has. Each backbone has its own."""
    graph, name = mint("graph", "photos", ref.iri), f"{ref.label} photos"
    every = stored_examples(store, ref)
    if own := of_backbone(every, backbone):
        return own[0].source, [each for each in own if each.source == own[0].source]
    if any(example.source.graph == graph for example in every):
        graph, name = mint("graph", "photos", ref.iri, backbone), f"{name} ({backbone})"
    return ExampleSource(graph, name, ref, backbone), []
