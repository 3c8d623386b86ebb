"""What an analysis returns: a table that can draw itself."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl._util.render import csv_text, table_text, unknown_format
from kgzsl.store.overwriting import save_figure

Row = Mapping[str, Any]


class Share(float):
    """A fraction of 1, which people read in percent."""


def share(part: float, whole: float) -> Share | None:
    return Share(part / whole) if whole else None


def mean_share(values: Iterable[float]) -> Share | None:
    values = list(values)
    return share(sum(values), len(values))


@dataclass(frozen=True)
class Table:
    """Rows with the same keys, and the figures that sum them up. `note` gives the method."""

    name: str
    rows: Sequence[Row]
    draw: Callable[[Figure, Sequence[Row]], None]
    summary: Row = field(default_factory=dict)
    note: str = ""

    def __post_init__(self) -> None:
        if not self.rows:
            raise KgzslError(
                f"The analysis {self.name} has nothing to show. It needs a run with seen and "
                "unseen classes, and any photos must be of unseen ones."
            )

    def __repr__(self) -> str:
        return self.render()

    def _repr_markdown_(self) -> str:
        return self.render("markdown")

    def render(self, format: str = "table") -> str:
        """The result as `table`, `markdown`, `csv` (the rows alone) or `json`."""
        if format == "json":
            content = {"rows": self.rows, "summary": self.summary, "note": self.note}
            return json.dumps(content, ensure_ascii=False, indent=1)
        if format == "csv":
            return csv_text(list(self.rows[0]), (row.values() for row in self.rows))
        if format not in ("table", "markdown"):
            raise unknown_format(format, "table, markdown, csv or json")
        layout = table_text if format == "table" else _markdown
        tables = [
            layout(list(rows[0]), [list(map(_shown, row.values())) for row in rows])
            for rows in (self._readable_rows(), [self.summary])
            if rows[0]
        ]
        return "\n\n".join(filter(None, [*tables, self.note]))

    def plot(self, path: StrPath | None = None) -> Figure:
        """Draw the result. `path` is a file such as `plot.svg`, or a folder for a PNG file."""
        figure = Figure(figsize=(7, 4), dpi=130, layout="constrained")
        self.draw(figure, self.rows)
        if path is not None:
            save_figure(figure, Path(path), self.name)
        return figure

    def _readable_rows(self) -> Sequence[Row]:
        return self.rows


def _shown(cell: object) -> str:
    match cell:
        case None:
            return "-"
        case Share():
            return f"{cell:.1%}"
        case float():
            return f"{cell:.3g}"
    return str(cell)


def _markdown(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    def line(cells: Iterable[object]) -> str:
        escaped = (re.sub(r"[|*<\\]", r"\\\g<0>", " ".join(str(c).split())) for c in cells)
        return f"| {' | '.join(escaped)} |"

    return "\n".join(map(line, [columns, ["---"] * len(columns), *rows]))
