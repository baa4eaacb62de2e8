"""One self-contained HTML page about a model."""

import os
from collections.abc import Sequence
from importlib.util import find_spec

from sqlnb.core.errors import needs
from sqlnb.inputs.files import write_text
from sqlnb.inputs.source import Input
from sqlnb.jobs import show
from sqlnb.jobs.evaluate.evidence import Feature, features
from sqlnb.jobs.evaluate.html import Table, about, brief, page
from sqlnb.jobs.evaluate.judging import judge
from sqlnb.store.handle import Handle

#: The strongest features get a figure. All get a row in a table.
DRAWN = 24


def report(
    handle: Handle,
    rows: Input,
    folds: int | None,
    weight: str | None,
    output: str | os.PathLike[str] | None,
    *,
    replace: bool,
) -> str:
    if not find_spec("matplotlib"):
        raise needs("matplotlib", "report", "A report")
    from sqlnb.jobs.evaluate import plots

    found = judge(handle, rows, folds, weight, curves=True)
    with handle.reading() as (db, stored):
        each = features(db, stored)
    tables = [
        _feature_table(each),
        *([_telling_table(handle)] if len(stored.labels) > 2 else []),
        ("Left out", ["column", "reason"], list(stored.spec.left_out.items())),
    ]
    with plots.styled():
        figures = {
            plot.__name__: plot(found) for plot in (plots.confusion, plots.roc, plots.lift, plots.calibration)
        }
        drawn = [
            (one, plots.normals(one.normals) if one.normals else plots.values(one.values, stored.labels))
            for one in [one for one in each if one.normals or one.values][:DRAWN]
        ]
    text = page(
        "report",
        name=stored.name,
        about=about(stored),
        found=found,
        figures=figures,
        drawn=drawn,
        tables=tables,
        colours=plots.COLOURS,
        matrix_classes=plots.MATRIX_CLASSES,
    )
    if output is not None:
        write_text(text, output, replace=replace, protected=found._paths)
    return text


def _feature_table(each: Sequence[Feature]) -> Table:
    width = 5 if any(one.term.weight != 1 for one in each) else 4
    rows = [
        [one.term.feature, one.term.kind, _gist(one), round(one.strength, 4), round(one.term.weight, 4)][
            :width
        ]
        for one in each
    ]
    return "Features", ["feature", "kind", "strongest evidence", "strength", "weight"][:width], rows


def _gist(feature: Feature) -> str:
    if feature.normals:
        low, *_, high = (
            brief(label, 40) for label in sorted(feature.normals, key=feature.normals.__getitem__)
        )
        return f"lowest in {low}, highest in {high}"
    best = max(feature.values, key=lambda one: one.evidence, default=None)
    return f"{brief(best.value, 60)} → {brief(best.label, 40)}" if best else "none"


def _telling_table(handle: Handle) -> Table:
    alone = len(handle.stored.spec.terms) == 1
    rows = [
        [str(label), ", ".join(("" if alone else f"{one.feature}: ") + brief(one.value, 30) for one in some)]
        for label, some in show.telling(handle, 6).items()
        if some
    ]
    return "What speaks most for each class", ["class", "values and tokens"], rows
