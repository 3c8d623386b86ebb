"""Choose the device that torch computes on."""

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Barrier

import torch
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import log


def choose_device(name: str = "auto") -> torch.device:
    """`cpu`, `cuda`, `cuda:N`, or `auto` for a GPU where there is one that works."""
    if name == "auto":
        if not torch.cuda.is_available():
            return torch.device("cpu")
        if fault := _fault(torch.device("cuda")):
            log.warning("Using the CPU, since torch cannot compute on the GPU: %s", fault)
        return torch.device("cpu" if fault else "cuda")
    if not re.fullmatch(r"cpu|cuda(:\d+)?", name):
        raise KgzslError(f"Unknown device {name!r}. Choose cpu, cuda, cuda:N or auto.")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise KgzslError(f"torch finds no GPU for {name!r} on this machine. Use the device cpu.")
    if device.type == "cuda" and (fault := _fault(device)):
        raise KgzslError(
            f"torch cannot compute on {name}: {fault}. "
            "Install a torch that suits the GPU and its driver, or use the device cpu."
        )
    return device


@cache
def _fault(gpu: torch.device) -> str | None:
    """torch also lists a GPU that it has no kernels for, or whose driver is too old."""
    try:
        ones = torch.ones(2, 2, device=gpu)
        (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


def in_memory[T, R](compute: Callable[[Sequence[T]], Iterable[R]], batch: Sequence[T]) -> list[R]:
    """`compute(batch)`, by halves for as long as the GPU's memory runs out."""
    try:
        return list(compute(batch))
    except torch.OutOfMemoryError as error:
        if len(batch) == 1:
            raise KgzslError("The GPU's memory is full. Free some, or use the CPU.") from error
    middle = len(batch) // 2
    return in_memory(compute, batch[:middle]) + in_memory(compute, batch[middle:])


def in_halves(compute: Callable[[Tensor], Tensor], batch: Tensor) -> Tensor:
    """`compute(batch)`. In float32, two teams of a CPU's threads take half each, and wait less."""
    threads, ready = torch.get_num_threads(), Barrier(3)
    if threads % 2 or len(batch) < 2 or not batch.is_cpu or has_bfloat16(batch.device):
        return compute(batch)

    @torch.inference_mode()
    def lead_a_team(half: Tensor) -> Tensor:
        torch.get_num_threads()  # a thread's first call takes on the default, whatever was set
        torch.set_num_threads(threads // 2)
        ready.wait()
        return compute(half)

    with ThreadPoolExecutor(2) as pool:
        halves = pool.map(lead_a_team, batch.chunk(2))
        ready.wait()
        torch.set_num_threads(threads)  # which is also the default for new threads
        return torch.cat(list(halves))


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device computes in bfloat16 natively, and so faster than in float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return _vector_unit() == "AVX512" and torch.cpu._is_avx512_bf16_supported()


def prefers_int8(device: torch.device) -> bool:
    """Whether 8-bit integers are the only way to beat float32, as on most laptops."""
    return device.type == "cpu" and _vector_unit().startswith("AVX") and not has_bfloat16(device)


def fastest_dtype(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_bfloat16(device) else torch.float32


def _vector_unit() -> str:
    """The widest that torch uses, which `ATEN_CPU_CAPABILITY` can hold below the processor's."""
    return torch.backends.cpu.get_cpu_capability()
