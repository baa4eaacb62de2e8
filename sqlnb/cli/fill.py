"""The command that fills in a sheet's blank labels."""

import warnings
from dataclasses import asdict
from typing import Annotated

import typer
from typer import Option

import sqlnb
from sqlnb.cli import options as o
from sqlnb.cli.predict import deliver, destination
from sqlnb.cli.terminal import note
from sqlnb.cli.train import ModelOptions
from sqlnb.core.errors import SqlnbWarning


def fill(
    *,
    path: o.File = None,
    rows: o.InputOptions,
    output: Annotated[
        str | None, Option(metavar="FILE", help="Write to this file. A workbook keeps all that it has.")
    ] = None,
    into: o.Into = None,
    replace: o.Replace = False,
    min_probability: Annotated[
        float | None, Option(metavar="P", help="Leave a row blank if its label's probability is below P.")
    ] = None,
    format: o.Formatted = None,
    model: Annotated[
        str | None, Option("--model", metavar="NAME", help="Use this stored model, and learn nothing.")
    ] = None,
    db: o.Db = o.DEFAULT_DB,
    store: o.Store = None,
    options: ModelOptions,
) -> None:
    """Learn from the rows that have a label, and write one into those that lack it."""
    if into and output:
        raise typer.BadParameter("give at most one of --into and --output.")
    filled = sqlnb.fill(
        db,
        **rows.keywords(path),
        **asdict(options),
        model=model,
        store=store,
        min_probability=min_probability,
        into=into,
        output=destination(into, output, format),
        format=format,
        replace=replace,
    )
    # A table on the screen reads the rows again.
    with warnings.catch_warnings(action="ignore", category=SqlnbWarning):
        deliver(filled, into or output, format)
    note("\n".join(filled.summary))
    if not (options.auto or model) and filled.accuracy is not None and filled.accuracy < 0.95:
        note("--auto usually makes fewer errors, and --min-probability leaves the unsure rows blank.")
