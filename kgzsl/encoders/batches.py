"""Run an encoder over any number of photos, a few at a time."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

import torch
from torch import Tensor

from kgzsl._util.devices import in_memory
from kgzsl._util.progress import log, track
from kgzsl.encoders.photos import Photo, UnreadablePhotoError, open_photo
from kgzsl.encoders.protocol import Encoder, Frame

P = TypeVar("P", bound=Photo)

_BATCH = {"cpu": 8, "cuda": 128}  # larger ones are no faster


@dataclass(frozen=True)
class Batch(Generic[P]):
    """The features of some photos, one row each."""

    photos: list[P]
    features: Tensor
    broken: Sequence[str] = ()  # a message for each photo that could not be read


def embed_photos(
    encoder: Encoder, photos: Iterable[P], total: int | None, unreadable: list[str]
) -> Iterator[Batch[P]]:
    """The features of photos, in order.

    A broken photo is named in a notice and in `unreadable`. It is an error if all are broken.
    """
    for batch in _batches(encoder, track(photos, "Reading photos", total)):
        note_broken(batch, unreadable, total)
        if batch.photos:
            yield batch


def embed_at_once(encoder: Encoder, photos: Iterable[P]) -> Batch[P]:
    """The features of all these photos, with no notices."""
    batches = list(_batches(encoder, photos))
    return Batch(
        [photo for batch in batches for photo in batch.photos],
        torch.cat([batch.features for batch in batches]),
        [message for batch in batches for message in batch.broken],
    )


def note_broken(batch: Batch[P], unreadable: list[str], total: int | None) -> None:
    """Name a batch's broken photos. It is an error once all of the `total` are broken."""
    for message in batch.broken:
        unreadable.append(message)
        if len(unreadable) == total:
            raise UnreadablePhotoError(message)
        log.error("%s", message)


def frame_of(encoder: Encoder, photo: Photo) -> Frame:
    return encoder.frame(open_photo(photo, encoder.side))


def _batches(encoder: Encoder, photos: Iterable[P]) -> Iterator[Batch[P]]:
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
            yield Batch(read, in_memory(encoder.encode, frames) if read else torch.empty(0), broken)
