"""What every reader of attributes returns, and how much of it there may be."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from kgzsl._util.errors import KgzslError

MAX_BYTES = 100 * 2**20
MAX_FILLED = 4_000_000  # cells
MAX_NAMED = 300_000  # classes and different attributes together
MISSING = -1.0  # AwA's mark for a strength that was not collected


class Subject(NamedTuple):
    """A class as a file gives it."""

    name: str
    wnid: str = ""


class Raw(NamedTuple):
    """An attribute as a file gives it. A nameless one has the `matrix` that it is a column of."""

    value: str
    relation: str = ""
    matrix: str = ""

    def __str__(self) -> str:
        return f"{self.relation} {self.value}".strip()


class Fact(NamedTuple):
    """A class's attribute. `strength` is from 0 to 1, and `holds` is the file's own yes or no."""

    subject: Subject
    attribute: Raw
    strength: float | None = None
    holds: bool | None = None


@dataclass
class AttributeData:
    """The content of the file or folder `path`."""

    path: Path
    benchmark: bool = False  # whether its attributes are in the benchmarks' dialect
    facts: list[Fact] = field(default_factory=list)
    empty: int = 0  # values that were blank or marked as missing
    verdict: str = ""  # for the report: where `holds` comes from
    notes: list[str] = field(default_factory=list)


def limit_filled(path: Path, cells: int) -> None:
    if cells > MAX_FILLED:
        raise KgzslError(
            f"{path} has more than {MAX_FILLED:,} filled cells. Keep the attributes that you need."
        )
