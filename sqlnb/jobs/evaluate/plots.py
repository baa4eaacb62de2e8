"""The report's figures, as SVG. Users' values go in as plain text, never as markup or mathematics."""

import io
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sqlnb.jobs.evaluate.evidence import Normal, Value
from sqlnb.jobs.evaluate.html import brief
from sqlnb.jobs.evaluate.result import Evaluation

#: Up to this many classes get a colour each, and this many of the largest a place in the confusion matrix.
COLOURS, MATRIX_CLASSES = 10, 100

_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "sqlnb",
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
}
_GUIDE: dict[str, Any] = {"color": "0.6", "linestyle": ":", "linewidth": 1}
_SQUARE = (3.9, 3.5)


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _axes(size: tuple[float, float], **labels: Any) -> Axes:
    axes: Axes = Figure(figsize=size, layout="constrained").add_subplot(**labels)
    return axes


def _svg(axes: Axes) -> Markup:
    assert isinstance(axes.figure, Figure)
    drawn = io.StringIO()
    axes.figure.savefig(drawn, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return Markup("<svg" + drawn.getvalue().split("<svg", 1)[1])


def confusion(found: Evaluation) -> Markup:
    largest = set(sorted(found.classes, key=lambda label: -found.classes[label].rows)[:MATRIX_CLASSES])
    labels = [label for label in found.classes if label in largest]
    counts = np.array([[found.confusion[actual][predicted] for predicted in labels] for actual in labels])
    shares = counts / np.array([[found.classes[label].rows or 1] for label in labels])
    few, side = len(labels) <= COLOURS, min(12.0, 3.2 + 0.3 * len(labels))
    axes = _axes((side + 0.2, side - 0.3), xlabel="predicted", ylabel="actual")
    # The root keeps small errors visible beside a strong diagonal.
    axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1, interpolation="none")
    names, size = [brief(label, 16 if few else 30) for label in labels], 9 if len(labels) <= 30 else 6.5
    upright = few and max(map(len, names)) <= 6
    axes.set_xticks(range(len(labels)), names, rotation=0 if upright else 90, fontsize=size)
    axes.set_yticks(range(len(labels)), names, fontsize=size)
    for (i, j), n in np.ndenumerate(counts if few else counts[:0]):
        colour = "white" if shares[i, j] > 0.36 else "black"
        axes.text(
            j, i, f"{n:,.0f}" if n >= 100 else f"{n:.3g}", ha="center", va="center", color=colour, size=8
        )
    return _svg(axes)


def _lines(axes: Axes, found: Evaluation, lines: Mapping[Any, tuple[Any, Any]], where: Any) -> Markup:
    """One line a class. Of many, only the three that rank worst are named."""
    areas = {label: found.classes[label].roc_auc or 0 for label in lines}
    named = list(lines) if len(lines) <= COLOURS else sorted(lines, key=areas.__getitem__)[:3]
    colours = list(found.classes) if len(found.classes) <= COLOURS else named
    for label, (x, y) in lines.items():
        if label in named:
            axes.plot(
                x,
                y,
                color=f"C{colours.index(label)}",
                label=f"AUC {areas[label]:.3f}: {brief(label, 26)}",
                zorder=3,
            )
        else:
            axes.plot(x, y, color="0.5", alpha=0.3, linewidth=0.6)
    if named:
        axes.legend(loc=where)
    return _svg(axes)


def roc(found: Evaluation) -> Markup:
    axes = _axes(_SQUARE, xlabel="false positive rate", ylabel="true positive rate")
    axes.plot([0, 1], [0, 1], **_GUIDE)
    rates = {label: np.array(points) / points[-1] for label, points in found.curves.items()}
    return _lines(
        axes, found, {label: (rate[:, 1], rate[:, 0]) for label, rate in rates.items()}, "lower right"
    )


def lift(found: Evaluation) -> Markup:
    axes = _axes(_SQUARE, xlabel="share of rows, likeliest first", ylabel="lift")
    axes.plot([0, 1], [1, 1], **_GUIDE)
    lines = {}
    for label, points in found.curves.items():
        own, others = np.array(points[1:]).T
        taken = (own + others) / (own + others)[-1]
        lines[label] = taken[taken > 0], own[taken > 0] / own[-1] / taken[taken > 0]
    return _lines(axes, found, lines, "upper right")


def calibration(found: Evaluation) -> Markup:
    axes = _axes(_SQUARE, xlabel="probability of the prediction", ylabel="share that was right")
    probability, accuracy, rows = np.array(found.calibration).T
    least = 0.5 if len(found.classes) == 2 else 0
    axes.plot([least, 1], [least, 1], **_GUIDE)
    axes.plot(probability, accuracy, color="0.2")
    axes.scatter(probability, accuracy, s=8 + 250 * rows / rows.sum(), color="0.2", clip_on=False)
    return _svg(axes)


def values(some: Sequence[Value], labels: Sequence[str]) -> Markup:
    """With two classes the bars point towards one or the other. With more, each names its class."""
    two = len(labels) == 2
    title = (
        f"← for {brief(labels[0], 14)} · for {brief(labels[1], 14)} →" if two else "evidence for the class"
    )
    axes = _axes((5.6, 0.75 + 0.2 * len(some)), xlabel=title)
    longest = 1.2 * max((one.evidence for one in some if math.isfinite(one.evidence)), default=1)
    for i, one in enumerate(some):
        k = labels.index(one.label)
        length = min(one.evidence, longest) * (-1 if two and not k else 1)
        bar = axes.barh(i, length, color=f"C{k if len(labels) <= COLOURS else 0}", alpha=1 if two else 0.4)
        if math.isinf(one.evidence):
            axes.bar_label(bar, ["∞"], padding=2)
        if not two:
            axes.annotate(
                brief(one.label, 44), (0, i), (3, 0), textcoords="offset points", va="center", size=8
            )
    axes.set_yticks(range(len(some)), [brief(one.value, 40) for one in some])
    axes.set_ylim(len(some) - 0.4, -0.6)
    axes.axvline(0, color="0.3", linewidth=0.8)
    return _svg(axes)


def normals(by_label: Mapping[str, Normal]) -> Markup:
    """Each class's density; of many classes, the mean and deviation of those at both ends."""
    if len(by_label) > COLOURS:
        ranked = sorted(by_label, key=by_label.__getitem__)
        shown = list(dict.fromkeys([*ranked[:7], *ranked[-7:]]))
        mean, deviation = np.array([by_label[label] for label in shown]).T
        axes = _axes((5.6, 3.5), xlabel="mean ± sd, in the lowest and highest classes")
        axes.errorbar(mean, range(len(shown)), xerr=deviation, fmt="o")
        axes.set_yticks(range(len(shown)), [brief(label, 40) for label in shown])
        return _svg(axes)
    axes, z = _axes((5.6, 2.0), ylabel="density", yticks=[]), np.linspace(-3.5, 3.5, 61)
    for label, (centre, sd) in by_label.items():
        axes.plot(
            centre + sd * z, np.exp(-z * z / 2) / sd, label=f"{centre:.4g} ± {sd:.4g}: {brief(label, 18)}"
        )
    axes.locator_params("x", nbins=5)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return _svg(axes)
