"""A model as one SELECT that needs no sqlnb, or as a dbt model of that SELECT."""

import json
import re
from array import array
from collections.abc import Sequence

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.options import Names, split_names
from sqlnb.core.render import expand
from sqlnb.core.types import ColumnType, Family, Float32, Name, Reading, as_printed, number_text
from sqlnb.engines.dialects import dialect_named
from sqlnb.engines.session import scratch_name
from sqlnb.inputs.source import look_up
from sqlnb.jobs.origin import quoted, recorded_table
from sqlnb.jobs.predict.decision import Decision
from sqlnb.jobs.storable import check_storable, warn_if_too_long
from sqlnb.method.columns import Column
from sqlnb.method.kinds.keys import parts_of
from sqlnb.method.numbers import or_strings
from sqlnb.method.scoring.features import matched_to
from sqlnb.method.scoring.parts import Parameters, Unscored
from sqlnb.method.scoring.plan import Workload
from sqlnb.method.scoring.statements import predict_sql
from sqlnb.store import parameters
from sqlnb.store.handle import Handle
from sqlnb.store.revision import retrying


def to_sql(
    handle: Handle,
    engine: str | None,
    table: str | None,
    keep: Names,
    decision: Decision,
    relation: Sql | None = None,
) -> str:
    """One SELECT that holds all the evidence. The table need not exist here. It reads `relation`, if that is given."""

    def inlined() -> Parameters:
        with handle.reading() as (db, revision):
            return parameters.inlined(
                db, revision, dialect_named(engine) if engine else db.dialect, Workload()
            )

    model = retrying(inlined)
    dialect, spec = model.dialect, model.spec
    check_storable(dialect, spec, "export --format sql")
    name, types = _scored_table(handle, table)
    kept = (
        list(types or spec.inputs)
        if keep is None
        else split_names(keep, [*types, *spec.inputs, *spec.others])
    )
    # Another engine's table of that name need not have the same types.
    same_engine = dialect is handle.databases.tables.dialect
    own = {column.lower(): kind for column, kind in types.items() if same_engine}
    inputs = {
        column: _assumed(column, reading, model, own.get(column.lower()))
        for column, reading in spec.inputs.items()
    }
    features = matched_to(model, spec.derive(inputs))
    rows = Unscored(
        relation or dialect.table(name), features, {column: dialect.name("src", column) for column in kept}
    )
    select = str(predict_sql(model, rows, decision.output(handle.revision)))
    warn_if_too_long(dialect, select)
    return select


def to_dbt(
    handle: Handle, engine: str | None, ref: str | None, table: str | None, keep: Names, decision: Decision
) -> str:
    """It scores `ref`. The columns are those of `table`, or of the table of that name, if it is at hand."""
    if not ref:
        raise SqlnbError("A dbt model needs the name of the model or seed that it scores.", "Give --ref.")
    slot = Sql(scratch_name())
    select = to_sql(handle, engine, table or quoted(Name((), ref)), keep, decision, slot)
    return _as_text(select).replace(slot, f"{{{{ ref({json.dumps(ref)}) }}}}")


def _as_text(sql: str) -> str:
    """A template that gives exactly this. A raw block would not do: a value could end it, and it loses a CR."""
    return re.sub(r"\{(?=[{%#\r])|\r", lambda found: f"{{{{ {found[0]!r} }}}}", sql)


def _scored_table(handle: Handle, typed: str | None) -> tuple[Name, dict[str, ColumnType]]:
    """The table that was named or else trained on, and its columns if it is at hand."""
    with handle.databases.tables.session() as db:
        together = handle.databases.tables is handle.databases.store
        name = Name.parse(typed) if typed else recorded_table(db, handle.revision, together=together)
        if name is None:
            raise SqlnbError("The SELECT needs the name of a table to score.", "Give --table.")
        found = look_up(db, typed or quoted(name))[0]
        types = dict(db.describe(db.dialect.table(found.name), found.name)) if found else {}
        if typed:
            return Name((), typed) if found and found.name.name.lower() == typed.lower() else name, types
        # Another engine calls its current schema something else.
        return Name((), name.name) if db.qualify(Name((), name.name)) == name else name, types


def _assumed(name: str, reading: Reading, model: Parameters, own: ColumnType | None) -> Column:
    """A column read in the way that suits every type it is likely to have, and above all its `own`."""
    dialect, cell = model.dialect, model.dialect.name("src", name)
    if reading is Reading.NUMBER:
        terms = [number for number, term in model.spec.numbered.items() if name in term.readings]
        parts = {part for n in terms for value in model.fetched.vocabularies[n] for part in parts_of(value)}
        categories = [part for part in parts if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", part)]
        kind = own if own and own.family is Family.FLOAT else _number_type(dialect, categories)
        return or_strings(Column(dialect, name, kind, cell, reading))
    if reading is Reading.LIST:
        return Column(dialect, name, ColumnType(Family.LIST), cell, reading)
    if own and own.family in (Family.FLOAT, Family.DECIMAL, Family.TIME, Family.OTHER):
        return Column(dialect, name, own, expand(dialect, "read", cell, own), reading)
    if reading is Reading.TIME and not own:
        return Column(dialect, name, ColumnType(Family.TIME), cell, reading)
    kind, is_string = ColumnType(Family.TEXT), expand(dialect, "is_string", cell)
    return Column(dialect, name, kind, expand(dialect, "read", cell, kind), reading, string_if=is_string)


def _number_type(dialect: Dialect, categories: Sequence[str]) -> ColumnType:
    if any(number_text(float(text)) != text or re.fullmatch(r"-?\d{16,}", text) for text in categories):
        return ColumnType(Family.DECIMAL)
    doubles = list(map(float, categories))
    singles = list(array("f", doubles))
    if singles != doubles and [as_printed(Float32(x)) for x in singles] == doubles:
        return ColumnType(Family.FLOAT, dialect.engine, "FLOAT")
    return ColumnType(Family.FLOAT)
