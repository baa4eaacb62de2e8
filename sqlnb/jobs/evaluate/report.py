"""One self-contained HTML page about a model."""

import dataclasses
import math
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sqlnb.core.errors import needs, plural
from sqlnb.core.options import Options
from sqlnb.engines.connect import connect
from sqlnb.inputs.files import check_file, write_text
from sqlnb.inputs.source import Input
from sqlnb.jobs import show
from sqlnb.jobs.evaluate.bars import described
from sqlnb.jobs.evaluate.html import Table, about, brief, feature_tables, page
from sqlnb.jobs.evaluate.request import Request
from sqlnb.jobs.evaluate.result import Evaluation
from sqlnb.jobs.importance import ranked_columns
from sqlnb.jobs.train import train
from sqlnb.method.rollup import SIGNS, terms_in_words
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Handle

#: This many features get a figure, and as many combinations. All get a row in a table.
DRAWN = 24


def request_for(positive: Any, output: str | os.PathLike[str] | None, replace: bool) -> Request:
    """What a report needs measured. One that could not be drawn or written is refused before that work."""
    if not find_spec("matplotlib"):
        raise needs("matplotlib", "report", "A report")
    if output is not None:
        check_file(Path(output), replace)
    return Request(positive, curves=True)


def unstored(databases: Databases, rows: Input, options: Options) -> Handle:
    """A model of all the rows, kept in memory."""
    apart = Databases(databases.tables, connect(":memory:"))
    return Handle(apart, train(apart, rows, dataclasses.replace(options, live=False), None, replace=False))


def report(handle: Handle, found: Evaluation, output: str | os.PathLike[str] | None, replace: bool) -> str:
    from sqlnb.jobs.evaluate import plots

    with handle.reading() as (db, revision):
        importance = ranked_columns(db, revision)
        alone, combined = (
            [one for one in some if one.bars or one.normals][:DRAWN]
            for some in described(db, revision, importance)
        )
    with plots.styled():
        figures = plots.figures(found)
        densities = {
            one.term.feature: plots.normals(one.normals, revision.labels) for one in alone if one.normals
        }
    two_sided = len(revision.labels) == 2 and revision.spec.target_kind.relative
    text = page(
        "report",
        name=revision.name,
        about=about(revision),
        labels=revision.labels,
        two_sided=two_sided,
        nouns=plural(found.noun),
        found=found,
        importance=importance,
        figures=figures,
        densities=densities,
        alone=alone,
        combined=combined,
        longest=max(
            (bar.contrast for one in alone for bar in one.bars if bar.contrast < math.inf), default=1
        ),
        signs=SIGNS,
        terms=terms_in_words(revision.spec),
        tables=[
            *([] if two_sided else [_values_table(handle, found.noun)]),
            *feature_tables(revision.spec),
        ],
        colours=plots.COLOURS,
        matrix_classes=plots.MATRIX_CLASSES,
    )
    if output is not None:
        write_text(text, output, replace=replace, protected=found._paths)
    return text


def _values_table(handle: Handle, noun: str) -> Table:
    alone = len(handle.revision.spec.readings) == 1
    rows = [
        [str(label), "; ".join(("" if alone else f"{one.feature}: ") + brief(one.value, 40) for one in some)]
        for label, some in show.telling(handle, 6, by_column=True).items()
        if some
    ]
    return f"What speaks most for each {noun}", [noun, "values and tokens"], rows
