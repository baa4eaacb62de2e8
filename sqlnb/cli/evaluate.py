"""The commands that judge a model: evaluate and report."""

import json
from enum import StrEnum
from typing import Annotated

import typer
from typer import Option

import sqlnb
from sqlnb.cli import options as o
from sqlnb.cli.terminal import end_progress, note, print_table, say

Folds = Annotated[
    int | None, Option(metavar="K", help="Cross-validate: score each fold with a model of the others.")
]
Weight = Annotated[
    str | None, Option(metavar="COL", help="Count each row this many times. Default: the model's weight.")
]


class Shown(StrEnum):
    TABLE = "table"
    JSON = "json"


def evaluate(
    *,
    rows: o.InputOptions,
    folds: Folds = None,
    target: Annotated[
        str | None, Option(metavar="COL", help="With --folds: predict this column, and use no stored model.")
    ] = None,
    auto: Annotated[bool, Option("--auto", help="With --target: as in train.")] = False,
    exclude: Annotated[list[str] | None, Option(metavar="C,..", help="With --target: as in train.")] = None,
    weight: Weight = None,
    format: Annotated[Shown, Option("--format")] = Shown.TABLE,
    address: o.Address,
) -> None:
    """Measure a model on labelled rows, or cross-validate its settings."""
    named = rows.keywords()
    if target is None:
        if auto or exclude:
            raise typer.BadParameter(
                "--auto and --exclude need --target: a stored model has its own settings."
            )
        found = address.load().evaluate(folds=folds, weight=weight, **named)
    elif folds is None or address.model is not None:
        raise typer.BadParameter("--target needs --folds, and takes the place of --model.")
    else:
        db = None if rows.file else address.db
        found = sqlnb.cross_validate(
            db, folds=folds, target=target, auto=auto, exclude=exclude, weight=weight, **named
        )
    if format is Shown.JSON:
        end_progress()
        print(json.dumps(found.to_dict(), default=str))
        return
    say(found.headline)
    for _, columns, lines in found.tables():
        say()
        print_table(columns, lines)


def report(
    *,
    rows: o.InputOptions,
    output: Annotated[str, Option(metavar="FILE", help="The HTML file to write.")] = "report.html",
    replace: Annotated[bool, Option("--replace", help="Replace that file.")] = False,
    folds: Folds = None,
    weight: Weight = None,
    address: o.Address,
) -> None:
    """Write one HTML file with a model's metrics, curves and evidence."""
    named = rows.keywords()
    address.load().report(output, folds=folds, weight=weight, replace=replace, **named)
    note(f"Wrote {output}.")
