"""The commands that score: predict and explain."""

import sys
from collections import defaultdict
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer
from typer import Option

from sqlnb.cli import options as o
from sqlnb.cli.terminal import as_table, end_progress, note, print_table, say

if TYPE_CHECKING:
    from sqlnb.jobs.predict.result import Result
    from sqlnb.model import Model

#: The rows that a terminal shows, unless --format asks for them all.
_SCREENFUL = 100
#: The bars drawn on each side, and the length of the longest.
_BARS, _BAR_WIDTH = 8, 30


def predict(
    *,
    values: o.Values = None,
    rows: o.InputOptions,
    into: o.Into = None,
    key: Annotated[
        list[str] | None, Option(metavar="C,..", help="The columns that tell rows apart, for --append.")
    ] = None,
    append: Annotated[
        bool, Option("--append", help="Score only the rows whose --key is not in the --into table yet.")
    ] = False,
    view: Annotated[
        str | None, Option(metavar="NAME", help="Make a view that scores the rows when read.")
    ] = None,
    output: o.OutputFile = None,
    sql: Annotated[bool, Option("--sql", help="Print the SELECT, and run nothing.")] = False,
    replace: o.Replace = False,
    keep: o.Keep = None,
    reasons: Annotated[
        int,
        Option(
            metavar="N",
            help="Add the N cells or words that speak most for the prediction, or for --positive.",
        ),
    ] = 0,
    decision: o.DecisionOptions,
    format: o.Formatted = None,
    address: o.Address,
) -> None:
    """Score a table, query, file or one typed row."""
    if sum(map(bool, (into, view, output, sql))) > 1:
        raise typer.BadParameter("give at most one of --into, --view, --output and --sql.")
    loaded, named = o.load_with_rows(values, rows, address)
    if "row" in named and keep is None:
        keep = [name for name in named["row"] if name.lower() in map(str.lower, loaded.columns)]
    target = None if sql else destination(view if into is None else into, output, format)
    result = loaded.predict(
        **named,
        keep=keep,
        **asdict(decision),
        reasons=reasons,
        into=into,
        key=key,
        append=append,
        view=view,
        output=target,
        format=format,
        replace=replace,
    )
    if sql:
        print(result.sql + ";")
    else:
        deliver(result, into or view or output, format)


def explain(
    *,
    values: o.Values = None,
    rows: o.InputOptions,
    into: o.Into = None,
    output: o.OutputFile = None,
    replace: o.Replace = False,
    keep: o.Keep = None,
    prefix: o.Prefix = "",
    terms: Annotated[bool, Option("--terms", help="List the model's terms, not your own columns.")] = False,
    format: o.Formatted = None,
    address: o.Address,
) -> None:
    """List what each column or token adds to each class's score. For one row on a terminal, draw it."""
    loaded, named = o.load_with_rows(values, rows, address)
    if format is None and as_table(format) and not (into or output) and named.get("file") != "-":
        answers = loaded.predict(**named, keep=[], top=2).fetch(limit=2)[1]
        if len(answers) == 1:
            _draw(answers[0], loaded.explain(**named, keep=[], terms=terms).fetch()[1], terms, loaded)
            return
    target = destination(into, output, format)
    keep = [] if "row" in named and not keep else keep
    result = loaded.explain(
        **named,
        keep=keep,
        prefix=prefix,
        terms=terms,
        into=into,
        output=target,
        format=format,
        replace=replace,
    )
    deliver(result, into or output, format)


def destination(table: str | None, output: str | None, format: o.Format | None) -> str | TextIO | None:
    """The file or stream to write to. A lazy result would open the database once more, to be checked."""
    if output and format is o.Format.TABLE:
        raise typer.BadParameter("--format table is for a screen, not for --output.")
    if table is not None or output is not None or as_table(format):
        return output
    if sys.stdout.isatty():
        end_progress()
    return sys.stdout


def deliver(result: "Result", written_to: str | None, format: o.Format | None) -> None:
    if written_to:
        note(f"Wrote {written_to}.")
    elif as_table(format):
        limit = None if format else _SCREENFUL
        columns, rows = result.fetch(limit and limit + 1)
        print_table(columns, rows[:limit])
        if limit and len(rows) > limit:
            note(f"These are the first {limit} rows. For all of them use --into, --output or --format.")


def _draw(answer: Any, contributions: Any, terms: bool, model: "Model") -> None:
    """The evidence for the prediction and against it, measured against the runner-up.

    With several labels a row, it is that for the likeliest label against the rows without it.
    """
    from sqlnb.method.kinds import Binned
    from sqlnb.method.rollup import SIGNS, in_words, rolled_terms

    spec = model._handle.revision.spec
    # A column that is rolled up has its cell, and no bin.
    rolled = {} if terms else rolled_terms(spec)
    binned = {term.feature: term for n, term in spec.of_kind(Binned).items() if n not in rolled}
    best, probability, second = (*answer[2:4], None) if model.multi_label else answer[:3]
    contrasts: dict[str, float] = defaultdict(float)
    for label, feature, value, contribution in contributions:
        what = (
            "(prior)"
            if feature is None
            else f"{feature} (absent tokens)"
            if value is None
            else f"{feature} = {in_words(spec, binned[feature], value) if feature in binned else value}"
        )
        contrasts[what] += contribution * ((label == best) - (label == second))
    ranked = sorted(contrasts.items(), key=lambda item: -abs(item[1]))
    longest = max((abs(x) for x in contrasts.values() if abs(x) < 1e299), default=0) or 1
    rival = "the rows without it" if second is None else f"the runner-up, {second}"
    if model.multi_label:
        say(f"The prediction is {answer[0] or 'empty'}. This explains the likeliest label.")
    say(f"{best}, with probability {probability:.4f}. Each bar is in log odds against {rival}.")
    for heading, sign in ((f"for {best}", 1), (f"against {best}", -1)):
        bars = [
            (
                what,
                x if abs(x) < 1e299 else "decisive",
                "█" * max(1, round(min(abs(x) / longest, 1) * _BAR_WIDTH)),
            )
            for what, x in ranked
            if x * sign > 1e-12
        ]
        if bars:
            say()
            print_table([heading, "evidence", ""], bars[:_BARS])
    if terms:
        say()
        say(SIGNS)
