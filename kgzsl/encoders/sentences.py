"""Embed texts with a sentence encoder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from kgzsl._util.batching import batched
from kgzsl._util.cache import cached
from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import track

_BATCH = 64


def embed_sentences(texts: Sequence[str], encoder: str, device: torch.device) -> torch.Tensor:
    """One vector for each text. The encoder is loaded only for texts that are not cached."""
    job = f"sentences {encoder}"
    if Path(encoder).is_dir():  # a user's own model, which may be trained again
        changed = (file.lstat().st_mtime_ns for file in Path(encoder).rglob("*"))
        job += f" {max(changed, default=0)}"
    vectors = cached(job, texts, lambda new: _encode(new, encoder, device))
    return torch.from_numpy(np.stack([np.frombuffer(vector, np.float32) for vector in vectors]))


def _encode(texts: list[str], encoder: str, device: torch.device) -> Iterator[bytes]:
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        model = SentenceTransformer(encoder, device=str(device))
    except (OSError, ValueError) as error:
        raise KgzslError(
            f"Could not load the text encoder {encoder!r} ({type(error).__name__}). Give a "
            f"sentence-transformers model or its folder; `hf download {encoder}` fetches one."
        ) from error
    by_length = sorted(texts, key=len)  # so that a batch needs little padding
    vectors: dict[str, np.ndarray] = {}
    for batch in track(list(batched(by_length, _BATCH)), "Embedding class texts"):
        encoded = model.encode(batch, batch_size=_BATCH, show_progress_bar=False)
        vectors.update(zip(batch, np.asarray(encoded, np.float32), strict=True))
    return (vectors[text].tobytes() for text in texts)
