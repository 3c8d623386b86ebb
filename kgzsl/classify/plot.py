"""Draw how many answers are right against how many name the class."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure


def curve_figure(curve: Sequence[Mapping[str, Any]], confidence: float) -> Figure:
    figure = Figure(figsize=(5.5, 4), layout="constrained")
    axes = figure.subplots()
    named, right = ([100 * (point[key] or 0) for point in curve] for key in ["named", "right"])
    axes.plot(named, right, marker="o")
    for point, *place in zip(curve, named, right, strict=True):
        weight = "bold" if point["confidence"] == confidence else "normal"
        label = f"{point['confidence']:g}"
        axes.annotate(
            label, (place[0], place[1]), (4, 4), textcoords="offset points", weight=weight
        )
    axes.set(xlabel="Named, %", ylabel="Right, %", title="Answers at each confidence")
    axes.spines[["top", "right"]].set_visible(False)
    return figure
