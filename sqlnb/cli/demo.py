"""A textbook example, worked by the product."""

import math
import re
import shlex
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated

from typer import Option

import sqlnb
from sqlnb.cli.terminal import print_table, say
from sqlnb.core.errors import SqlnbError

if TYPE_CHECKING:
    from sqlnb.model import Model

DEMO_DB = "sqlnb-demo.duckdb"
_MODEL = "textbook_nb"


def demo(
    db: Annotated[str, Option("--db", metavar="DB", help="Where to put the table and the model.")] = DEMO_DB,
) -> None:
    """Work through a textbook example, step by step."""
    from sqlnb.jobs.demo import COLUMNS, ROWS, TABLE, put_table

    put_table(db)
    if _MODEL in sqlnb.models(db) and sqlnb.load(db, _MODEL).source != f"table {TABLE!r}":
        raise SqlnbError(f"This database has another model called {_MODEL!r}.", "Run the demo without --db.")
    model = sqlnb.train(db, table=TABLE, model=_MODEL, alpha=0, replace=True)
    say(
        f"Li Hang, Statistical Learning Methods, examples 4.1 and 4.2. The table {TABLE} has {len(ROWS)} rows:"
    )
    for i, name in enumerate(COLUMNS):
        say(f"  {name:<3}" + " ".join(str(row[i]) for row in ROWS))
    say()
    say(f"GROUP BY counts them ({_MODEL}_class_counts and {_MODEL}_counts):")
    _print_by_class(model, "class_counts", "counts", "n")
    _show_steps(model, "By maximum likelihood (alpha 0)")
    _show_steps(model.update(alpha=1), "With Laplace smoothing (alpha 1)")
    where = shlex.quote(re.sub(r"(?<=://)([^:/]*):.*@", r"\1@", db).partition("?")[0])
    say()
    say("Try next:")
    say(f"  sqlnb predict --db {where} x1=3 x2=L --proba")
    say(f"  sqlnb explain --db {where} x1=2 x2=S")
    say(f"  sqlnb show --db {where}")
    say("  sqlnb train --file your-data.csv --target your_column")


def _show_steps(model: "Model", title: str) -> None:
    say()
    say(f"{title}, views turn the counts into probabilities ({_MODEL}_priors and {_MODEL}_likelihoods):")
    _print_by_class(model, "priors", "likelihoods", "probability")
    [answer] = model.predict(row={"x1": 2, "x2": "S"}, scores=True).to_dicts()
    say()
    say("A join and a sum of logs score the row (2, S):")
    for label in model.classes:
        say(
            f"  P(y={label}) P(x1=2 | y={label}) P(x2=S | y={label}) = {_exact(math.exp(answer[f'score_{label}']))}"
        )
    say(f"  The prediction is class {answer['prediction']}, with probability {answer['probability']:.6f}.")


def _print_by_class(model: "Model", of_classes: str, of_values: str, column: str) -> None:
    cells = {("(class)", "", row["label"]): row[column] for row in model.view(of_classes)}
    cells |= {(row["feature"], row["value"], row["label"]): row[column] for row in model.view(of_values)}
    shown = float if column == "n" else _exact
    rows = [
        (*key, *(shown(cells[*key, k]) for k in model.classes)) for key in sorted({key[:2] for key in cells})
    ]
    print_table(["feature", "value", *(f"y={label}" for label in model.classes)], rows)


def _exact(probability: float) -> str:
    return f"{probability:.6f} = {Fraction(probability).limit_denominator(10_000)}"
