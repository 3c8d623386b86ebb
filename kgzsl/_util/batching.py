"""Cut a stream into lists. Python 3.12 has the first of these as `itertools.batched`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """
    >>> list(batched("abc", 2))
    [['a', 'b'], ['c']]
    """
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def weighed(items: Iterable[T], size: int, weight: Callable[[T], int]) -> Iterator[list[T]]:
    """Each list ends with the item that brings its weight to `size`.

    >>> list(weighed(["long", "a", "bc", "d"], 3, len))
    [['long'], ['a', 'bc'], ['d']]
    """
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + weight(item)) >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
