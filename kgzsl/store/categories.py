"""Tell a class that photos can be of from one that only groups others."""

from collections.abc import Callable, Container, Sequence

from pyoxigraph import NamedNode

from kgzsl.store.classes import Classes
from kgzsl.store.vocab import is_synset


def is_only_a_category(
    classes: Classes,
    node: NamedNode,
    members: Sequence[NamedNode],
    has_photos: bool,
    below: Callable[[Sequence[NamedNode]], Container[NamedNode]],
) -> bool:
    """Whether every photo of a class is of one of its `members`: its children in a run.

    That is not so where the class has photos of its own, or a description and a single member,
    or in WordNet, whose only kinds of lion are the lioness, the lionet and the lion cub.
    """
    if not members or has_photos or is_synset(node):
        return False
    if len(members) == 1 and classes.gloss(node):
        return False
    return node not in below(members)  # in a cycle, no class would be left
