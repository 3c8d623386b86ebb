"""A finding: something that the store says of an unseen class and some of its seen classes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from pyoxigraph import Triple

from kgzsl.store import ClassRef


@dataclass(frozen=True)
class Finding:
    """The content of one sentence. `templates/sentences/<kind>.jinja` words it."""

    kind: str  # taxonomy, attribute, triple or keyword
    form: str  # which sentence of that kind
    seen: tuple[ClassRef, ...]
    slots: Mapping[str, Any]  # what the template fills in
    triples: tuple[Triple, ...]
    distinctive: bool = True  # whether it sets these classes apart from most others


def cite(*paths: Iterable[Triple]) -> tuple[Triple, ...]:
    """The triples of all paths, each once."""
    return tuple(dict.fromkeys(chain(*paths)))
