"""What every reader of attributes returns, and the rule that puts strengths on one scale."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from kgzsl._util.errors import KgzslError

MISSING = -1.0  # AwA's mark for a strength that was not collected
_SCALES = (1, 5, 10, 100)


class Subject(NamedTuple):
    """A class as a file gives it."""

    name: str
    wnid: str = ""


class Raw(NamedTuple):
    """An attribute as a file gives it. A nameless one has the `matrix` that it is a column of."""

    value: str
    relation: str = ""
    matrix: str = ""

    @classmethod
    def parse(cls, name: str, relation: str = "") -> "Raw":
        """Split a name such as `has_bill_shape::dagger` or `colour=red`."""
        head, _, value = name.replace("::", "=").rpartition("=")
        return cls(_plain(value), _plain(head or relation))

    def __str__(self) -> str:
        return f"{self.relation} {self.value}".strip()


def _plain(words: str) -> str:
    return unicodedata.normalize("NFKC", words).strip().rstrip(".")


class Fact(NamedTuple):
    """A class's attribute. `strength` is unscaled, and `holds` is the file's own yes or no."""

    subject: Subject
    attribute: Raw
    strength: float | None = None
    holds: bool | None = None


@dataclass
class AttributeData:
    """The content of the file or folder `path`."""

    path: Path
    facts: list[Fact] = field(default_factory=list)
    empty: int = 0  # values that were blank or marked as missing
    scale: float | None = None  # the full strength, where the format fixes it
    verdict: str = ""  # for the report: where `holds` comes from
    notes: list[str] = field(default_factory=list)


def full_strength(path: Path, facts: Iterable[Fact], stated: float | None) -> float:
    """What strengths are divided by: `stated`, or else the first usual scale that holds all."""
    scales = [stated] if stated else _SCALES
    largest = 0.0
    for fact in facts:
        if fact.strength is not None:
            if not 0 <= fact.strength <= scales[-1]:
                raise KgzslError(
                    f"{path} gives {fact.subject.name} the strength {fact.strength:g} for "
                    f"'{fact.attribute}', outside 0 to {scales[-1]:g}. Correct it, leave "
                    "measurements out, or give the full strength with --scale."
                )
            largest = max(largest, fact.strength)
    return next(scale for scale in scales if largest <= scale)
