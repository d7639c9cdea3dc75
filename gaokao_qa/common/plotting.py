"""Plots as SVG, in one style."""

import io
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaokao_qa.common.probability import Floats

Data = TypeVar("Data")
NARROW, WIDE = (5.2, 3.4), (9.5, 4.2)  # inches
_LABEL_SIZE = 8  # points, as are the lengths below
_CHARACTER_WIDTH, _LINE_HEIGHT = 0.7 * _LABEL_SIZE, 1.2 * _LABEL_SIZE
_DOT_RADIUS, _FIRST_GAP, _RING_GAP = 2.5, 0.5, 8
_RINGS = 4  # of places around a dot in which its label may go
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))
_CORNERS = ((1, 1), (-1, 1), (1, -1), (-1, -1))  # only with a leader line, or it is unclear whose the label is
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
    dots = axes.transData.transform(np.reshape([place for _, place in labels], (-1, 2))) * in_points
    room_from, room_to = axes.bbox.get_points() * in_points
    # What is taken, as boxes: their centres, and half their widths and heights.
    centres, halves = dots, np.full(dots.shape, _DOT_RADIUS)
    for (text, place), dot in zip(labels, dots, strict=True):
        half = np.array([len(text) * _CHARACTER_WIDTH, _LINE_HEIGHT]) / 2
        for ring, offset in _spots(half):
            centre = dot + offset
            is_inside = (room_from <= centre - half).all() and (centre + half <= room_to).all()
            if is_inside and not (abs(centres - centre) < halves + half).all(1).any():
                centres, halves = np.vstack([centres, centre]), np.vstack([halves, half])
                leader = _LEADER if ring else None
                label = axes.annotate(text, place, tuple(offset), textcoords="offset points", arrowprops=leader)
                label.set(ha="center", va="center", fontsize=_LABEL_SIZE, parse_math=False, in_layout=False)
                break


def _spots(half: Floats) -> Iterator[tuple[int, Floats]]:
    """Where the centre of a label may go, from its dot: nearest first, each with its ring."""
    for ring in range(_RINGS):
        reach = half + _DOT_RADIUS + _FIRST_GAP + ring * _RING_GAP
        yield from ((ring, reach * direction) for direction in (_SIDES + _CORNERS if ring else _SIDES))
