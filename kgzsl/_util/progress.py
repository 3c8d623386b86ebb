"""Progress bars and notices. Both go to standard error."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sized

log = logging.getLogger("kgzsl")


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook. A log or a pipe gets no bars."""
    return bool(sys.stderr and sys.stderr.isatty()) or "ipykernel" in sys.modules


def track[T](items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items` under a progress bar, which shows once the work has taken a second."""
    total = total or (len(items) if isinstance(items, Sized) else None)
    rest, start = iter(items), time.monotonic()
    for done, item in enumerate(rest if is_watched() else (), 1):
        yield item
        if time.monotonic() - start > 1 and done != total:
            from tqdm import tqdm  # slow to import, for a short job

            yield from tqdm(rest, description, total, leave=False, initial=done)
    yield from rest
