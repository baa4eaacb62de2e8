"""The report's figures, as SVG. Users' values go in as plain text, never as markup or mathematics."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from sqlnb.jobs.evaluate.html import brief
from sqlnb.jobs.evaluate.result import Evaluation
from sqlnb.jobs.importance import Moments

#: Up to this many classes get a colour each, and this many of the largest a row in the confusion matrix.
COLOURS, MATRIX_CLASSES = 10, 100
#: Of many classes, this many of the worst get a curve, and the first few of those a name.
_CURVES, _NAMED = 100, 3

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
_UNIT: dict[str, Any] = {"xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02)}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _axes(
    width: float = 3.2, height: float = 2.9, margins: Sequence[float] = (0.6, 0.5, 0.1), **labels: Any
) -> Axes:
    """`margins` are the inches to the left, below and to the right. Working them out would double the time."""
    left, below, right = margins
    across, up = left + width + right, below + height + 0.1
    axes: Axes = Figure(figsize=(across, up)).add_axes(
        (left / across, below / up, width / across, height / up), **labels
    )
    return axes


def _svg(axes: Axes) -> Markup:
    assert isinstance(axes.figure, Figure)
    drawn = io.StringIO()
    axes.figure.savefig(drawn, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return Markup("<svg" + drawn.getvalue().split("<svg", 1)[1])


def figures(found: Evaluation) -> dict[str, Markup]:
    """The positive class has the only curve. Without one, each class has its own, and the worst come first."""
    labels = [label for label, one in found.classes.items() if one.roc_auc is not None and one.rows]
    labels = [label for label in labels if found.positive in (None, label)]
    worst = sorted(labels, key=lambda label: found.classes[label].average_precision or 0)[:_CURVES]
    curves = {label: np.array(found._curve(label)).T for label in worst}
    return {
        "precision_recall": _precision_recall(found, curves),
        "roc": _roc(found, curves),
        "lift": _lift(found, curves),
        "calibration": _calibration(found),
        **({"confusion": _confusion(found)} if len(found.confusion) > 2 else {}),
    }


def _confusion(found: Evaluation) -> Markup:
    largest = set(sorted(found.classes, key=lambda label: -found.classes[label].rows)[:MATRIX_CLASSES])
    labels = [label for label in found.classes if label in largest]
    counts = np.array([[found.confusion[actual][predicted] for predicted in labels] for actual in labels])
    shares = counts / np.array([[found.classes[label].rows or 1] for label in labels])
    few, side = len(labels) <= COLOURS, min(9.5, 2.2 + 0.3 * len(labels))
    names, size = [brief(label, 16 if few else 30) for label in labels], 9 if len(labels) <= 30 else 6.5
    upright = few and max(map(len, names)) <= 6
    margin = 0.5 + max(map(len, names)) * size / 110
    axes = _axes(side, side, (margin, 0.5 if upright else margin, 0.1), xlabel="predicted", ylabel="actual")
    # The root keeps small errors visible beside a strong diagonal.
    axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1, interpolation="none")
    axes.set_xticks(range(len(labels)), names, rotation=0 if upright else 90, fontsize=size)
    axes.set_yticks(range(len(labels)), names, fontsize=size)
    for (i, j), n in np.ndenumerate(counts if few else counts[:0]):
        colour = "white" if shares[i, j] > 0.36 else "black"
        axes.text(
            j, i, f"{n:,.0f}" if n >= 100 else f"{n:.3g}", ha="center", va="center", color=colour, size=8
        )
    return _svg(axes)


def _lines(axes: Axes, found: Evaluation, lines: Mapping[Any, Any], metric: str | None, where: Any) -> Markup:
    """`lines` holds each class's x and y. The legend gives its `metric`."""
    named = list(lines)[: COLOURS if len(lines) <= COLOURS else _NAMED]
    colours = list(found.classes) if len(found.classes) <= COLOURS else named
    rest = [np.transpose(line) for label, line in lines.items() if label not in named]
    axes.add_collection(LineCollection(rest, color="0.5", alpha=0.3, linewidth=0.6))
    for label in named:
        value = f": {getattr(found.classes[label], metric):.3f}" if metric else ""
        axes.plot(*lines[label], color=f"C{colours.index(label)}", label=brief(label, 26) + value, zorder=3)
    if named:
        # Given by hand, since matplotlib passes over a label that starts with an underscore.
        drawn = axes.lines[-len(named) :]
        axes.legend(
            drawn, [str(line.get_label()) for line in drawn], loc=where, frameon=True, edgecolor="none"
        )
    return _svg(axes)


def _precision_recall(found: Evaluation, curves: Mapping[Any, Any]) -> Markup:
    axes = _axes(xlabel="recall", ylabel="precision", **_UNIT)
    if found.positive in curves:
        axes.axhline(found.classes[found.positive].rows / found.rows, **_GUIDE)
    # In steps, as the average precision takes it.
    lines = {
        label: (np.r_[0, np.repeat(recall, 2)[:-1]], np.repeat(precision, 2))
        for label, (_, precision, recall, *_) in curves.items()
    }
    return _lines(axes, found, lines, "average_precision", "best" if len(lines) == 1 else "lower left")


def _roc(found: Evaluation, curves: Mapping[Any, Any]) -> Markup:
    axes = _axes(xlabel="false positive rate", ylabel="true positive rate", **_UNIT)
    axes.plot([0, 1], [0, 1], **_GUIDE)
    lines = {label: (np.r_[0, rate], np.r_[0, recall]) for label, (_, _, recall, _, rate) in curves.items()}
    return _lines(axes, found, lines, "roc_auc", "lower right")


def _lift(found: Evaluation, curves: Mapping[Any, Any]) -> Markup:
    axes = _axes(xlabel="share of rows, likeliest first", ylabel="lift")
    axes.plot([0, 1], [1, 1], **_GUIDE)
    lines = {label: (flagged, recall / flagged) for label, (_, _, recall, flagged, _) in curves.items()}
    return _lines(axes, found, lines, None, "upper right")


def _calibration(found: Evaluation) -> Markup:
    if found.positive_calibration:
        name = brief(found.positive, 20)
        axes = _axes(xlabel=f"probability of {name}", ylabel=f"share that was {name}", **_UNIT)
    else:
        axes = _axes(
            xlabel=f"probability of {'the prediction' if found.confusion else 'a label'}",
            ylabel="share that was right",
            **_UNIT,
        )
    probability, share, rows = np.array(found.positive_calibration or found.calibration).T
    axes.plot([0, 1], [0, 1], **_GUIDE)
    axes.plot(probability, share, color="0.2")
    axes.scatter(probability, share, s=8 + 250 * rows / rows.sum(), color="0.2", clip_on=False)
    return _svg(axes)


def normals(by_label: Mapping[str, Moments], labels: Sequence[str]) -> Markup:
    """Each class's mean and deviation; of many classes, those at both ends."""
    ranked = sorted(by_label, key=lambda label: by_label[label].mean)
    shown = list(dict.fromkeys([*ranked[:6], *ranked[-6:]]))
    title = "mean ± deviation" + ", in the lowest and highest classes" * (len(shown) < len(ranked))
    axes = _axes(3.4, 0.25 * len(shown), (1.9, 0.5, 0.2), xlabel=title, ylim=(-0.6, len(shown) - 0.4))
    _, mean, variance = np.array([by_label[label] for label in shown]).T
    colours = [f"C{labels.index(label) if len(labels) <= COLOURS else 0}" for label in shown]
    axes.hlines(range(len(shown)), mean - np.sqrt(variance), mean + np.sqrt(variance), colors=colours)
    axes.scatter(mean, range(len(shown)), color=colours)
    axes.set_yticks(range(len(shown)), [brief(label, 26) for label in shown])
    axes.locator_params("x", nbins=5)
    return _svg(axes)
