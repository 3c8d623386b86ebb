"""Fetch a model's files from huggingface.co, once."""

from contextlib import suppress
from pathlib import Path

import huggingface_hub as hub  # which loads its parts on first use
from huggingface_hub import constants

from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import is_watched, log

_SETTINGS = ["*.json", "*.txt", "*.model"]  # no code, and no pickle
_WEIGHTS = ["*.safetensors"]
_LONGEST_WAIT = 2**31 // 1000  # seconds, which are 24 days


def cap_timeouts() -> None:
    """Some set the hub's timeouts to years, for "no limit". Its HTTP client overflows on those."""
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _LONGEST_WAIT)


def model_folder(name: str) -> Path:
    """The model's folder in Hugging Face's cache. No request is made for one that is there."""
    with suppress(OSError):
        folder = _snapshot(name, _SETTINGS + _WEIGHTS, local_files_only=True)
        if any(folder.glob("*.safetensors")):  # which come last, so the rest is there too
            return folder
    log.info("Downloading %s from huggingface.co", name)
    if not is_watched():
        hub.utils.disable_progress_bars()
    cap_timeouts()
    try:
        _snapshot(name, _SETTINGS)
        return _snapshot(name, _WEIGHTS)
    except Exception as error:  # the hub's HTTP client has errors of its own
        raise KgzslError(
            f"Could not download {name} from huggingface.co ({type(error).__name__}). "
            "Check the name and the network, or give the model's folder."
        ) from error


def _snapshot(name: str, files: list[str], local_files_only: bool = False) -> Path:
    folder = hub.snapshot_download(name, allow_patterns=files, local_files_only=local_files_only)
    return Path(folder)
