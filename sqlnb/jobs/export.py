"""Takes a model out of its database, as JSON or as one SELECT, and brings JSON back in."""

import json
import re
from array import array
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlnb.core.annotations import check_type
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.options import Names
from sqlnb.core.render import expand, select_sql
from sqlnb.core.types import ColumnType, Family, Float32, Name, Reading, as_printed, number_text
from sqlnb.engines.base import Database
from sqlnb.engines.dialects import dialect_named
from sqlnb.inputs.source import look_up
from sqlnb.jobs.origin import quoted, recorded_table
from sqlnb.jobs.predict.decision import Decision
from sqlnb.jobs.storable import check_storable
from sqlnb.jobs.update import read_counts
from sqlnb.jobs.write import write
from sqlnb.method.columns import Column
from sqlnb.method.kinds.combination import parts_of
from sqlnb.method.schema import COUNTS
from sqlnb.method.scoring.features import matched_to
from sqlnb.method.scoring.parts import Parameters, Unscored
from sqlnb.method.scoring.statements import predict_sql
from sqlnb.method.spec import Spec
from sqlnb.method.validation import check_model
from sqlnb.store import catalog, parameters
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Handle
from sqlnb.store.revision import Revision, retrying
from sqlnb.store.summarise import summarise


def to_json(handle: Handle) -> str:
    with handle.databases.store.session() as db:
        revision, rows = read_counts(db, handle)
    rows.sort(key=lambda row: (row[0], row[1] or 0, row[2] or "", row[3] or ""))
    model = _moved(revision.spec).to_json()
    return json.dumps({**model, "name": revision.names.model.name, "columns": list(COUNTS), "counts": rows})


def from_json(
    databases: Databases, text: str | bytes, what: str, model: str | None, *, replace_model: bool
) -> Revision:
    """Every string in the file is quoted as data or as a name. None is run."""
    try:
        fields = json.loads(text)
        name, columns, rows = (fields.pop(key, None) for key in ("name", "columns", "counts"))
        spec = _moved(Spec.from_json(fields, what))
        if columns != list(COUNTS) or not isinstance(rows, list):
            raise ValueError("it has no counts")
        check_type(name, str, "its name")
        check_model(spec, rows)
    except (ArithmeticError, AttributeError, RecursionError, TypeError, ValueError) as error:
        raise SqlnbError(
            f"{what} is not a whole sqlnb model: {error}.", "Make one with `sqlnb export --format json`."
        ) from None
    spec = _with_label_type(spec, databases)
    with databases.store.session(write=True, create=True) as db:
        _check_labels(db, spec, [row[3] for row in rows if row[0] == "class"])
        claim = catalog.claim(
            db, Name((), name) if model is None else Name.parse(model), replace=replace_model
        )
        with db.scratch_rows(COUNTS, rows, claim.names.table) as counts:
            return write(claim, spec, counts, summarise(db, counts))


def _moved(spec: Spec) -> Spec:
    return replace(spec, live=False, history=spec.history.moved())


def _with_label_type(spec: Spec, databases: Databases) -> Spec:
    """A type that a user defined, such as an enum, may not exist in this database."""
    if spec.label.defined_as:
        try:
            with databases.store.session() as db:
                db.fetch(Sql(f"SELECT CAST(NULL AS {db.dialect.native_type(spec.label)})"))
        except SqlnbError:
            return replace(spec, label=ColumnType(spec.label.family))
    return spec


def _check_labels(db: Database, spec: Spec, labels: Collection[str]) -> None:
    """The engine refuses a label that the target's type cannot hold."""
    relation = Sql(f"({db.dialect.rows({'label': Family.TEXT}, [(label,) for label in labels])})")
    typed = db.expand("label_as", Sql("src.label"), spec.label)
    db.fetch(select_sql(db.dialect, [typed], relation))


def to_sql(
    handle: Handle,
    engine: str | None,
    table: str | None,
    keep: Names,
    decision: Decision,
    relation: Sql | None = None,
) -> str:
    """One SELECT that holds all the evidence. The table need not exist here. It reads `relation`, if that is given."""

    def carried() -> Parameters:
        with handle.reading() as (db, revision):
            return parameters.carried(db, revision, dialect_named(engine) if engine else db.dialect)

    model = retrying(carried)
    dialect, spec = model.dialect, model.spec
    check_storable(dialect, spec, "export --format sql")
    name, types = _scored_table(handle, table)
    kept = list(types or spec.inputs) if keep is None else _names(keep)
    # Another engine's table of that name need not have the same types.
    own = (
        {column.lower(): kind for column, kind in types.items()}
        if dialect is handle.databases.tables.dialect
        else {}
    )
    inputs = {
        column: _assumed(column, reading, model, own.get(column.lower()))
        for column, reading in spec.inputs.items()
    }
    features = matched_to(model, spec.derive(inputs))
    rows = Unscored(
        relation or dialect.table(name), features, {column: dialect.name("src", column) for column in kept}
    )
    return str(predict_sql(model, rows, decision.output(handle.revision)))


def _names(keep: str | Sequence[str]) -> list[str]:
    names = [part.strip() for part in keep.split(",")] if isinstance(keep, str) else keep
    return [name for name in names if name]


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
    dialect, kind = model.dialect, ColumnType(Family.LIST if reading is Reading.LIST else Family.TEXT)
    if name in model.spec.notations and own and own.family is Family.TEXT:
        kind = own
    elif reading is Reading.NUMBER:
        terms = [number for number, term in model.spec.numbered.items() if name in term.readings]
        parts = {part for n in terms for value in model.fetched.vocabularies[n] for part in parts_of(value)}
        kind = _number_type(
            dialect, [part for part in parts if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", part)]
        )
    elif own and own.family in (Family.FLOAT, Family.DECIMAL):
        kind = own
    elif own and own.family in (Family.TIME, Family.OTHER) and reading is not Reading.LIST:
        return Column(dialect, name, own, expand(dialect, "read", dialect.name("src", name), own), reading)
    elif reading is Reading.TIME:
        kind = ColumnType(Family.TIME)
    return Column(dialect, name, kind, dialect.name("src", name), reading)


def _number_type(dialect: Dialect, categories: Sequence[str]) -> ColumnType:
    if any(number_text(float(text)) != text or re.fullmatch(r"-?\d{16,}", text) for text in categories):
        return ColumnType(Family.DECIMAL)
    doubles = list(map(float, categories))
    singles = list(array("f", doubles))
    if singles != doubles and [as_printed(Float32(x)) for x in singles] == doubles:
        return ColumnType(Family.FLOAT, dialect.engine, "FLOAT")
    return ColumnType(Family.FLOAT)
