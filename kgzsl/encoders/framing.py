"""Bring a photo into the form that a network takes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image, Resampling
from torch import Tensor

Frame = NDArray[np.uint8]  # a photo as a model sees it: rows by columns by RGB


@dataclass(frozen=True)
class Framing:
    """The whole photo is squashed to a square, so that nothing at its sides is lost."""

    side: int
    resampling: int
    mean: Sequence[float]
    std: Sequence[float]

    @classmethod
    def of_transformers(cls, folder: Path, side: int) -> Self:
        given = json.loads((folder / "preprocessor_config.json").read_bytes())
        resampling = given.get("resample", Resampling.BICUBIC)
        return cls(side, resampling, given["image_mean"], given["image_std"])

    def frame(self, photo: Image) -> Frame:
        return np.asarray(photo.resize((self.side, self.side), self.resampling))

    def pixels(self, frames: Sequence[Frame], device: torch.device) -> Tensor:
        return pixels(frames, self.mean, self.std, device)


def pixels(
    frames: Sequence[Frame], mean: Sequence[float], std: Sequence[float], device: torch.device
) -> Tensor:
    """Frames as a network takes them."""
    batch = torch.from_numpy(np.stack(frames)).to(device) / 255
    return ((batch - batch.new_tensor(mean)) / batch.new_tensor(std)).permute(0, 3, 1, 2)
