"""Name backbones, say what each was trained on, and load them.

A timm model has a plain name. A vision-language model has a Hugging Face name, or a folder.
"""

import gc
import json
import re
from functools import lru_cache
from pathlib import Path
from threading import Lock

import torch
from safetensors import SafetensorError

from kgzsl import defaults
from kgzsl._util.errors import KgzslError
from kgzsl._util.local_files import is_local_name, local_name_of, locate
from kgzsl._util.paths import StrPath
from kgzsl.encoders.hub import model_folder
from kgzsl.encoders.protocol import Encoder
from kgzsl.encoders.siglip_encoder import SiglipEncoder

_LOADING = Lock()  # transformers patches torch for every thread while it builds a model
_KEPT_LOADED = 2  # enough to compare two backbones


def full_name(backbone: StrPath) -> str:
    """The name that runs and files of features record, which tells the exact weights."""
    name = str(backbone).removeprefix("hf-hub:")
    if name == defaults.UNKNOWN_BACKBONE:
        raise KgzslError(
            "The run was trained on features of an unknown backbone, so it cannot read photos. "
            "Train it again, and name its backbone."
        )
    if is_local_name(name):
        return name
    if any(Path(name).expanduser().glob("*config.json")):
        return local_name_of(Path(name).expanduser())
    if "/" not in name:
        from kgzsl.encoders.timm_models import tagged_name

        return tagged_name(name)
    if Path(name).is_dir() or not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        raise KgzslError(
            f"{name} is neither a Hugging Face name nor a folder with a model's config.json. "
            f"Check the path, or give a name such as {defaults.BACKBONE}."
        )
    return name


def reads_text(name: str) -> bool:
    """Whether the backbone with this full name has a text tower."""
    return "/" in name


def trained_wnids(name: str) -> list[str]:
    """The WordNet ids of the ImageNet classes of a backbone's head, in its order."""
    if reads_text(name):
        return []
    from kgzsl.encoders.timm_models import head_wnids

    return head_wnids(name)


def load_encoder(name: str, device: torch.device) -> Encoder:
    """The encoder of a backbone. Later calls share it."""
    with _LOADING:
        return _load(full_name(name), device)


def release_encoders() -> None:
    """Give back the memory of the encoders that nobody holds. They load again when needed."""
    _load.cache_clear()
    gc.collect()


@lru_cache(_KEPT_LOADED)
def _load(name: str, device: torch.device) -> Encoder:
    # Each of these libraries takes seconds to import.
    if not reads_text(name):
        from kgzsl.encoders.timm_encoder import TimmEncoder

        return TimmEncoder(name, device)
    folder = Path(locate(name)) if is_local_name(name) else model_folder(name)
    if not any(folder.glob("*.safetensors")):
        raise KgzslError(
            f"{name} has no safetensors weights, and a pickle could run any code. "
            "Save the model as safetensors, or choose another."
        )
    try:
        if (folder / "open_clip_config.json").exists():
            from kgzsl.encoders.open_clip_encoder import OpenClipEncoder

            return OpenClipEncoder(folder, device)
        config = json.loads((folder / "config.json").read_bytes())
        if (kind := config.get("model_type")) == "siglip":
            return SiglipEncoder(folder, config, device)
        if kind != "clip":
            raise ValueError(f"its model_type is {kind}, and not clip or siglip")
        from kgzsl.encoders.clip_encoder import ClipEncoder

        return ClipEncoder(folder, device)
    except (OSError, ValueError, LookupError, RuntimeError, SafetensorError) as error:
        raise KgzslError(
            f"Cannot load the backbone {name}: {str(error).partition(chr(10))[0].rstrip('.')}. "
            "Give a whole CLIP or SigLIP model, or a timm model by its plain name."
        ) from error
