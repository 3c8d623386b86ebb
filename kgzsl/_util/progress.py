"""Progress bars and notices. Both go to standard error."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("kgzsl")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items` under a progress bar, which shows once the work has taken a second."""
    total = total or (len(items) if isinstance(items, Sized) else None)
    rest, start = iter(items), time.monotonic()
    for done, item in enumerate(rest, 1):
        yield item
        if time.monotonic() - start > 1 and done != total:
            from tqdm import tqdm  # slow to import, for a short job

            # A log file gets a line now and then, where a terminal gets a smooth bar.
            interval = 0.1 if sys.stderr.isatty() else 5
            yield from tqdm(rest, description, total, False, mininterval=interval, initial=done)
