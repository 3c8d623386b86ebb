"""CLIP and SigLIP models in the form that open_clip saves."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
import open_clip
import torch
from open_clip.transformer import VisionTransformer
from PIL.Image import Image, Resampling
from torch import Tensor

from kgzsl._util.devices import fastest_dtype, in_halves
from kgzsl.encoders.framing import Frame, Framing
from kgzsl.encoders.protocol import TextTower, as_grid
from kgzsl.encoders.timm_encoder import with_cells
from kgzsl.encoders.timm_models import NoRandomWeights

CONFIG = "open_clip_config.json"


class OpenClipEncoder:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self._name = f"local-dir:{folder}"
        self._dtype = fastest_dtype(device)
        self.device = device
        # open_clip prefers some pickles to safetensors, so it gets a folder without any.
        weights = max(folder.glob("*.safetensors"), key=lambda file: "open_clip" in file.name)
        with TemporaryDirectory() as safe, NoRandomWeights():
            Path(safe, "open_clip_model.safetensors").symlink_to(weights)
            Path(safe, CONFIG).symlink_to(folder / CONFIG)
            model = open_clip.create_model(f"local-dir:{safe}")
        self._model = model.eval().to(device, self._dtype)
        given = open_clip.get_model_preprocess_cfg(model)
        self.side = int(np.max(given["size"]))
        resampling = Resampling[given["interpolation"].upper()]
        self._framing = Framing(self.side, resampling, given["mean"], given["std"])

    @cached_property
    def text_tower(self) -> TextTower:
        tokenizer = open_clip.get_tokenizer(self._name)

        @torch.inference_mode()
        def embed(texts: Sequence[str]) -> Tensor:
            tokens = tokenizer(list(texts)).to(self.device)
            return in_halves(self._encode_tokens, tokens).float().cpu()

        return embed

    @property
    def approximate(self) -> Self:
        return self

    def frame(self, photo: Image) -> Frame:
        return self._framing.frame(photo)

    @torch.inference_mode()
    def encode(self, frames: Sequence[Frame]) -> Tensor:
        return self._model.encode_image(self._pixels(frames)).float().cpu()

    @torch.inference_mode()
    def encode_cells(self, frames: Sequence[Frame]) -> Iterable[tuple[Tensor, Tensor]]:
        """A cell has what the last attention or pooling would give for that patch alone."""
        tower, batch = self._model.visual, self._pixels(frames)
        if hasattr(tower, "trunk"):  # a timm model
            return with_cells(tower.trunk, batch, tower.head)
        if not isinstance(tower, VisionTransformer):  # its pooling takes only a whole grid
            return [(row, row[None, None]) for row in self.encode(frames)]
        found = tower.forward_intermediates(batch, [-2], output_fmt="NLC")
        last, alone = tower.transformer.resblocks[-1], found["image_intermediates"][0].flatten(0, 1)
        patches = tower.ln_post(last.attention(last.ln_1(alone[:, None]))[:, 0]) @ tower.proj
        cells = as_grid(patches.unflatten(0, (len(frames), -1)))
        return zip(found["image_features"].float().cpu(), cells, strict=True)

    def _encode_tokens(self, tokens: Tensor) -> Tensor:
        """A token of CLIP's sees only those before it, so the padding can go: most of the work."""
        model = self._model
        is_causal = isinstance(model, open_clip.CLIP) and model.attn_mask is not None
        is_plain = is_causal and isinstance(model.text_projection, Tensor)
        if not is_plain or model.text_pool_type != "argmax":
            return model.encode_text(tokens)
        ends = tokens.argmax(dim=1)
        length = int(ends.max()) + 1
        x = model.token_embedding(tokens[:, :length]) + model.positional_embedding[:length]
        x = model.transformer(x, attn_mask=model.attn_mask[:length, :length])
        return model.ln_final(x[torch.arange(len(x)), ends]) @ model.text_projection

    def _pixels(self, frames: Sequence[Frame]) -> Tensor:
        return self._framing.pixels(frames, self.device).to(self._dtype)
