"""Keep Python's garbage collector from searching, again and again, data that is being built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_THRESHOLD = 200_000  # new objects between collections; Python's own is 700


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """A block, or as a decorator a function, that makes many small objects and keeps them."""
    usual = gc.get_threshold()
    gc.set_threshold(_THRESHOLD)
    try:
        yield
    finally:
        if usual[0] != _THRESHOLD:  # else another block, maybe in another thread, restores it
            gc.set_threshold(*usual)
