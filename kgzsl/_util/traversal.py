"""Follow links between the nodes of any graph."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable


def grouped[K: Hashable, V](pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    """
    >>> grouped([("cat", "pet"), ("cat", "feline")])
    {'cat': ['pet', 'feline']}
    """
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)


def reachable[K: Hashable](
    start: Iterable[K], targets: Callable[[K], Iterable[K] | None]
) -> set[K]:
    """`start`, and all that any number of steps lead to.

    >>> sorted(reachable("a", {"a": "b", "b": "ca", "d": "e"}.get))
    ['a', 'b', 'c']
    """
    found = set(start)
    frontier = found
    while frontier := {target for node in frontier for target in targets(node) or ()} - found:
        found |= frontier
    return found
