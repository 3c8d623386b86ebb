"""What every form of taxonomy is read into: columns of text, under headings that say their role."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest
from typing import Self

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import ONTOLOGIES, StrPath
from kgzsl._util.tables import Row, column_key

MAX_ROWS = 2_000_000

_HEADINGS = tomllib.loads((ONTOLOGIES / "headings.toml").read_text(encoding="utf-8"))
RANKS: list[str] = _HEADINGS["ranks"].split()
LEVELS: list[str] = _HEADINGS["levels"].split()
ROLES: dict[str, list[str]] = {role: keys.split() for role, keys in _HEADINGS["roles"].items()}
NESTING: dict[str, list[str]] = {kind: keys.split() for kind, keys in _HEADINGS["nesting"].items()}
NUMBERED_LEVEL = re.compile(rf"({'|'.join(_HEADINGS['numbered_levels'].split())})(\d+)(?:name)?")
_RANK = re.compile(rf"(?:taxon)?({'|'.join(RANKS)})(?:name)?")
_KNOWN = {*RANKS, *LEVELS}.union(*ROLES.values())


@dataclass
class Table:
    """`notes` tell the user how the file was read."""

    path: StrPath
    columns: dict[str, Sequence[str]]
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, path: StrPath, header: Iterable[str], rows: Sequence[Row], *notes: str) -> Self:
        """A column without a heading is called by its number."""
        pairs = zip_longest(header, zip_longest(*rows, fillvalue=""), fillvalue="")
        blank = [""] * len(rows)
        columns = {key or str(n): cells or blank for n, (key, cells) in enumerate(pairs, 1)}
        return cls(path, dict(columns), list(notes))

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def row(self, number: int) -> str:
        """A row, for a message."""
        return ", ".join(cells[number] for cells in self.columns.values())

    def headed(self, keys: Iterable[str]) -> list[str]:
        """The headings that have these keys, in the keys' order."""
        return [name for key in keys for name in self.columns if heading_key(name) == key]


def limit_rows(path: StrPath, count: int, unit: str) -> None:
    if count > MAX_ROWS:
        raise KgzslError(f"{path} has more than {MAX_ROWS:,} {unit}. Keep those that you need.")


@lru_cache(1024)  # each record of JSON repeats them
def heading_key(heading: str) -> str:
    """
    >>> heading_key("dwc:scientificName"), heading_key("taxon_family_name")
    ('scientificname', 'family')
    """
    key = column_key(re.sub(r"^(?:dwc|dcterms|col|gbif|skos|rdfs):", "", heading))
    return rank[1] if (rank := _RANK.fullmatch(key)) else key


def is_heading(cell: str) -> bool:
    return (key := heading_key(cell)) in _KNOWN or bool(NUMBERED_LEVEL.fullmatch(key))
