"""Choose the device that torch computes on."""

import re

import torch

from kgzsl._util.errors import KgzslError


def choose_device(name: str = "auto") -> torch.device:
    """`cpu`, `cuda`, `cuda:N`, or `auto` for a GPU where there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:\d+)?", name):
        raise KgzslError(f"Unknown device {name!r}. Choose cpu, cuda, cuda:N or auto.")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise KgzslError(f"torch finds no GPU for {name!r} on this machine. Use --device cpu.")
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device computes in bfloat16 natively, and so faster than in float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()
