"""SigLIP models in the form that transformers saves."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import torch
from PIL.Image import Image
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from kgzsl._util.devices import fastest_dtype, in_halves, prefers_int8
from kgzsl._util.paths import PHOTOS
from kgzsl.encoders.framing import Frame, Framing
from kgzsl.encoders.int8 import quantized
from kgzsl.encoders.photos import open_photo
from kgzsl.encoders.protocol import TextTower, as_grid
from kgzsl.encoders.siglip import BASE, PatchTower, Pooling, TokenTower, Weights


class SiglipEncoder:
    """Each tower's weights stay on disk until it is asked for."""

    def __init__(
        self,
        folder: Path,
        config: Mapping[str, Any],
        device: torch.device,
        is_rounded: bool = False,
    ) -> None:
        arrays = {k: v for file in folder.glob("*.safetensors") for k, v in load_file(file).items()}
        vision, text = (
            Weights(arrays, BASE | (config.get(f"{tower}_config") or {}), f"{tower}_model")
            for tower in ["vision", "text"]
        )
        self._patch_tower, self._token_tower = PatchTower(vision), TokenTower(text)
        # In bfloat16, this would round by the size of the batch.
        self._pool = Pooling(vision / "head").to(device, torch.float32)
        self._table = text["embeddings.token_embedding.weight"]
        self._folder, self._config, self._is_rounded = folder, config, is_rounded
        self._dtype = fastest_dtype(device)
        self.device = device
        self.side: int = vision.config["image_size"]
        self._framing = Framing.of_transformers(folder, self.side)

    @cached_property
    def approximate(self) -> Self:
        if self._is_rounded or not prefers_int8(self.device):
            return self
        return type(self)(self._folder, self._config, self.device, is_rounded=True)

    @cached_property
    def _vision(self) -> Callable[[Tensor], Tensor]:
        tower = self._patch_tower.to(self.device, self._dtype)
        if not self._is_rounded:
            return tower
        sample = self.frame(open_photo(PHOTOS / "cat.jpg", self.side))
        return partial(_one_by_one, quantized(tower, self._pixels([sample])))

    @cached_property
    def text_tower(self) -> TextTower:
        tower: torch.nn.Module = self._token_tower.to(self.device, self._dtype)
        tokenize = _tokenizer(self._folder, len(self._token_tower.positions))

        def tokens_of(texts: Sequence[str]) -> Tensor:
            # SigLIP was trained on lower-case texts, padded to the full length and unmasked.
            tokens = tokenize([text.lower() for text in texts])
            # Most of SigLIP 2 is its table of tokens, so only the rows that are used get read.
            used, rows = tokens.unique(return_inverse=True)
            return self._table[used].to(self.device, self._dtype)[rows.to(self.device)]

        if self._is_rounded:
            tower = quantized(tower, tokens_of(["a photo of a cat."]))

        @torch.inference_mode()
        def embed(texts: Sequence[str]) -> Tensor:
            return in_halves(tower, tokens_of(texts)).float().cpu()

        return embed

    def frame(self, photo: Image) -> Frame:
        return self._framing.frame(photo)

    @torch.inference_mode()
    def encode(self, frames: Sequence[Frame]) -> Tensor:
        return self._pool(self._states(frames)).cpu()

    @torch.inference_mode()
    def encode_cells(self, frames: Sequence[Frame]) -> Iterable[tuple[Tensor, Tensor]]:
        states = self._states(frames)
        with torch.autocast(self.device.type, self._dtype, self._dtype != torch.float32):
            cells = self._pool.each_alone(states)
        return zip(self._pool(states).cpu(), as_grid(cells), strict=True)

    def _states(self, frames: Sequence[Frame]) -> Tensor:
        return in_halves(self._vision, self._pixels(frames)).float()

    def _pixels(self, frames: Sequence[Frame]) -> Tensor:
        return self._framing.pixels(frames, self.device).to(self._dtype)


def _one_by_one(tower: torch.nn.Module, photos: Tensor) -> Tensor:
    """Rounding to 8 bits would magnify the last digits, which vary with the size of a batch."""
    return torch.cat([tower(photo[None]) for photo in photos])


def _tokenizer(folder: Path, length: int) -> Callable[[list[str]], Tensor]:
    """SigLIP 2's file says all. The first SigLIP's tokenizer has code in transformers."""
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    file = folder / "tokenizer.json"
    if not (settings.get("tokenizer_class", "").startswith("Gemma") and file.exists()):
        from kgzsl.encoders.clip_encoder import tokenizer_in

        return tokenizer_in(folder, length, "max_length")
    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id(settings["pad_token"]))
    return lambda texts: torch.tensor([each.ids for each in tokenizer.encode_batch_fast(texts)])
