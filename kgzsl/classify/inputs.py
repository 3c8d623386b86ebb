"""The forms in which photos can be given: files, folders, images in memory, or saved features."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.datasets.features import FeatureFile
from kgzsl.encoders.batches import View, embed_photos
from kgzsl.encoders.finding import find_photos
from kgzsl.encoders.photos import HeldPhoto, Photo

PhotoLike = StrPath | bytes | BinaryIO | Image | NDArray[Any]
Photos = PhotoLike | Iterable[PhotoLike]


@dataclass(frozen=True)
class Encoded:
    """Some photos' features. A photo is None where only its features were given."""

    names: list[Path]
    photos: list[Photo | None]
    features: Tensor
    views: Sequence[View] = ()  # one for each photo, or none


def encode(
    photos: Photos,
    backbone: str,
    device: torch.device,
    unreadable: list[str],
    check: Callable[[Photo], Photo] | None = None,
    views: bool = False,
) -> Iterator[Encoded]:
    """The photos' features, in order, and on request their `views`.

    Each thing that was given goes through `check`.
    """
    given: Any = [photos] if _is_one(photos) else photos
    inputs: Iterator[Photo] = (_as_input(one, number) for number, one in enumerate(given, 1))
    inputs, total = map(check, inputs) if check else inputs, None
    if isinstance(given, list | tuple):  # so a wrong path is found at once, and progress is known
        sources = list(inputs)
        inputs, total = iter(sources), sum(1 for _ in _photos(sources))
    for is_saved, group in groupby(inputs, is_feature_file):
        if is_saved:
            for file in group:
                yield from _saved(Path(str(file)), backbone)
        else:
            for batch in embed_photos(
                backbone, device, _photos(group), total, unreadable, views=views, approximate=True
            ):
                names = [Path(str(photo)) for photo in batch.photos]
                yield Encoded(names, [*batch.photos], batch.features, batch.views)


def _is_one(photos: Any) -> bool:
    if isinstance(photos, np.ndarray):
        return photos.ndim != 4  # which is a stack of photos
    is_listed = isinstance(photos, Iterable) and not isinstance(photos, io.IOBase)
    return not is_listed or isinstance(photos, str | bytes | bytearray)


def _as_input(photo: Any, number: int) -> Photo:
    if isinstance(photo, str | os.PathLike):
        return Path(photo)
    if isinstance(photo, io.BufferedIOBase | io.RawIOBase):
        photo = photo.read()
    if isinstance(photo, bytearray):
        photo = bytes(photo)
    if isinstance(photo, bytes | Image | np.ndarray):
        return HeldPhoto(f"photo {number}", photo)
    raise KgzslError(
        f"Photo {number} is of the type {type(photo).__name__}. "
        "Give a path, a file's bytes, a PIL image or a NumPy array."
    )


def is_feature_file(source: Photo) -> bool:
    return isinstance(source, Path) and source.suffix.lower() in (".safetensors", ".npz")


def _photos(sources: Iterable[Photo]) -> Iterator[Photo]:
    return chain.from_iterable(
        find_photos([source]) if isinstance(source, Path) else [source]
        for source in sources
        if not is_feature_file(source)
    )


def _saved(path: Path, backbone: str) -> Iterator[Encoded]:
    file = FeatureFile(path)
    file.require_backbone(backbone)
    for names, features in file.named_rows():
        yield Encoded(names, [None] * len(names), features)
