"""Go between names, Wikipedia titles and DBpedia IRIs."""

import re
from typing import TypeGuard
from urllib.parse import quote, unquote

from pyoxigraph import NamedNode

from kgzsl.store.vocab import PREFIXES

RESOURCES = PREFIXES["dbr"]


def title_of(node: NamedNode) -> str:
    """
    >>> title_of(node_of("crane (bird)"))
    'Crane (bird)'
    """
    return unquote(node.value.removeprefix(RESOURCES)).replace("_", " ")


def node_of(title: str) -> NamedNode:
    """The entity of the article with a title."""
    name = "_".join(_capitalised(title).split())
    return NamedNode(RESOURCES + re.sub(r'["#%<>?\[\\\]^`{|}]', lambda sign: quote(sign[0]), name))


def is_resource(term: object) -> TypeGuard[NamedNode]:
    return isinstance(term, NamedNode) and term.value.startswith(RESOURCES)


def unqualified(title: str) -> tuple[str, str]:
    """
    >>> unqualified("Crane (bird)")
    ('Crane', 'bird')
    """
    name, _, qualifier = title.removesuffix(")").partition(" (")
    return name, qualifier


def casings(name: str) -> set[str]:
    """The ways in which a name may be written as a title.

    >>> sorted(casings("red-backed sandpiper"))
    ['Red-backed Sandpiper', 'Red-backed sandpiper']
    """
    return {_capitalised(name), name.capitalize(), " ".join(map(_capitalised, name.split()))}


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
