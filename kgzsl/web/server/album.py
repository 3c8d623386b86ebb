"""The photos that were uploaded, kept in memory with their features."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from itertools import batched
from pathlib import Path
from threading import Lock

import torch
from fastapi import HTTPException
from torch import Tensor

from kgzsl._util.devices import choose_device
from kgzsl.adding.photos import are_same
from kgzsl.classify.inputs import Encoded
from kgzsl.classify.results import Answer, Prediction
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.batches import Batch, embed_at_once
from kgzsl.encoders.photos import HeldPhoto, small_jpeg
from kgzsl.store.examples import Example
from kgzsl.web.server.limits import Limits, megabytes
from kgzsl.web.server.workspace import Choice, State

_PICTURE = 640  # pixels: enough for a screen, and for any backbone
_DECIDED_TOGETHER = 256  # photos, each with several rows of thousands of probabilities


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    digest: str  # of the file
    picture: bytes = field(repr=False)  # a small JPEG, which stands for the file from now on
    backbone: str
    features: Tensor = field(repr=False)

    @cached_property
    def id(self) -> str:
        return _id(self.name, self.digest)

    @property
    def photo(self) -> HeldPhoto:
        return HeldPhoto(self.name, self.picture)


@dataclass(frozen=True, eq=False)
class Answered:
    """Where the photo is an `example` in the store, the answer is that example's class."""

    upload: Upload
    prediction: Prediction
    example: Example | None


class Album:
    def __init__(self, limits: Limits, device: str) -> None:
        self._limits = limits
        self._device = choose_device(device)
        self._uploads: dict[str, Upload] = {}
        self._changing = Lock()
        # One batch fills all cores, and torch warms up anew in each thread that calls it.
        self._encoding = ThreadPoolExecutor(1, "encoder")

    def __len__(self) -> int:
        return len(self._uploads)

    def __getitem__(self, id: str) -> Upload:
        if found := self._uploads.get(id):
            return found
        raise HTTPException(404, "The server keeps no such photo. Upload it again.")

    def encode(self, photos: Sequence[HeldPhoto], backbone: str) -> Batch[HeldPhoto]:
        """The exact features of photos, as an example needs them."""
        return self.in_turn(lambda: embed_at_once(load_encoder(backbone, self._device), photos))

    def add(
        self, photos: Sequence[HeldPhoto], backbone: str
    ) -> tuple[list[Upload], list[tuple[HeldPhoto, str]]]:
        """Keep photos, and tell why the others cannot be read. No content is encoded twice."""
        digests = {photo: photo.digest for photo in photos}
        self._require_room({_id(photo.name, digest) for photo, digest in digests.items()})
        known = {kept.digest: kept for kept in self._uploads.values() if kept.backbone == backbone}
        broken = []
        if new := [photo for photo in photos if digests[photo] not in known]:
            batch = self.encode(new, backbone)
            pictures = self.in_turn(lambda: [small_jpeg(one, _PICTURE) for one in batch.photos])
            for photo, picture, row in zip(batch.photos, pictures, batch.features, strict=True):
                known[digests[photo]] = Upload("", digests[photo], picture, backbone, row.clone())
            unread = (photo for photo in new if photo not in batch.photos)
            broken = list(zip(unread, batch.broken, strict=True))
        uploads = [replace(known[d], name=p.name) for p, d in digests.items() if d in known]
        with self._changing:
            self._require_room({upload.id for upload in uploads})
            self._uploads = self._uploads | {upload.id: upload for upload in uploads}
        return uploads, broken

    def forget(self, id: str | None = None) -> None:
        """One photo, or all."""
        with self._changing:
            gone = [self[id].id] if id else self._uploads
            self._uploads = {key: kept for key, kept in self._uploads.items() if key not in gone}

    def uploads(self, state: State, ids: Iterable[str] | None = None) -> list[Upload]:
        """These or all, with the features that the state's run takes."""
        chosen = list(self._uploads.values() if ids is None else map(self.__getitem__, ids))
        return self._current(chosen, state.trained.backbone)

    def explained(self, id: str, state: State, choice: Choice) -> Answered:
        """One photo's answer, with its reasons if the run gives any."""
        explain = state.classifier(choice).decider.scorer.model.splits_scores
        (one,) = answered(self.uploads(state, [id]), state, choice, explain)
        return one

    def _current(self, uploads: list[Upload], backbone: str) -> list[Upload]:
        """Encode pictures again where a new run has another backbone."""
        renewed = {}
        for part in batched((u for u in uploads if u.backbone != backbone), _DECIDED_TOGETHER):
            features = self.encode([upload.photo for upload in part], backbone).features
            for upload, row in zip(part, features, strict=True):
                renewed[upload.id] = replace(upload, backbone=backbone, features=row.clone())
        if renewed:
            with self._changing:
                self._uploads = {id: renewed.get(id, kept) for id, kept in self._uploads.items()}
        return [renewed.get(upload.id, upload) for upload in uploads]

    def _require_room(self, ids: set[str]) -> None:
        most, size = self._limits.photos_kept, self._limits.kept_bytes
        kept, new = self._uploads.values(), len(ids - self._uploads.keys())
        if new and (len(kept) + new > most or sum(len(each.picture) for each in kept) > size):
            raise HTTPException(
                409,
                f"The server keeps at most {most:,} photos, or {megabytes(size)} of their "
                "pictures. Download the results, and clear some photos.",
            )

    def in_turn[T](self, work: Callable[[], T]) -> T:
        """Do work that needs the backbone, once the earlier is done."""
        return self._encoding.submit(copy_context().run, work).result()


def answered(
    uploads: Sequence[Upload], state: State, choice: Choice, explain: bool = False
) -> Iterator[Answered]:
    for part in batched(uploads, _DECIDED_TOGETHER):
        features = torch.stack([upload.features for upload in part])
        batch = Encoded([Path(u.name) for u in part], [u.photo for u in part], features)
        predictions = choice.decide(state.classifier(choice), batch, explain)
        matches = examples_among(features, state)
        for upload, prediction, examples in zip(part, predictions, matches, strict=True):
            if example := next(iter(examples), None):
                answer = Answer(example.source.ref, 1.0, is_broad=False)
                prediction = replace(prediction, answer=answer)
            yield Answered(upload, prediction, example)


def examples_among(features: Tensor, state: State) -> list[list[Example]]:
    """For each photo, the examples that are this very photo."""
    rows = are_same(features, state.examples)
    return [[state.examples[n] for n in row.nonzero()[:, 0].tolist()] for row in rows]


def _id(name: str, digest: str) -> str:
    """A copy under another name is a photo of its own, so that the results name every file."""
    return sha256(f"{digest}{name}".encode()).hexdigest()[:16]
