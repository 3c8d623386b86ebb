"""Cut a stream into lists by weight."""

from collections.abc import Callable, Iterable, Iterator


def weighed[T](items: Iterable[T], size: int, weight: Callable[[T], int]) -> Iterator[list[T]]:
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
