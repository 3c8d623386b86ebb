"""The plots of the analyses. Each draws a table's rows on a figure."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import Bbox

from kgzsl._util.traversal import grouped
from kgzsl.experiments.table import Row, Share

_MOST_ROWS = 60  # more would not be legible


def bars(title: str, label: str, *series: str) -> Callable[[Figure, Sequence[Row]], None]:
    """A group of bars for each row, which the column `label` names."""

    def draw(figure: Figure, rows: Sequence[Row]) -> None:
        shown = rows[:_MOST_ROWS]
        figure.set_figheight(1.6 + len(shown) * (0.12 + 0.1 * len(series)))
        axes, height = figure.subplots(), 0.8 / len(series)
        for number, name in enumerate(series):
            positions = np.arange(len(shown)) + (number + 0.5) * height - 0.4
            axes.barh(positions, [row[name] or 0 for row in shown], height, label=name)
        axes.set_yticks(range(len(shown)), [_plain(row[label]) for row in shown])
        axes.set(title=_titled(title, len(rows)), ylim=(len(shown) - 0.5, -0.5))
        axes.set_ylabel("" if label == "label" else label)
        if any(isinstance(row[series[0]], Share) for row in shown):
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.grid(axis="x", alpha=0.3)
        figure.legend(loc="outside lower center", ncols=3, frameon=False)

    return draw


def weight_map(figure: Figure, rows: Sequence[Row]) -> None:
    """Unseen classes by their impressive seen classes, as in X-ZSL's Figure 6."""
    every = {row["class"]: row["label"] for row in rows}
    unseen = dict(list(every.items())[:12])
    rows = [row for row in rows if row["class"] in unseen]
    seen = {row["seen class"]: row["seen label"] for row in rows}
    figure.set_size_inches(3.5 + 0.4 * len(seen), 2.2 + 0.4 * len(unseen))
    axes, weights = figure.subplots(), np.zeros((len(unseen), len(seen)))
    for row in rows:
        y, x = list(unseen).index(row["class"]), list(seen).index(row["seen class"])
        weights[y, x] = weight = row["weight"]
        colour = "white" if weight > 0.6 else "black"
        axes.text(x, y, f"{weight:.2f}", ha="center", va="center", size=8, color=colour)
    axes.imshow(weights, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(range(len(seen)), map(_plain, seen.values()), rotation=50, ha="right")
    axes.set_yticks(range(len(unseen)), map(_plain, unseen.values()))
    axes.set_title(_titled("Weights of the impressive seen classes", len(every), len(unseen)))


def class_maps(figure: Figure, rows: Sequence[Row]) -> None:
    """The classes in each space, side by side, as in ACPSG's Figure 4."""
    spaces = grouped((row["space"], row) for row in rows)
    figure.set_size_inches(6.5 * len(spaces), 6)
    for number, (space, members) in enumerate(spaces.items(), 1):
        axes = figure.add_subplot(1, len(spaces), number, title=space, aspect="equal")
        for side, colour in [("seen", "0.75"), ("unseen", "C3")]:
            x, y = ([row[axis] for row in members if row["side"] == side] for axis in "xy")
            axes.scatter(x, y, 18, colour, label=side)
        axes.margins(0.15)
    figure.axes[0].legend()
    figure.draw_without_rendering()  # lays the axes out, so that labels can be measured
    for axes, members in zip(figure.axes, spaces.values(), strict=True):
        _name_points(axes, [row for row in members if row["side"] == "unseen"][:_MOST_ROWS])


def _name_points(axes: Axes, rows: Sequence[Row]) -> None:
    """Put each label above its point or else below it, unless it would cover another label."""
    taken: list[Bbox] = []
    for row in rows:
        for offset in [(0, 4), (0, -10)]:
            at, name = (row["x"], row["y"]), _plain(row["label"])
            text = axes.annotate(name, at, offset, textcoords="offset points", ha="center", size=7)
            text.set_in_layout(False)
            if not (box := text.get_window_extent()).count_overlaps(taken):
                taken.append(box)
                break
            text.remove()


def spreads(figure: Figure, rows: Sequence[Row]) -> None:
    """A panel for each test set and figure, with each learner's mean and spread."""
    panels = grouped((f"{row['test']}\n{row['figure']}", row) for row in rows)
    learners = list(dict.fromkeys(row["learner"] for row in rows))
    figure.set_size_inches(2.5 + 2 * len(panels), 1.8 + 0.3 * len(learners))
    grid = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (title, members) in zip(grid, panels.items(), strict=True):
        y = [learners.index(row["learner"]) for row in members]
        means, errors, published = (
            np.array([row[key] for row in members], float) for key in ("mean", "sd", "published")
        )
        axes.barh(y, means, 0.6, xerr=np.nan_to_num(errors), label="measured")
        if not np.isnan(published).all():
            axes.plot(published, y, "D", color="C1", label="published")
        axes.set(title=_plain(title), xlim=(0, 1), xticks=[0.25, 0.5, 0.75])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="x", alpha=0.3)
    grid[0].set_yticks(range(len(learners)), map(_plain, learners))
    grid[0].invert_yaxis()
    legend = {n: h for a in grid for h, n in zip(*a.get_legend_handles_labels(), strict=True)}
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=2, frameon=False)


def _titled(title: str, rows: int, most: int = _MOST_ROWS) -> str:
    return title if rows <= most else f"{title} (the first {most} of {rows:,})"


def _plain(text: object) -> str:
    """Text that matplotlib will not take for a formula."""
    return str(text).replace("$", r"\$")
