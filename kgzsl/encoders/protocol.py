"""What kgzsl needs of a pretrained model."""

import math
from collections.abc import Iterable, Sequence
from typing import Protocol

import torch
from PIL.Image import Image
from torch import Tensor

from kgzsl.encoders.framing import Frame


class TextTower(Protocol):
    def __call__(self, texts: Sequence[str]) -> Tensor:
        """A row for each text, in the space of the encoder's features."""


class Encoder(Protocol):
    """Turns photos into features. It keeps nothing of a call, so threads can share it."""

    device: torch.device
    side: int  # of a frame, in pixels

    @property
    def text_tower(self) -> TextTower | None: ...

    @property
    def approximate(self) -> "Encoder":
        """Itself, or a faster one whose vectors serve an answer, but are too coarse to keep."""

    def frame(self, photo: Image) -> Frame: ...

    def encode(self, frames: Sequence[Frame]) -> Tensor:
        """A row of features for each frame, in float32 on the CPU."""

    def encode_cells(self, frames: Sequence[Frame]) -> Iterable[tuple[Tensor, Tensor]]:
        """Each frame's features, and those of a grid's cells on it: rows by columns by features."""


def as_grid(cells: Tensor) -> Tensor:
    """A transformer's patches, laid out as on the square frame."""
    return cells.float().cpu().unflatten(-2, (math.isqrt(cells.shape[-2]), -1))
