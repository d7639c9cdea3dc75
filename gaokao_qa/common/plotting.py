"""Plots as SVG, in one style."""

import io
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

Data = TypeVar("Data")
NARROW, WIDE = (5.2, 3.4), (9.5, 4.2)  # inches
_LABEL_SIZE = 8  # points, as are the lengths below
_CHARACTER_WIDTH, _LINE_HEIGHT = 0.7 * _LABEL_SIZE, 1.2 * _LABEL_SIZE
_DOT_RADIUS, _RING_GAP = 2.5, 8
_RINGS = 4  # of places around a dot in which its label may go
_DIRECTIONS = ((1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1))
_LEADER = {"arrowstyle": "-", "color": "grey", "linewidth": 0.5, "shrinkA": 0, "shrinkB": _DOT_RADIUS}


def svg_plot(draw: Callable[[Axes, Data], None], data: Data, size: tuple[float, float] = NARROW) -> bytes:
    """What `draw` makes of the data on new axes."""
    figure = Figure(size, layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    draw(axes, data)
    figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return svg.getvalue()


def label_dots(axes: Axes, labels: Sequence[tuple[str, tuple[float, float]]]) -> None:
    """Put each text at the nearest free spot to its dot. Where it is too crowded, the later ones are left out."""
    figure = axes.figure
    assert isinstance(figure, Figure)
    figure.draw_without_rendering()  # which settles where the dots fall
    in_points = 72 / figure.dpi
    dots = [axes.transData.transform(place) * in_points for _, place in labels]
    taken = [Bbox([dot, dot]).padded(_DOT_RADIUS) for dot in dots]
    room = Bbox(axes.bbox.get_points() * in_points)
    for (text, place), dot in zip(labels, dots, strict=True):
        for ring, box in _spots(*dot, len(text) * _CHARACTER_WIDTH):
            if room.contains(*box.p0) and room.contains(*box.p1) and not box.count_overlaps(taken):
                taken.append(box)
                offset = (box.p0 + box.p1) / 2 - dot
                label = axes.annotate(
                    text, place, offset, textcoords="offset points", arrowprops=_LEADER if ring else None
                )
                label.set(ha="center", va="center", fontsize=_LABEL_SIZE, parse_math=False, in_layout=False)
                break


def _spots(x: float, y: float, width: float) -> Iterator[tuple[int, Bbox]]:
    """Where a label of this width may go around a dot, nearest first, each with its ring."""
    for ring in range(_RINGS):
        gap = _DOT_RADIUS + 0.5 + ring * _RING_GAP
        for across, up in _DIRECTIONS:
            left = x + across * (gap + width / 2) - width / 2
            bottom = y + up * (gap + _LINE_HEIGHT / 2) - _LINE_HEIGHT / 2
            yield ring, Bbox.from_bounds(left, bottom, width, _LINE_HEIGHT)
