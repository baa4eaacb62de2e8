"""The commands that count: train, update, forget and refresh."""

import sys
import warnings
from contextlib import suppress
from dataclasses import asdict, make_dataclass
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_type_hints

from typer import Option

import sqlnb
from sqlnb.cli import options as o
from sqlnb.cli.terminal import note, print_table, say
from sqlnb.core.errors import SqlnbError, counted
from sqlnb.core.options import COLUMN_OPTIONS, FLAGS, PRIORS_HELP, Options

if TYPE_CHECKING:
    from sqlnb.jobs.evaluate.result import Evaluation
    from sqlnb.model import Model

#: How many of a model's weighted terms `train` lists on a terminal.
_SCREENFUL = 12


def _option(name: str, hint: Any) -> tuple[str, Any, Any]:
    """A field of `Options` as Typer takes it. What Python may give in several ways is typed as a string."""
    flag = FLAGS[name]
    typed = list[str] | None if name in COLUMN_OPTIONS else str | None if get_args(hint) else hint
    option = Option("--" + name.replace("_", "-"), metavar=flag.metavar, help=flag.help)
    return name, Annotated[typed, option], getattr(Options, name)


if TYPE_CHECKING:
    ModelOptions = Any
else:
    _HINTS = get_type_hints(Options)
    ModelOptions = make_dataclass("ModelOptions", [_option(name, _HINTS[name]) for name in FLAGS])


Script = Annotated[bool, Option("--sql", help="Print the statements, and change nothing.")]


def train(
    *,
    path: o.File = None,
    rows: o.InputOptions,
    options: ModelOptions,
    model: Annotated[str | None, Option(metavar="NAME", help="Default: <table>_nb.")] = None,
    replace: o.Replace = False,
    sql: Script = False,
    db: o.Db = o.DEFAULT_DB,
    store: o.Store = None,
) -> None:
    """Count a table, query or file into a model."""
    keywords = dict(locals())
    del keywords["path"], keywords["rows"], keywords["options"]
    named = rows.keywords(path)
    trained = sqlnb.train(**named, **asdict(options), **keywords)
    if sql:
        print(trained)
        return
    say(f"Trained {headline(trained)}")
    print_kinds(trained, _SCREENFUL if sys.stdout.isatty() else None)
    found = _estimate(trained, named, slow=options.auto) if sys.stdout.isatty() else None
    if found:
        say()
        say(
            f"On {counted(round(found.rows), 'held-out row')}, accuracy is {found.accuracy:.2%}. "
            f"Always predicting {found.majority} gives {found.baseline:.2%}."
        )
        if found.new_groups:
            say(found.new_groups.caution)
    # A model is poor if it makes over half as many errors as the baseline.
    if not options.auto and not (found and 1 - found.accuracy <= (1 - found.baseline) / 2):
        if not found:
            say()
        say("For fewer errors and calibrated probabilities, train with --auto.")


def _estimate(model: "Model", rows: dict[str, Any], *, slow: bool) -> "Evaluation | None":
    """None if the rows cannot be read again or are too few, or after Ctrl-C.

    The model is stored by now, and its warnings have been given.
    """
    from sqlnb.inputs.source import Input
    from sqlnb.jobs.evaluate.samples import estimate

    if slow:
        note(
            "\nThe model is stored. Measuring its accuracy means training three more times; Ctrl-C skips that."
        )
    with suppress(SqlnbError, KeyboardInterrupt), warnings.catch_warnings(action="ignore"):
        return estimate(model._handle, Input(**rows))
    return None


Priors = Annotated[str | None, Option(metavar="RULE", help=f"Change the priors: {PRIORS_HELP}")]


def update(
    *,
    values: o.Values = None,
    rows: o.InputOptions,
    again: o.Again = False,
    alpha: Annotated[float | None, Option(help="Change the smoothing.")] = None,
    priors: Priors = None,
    address: o.Address,
) -> None:
    """Add rows to a model, or change its alpha or priors. With neither, rebuild its routines."""
    loaded, named = o.load_with_rows(values, rows, address, required=False)
    say(f"Updated {headline(loaded.update(alpha=alpha, priors=priors, again=again, **named))}")


def forget(
    *,
    values: o.Values = None,
    rows: o.InputOptions,
    again: Annotated[bool, Option("--again", help="Take out rows that have been forgotten already.")] = False,
    address: o.Address,
) -> None:
    """Take rows that were counted out of a model."""
    loaded, named = o.load_with_rows(values, rows, address)
    say(f"Updated {headline(loaded.forget(again=again, **named))}")


def refresh(
    *,
    path: o.File = None,
    rows: o.InputOptions,
    priors: Priors = None,
    replace: Annotated[bool, Option("--replace", help="Drop the counts that came from elsewhere.")] = False,
    sql: Script = False,
    address: o.Address,
) -> None:
    """Count a model's table or query again, with the same terms and weights."""
    named = rows.keywords(path, required=False)
    keywords: dict[str, Any] = {"priors": priors, "replace": replace, "sql": sql}
    refreshed = address.load().refresh(**named, **keywords)
    if sql:
        print(refreshed)
    else:
        say(f"Refreshed {headline(refreshed)}")


def headline(model: "Model") -> str:
    sizes = (
        (sum(model.class_counts.values()), "row"),
        (len(model.classes), "class"),
        (len(model.features), "term" if _weighted(model) else "feature"),
    )
    rows, classes, features = (counted(*size) for size in sizes)
    return (
        f"{'live ' if model.live else ''}model {model.name}: {rows}, {classes} of {model.target}, {features}."
    )


def _weighted(model: "Model") -> bool:
    return any(weight != 1 for weight in model.weights.values())


def print_kinds(model: "Model", most_terms: int | None = None) -> None:
    from sqlnb.method.rollup import SIGNS, terms_in_words

    say()
    left_out = [(name, f"left out: {reason}") for name, reason in model.left_out.items()]
    if not _weighted(model):
        print_table(["column", "kind"], [*model.features.items(), *left_out])
        return
    terms = terms_in_words(model._handle.revision.spec)
    print_table(["term", "kind", "weight"], terms[:most_terms])
    if most_terms and len(terms) > most_terms:
        say(f"`sqlnb show` lists all {len(terms)} terms, and `sqlnb importance` ranks your own columns.")
    say(SIGNS)
    if left_out:
        say()
        print_table(["column", "kind"], left_out)
