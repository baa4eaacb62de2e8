"""The by-label shape, sql/score/by_label.sql, which names no class and so suits any counts."""

from collections.abc import Iterator

from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.method.kinds.base import Amount
from sqlnb.method.schema import PRIOR
from sqlnb.method.scoring.parts import Parameters, Unscored
from sqlnb.method.scoring.within_row import MOST_CELLS, ClassRows, lookups


def class_rows(model: Parameters, rows: Unscored) -> list[ClassRows]:
    """All that adds to a row's scores. Every class has a row among them, for its prior."""
    amounts = [
        (number, amount)
        for number, term in model.spec.numbered.items()
        for amount in term.amounts(number, rows.features)
    ]
    return [
        *_constants(model, [pair for pair in amounts if pair[1].value is None]),
        *lookups(model, rows),
        *_counted_values(model, [pair for pair in amounts if pair[1].value is not None]),
    ]


def _constants(model: Parameters, amounts: list[tuple[int, Amount]]) -> Iterator[ClassRows]:
    """The prior, the gaussians, and a Bernoulli text's absent tokens."""
    sql = macros(model.dialect, "score/amounts")
    for some in chunked([(PRIOR, None), *amounts], MOST_CELLS):
        yield ClassRows(
            {amount.name: amount.cell for _, amount in some if amount},
            sql.constants(model, [number for number, _ in some]),
            Sql("e.k"),
            {field: sql.added_by_constants(model, field, some) for field in model.fields},
            label=Sql("e.label"),
        )


def _counted_values(model: Parameters, amounts: list[tuple[int, Amount]]) -> Iterator[ClassRows]:
    """Columns of counts, each of which multiplies the evidence of one known value."""
    sql, values = macros(model.dialect, "score/amounts"), macros(model.dialect, "score/values")
    for some in chunked(amounts, MOST_CELLS):
        yield ClassRows(
            {amount.name: amount.cell for _, amount in some},
            sql.known_values(model, [(i, number, amount.value) for i, (number, amount) in enumerate(some)]),
            values.class_of(),
            {field: sql.added_by_values(field, [amount for _, amount in some]) for field in model.fields},
        )
