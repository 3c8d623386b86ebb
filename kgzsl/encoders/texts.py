"""Embed texts, each once: with a backbone's text tower, or with a sentence encoder."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import batched
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl._util.cache import cached
from kgzsl._util.devices import in_memory, prefers_int8
from kgzsl._util.errors import KgzslError
from kgzsl._util.local_files import content_of, locate
from kgzsl._util.progress import log, track
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.hub import cap_timeouts
from kgzsl.encoders.protocol import TextTower

_BATCH = {"cpu": 32, "cuda": 256}
_MANY = 20_000  # texts, which take several minutes on a CPU


def embed_prompts(
    texts: Sequence[str], backbone: str, device: torch.device, *, approximate: bool = False
) -> Tensor:
    """A unit vector for each text, in the space of a vision-language backbone's features."""

    def load() -> TextTower:
        exact = load_encoder(backbone, device)
        tower = (exact.approximate if approximate else exact).text_tower
        assert tower, "the caller has checked that the backbone reads text"
        return tower

    job = "rounded prompts" if approximate and prefers_int8(device) else "prompts"
    return _embed(texts, f"{job} {content_of(backbone)}", load, device)


def embed_sentences(texts: Sequence[str], encoder: str, device: torch.device) -> Tensor:
    """A unit vector for each text, by a sentence-transformers model."""
    load = partial(_sentences, encoder, device)
    return _embed(texts, f"sentences {content_of(encoder)}", load, device)


def _embed(
    texts: Sequence[str], job: str, load: Callable[[], TextTower], device: torch.device
) -> Tensor:
    """The model is loaded only for texts that are not cached."""

    def compute(new: list[str]) -> Iterator[bytes]:
        if len(new) > _MANY and device.type == "cpu":
            log.info(
                "Embedding %s texts, once. Fewer classes would take less time.", f"{len(new):,}"
            )
        tower = load()
        for batch in batched(track(new, "Embedding class texts"), _BATCH[device.type]):
            yield from (row.numpy().tobytes() for row in in_memory(tower, batch))

    by_length = sorted(dict.fromkeys(texts), key=len)  # so that a batch needs little padding
    rows = dict(zip(by_length, cached(job, by_length, compute), strict=True))
    vectors = np.stack([np.frombuffer(rows[text], np.float32) for text in texts])
    return normalize(torch.from_numpy(vectors))


def _sentences(encoder: str, device: torch.device) -> TextTower:
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    cap_timeouts()
    load: Any = partial(SentenceTransformer, locate(encoder), device=str(device))
    try:
        try:
            model = load(local_files_only=True)  # else it asks the hub about every file
        except (OSError, ValueError):
            model = load()
    except (OSError, ValueError) as error:
        raise KgzslError(
            f"Could not load the text encoder {encoder!r} ({type(error).__name__}). Give a "
            f"sentence-transformers model or its folder; `hf download {encoder}` fetches one."
        ) from error

    def embed(texts: Sequence[str]) -> Tensor:
        return model.encode(texts, convert_to_tensor=True, show_progress_bar=False).float().cpu()

    return embed
