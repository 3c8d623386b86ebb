"""CLIP and SigLIP models in the form that transformers saves."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cached_property, partial
from pathlib import Path
from threading import Lock
from typing import Any, Self, cast

import numpy as np
import torch
from PIL.Image import Image, Resampling
from torch import Tensor
from transformers import AutoTokenizer, CLIPModel, SiglipModel
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import logging

from kgzsl._util.devices import fastest_dtype, prefers_int8
from kgzsl._util.paths import PHOTOS
from kgzsl.encoders.int8 import quantized
from kgzsl.encoders.photos import open_photo
from kgzsl.encoders.protocol import Frame, TextTower, as_grid, pixels


class TransformersEncoder:
    """The whole photo is squashed to a square, so that nothing at its sides is lost."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
        if kind not in ("clip", "siglip"):
            raise ValueError(f"its model_type is {kind}, and not clip or siglip")
        self._is_siglip = kind == "siglip"
        architecture: Any = SiglipModel if self._is_siglip else CLIPModel
        with _quietly():
            self._model, loaded = architecture.from_pretrained(
                folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True
            )
        if missing := loaded["missing_keys"]:  # which transformers would fill with random numbers
            raise ValueError(f"its weights lack {min(missing)}")
        self._processing = json.loads((folder / "preprocessor_config.json").read_bytes())
        self._folder = folder
        self._dtype = fastest_dtype(device)
        self.device = device
        self.side: int = self._model.config.vision_config.image_size
        vision = self._model.vision_model
        if self._is_siglip:  # in bfloat16, this pooling would round by the size of the batch
            self._pool, vision.head, vision.use_head = vision.head, None, False
        else:
            self._pool = self._model.visual_projection
        self._pool.to(device)

    @cached_property
    def _vision(self) -> Any:
        """Each tower's weights stay on disk until it is asked for."""
        return self._model.vision_model.to(self.device, self._dtype)

    @cached_property
    def text_tower(self) -> TextTower:
        with _quietly():
            tokenizer = AutoTokenizer.from_pretrained(self._folder, trust_remote_code=False)
        tower: Any = self._model.text_model
        # Most of SigLIP 2 is its table of tokens, so only the rows that are used get converted.
        table, tower.embeddings.token_embedding = tower.embeddings.token_embedding, None
        dtype = self._dtype
        table.register_forward_hook(lambda _table, _tokens, rows: rows.to(dtype))
        tower.to(self.device, dtype).embeddings.token_embedding = table.to(self.device)
        project = getattr(self._model, "text_projection", torch.nn.Identity()).to(self.device)
        length = self._model.config.text_config.max_position_embeddings
        lock = Lock()  # a tokenizer keeps the options of a call

        @torch.inference_mode()
        def embed(texts: Sequence[str]) -> Tensor:
            # SigLIP was trained on lower-case texts, padded to the full length and unmasked.
            with lock:
                tokens = tokenizer(
                    [text.lower() for text in texts],
                    padding="max_length" if self._is_siglip else "longest",
                    max_length=length,
                    truncation=True,
                    return_tensors="pt",
                )
            return project(tower(tokens["input_ids"].to(self.device)).pooler_output.float()).cpu()

        return embed

    @cached_property
    @torch.no_grad()
    def approximate(self) -> Self:
        if not (self._is_siglip and prefers_int8(self.device)):
            return self
        sample = self.frame(open_photo(PHOTOS / "cat.jpg", self.side))
        tower: Any = quantized(self._vision, self._pixels([sample]))
        if tower.config.hidden_act == "gelu_pytorch_tanh":  # slower here than what it approximates
            for layer in tower.encoder.layers:
                layer.mlp.activation_fn = torch.nn.GELU()
        faster = copy(self)
        faster._vision = partial(_one_by_one, tower)
        return faster

    def frame(self, photo: Image) -> Frame:
        resampling = self._processing.get("resample", Resampling.BICUBIC)
        return np.asarray(photo.resize((self.side, self.side), resampling))

    @torch.inference_mode()
    def encode(self, frames: Sequence[Frame]) -> Tensor:
        return self._features(self._vision(self._pixels(frames)))

    @torch.inference_mode()
    def encode_cells(self, frames: Sequence[Frame]) -> Iterable[tuple[Tensor, Tensor]]:
        """A cell has what the last attention would give if it looked at that patch alone."""
        tower = self._vision
        output = tower(self._pixels(frames), output_hidden_states=not self._is_siglip)
        if self._is_siglip:
            patches = output.last_hidden_state.flatten(0, 1)[:, None]
        else:
            last, alone = tower.encoder.layers[-1], output.hidden_states[-2][:, 1:].flatten(0, 1)
            attended, _ = last.self_attn(last.layer_norm1(alone[:, None]))
            patches = tower.post_layernorm(attended[:, 0])
        with torch.autocast(self.device.type, self._dtype, self._dtype != torch.float32):
            cells = self._pool(patches.float()).float().unflatten(0, (len(frames), -1))
        return zip(self._features(output), as_grid(cells), strict=True)

    def _features(self, output: Any) -> Tensor:
        state = output.last_hidden_state if self._is_siglip else output.pooler_output
        return self._pool(state.float()).cpu()

    def _pixels(self, frames: Sequence[Frame]) -> Tensor:
        mean, std = self._processing["image_mean"], self._processing["image_std"]
        return pixels(frames, mean, std, self.device).to(self._dtype)


def _one_by_one(tower: torch.nn.Module, photos: Tensor, **options: bool) -> BaseModelOutput:
    """Rounding to 8 bits would magnify the last digits, which vary with the size of a batch."""
    states = [tower(photo[None], **options).last_hidden_state for photo in photos]
    return BaseModelOutput(cast(Any, torch.cat(states)))


@contextmanager
def _quietly() -> Iterator[None]:
    """Without transformers' progress bars, and its warnings on settings that are not used."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
