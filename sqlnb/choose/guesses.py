"""Finds the column that `fill` added to the rows, which tells the labels that were a model's guesses."""

from sqlnb.core.dialect import Sql
from sqlnb.core.types import NUMERIC, Family
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Source

PROBABILITY = "probability"


def probability_column(source: Source) -> str | None:
    return next((name for name in source.types if name.lower() == PROBABILITY), None)


def count_guesses(rows: Labelled, name: str) -> int | None:
    """How many labelled rows have a number in the column `name`, or None if `fill` cannot have written it.

    It leaves the given labels without one, and the likeliest of k classes has a probability from 1/k to 1.
    """
    source = rows.source
    if source.types[name].family not in (*NUMERIC, Family.TEXT, Family.ANY):
        return None
    cell = source.read({name: "category"})[name].text
    # A spreadsheet may have saved it with a decimal comma.
    number = source.db.expand("text_as_double", source.db.expand("replace_all", cell, {",": "."}))
    [(labelled, guesses, filled, numbers, least, most)] = rows.ask(
        "guesses", {Sql("cell"): cell, Sql("x"): number}
    )
    if not filled:
        return 0
    # It may have rounded it too.
    lowest = 0 if rows.multi_label else 1 / rows.count_classes() - 0.01
    possible = numbers == filled and least >= lowest and most <= 1
    return int(guesses) if possible and 0 < guesses < labelled else None
