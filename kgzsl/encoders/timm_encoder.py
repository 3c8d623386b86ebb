"""A pretrained timm network, whose features are the input of its last linear layer."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import torch
from PIL.Image import Image
from timm.data import create_transform, resolve_model_data_config
from torch import Tensor, nn
from torch.nn.functional import pad
from torchvision.transforms import Compose

from kgzsl._util.devices import has_bfloat16
from kgzsl.encoders.folding import fold_batch_norms
from kgzsl.encoders.framing import Frame, pixels
from kgzsl.encoders.timm_models import last_layers, pretrained_model


class TimmEncoder:
    """It sees the centre of a photo, as the network did when it was tested."""

    text_tower = None

    def __init__(self, name: str, device: torch.device) -> None:
        model: Any = pretrained_model(name).eval()
        self._data = resolve_model_data_config(model)
        # The last two steps, to a tensor and normalising, are done for a whole batch.
        self._crop = Compose(create_transform(**self._data).transforms[:-2])
        self.device = device
        self.side: int = self._data["input_size"][-1]
        heads = last_layers(model)
        for position, path in enumerate(heads):
            model.set_submodule(path, _Features(position, len(heads)))
        model = fold_batch_norms(model, self.side)
        if has_bfloat16(device):  # autocast would convert these weights for every batch
            for layer in model.modules():
                if type(layer) in (nn.Conv2d, nn.Linear):
                    layer.bfloat16()
        self._model = model.to(device, memory_format=torch.channels_last)

    @property
    def approximate(self) -> Self:
        return self

    def frame(self, photo: Image) -> Frame:
        return np.asarray(self._crop(photo))

    @torch.inference_mode()
    def encode(self, frames: Sequence[Frame]) -> Tensor:
        with self._precision():
            return self._model(self._pixels(frames)).float().cpu()

    @torch.inference_mode()
    def encode_cells(self, frames: Sequence[Frame]) -> Iterable[tuple[Tensor, Tensor]]:
        with self._precision():
            return with_cells(self._model, self._pixels(frames), nn.Identity())

    def _pixels(self, frames: Sequence[Frame]) -> Tensor:
        return pixels(frames, self._data["mean"], self._data["std"], self.device)

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, has_bfloat16(self.device))


def with_cells(model: Any, photos: Tensor, project: nn.Module) -> list[tuple[Tensor, Tensor]]:
    """What a timm model's head gives for each photo, and for each cell of its grid alone."""

    def head(grids: Tensor) -> Tensor:
        return project(model.forward_head(grids)).float().cpu()

    grids = model.forward_features(photos)
    alone = (_cells_alone(model, grid) for grid in grids)
    return list(zip(head(grids), (head(c).unflatten(0, shape) for shape, c in alone), strict=True))


def _cells_alone(model: Any, grid: Tensor) -> tuple[Sequence[int], Tensor]:
    """The shape of a grid, and a batch with each of its cells on its own."""
    if grid.ndim == 2:  # a transformer's tokens; each patch stands in for all of them
        patches = grid[getattr(model, "num_prefix_tokens", 0) :]
        return (math.isqrt(len(patches)), -1), patches[:, None].expand(-1, len(grid), -1)
    if getattr(model, "output_fmt", "") == "NHWC":
        return grid.shape[:2], grid.flatten(0, 1)[:, None, None]
    return grid.shape[1:], grid.flatten(1).T[..., None, None]


class _Features(nn.Module):
    """Takes the place of a head's last layer, and passes its input on.

    A distilled model averages two heads. Each fills its own columns, so that joins their inputs.
    """

    def __init__(self, position: int, heads: int) -> None:
        super().__init__()
        self._before, self._after, self._heads = position, heads - 1 - position, heads

    def forward(self, x: Tensor) -> Tensor:
        return self._heads * pad(x, (self._before * x.shape[-1], self._after * x.shape[-1]))
