"""The commands that count: train, update and forget."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

import sqlnb
from sqlnb.cli import options as o
from sqlnb.cli.terminal import counted, print_table, say

if TYPE_CHECKING:
    from sqlnb.model import Model

_PRIORS = "smoothed, empirical, uniform, or shares such as A=0.7,B=0.3."


def _columns(help: str) -> object:
    return Option(metavar="C,..", help=help)


def train(
    table: o.Table = None,
    query: o.Query = None,
    file: o.File = None,
    target: Annotated[
        str | None, Option(metavar="COL", help="Default: the column named label, class, target or y.")
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Default: <table>_nb.")] = None,
    replace: o.Replace = False,
    alpha: Annotated[float, Option(help="Smoothing: 1 is Laplace's, 0 is maximum likelihood.")] = 1.0,
    priors: Annotated[str, Option(metavar="RULE", help=_PRIORS)] = "smoothed",
    weight: Annotated[str | None, Option(metavar="COL", help="Count each row this many times.")] = None,
    live: Annotated[
        bool, Option("--live", help="Keep the counts as views, so the model follows its table.")
    ] = False,
    auto: Annotated[
        bool, Option("--auto", help="Learn bins, combinations and weights, for accuracy and calibration.")
    ] = False,
    sql: Annotated[bool, Option("--sql", help="Print the statements, and change nothing.")] = False,
    features: Annotated[list[str] | None, _columns("Use only these, and those named by kind.")] = None,
    exclude: Annotated[list[str] | None, _columns("Leave these out.")] = None,
    categorical: Annotated[list[str] | None, _columns("Take these as categories.")] = None,
    gaussian: Annotated[list[str] | None, _columns("Take these as normally distributed.")] = None,
    binned: Annotated[list[str] | None, _columns("Cut these into bins chosen for the label.")] = None,
    text: Annotated[list[str] | None, _columns("Take these as text.")] = None,
    counts: Annotated[list[str] | None, _columns("Take these as the counts of one multinomial.")] = None,
    text_model: Annotated[
        str, Option(metavar="NAME", help="multinomial, binary, bernoulli or complement.")
    ] = "multinomial",
    ngrams: Annotated[int, Option(metavar="N", help="Count runs of up to N tokens.")] = 1,
    min_count: Annotated[float, Option(metavar="N", help="Ignore tokens counted fewer than N times.")] = 0,
    stop_words: Annotated[str | None, Option(metavar="FILE", help="Ignore the words in this file.")] = None,
    no_header: o.NoHeader = False,
    delimiter: o.Delimiter = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
    db: o.Db = o.DEFAULT_DB,
    store: o.Store = None,
) -> None:
    """Count a table, query or file into a model."""
    options = dict(locals())
    o.rows_of(options)
    trained = sqlnb.train(**options)
    if sql:
        print(trained)
        return
    say(f"Trained {headline(trained)}")
    print_kinds(trained)
    if not auto:
        say()
        say("For fewer errors and calibrated probabilities, train with --auto.")


def update(
    table: o.Table = None,
    query: o.Query = None,
    file: o.File = None,
    alpha: Annotated[float | None, Option(help="Change the smoothing.")] = None,
    priors: Annotated[str | None, Option(metavar="RULE", help=f"Change the priors: {_PRIORS}")] = None,
    no_header: o.NoHeader = False,
    delimiter: o.Delimiter = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
    model: o.ModelName = None,
    db: o.Db = o.DEFAULT_DB,
    store: o.Store = None,
) -> None:
    """Add rows to a model, or change its alpha or priors. With neither, rebuild its macro."""
    rows = o.rows_of(locals(), required=False)
    say(f"Updated {headline(o.load(locals()).update(alpha=alpha, priors=priors, **rows))}")


def forget(
    table: o.Table = None,
    query: o.Query = None,
    file: o.File = None,
    no_header: o.NoHeader = False,
    delimiter: o.Delimiter = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
    model: o.ModelName = None,
    db: o.Db = o.DEFAULT_DB,
    store: o.Store = None,
) -> None:
    """Take rows that were counted out of a model."""
    rows = o.rows_of(locals())
    say(f"Updated {headline(o.load(locals()).forget(**rows))}")


def headline(model: "Model") -> str:
    sizes = (
        (sum(model.class_counts.values()), "row"),
        (len(model.classes), "class"),
        (len(model.features), "feature"),
    )
    rows, classes, features = (counted(*size) for size in sizes)
    return (
        f"{'live ' if model.live else ''}model {model.name}: {rows}, {classes} of {model.target}, {features}."
    )


def print_kinds(model: "Model") -> None:
    say()
    left_out = [(name, f"left out: {reason}") for name, reason in model.left_out.items()]
    weights = model.weights
    if all(weight == 1 for weight in weights.values()):
        print_table(["column", "kind"], [*model.features.items(), *left_out])
        return
    print_table(
        ["term", "kind", "weight"], [(name, kind, weights[name]) for name, kind in model.features.items()]
    )
    if left_out:
        say()
        print_table(["column", "kind"], left_out)
