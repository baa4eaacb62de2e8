"""The commands that judge a model: evaluate, report and drift."""

import json
import os
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

import sqlnb
from sqlnb.cli import options as o
from sqlnb.cli.terminal import as_table, end_progress, note, print_rows, print_table, say
from sqlnb.cli.train import ModelOptions
from sqlnb.core.errors import SqlnbError, counted, listing
from sqlnb.core.options import Options

if TYPE_CHECKING:
    from sqlnb import Comparison, Evaluation
    from sqlnb.jobs.evaluate.metrics import MinProbability, Threshold
    from sqlnb.jobs.evaluate.request import Request

#: The exit status of `drift` when it finds some.
DRIFTED = 3
#: How many classes `evaluate` lists, unless --format asks for them all.
_WORST = 10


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
    accuracy: Annotated[
        float | None, Option(metavar="A", help="Find the --min-probability at which it is right this often.")
    ] = None,
    mistakes: Annotated[
        str | None, Option(metavar="FILE", help="Write the rows that it got wrong, the surest first.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Replace that file.")] = False,
    precision: Annotated[
        float | None, Option(metavar="P", help="Find the threshold with the most recall at this precision.")
    ] = None,
    recall: Annotated[
        float | None, Option(metavar="R", help="Find the highest threshold with this recall.")
    ] = None,
    format: Annotated[
        Shown | None,
        Option("--format", help="Every class as a table, or all as JSON. Default: the ten worst classes."),
    ] = None,
    models: Annotated[
        list[str] | None, Option("--model", metavar="NAME", help="The model. Repeat it to compare several.")
    ] = None,
    db: o.Db = o.DEFAULT_DB,
    store: o.Store = None,
    options: ModelOptions,
) -> None:
    """Measure a model on labelled rows, or compare several. With train's options, cross-validate those."""
    from sqlnb.jobs.evaluate.request import Request, checked_aim

    for name, aim in {"accuracy": accuracy, "precision": precision, "recall": recall}.items():
        if aim is not None:
            checked_aim(name, aim)
    if precision is not None and recall is not None:
        raise typer.BadParameter("give one of --precision and --recall.")
    if mistakes and len(models or []) > 1:
        raise typer.BadParameter("--mistakes are those of one model, so give --model once.")
    addresses = [o.Address(name, db, store) for name in models or []] or [o.Address(None, db, store)]
    aimed, file = bool(precision or recall), None if mistakes is None else Path(mistakes)
    request = Request(judging.positive, threshold=aimed, mistakes=file, replace=replace)
    found = _judged(rows.keywords(path), addresses, judging, options, request)
    if mistakes:
        note(f"Wrote {mistakes}.")
    each = {"": found} if isinstance(found, sqlnb.Evaluation) else found.evaluations
    chosen = {name: dict[str, Any]() for name in each}
    try:
        for name, one in each.items():
            if accuracy:
                chosen[name]["min_probability"] = one.min_probability(accuracy=accuracy)
            if aimed:
                chosen[name]["threshold"] = one.threshold(precision=precision, recall=recall)
    except SqlnbError:
        # An aim that is out of reach leaves the rest worth reading.
        if format is not Shown.JSON:
            _print(found, each, chosen, format)
        raise
    if format is Shown.JSON:
        plain = found.to_dict()
        for name, answers in chosen.items():
            (plain["evaluations"][name] if name else plain).update(
                {x: y._asdict() for x, y in answers.items()}
            )
        end_progress()
        print(json.dumps(plain, default=str))
    else:
        _print(found, each, chosen, format)


def _print(
    found: "Evaluation | Comparison",
    each: Mapping[str, "Evaluation"],
    chosen: Mapping[str, Any],
    format: Shown | None,
) -> None:
    for name, one in each.items():
        # The sentence on the surest predictions would pass for the answer.
        summary = one.summary[:1] if chosen[name] and one.positive is None else one.summary
        for line in (*summary, *_answers(one, **chosen[name])):
            say(f"{name}: {line}" if name else line)
        say()
    say(found.headline)
    noun = next(iter(each.values())).noun
    for title, columns, lines in found.tables():
        shown = lines[:_WORST] if format is None and columns[0] == noun else lines
        say()
        say(f"{title}:")
        print_table(columns, shown)
        if len(shown) < len(lines):
            say(
                f"These are the worst {_WORST} of {counted(len(lines), noun)}. For all of them, add --format table."
            )


def _judged(
    named: dict[str, Any], addresses: list[o.Address], judging: Judging, options: Any, request: "Request"
) -> "Evaluation | Comparison":
    from sqlnb.inputs.source import Input
    from sqlnb.jobs.evaluate.folds import Split
    from sqlnb.jobs.evaluate.judging import judge
    from sqlnb.jobs.evaluate.validation import cross_validate
    from sqlnb.store.databases import Databases

    rows, split = Input(**named).check(), Split(judging.folds, judging.split_by, judging.group_by)
    if _unstored(options, judging, addresses[0]):
        databases = Databases.of(":memory:" if rows.outside else addresses[0].db)
        return cross_validate(databases, rows, Options(**asdict(options)), split, request)
    handles = [address.load()._handle for address in addresses]
    if len(handles) == 1:
        return judge(handles[0], rows, split, options.weight, request)
    from sqlnb.jobs.evaluate.comparison import compare

    return compare(handles, rows, split, options.weight, request)


def _answers(
    found: "Evaluation", min_probability: "MinProbability | None" = None, threshold: "Threshold | None" = None
) -> Iterator[str]:
    from sqlnb.jobs.evaluate.sentences import percent

    if min_probability:
        least, accuracy, coverage = min_probability
        yield (
            f"--min-probability {least!r} keeps a prediction for {percent(coverage)} of the rows, "
            f"and {percent(accuracy)} of those are right."
        )
    if threshold:
        gives = (
            f"--threshold {threshold.threshold!r} gives "
            f"precision {threshold.precision:.4f} and recall {threshold.recall:.4f}"
        )
        if found.positive is None:
            yield f"{gives}, over all the labels."
        else:
            positive = shlex.quote(str(found.positive))
            yield f"--positive {positive} {gives}, and flags {threshold.flagged:.2%} of the rows."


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
