"""Keep a long-lived process's memory level. The calls to glibc do nothing on other systems."""

import ctypes
import gc

_LIBC = ctypes.CDLL(None)
_M_ARENA_MAX = -8


def share_heaps() -> None:
    """glibc gives each thread a heap, which stays as large as the thread's largest request."""
    if hasattr(_LIBC, "mallopt"):
        _LIBC.mallopt(_M_ARENA_MAX, 2)


def give_back() -> None:
    """Collect the garbage, and return free pages to the system."""
    gc.collect()
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
