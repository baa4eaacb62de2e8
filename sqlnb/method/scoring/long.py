"""The addends of the long shape: within_row.py where the evidence has an index, and else sql/score/long.sql."""

from collections.abc import Iterator

from sqlnb.core.render import expand, render
from sqlnb.method.kinds import Lookup, Text
from sqlnb.method.scoring import within_row
from sqlnb.method.scoring.parts import ROW_ID, Addend, Parameters, Unscored, read_from
from sqlnb.method.scoring.values import values_of


def addends(model: Parameters, rows: Unscored) -> Iterator[Addend]:
    dialect, lookups, texts = model.dialect, model.spec.of_kind(Lookup), model.spec.of_kind(Text)
    if model.indexed:
        yield from within_row.addends(model, rows)
    elif lookups or texts:
        values = values_of(model, {**lookups, **texts}, rows, [ROW_ID])
        cells = {**values.cells, ROW_ID: expand(dialect, "row_number")}
        join = render(dialect, "score/long", model=model, values=values.keyed)
        yield Addend(cells, read_from("t", model.columns), join)
