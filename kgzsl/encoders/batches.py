"""Run an encoder over any number of photos, a few at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import batched, islice
from typing import NamedTuple

import torch
from torch import Tensor

from kgzsl._util.devices import in_memory
from kgzsl._util.progress import log, track
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.feature_cache import FeatureCache, stamps
from kgzsl.encoders.framing import Frame
from kgzsl.encoders.photos import Photo, UnreadablePhotoError, open_photo
from kgzsl.encoders.protocol import Encoder

_BATCH = {"cpu": 8, "cuda": 128}  # larger ones are no faster
_LOOKED_UP = {"cpu": 16, "cuda": 1024}  # a GPU waits while the first batch of these is decoded


class View(NamedTuple):
    """A photo as the backbone saw it."""

    frame: Frame
    cells: Tensor  # the features of each cell of a grid on it: rows by columns by features


@dataclass(frozen=True)
class Batch[P: Photo]:
    """The features of some photos, one row each."""

    photos: list[P]
    features: Tensor
    broken: Sequence[str] = ()  # a message for each photo that could not be read
    views: Sequence[View] = ()  # one for each photo, where they were asked for


def embed_photos[P: Photo](
    backbone: str,
    device: torch.device,
    photos: Iterable[P],
    total: int | None,
    unreadable: list[str],
    *,
    views: bool = False,
    approximate: bool = False,
) -> Iterator[Batch[P]]:
    """The features of photos, in order. The backbone is loaded only if the cache cannot serve.

    A broken photo is named in a notice and in `unreadable`. It is an error if all are broken.
    """
    photos = track(photos, "Reading photos", total)

    def encoder() -> Encoder:
        exact = load_encoder(backbone, device)
        return exact.approximate if approximate else exact

    if views:
        batches = _batches(encoder(), photos, views)
    else:
        cache = FeatureCache(backbone, device, approximate)
        batches = _through_cache(cache, encoder, batched(photos, _LOOKED_UP[device.type]))
    for batch in batches:
        note_broken(batch, unreadable, total)
        if batch.photos:
            yield batch


def embed_at_once[P: Photo](encoder: Encoder, photos: Iterable[P]) -> Batch[P]:
    """The features of all these photos, with no notices and no cache."""
    batches = list(_batches(encoder, photos))
    return Batch(
        [photo for batch in batches for photo in batch.photos],
        torch.cat([batch.features for batch in batches]),
        [message for batch in batches for message in batch.broken],
    )


def note_broken[P: Photo](batch: Batch[P], unreadable: list[str], total: int | None) -> None:
    """Name a batch's broken photos. It is an error once all of the `total` are broken."""
    for message in batch.broken:
        unreadable.append(message)
        if len(unreadable) == total:
            raise UnreadablePhotoError(message)
        log.error("%s", message)


def frame_of(encoder: Encoder, photo: Photo) -> Frame:
    return encoder.frame(open_photo(photo, encoder.side))


def view_of(encoder: Encoder, photo: Photo) -> View:
    _, (view,) = _viewed(encoder, [frame_of(encoder, photo)])
    return view


def _viewed(encoder: Encoder, frames: Sequence[Frame]) -> tuple[Tensor, list[View]]:
    features, cells = zip(*in_memory(encoder.encode_cells, frames), strict=True)
    return torch.stack(features), list(map(View, frames, cells))


def _through_cache[P: Photo](
    cache: FeatureCache, encoder: Callable[[], Encoder], chunks: Iterable[Sequence[P]]
) -> Iterator[Batch[P]]:
    with closing(cache):
        for some in chunks:
            keys = cache.keys(before := stamps(some))
            rows = {p: row for p, key in keys.items() if (row := cache.get(key)) is not None}
            broken: Sequence[str] = ()
            if missing := [photo for photo in some if photo not in rows]:
                new = embed_at_once(encoder(), missing)
                rows |= zip(new.photos, new.features, strict=True)
                unchanged = stamps(new.photos).items() & before.items()  # while they were read
                cache.update({keys[file]: rows[file] for file, _ in unchanged if file in keys})
                broken = new.broken
            read = [photo for photo in some if photo in rows]
            features = torch.stack([rows[photo] for photo in read]) if read else torch.empty(0)
            yield Batch(read, features, broken)


def _batches[P: Photo](
    encoder: Encoder, photos: Iterable[P], views: bool = False
) -> Iterator[Batch[P]]:
    """Threads decode the next photos while the model runs."""
    remaining, size = iter(photos), _BATCH[encoder.device.type]
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:

        def decode() -> list[tuple[P, Future[Frame]]]:
            return [(p, pool.submit(frame_of, encoder, p)) for p in islice(remaining, size)]

        ahead = decode()
        while current := ahead:
            ahead, read, frames, broken = decode(), [], [], []
            for photo, frame in current:
                try:
                    frames.append(frame.result())
                    read.append(photo)
                except UnreadablePhotoError as error:
                    broken.append(str(error))
            if not read:
                yield Batch(read, torch.empty(0), broken)
            elif views:
                features, seen = _viewed(encoder, frames)
                yield Batch(read, features, broken, seen)
            else:
                yield Batch(read, torch.stack(in_memory(encoder.encode, frames)), broken)
