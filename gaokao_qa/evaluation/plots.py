"""The report's plots, as SVG."""

from typing import Any

from matplotlib.axes import Axes

from gaokao_qa.common.plotting import NARROW, WIDE, svg_plot


def plots(figures: dict[str, Any]) -> dict[str, bytes]:
    """Each plot that there are figures for, by its caption."""
    found = {"Accuracy with 95% intervals": _accuracy} if figures["methods"] else {}
    if any("calibration" in it for it in figures["methods"].values()):
        found["Accuracy on the most confident share of questions"] = _coverage
    if "f_by_k" in figures.get("paper", {}):
        found["Page F against the number of pages kept"] = _f_by_k
    return {caption: svg_plot(draw, figures, WIDE if draw is _f_by_k else NARROW) for caption, draw in found.items()}


def _accuracy(axes: Axes, figures: dict[str, Any]) -> None:
    for at, (name, it) in enumerate(figures["methods"].items()):
        value, (low, high) = 100 * it["accuracy"], it["interval"]
        axes.barh(name, value, xerr=[[value - 100 * low], [100 * high - value]], color=f"C{at}", height=0.6, capsize=4)
    axes.invert_yaxis()
    axes.set_xlabel("accuracy, %")


def _coverage(axes: Axes, figures: dict[str, Any]) -> None:
    for name, it in figures["methods"].items():
        if "calibration" not in it:
            continue
        shares, accuracies = zip(*it["calibration"]["coverage"], strict=True)
        axes.plot([100 * share for share in shares], [100 * value for value in accuracies], label=name)
    axes.set(xlabel="coverage, %", ylabel="accuracy, %", ylim=(0, 102))
    axes.legend(frameon=False)


def _f_by_k(axes: Axes, figures: dict[str, Any]) -> None:
    for name, curve in figures["paper"]["f_by_k"].items():
        style: dict[str, Any] = {"color": "black", "linestyle": "--"} if name == "BM25" else {}
        axes.plot(range(1, len(curve) + 1), curve, label=name, **style)
    axes.set(xlabel="k", ylabel="F", ylim=(0, None))
    axes.legend(frameon=False, ncols=2)
