"""What `refresh` refuses, as SELECTs for SQL to run when Python is not there to check.

Their messages name no class or value, and fit the 128 characters that MySQL allows.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.limits import MAX_ADDENDS, MAX_CLASSES, MAX_WEIGHTS
from sqlnb.core.render import macros
from sqlnb.core.types import ColumnType, Family
from sqlnb.inputs.source import Source
from sqlnb.inputs.unread import written_times
from sqlnb.method.columns import Column
from sqlnb.method.counting import counted_columns
from sqlnb.method.derived import OTHER_ORDER, time_sql
from sqlnb.method.kinds import Binned, Gaussian
from sqlnb.method.recounting import COUNTING, ELSEWHERE
from sqlnb.method.spec import Spec


class Refusal(NamedTuple):
    #: It returns a row if the work must not go on.
    select: Sql
    message: str


def reason(cause: str, remedy: str) -> str:
    return f"sqlnb: {cause} {remedy}"


STALE = reason("The model has other settings than when this was written.", "Run `sqlnb refresh`.")
_RETYPED = reason("A column has another type than when this was written.", "Run `sqlnb refresh`.")


def _sql(dialect: Dialect) -> Any:
    return macros(dialect, "refresh/refusals")


def unless(dialect: Dialect, select: Sql, message: str) -> Refusal:
    return Refusal(_sql(dialect).unless(select), message)


def unless_header(dialect: Dialect, table: Sql, key: str, value: str) -> Refusal:
    return unless(dialect, _sql(dialect).has_header(table, key, value), STALE)


def of_model(
    dialect: Dialect, table: Sql, signature: str, *, replace_counts: bool = False
) -> Iterator[Refusal]:
    """`signature` is the `counting_signature` that the statements are written for."""
    yield unless_header(dialect, table, COUNTING, signature)
    if not replace_counts:
        message = reason(
            "This would drop counts that came from elsewhere.",
            "If they may go, run `sqlnb refresh --replace`.",
        )
        yield Refusal(_sql(dialect).has_header(table, ELSEWHERE), message)


def of_rows(source: Source, spec: Spec, relation: Sql) -> Iterator[Refusal]:
    """`relation` is what the statements call the source."""
    dialect, sql = source.db.dialect, _sql(source.db.dialect)
    yield from _of_types(source, spec, relation)
    message = reason("A column of numbers or of true and false holds words.", "`sqlnb refresh` names them.")
    for condition in source.holding_words(counted_columns(spec)):
        yield Refusal(sql.any_row(relation, condition), message)
    message = reason("Some dates have the day and month in the other order.", "`sqlnb refresh` names them.")
    for _, column, notation in written_times(source, spec):
        if notation in OTHER_ORDER:
            starts = source.db.render("inputs/time_starts", source=relation, cell=column.value)
            first = Column(dialect, column.name, ColumnType(Family.TEXT), Sql("src.least_text"))
            times = (time_sql(first, order) for order in (notation, OTHER_ORDER[notation]))
            yield Refusal(sql.other_order(starts, *times), message)


def _of_types(source: Source, spec: Spec, relation: Sql) -> Iterator[Refusal]:
    """The statement that counts is written for its columns' types."""
    db, sql = source.db, _sql(source.db.dialect)
    engine = macros(db.dialect, "refresh/engine")
    if db.dialect.typed_columns:
        for names in chunked(list(map(source.match, counted_columns(spec))), db.dialect.max_joins):
            types = [Sql(engine.type_of(source.kept(name), source.types[name]).strip()) for name in names]
            [expected] = db.fetch(sql.probe(source.relation, types))
            yield Refusal(sql.other_types(relation, types, expected), _RETYPED)
        return
    # Only where a number becomes text does it matter whether it is whole.
    printed = {
        name for term in spec.terms if not isinstance(term, Gaussian | Binned) for name in term.readings
    }
    read = [source.match(name) for name in (spec.target, *spec.inputs) if name in {spec.target, *printed}]
    whole = [source.kept(name) for name in read if source.types[name].family is Family.INTEGER]
    for cells in chunked(whole, db.dialect.max_joins):
        yield Refusal(sql.any_row(relation, engine.any_float(cells)), _RETYPED)


def of_counts(dialect: Dialect, spec: Spec, counts: Sql, table: Sql) -> Iterator[Refusal]:
    sql, most = _sql(dialect), min(MAX_CLASSES, MAX_ADDENDS // max(len(spec.readings), len(spec.terms), 1))
    refusals = [
        (
            spec.weight and sql.bad_weights(counts),
            "The weight is negative, NULL or not finite in some rows.",
            "Mend them.",
        ),
        (
            sql.too_few_classes(counts),
            "The target would have only one class, or none.",
            "A classifier needs two.",
        ),
        (
            sql.lacking_prior(counts, table),
            "The given priors lack a new class.",
            "Give each class a share, with `sqlnb refresh --priors`.",
        ),
        (
            spec.zeros and sql.only_zero_priors(counts, table),
            "Each class that is left has a prior of 0.",
            "Give others, with `sqlnb refresh --priors`.",
        ),
        (
            sql.too_many_classes(counts, most),
            f"The classes are over this model's limit of {most:,}.",
            "Join the rare ones.",
        ),
        (
            sql.too_many_values(counts, MAX_WEIGHTS),
            f"Values and tokens times classes is over the limit of {MAX_WEIGHTS:,}.",
            "Train on fewer columns.",
        ),
        (
            spec.label.family in (Family.INTEGER, Family.DECIMAL) and sql.unfit_number(counts, spec.label),
            "A new label does not fit the type of the model's labels.",
            "Run `sqlnb refresh`.",
        ),
    ]
    return (Refusal(select, reason(cause, remedy)) for select, cause, remedy in refusals if select)
