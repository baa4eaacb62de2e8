"""The commands that judge a model: evaluate, report and drift."""

import json
import os
import shlex
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

import sqlnb
from sqlnb.cli import options as o
from sqlnb.cli.terminal import as_table, end_progress, note, print_rows, print_table, say
from sqlnb.cli.train import ModelOptions
from sqlnb.core.errors import listing

if TYPE_CHECKING:
    from sqlnb import Comparison, Evaluation

#: The exit status of `drift` when it finds some.
DRIFTED = 3


class Shown(StrEnum):
    TABLE = "table"
    JSON = "json"


@dataclass
class Judging:
    """How to judge."""

    folds: Annotated[
        int | None, Option(metavar="K", help="Cross-validate: score each fold with a model of the others.")
    ] = None
    split_by: Annotated[
        str | None, Option(metavar="COL", help="Train on the earlier three quarters, and test on the rest.")
    ] = None
    group_by: Annotated[
        str | None, Option(metavar="COL", help="Cross-validate, keeping each group in one fold.")
    ] = None
    positive: o.Positive = None


def evaluate(
    *,
    path: o.File = None,
    rows: o.InputOptions,
    judging: Judging,
    precision: Annotated[
        float | None, Option(metavar="P", help="Find the threshold with the most recall at this precision.")
    ] = None,
    recall: Annotated[
        float | None, Option(metavar="R", help="Find the highest threshold with this recall.")
    ] = None,
    format: Annotated[Shown, Option("--format")] = Shown.TABLE,
    models: Annotated[
        list[str] | None, Option("--model", metavar="NAME", help="The model. Repeat it to compare several.")
    ] = None,
    db: o.Db = o.DEFAULT_DB,
    store: o.Store = None,
    options: ModelOptions,
) -> None:
    """Measure a model on labelled rows, or compare several. With train's options, cross-validate those."""
    if precision is not None and recall is not None:
        raise typer.BadParameter("give one of --precision and --recall.")
    addresses = [o.Address(name, db, store) for name in models or []] or [o.Address(None, db, store)]
    keywords = rows.keywords(path) | asdict(judging)
    found: Evaluation | Comparison
    if _unstored(options, judging, addresses[0]):
        found = sqlnb.cross_validate(None if keywords["file"] else db, **keywords, **asdict(options))
    elif len(addresses) == 1:
        found = addresses[0].load().evaluate(weight=options.weight, **keywords)
    else:
        found = sqlnb.compare([address.load() for address in addresses], weight=options.weight, **keywords)
    each = {"": found} if isinstance(found, sqlnb.Evaluation) else found.evaluations
    aimed = precision is not None or recall is not None
    chosen = {name: one.threshold(precision=precision, recall=recall) for name, one in each.items() if aimed}
    if format is Shown.JSON:
        plain = found.to_dict()
        for name, threshold in chosen.items():
            (plain["evaluations"][name] if name else plain)["threshold"] = threshold._asdict()
        end_progress()
        print(json.dumps(plain, default=str))
        return
    say(found.headline)
    for title, columns, lines in found.tables():
        say()
        say(f"{title}:")
        print_table(columns, lines)
    for name, threshold in chosen.items():
        positive = shlex.quote(str(each[name].positive))
        say()
        say(
            f"{name and f'{name}: '}--positive {positive} --threshold {threshold.threshold!r} gives "
            f"precision {threshold.precision:.4f} and recall {threshold.recall:.4f}, "
            f"and flags {threshold.flagged:.2%} of the rows."
        )


def report(
    *,
    path: o.File = None,
    rows: o.InputOptions,
    output: Annotated[str, Option(metavar="FILE", help="The HTML file to write.")] = "report.html",
    replace: Annotated[bool, Option("--replace", help="Replace that file.")] = False,
    judging: Judging,
    address: o.Address,
    options: ModelOptions,
) -> None:
    """Write one HTML file with a model's metrics, curves and evidence. With train's options, cross-validate those."""
    keywords: dict[str, Any] = rows.keywords(path) | asdict(judging)
    keywords |= {"output": output, "replace": replace}
    if _unstored(options, judging, address):
        sqlnb.report(None if keywords["file"] else address.db, **keywords, **asdict(options))
    else:
        address.load().report(weight=options.weight, **keywords)
    note(f"Wrote {output}.")


def _unstored(options: Any, judging: Judging, address: o.Address) -> bool:
    """Whether train's options are to be judged: some are given, or rows are held out and there is no model."""
    if options != ModelOptions(weight=options.weight):
        if address.model is not None:
            raise typer.BadParameter("a stored model has its own settings: give --model or train's options.")
        return True
    if address.model is not None or judging == Judging(positive=judging.positive):
        return False
    home = address.store or address.db
    return (home == o.DEFAULT_DB and not os.path.exists(home)) or not sqlnb.models(home)


def drift(
    *,
    path: o.File = None,
    rows: o.InputOptions,
    weight: Annotated[
        str | None, Option(metavar="COL", help="Count each row this many times. Default: the model's weight.")
    ] = None,
    format: o.Formatted = None,
    address: o.Address,
) -> None:
    """Compare new rows with those that a model counted. The exit status is 3 if they have drifted."""
    named = rows.keywords(path)
    columns, lines = address.load().drift(weight=weight, **named).fetch()
    if as_table(format):
        shown = [
            (name, *(x and round(x, 4) for x in shares), "yes" * alarm) for name, *shares, alarm in lines
        ]
        print_table(columns, shown)
    else:
        print_rows(columns, lines, format)
    if drifted := [name for name, *_, alarm in lines if alarm]:
        note(
            f"Drift in {listing(drifted, 10)}. Check the rows; if they are right, "
            "add them with `sqlnb update` or train again."
        )
        raise typer.Exit(DRIFTED)
