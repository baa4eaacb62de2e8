"""The function <model>_predict_row(jsonb), on an engine that has such functions."""

import shlex
from collections.abc import Mapping
from dataclasses import replace

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError, listing, warn
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.types import ColumnType, Family, Reading
from sqlnb.core.version import __version__
from sqlnb.engines.base import Database
from sqlnb.engines.session import MODEL_MARK
from sqlnb.method.columns import Column
from sqlnb.method.output import Output
from sqlnb.method.own_types import OwnType
from sqlnb.method.schema import ModelNames
from sqlnb.method.scoring.features import matched_to
from sqlnb.method.scoring.parts import Unscored
from sqlnb.method.scoring.plan import Workload
from sqlnb.method.scoring.statements import predict_sql
from sqlnb.store import parameters
from sqlnb.store.revision import Revision

_START = f"-- {MODEL_MARK} "


def function_signature(dialect: Dialect, revision: Revision) -> str:
    """Changes whenever the function's text has to. The model's header has it too."""
    if revision.spec.live:
        return revision.id
    return fingerprint(parameters.kept_signature(dialect, revision) + __version__)


def function_statements(db: Database, revision: Revision, *, published: bool = True) -> list[Sql]:
    """None are needed if the function suits the revision already."""
    dialect, name, signature = db.dialect, revision.names.function, function_signature(db.dialect, revision)
    if not (find := db.expand("find_function", name)):
        return []
    for (source,) in db.fetch(find):
        if not source.startswith(_START):
            warn(
                f"The function {name.name!r} was not made by sqlnb, so it stays, and the model has none of its own."
            )
            return []
        if published and source.startswith(_START + signature) and not revision.spec.live:
            return []
    spec, rebuild = revision.spec, f"`sqlnb update --model {shlex.quote(revision.name)}`"
    model = parameters.following(db, revision, rebuild, Workload(in_view=True), published=published)
    # The function compares signatures itself. Only a live model's classes can change without one.
    model = model if spec.live else replace(model, guard=None)
    # A model may have been copied to a database that lacks one of the user's types.
    typed = {
        column: own
        for column, own in spec.own_types.items()
        if column in spec.inputs and not own.as_json and (not own.defined_as or _has_type(db, own))
    }
    inputs = {
        column: _input(db, column, reading, position, typed.get(column))
        for position, (column, reading) in enumerate(spec.inputs.items())
    }
    source, features = _with_numbers(
        db, db.expand("function_source", list(inputs), typed), spec.derive(inputs)
    )
    rows = Unscored(
        source,
        matched_to(model, features),
        {},
        given={feature: db.expand("function_has", spec.input_of(feature)) for feature in spec.readings},
    )
    output = Output(proba=True)
    select, columns = predict_sql(model, rows, output, typed=False), output.names(dialect, model.labels).proba
    state = dialect.table(revision.names.state)
    return [
        db.expand("note_alterations", name),
        db.expand("create_function", name, MODEL_MARK, signature, state, select, model.labels, columns),
        db.expand("restore_alterations"),
    ]


def _with_numbers(db: Database, source: Sql, features: Mapping[str, Column]) -> tuple[Sql, dict[str, Column]]:
    """Each number is parsed in a column of its own, since every call sets up each expression that is written."""
    parsed = {
        name: Sql(f"number_{position}")
        for position, (name, column) in enumerate(features.items())
        if column.reading is Reading.NUMBER and column.type.family is Family.TEXT
    }
    numbers = {alias: features[name].unbounded for name, alias in parsed.items()}
    cast = {name: replace(features[name], cast=Sql(f"src.{alias}")) for name, alias in parsed.items()}
    return db.expand("function_numbers", source, numbers) if numbers else source, {**features, **cast}


def _has_type(db: Database, own: OwnType) -> bool:
    return db.fetch(db.expand("has_type", own)) == [(True,)]


def _input(db: Database, name: str, reading: Reading, position: int, own: OwnType | None) -> Column:
    if own:
        return Column(db.dialect, name, own, Sql(f"src.{db.expand('function_column', position)}"), reading)
    if reading is Reading.LIST:
        return Column(db.dialect, name, ColumnType(Family.LIST), db.expand("function_list", name), reading)
    text, is_string = db.expand("function_text", name), db.expand("function_is_string", name)
    return Column(db.dialect, name, ColumnType(Family.TEXT), text, reading, string_if=is_string)


def drop_function(db: Database, names: ModelNames) -> None:
    find = db.expand("find_function", names.function)
    if find and any(source.startswith(_START) for (source,) in db.fetch(find)):
        if callers := [
            what for (what,) in db.fetch(db.expand("function_callers", names.function, MODEL_MARK))
        ]:
            raise SqlnbError(
                f"The model's function {names.function.name!r} is called by {listing(callers, 5)}, "
                "which would fail without it. Nothing was dropped.",
                "Drop or change what calls it first.",
            )
        db.execute(db.expand("drop_function", names.function))
