"""The commands that count: train, update and forget."""

from dataclasses import asdict, make_dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import sqlnb
from sqlnb.cli import options as o
from sqlnb.cli.terminal import counted, print_table, say
from sqlnb.core.options import KIND_OPTIONS

if TYPE_CHECKING:
    from sqlnb.model import Model

_PRIORS = "smoothed, empirical, uniform, or shares such as A=0.7,B=0.3."


def _columns(help: str) -> object:
    return Option(metavar="C,..", help=help)


if TYPE_CHECKING:
    Kinds = Any
else:
    Kinds = make_dataclass(
        "Kinds",
        [
            (name, Annotated[list[str] | None, _columns(kind.help)], None)
            for name, kind in KIND_OPTIONS.items()
        ],
    )


def train(
    *,
    rows: o.InputOptions,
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
    kinds: Kinds,
    text_model: Annotated[
        str, Option(metavar="NAME", help="multinomial, binary, bernoulli or complement.")
    ] = "multinomial",
    ngrams: Annotated[int, Option(metavar="N", help="Count runs of up to N tokens.")] = 1,
    min_count: Annotated[float, Option(metavar="N", help="Ignore tokens counted fewer than N times.")] = 0,
    stop_words: Annotated[str | None, Option(metavar="FILE", help="Ignore the words in this file.")] = None,
    db: o.Db = o.DEFAULT_DB,
    store: o.Store = None,
) -> None:
    """Count a table, query or file into a model."""
    options = dict(locals())
    del options["rows"], options["kinds"]
    trained = sqlnb.train(**rows.keywords(), **asdict(kinds), **options)
    if sql:
        print(trained)
        return
    say(f"Trained {headline(trained)}")
    print_kinds(trained)
    if not auto:
        say()
        say("For fewer errors and calibrated probabilities, train with --auto.")


def update(
    *,
    rows: o.InputOptions,
    alpha: Annotated[float | None, Option(help="Change the smoothing.")] = None,
    priors: Annotated[str | None, Option(metavar="RULE", help=f"Change the priors: {_PRIORS}")] = None,
    address: o.Address,
) -> None:
    """Add rows to a model, or change its alpha or priors. With neither, rebuild its macro."""
    named = rows.keywords(required=False)
    say(f"Updated {headline(address.load().update(alpha=alpha, priors=priors, **named))}")


def forget(
    rows: o.InputOptions,
    address: o.Address,
) -> None:
    """Take rows that were counted out of a model."""
    named = rows.keywords()
    say(f"Updated {headline(address.load().forget(**named))}")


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
