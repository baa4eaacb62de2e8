"""The commands that tell what a model has learned: show and importance."""

from typing import Annotated

from typer import Option

from sqlnb.cli import options as o
from sqlnb.cli.terminal import print_rows, print_table, say
from sqlnb.cli.train import headline, print_kinds
from sqlnb.core.errors import counted


def show(
    *,
    name: o.Named = None,
    top: Annotated[int, Option(metavar="N", min=0, help="How many values to list for each class.")] = 8,
    terms: Annotated[bool, Option("--terms", help="List the model's terms too, with their weights.")] = False,
    address: o.Address,
) -> None:
    """Summarise a model, with its most important columns and the strongest values of each class."""
    loaded = address.named(name).load()
    telling, gaussians = loaded.telling(top, by_column=True), loaded.view("gaussians")
    priors = {str(row["label"]): row["probability"] for row in loaded.view("priors")}
    noun = loaded._handle.revision.spec.target_kind.noun
    say(f"The {headline(loaded)}")
    rule = loaded.priors if isinstance(loaded.priors, str) else "given"
    skipped = f" Skipped {counted(loaded.skipped, 'row')} without a label." if loaded.skipped else ""
    say(f"Trained on {loaded.source}, with alpha {loaded.alpha:g} and {rule} priors.{skipped}")
    say()
    print_table([noun, "rows", "prior"], [(k, n, priors.get(str(k))) for k, n in loaded.class_counts.items()])
    say()
    say(f"Importance is the share of the uncertainty about {loaded.target} that a column removes.")
    columns, ranked = loaded.importance().fetch()
    print_table(columns, [(column, round(share, 4)) for column, share in ranked])
    if any(telling.values()):
        say()
        beside = (
            "with the label, less that without it"
            if loaded.multi_label
            else "in the class, less the mean in the others"
        )
        say(f"The strongest values. Evidence is the log likelihood {beside}.")
        print_table(
            [noun, "feature", "value", "evidence"], [(k, *row) for k in telling for row in telling[k]]
        )
    if gaussians:
        say()
        rows = sorted(
            (row["feature"], row["label"], row["mean"], row["variance"] ** 0.5) for row in gaussians
        )
        print_table(["feature", noun, "mean", "deviation"], rows)
    print_kinds(loaded)
    if terms:
        from sqlnb.method.rollup import SIGNS, terms_in_words

        say()
        print_table(["term", "kind", "weight"], terms_in_words(loaded._handle.revision.spec))
        say(SIGNS)


def importance(*, name: o.Named = None, format: o.Formatted = None, address: o.Address) -> None:
    """Rank a model's columns by the share of the uncertainty about the target that each removes."""
    print_rows(*address.named(name).load().importance().fetch(), format)
