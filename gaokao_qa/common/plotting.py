"""Plots as SVG, in one style."""

import io
from collections.abc import Callable
from typing import TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure

Data = TypeVar("Data")
NARROW, WIDE = (5.2, 3.4), (9.5, 4.2)  # inches


def svg_plot(draw: Callable[[Axes, Data], None], data: Data, size: tuple[float, float] = NARROW) -> bytes:
    """What `draw` makes of the data on new axes."""
    figure = Figure(size, layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    draw(axes, data)
    figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return svg.getvalue()
