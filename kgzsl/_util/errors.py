"""The error that kgzsl raises for input that the user can correct."""

from collections.abc import Iterable
from itertools import islice


class KgzslError(Exception):
    """Bad input. The message names the cause and the fix."""


def some(items: Iterable[object], limit: int = 5) -> str:
    """List the first few items for a message.

    >>> some("abcd", limit=2)
    'a, b and 2 more'
    """
    rest = iter(items)
    shown = ", ".join(map(str, islice(rest, limit)))
    more = sum(1 for _ in rest)
    return f"{shown} and {more} more" if more else shown
