"""A pretrained timm network: its features of photos, and its own classifiers."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image, fromarray
from timm.data import (
    create_transform,
    resolve_model_data_config,
)
from torch import Tensor, nn
from torchvision.transforms import Compose

from kgzsl._util.devices import has_bfloat16
from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import log, track
from kgzsl.encoders.folding import fold_batch_norms
from kgzsl.encoders.photos import UnreadablePhotoError, open_photo
from kgzsl.encoders.pretrained import full_name, pretrained_model, trained_wnids

_BATCH = {"cpu": 8, "cuda": 128}


@dataclass(frozen=True)
class Batch:
    """The features of some photos, one row each."""

    paths: list[Path]
    features: Tensor
    broken: Sequence[str] = ()  # a message for each photo that could not be read


class Backbone:
    """A timm model, of which features are the input of the last linear layer."""

    def __init__(self, name: str, device: torch.device | None = None) -> None:
        self.name = full_name(name)
        self._model: Any = pretrained_model(self.name).eval()
        self._device = device or torch.device("cpu")
        self._model.to(self._device)
        data = resolve_model_data_config(self._model)
        self._transform = create_transform(**data)
        self._transform_image = Compose(self._transform.transforms[:-2])
        self._side = data["input_size"][-1]
        self._heads = _last_layers(self._model)

    def classifiers(self) -> Tensor:
        """One row for each of `trained_wnids`: the head's weights, with the bias appended."""
        if not trained_wnids(self.name):
            raise KgzslError(
                f"{self.name} has no ImageNet head to take seen classes from. "
                "Choose a backbone that has, such as resnet50.tv_in1k."
            )
        weights = torch.cat([head.weight.flatten(1) for head in self._heads], dim=1)
        zero = weights.new_zeros(len(weights))
        bias = sum((head.bias for head in self._heads if head.bias is not None), zero)
        return torch.column_stack([weights, bias]).detach().cpu() / len(self._heads)

    def embed(self, paths: Iterable[Path], total: int, unreadable: list[str]) -> Iterator[Batch]:
        """The features of photos, a few at a time and in order.

        A broken photo is named in a notice and in `unreadable`. It is an error if all are broken.
        """
        for batch in self._batches(track(paths, "Reading photos", total)):
            note_broken(batch, unreadable, total)
            if batch.paths:
                yield batch

    def features(self, paths: Iterable[Path]) -> Batch:
        """The features of all these photos at once, with no notices."""
        batches = list(self._batches(paths))
        return Batch(
            [path for batch in batches for path in batch.paths],
            torch.cat([batch.features for batch in batches]),
            [message for batch in batches for message in batch.broken],
        )

    def _batches(self, paths: Iterable[Path]) -> Iterator[Batch]:
        """Threads decode the next photos while the model runs."""
        remaining, size = iter(paths), _BATCH[self._device.type]
        model = self._tuned  # first, since tracing it patches torch for every thread
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:

            def decode() -> list[tuple[Path, Future[NDArray[np.uint8]]]]:
                return [(path, pool.submit(self._crop, path)) for path in islice(remaining, size)]

            ahead = decode()
            while current := ahead:
                ahead, read, crops, broken = decode(), [], [], []
                for path, crop in current:
                    try:
                        crops.append(crop.result())
                        read.append(path)
                    except UnreadablePhotoError as error:
                        broken.append(str(error))
                features = (
                    self._head_inputs(model, self._pixels(crops)) if crops else torch.empty(0)
                )
                yield Batch(read, features, broken)

    @torch.inference_mode()
    def feature_map(self, path: Path) -> tuple[Image, Tensor]:
        """The part of a photo that the model sees, and the features of each cell of its grid."""
        crop = self._crop(path)
        with self._precision():
            grid = self._tuned.forward_features(self._pixels([crop]))[0]
        if grid.ndim == 2:  # a transformer's tokens; each patch stands in for all of them
            patches = grid[getattr(self._model, "num_prefix_tokens", 0) :]
            shape = (math.isqrt(len(patches)), -1)
            cells = patches[:, None].expand(-1, len(grid), -1)
        elif getattr(self._model, "output_fmt", "") == "NHWC":
            shape, cells = grid.shape[:2], grid.flatten(0, 1)[:, None, None]
        else:
            shape, cells = grid.shape[1:], grid.flatten(1).T[..., None, None]
        features = self._head_inputs(self._model.forward_head, cells)
        return fromarray(crop), features.unflatten(0, shape)

    @cached_property
    def _tuned(self) -> Any:
        """The model, rewritten for speed. Its heads stay as they are."""
        fold_batch_norms(self._model)
        if has_bfloat16(self._device):  # autocast would convert these weights for every batch
            for layer in self._model.modules():
                if type(layer) in (nn.Conv2d, nn.Linear) and layer not in self._heads:
                    layer.bfloat16()
        return self._model.to(memory_format=torch.channels_last)

    def _crop(self, path: Path) -> NDArray[np.uint8]:
        """The model's own transform, up to its last two steps: to a tensor, and normalising."""
        return np.asarray(self._transform_image(open_photo(path, self._side)))

    def _pixels(self, crops: list[NDArray[np.uint8]]) -> Tensor:
        pixels = torch.from_numpy(np.stack(crops)).to(self._device).permute(0, 3, 1, 2)
        return self._transform.transforms[-1](pixels / 255)

    def _precision(self) -> torch.autocast:
        return torch.autocast(self._device.type, torch.bfloat16, has_bfloat16(self._device))

    @torch.inference_mode()
    def _head_inputs(self, forward: Callable[[Tensor], Tensor], batch: Tensor) -> Tensor:
        """What the last linear layers are given when `forward` runs on a batch."""
        inputs: list[Tensor] = []
        hooks = [
            head.register_forward_pre_hook(lambda _, args: inputs.append(args[0]))
            for head in self._heads
        ]
        try:
            with self._precision():
                logits = forward(batch)
        finally:
            for hook in hooks:
                hook.remove()
        # A convolutional head may see a whole feature map. A model without a head gives features.
        pooled = [x.mean((2, 3)) if x.ndim == 4 else x for x in inputs or [logits]]
        return torch.cat(pooled, dim=1).float().cpu()


def note_broken(batch: Batch, unreadable: list[str], total: int) -> None:
    """Name a batch's broken photos. It is an error once all of the `total` are broken."""
    for message in batch.broken:
        unreadable.append(message)
        if len(unreadable) == total:
            raise UnreadablePhotoError(message)
        log.error("%s", message)


def _last_layers(model: nn.Module) -> list[nn.Linear | nn.Conv2d]:
    """The last linear layer of each head. A distilled model has two heads, and averages them."""
    heads = model.get_classifier()  # type: ignore[operator]
    layers = (
        [layer for layer in head.modules() if isinstance(layer, nn.Linear | nn.Conv2d)]
        for head in (heads if isinstance(heads, tuple) else [heads])
    )
    return [found[-1] for found in layers if found]
