"""The commands that list, show, drop, merge and move models."""

from dataclasses import asdict
from enum import StrEnum
from typing import Annotated, Any

import typer
from typer import Argument, Option

import sqlnb
from sqlnb.cli import options as o
from sqlnb.cli.terminal import end_progress, note, print_rows, say
from sqlnb.cli.train import headline
from sqlnb.core.errors import SqlnbError


class ExportFormat(StrEnum):
    JSON = "json"
    SQL = "sql"
    DBT = "dbt"


def models(format: o.Formatted = None, db: o.Db = o.DEFAULT_DB, store: o.Store = None) -> None:
    """List a database's models."""
    rows: list[Any] = []
    for name in sqlnb.models(store or db):
        try:
            model = sqlnb.load(store or db, name)
            n = model._handle.revision.summary.rows
            sizes = len(model.classes), len(model.features), int(n) if float(n).is_integer() else n
            trained = model.trained and model.trained.isoformat()
            rows.append((name, model.target, *sizes, model.live, model.source, trained))
        except SqlnbError as error:
            note(f"Warning: {error}")
            rows.append((name, *[None] * 7))
    print_rows(["model", "target", "classes", "features", "rows", "live", "source", "trained"], rows, format)


def drop(*, name: o.Named = None, address: o.Address) -> None:
    """Drop a model's table, views and routines, and nothing else."""
    note(f"Dropped model {sqlnb.drop(address.store or address.db, address.named(name).model)}.")


def merge(
    names: Annotated[list[str], Argument(metavar="MODEL MODEL...", help="The models to add up.")],
    model: Annotated[str, Option(metavar="NAME", help="What to call the sum.")],
    sources: Annotated[
        list[str] | None,
        Option("--from", metavar="DB", help="Each model's database, in order. Default: --db."),
    ] = None,
    again: o.Again = False,
    replace: o.Replace = False,
    db: o.Db = o.DEFAULT_DB,
    store: o.Store = None,
) -> None:
    """Add up models that have the same features."""
    homes = sources or [store or db]
    if len(homes) not in (1, len(names)):
        raise typer.BadParameter("give --from once, or once for each model.")
    loaded = [sqlnb.load(homes[i % len(homes)], name) for i, name in enumerate(names)]
    say(f"Merged into {headline(sqlnb.merge(loaded, model, db=store or db, replace=replace, again=again))}")


def copy(
    source: Annotated[str, Argument(metavar="FROM", help="The model to copy.")],
    model: Annotated[str, Argument(metavar="TO", help="What to call the copy.")],
    replace: o.Replace = False,
    db: o.Db = o.DEFAULT_DB,
    store: o.Store = None,
) -> None:
    """Store a model under another name: to promote it, keep it or roll back to it."""
    say(f"Copied to {headline(o.Address(source, db, store).load().copy(model, replace=replace))}")


def export(
    *,
    format: Annotated[
        ExportFormat, Option("--format", help="json for `sqlnb import`, one SELECT, or a dbt model.")
    ] = ExportFormat.JSON,
    dialect: Annotated[
        str | None, Option(metavar="ENGINE", help="The SELECT's engine. Default: the model's.")
    ] = None,
    table: Annotated[
        str | None, Option(metavar="NAME", help="The table it scores. Default: the training table.")
    ] = None,
    ref: Annotated[str | None, Option(metavar="NAME", help="What the dbt model scores.")] = None,
    keep: o.Keep = None,
    decision: o.DecisionOptions,
    output: o.OutputFile = None,
    replace: o.Replace = False,
    address: o.Address,
) -> None:
    """Write a model as JSON, or as a SELECT or dbt model that needs no sqlnb."""
    text = address.load().export(
        format.value,
        dialect=dialect,
        table=table,
        keep=keep,
        ref=ref,
        **asdict(decision),
        output=output,
        replace=replace,
    )
    if output:
        note(f"Wrote {output}.")
    else:
        end_progress()
        print(text)


def import_(
    path: Annotated[str | None, Argument(metavar="[FILE]", help="The same as --file.")] = None,
    file: Annotated[str | None, Option("--file", metavar="FILE", help="What `sqlnb export` wrote.")] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Default: the name in the file.")] = None,
    replace: o.Replace = False,
    db: o.Db = o.DEFAULT_DB,
    store: o.Store = None,
) -> None:
    """Store a model from a JSON file."""
    if bool(path) == bool(file):
        raise typer.BadParameter("give one file.")
    say(
        f"Imported {headline(sqlnb.import_model(store or db, str(path or file), model=model, replace=replace))}"
    )
