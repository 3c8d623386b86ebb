"""CLIP models in the form that transformers saves."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, Self

import torch
from PIL.Image import Image
from torch import Tensor
from transformers import AutoTokenizer, CLIPModel
from transformers.utils import logging

from kgzsl._util.devices import fastest_dtype
from kgzsl.encoders.framing import Frame, Framing
from kgzsl.encoders.protocol import TextTower, as_grid


class ClipEncoder:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self._dtype = fastest_dtype(device)
        with _quietly():
            loaded: Any = CLIPModel.from_pretrained(
                folder, use_safetensors=True, dtype=self._dtype, output_loading_info=True
            )
        model, report = loaded
        if missing := report["missing_keys"]:  # which transformers would fill with random numbers
            raise ValueError(f"its weights lack {min(missing)}")
        self._model = model.to(device)
        self._folder = folder
        self.device = device
        self.side: int = model.config.vision_config.image_size
        self._framing = Framing.of_transformers(folder, self.side)

    @cached_property
    def text_tower(self) -> TextTower:
        model = self._model
        length = model.config.text_config.max_position_embeddings
        tokenize = tokenizer_in(self._folder, length, "longest")

        @torch.inference_mode()
        def embed(texts: Sequence[str]) -> Tensor:
            output = model.text_model(tokenize(list(texts)).to(self.device))
            return model.text_projection(output.pooler_output).float().cpu()

        return embed

    @property
    def approximate(self) -> Self:
        return self

    def frame(self, photo: Image) -> Frame:
        return self._framing.frame(photo)

    @torch.inference_mode()
    def encode(self, frames: Sequence[Frame]) -> Tensor:
        return self._features(self._model.vision_model(self._pixels(frames)).pooler_output)

    @torch.inference_mode()
    def encode_cells(self, frames: Sequence[Frame]) -> Iterable[tuple[Tensor, Tensor]]:
        """A cell has what the last attention would give if it looked at that patch alone."""
        tower = self._model.vision_model
        output = tower(self._pixels(frames), output_hidden_states=True)
        last, alone = tower.encoder.layers[-1], output.hidden_states[-2][:, 1:].flatten(0, 1)
        attended, _ = last.self_attn(last.layer_norm1(alone[:, None]))
        cells = self._features(tower.post_layernorm(attended[:, 0])).unflatten(0, (len(frames), -1))
        return zip(self._features(output.pooler_output), as_grid(cells), strict=True)

    def _features(self, states: Tensor) -> Tensor:
        return self._model.visual_projection(states).float().cpu()

    def _pixels(self, frames: Sequence[Frame]) -> Tensor:
        return self._framing.pixels(frames, self.device).to(self._dtype)


def tokenizer_in(folder: Path, length: int, padding: str) -> Callable[[list[str]], Tensor]:
    with _quietly():
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    options = {"padding": padding, "max_length": length, "truncation": True, "return_tensors": "pt"}
    lock = Lock()  # a tokenizer keeps the options of a call

    def tokenize(texts: list[str]) -> Tensor:
        with lock:
            return tokenizer(texts, **options)["input_ids"]

    return tokenize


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
