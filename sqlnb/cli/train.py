"""The commands that count: train, update, forget and refresh."""

import sys
import time
from dataclasses import asdict, make_dataclass
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_type_hints

from typer import Option

import sqlnb
from sqlnb.cli import options as o
from sqlnb.cli.estimate import quick_estimate
from sqlnb.cli.terminal import print_table, say
from sqlnb.core.errors import counted, listing
from sqlnb.core.options import COLUMN_OPTIONS, FLAGS, PRIORS_HELP, Options

if TYPE_CHECKING:
    from sqlnb.model import Model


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
    started = time.monotonic()
    trained = sqlnb.train(**named, **asdict(options), **keywords)
    if sql:
        print(trained)
        return
    say(f"Trained {headline(trained)}")
    print_kinds(trained)
    took, learned = time.monotonic() - started, Options(**asdict(options)).learned
    found = quick_estimate(trained, named, took, learned=learned) if sys.stdout.isatty() else None
    if found:
        say()
        held_out = f"On {counted(round(found.rows), 'held-out row')}"
        if trained.multi_label:
            say(f"{held_out}, micro F1 is {found.micro_f1:.2%} and macro F1 {found.macro_f1:.2%}.")
        else:
            say(
                f"{held_out}, accuracy is {found.accuracy:.2%}. "
                f"Always predicting {found.majority} gives {found.baseline:.2%}."
            )
        if found.new_groups:
            say(found.new_groups.caution)
    elif sys.stdout.isatty():
        say()
        say("To measure its accuracy, run `sqlnb evaluate` on the same rows with --folds 5.")
    # A model is poor if it makes over half as many errors as the baseline.
    if not options.auto and not (found and 1 - found.accuracy <= (1 - found.baseline) / 2):
        if not sys.stdout.isatty():
            say()
        say("For fewer errors and calibrated probabilities, train with --auto.")


Priors = Annotated[str | None, Option(metavar="RULE", help=f"Change the priors: {PRIORS_HELP}")]
Label = Annotated[
    str | None, Option(metavar="CLASS", help="The label of every row of the file, such as one mail.")
]


def update(
    *,
    values: o.Values = None,
    rows: o.InputOptions,
    label: Label = None,
    again: o.Again = False,
    alpha: Annotated[float | None, Option(help="Change the smoothing.")] = None,
    priors: Priors = None,
    address: o.Address,
) -> None:
    """Add rows to a model, or change its alpha or priors. With neither, rebuild its routines."""
    loaded, named = o.load_with_rows(values, rows, address, required=False)
    say(f"Updated {headline(loaded.update(alpha=alpha, priors=priors, again=again, label=label, **named))}")


def forget(
    *,
    values: o.Values = None,
    rows: o.InputOptions,
    label: Label = None,
    again: Annotated[bool, Option("--again", help="Take out rows that have been forgotten already.")] = False,
    address: o.Address,
) -> None:
    """Take rows that were counted out of a model."""
    loaded, named = o.load_with_rows(values, rows, address)
    say(f"Updated {headline(loaded.forget(again=again, label=label, **named))}")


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
    from sqlnb.method.rollup import has_learned_terms

    sizes = (
        (model._handle.revision.summary.rows, "row"),
        (len(model.classes), model._handle.revision.spec.target_kind.noun),
        (len(model.columns), "column")
        if has_learned_terms(model._handle.revision.spec)
        else (len(model.features), "feature"),
    )
    rows, classes, features = (counted(*size) for size in sizes)
    return (
        f"{'live ' if model.live else ''}model {model.name}: {rows}, {classes} of {model.target}, {features}."
    )


def print_kinds(model: "Model") -> None:
    from sqlnb.method.rollup import columns_in_words

    spec = model._handle.revision.spec
    if spec.multi_label:
        say(f"It predicts each label whose probability reaches {spec.multi_label.threshold:g}.")
    if html := [name for name in spec.html if name in spec.readings]:
        say(
            f"It found HTML in {listing(html)}, and reads that without markup. To count the tags, add --keep-markup."
        )
    say()
    names, rows = columns_in_words(spec)
    left_out = [(name, f"left out: {reason}") for name, reason in model.left_out.items()]
    if len(names) == 2:
        print_table(names, [*rows, *left_out])
        return
    print_table(names, rows)
    if left_out:
        say()
        print_table(names[:2], left_out)
