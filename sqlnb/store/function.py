"""The function <model>_predict_row(jsonb), on an engine that has such functions."""

from collections.abc import Mapping
from dataclasses import replace

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.types import ColumnType, Family, Reading
from sqlnb.engines.base import Database
from sqlnb.method.columns import Column
from sqlnb.method.output import Output
from sqlnb.method.own_types import OwnType
from sqlnb.method.scoring.features import matched_to
from sqlnb.method.scoring.parts import Unscored
from sqlnb.method.scoring.plan import Workload
from sqlnb.method.scoring.statements import predict_sql
from sqlnb.store import parameters
from sqlnb.store.macro import Macro
from sqlnb.store.revision import Revision
from sqlnb.store.routine import Routine
from sqlnb.store.stamp import stamp


def function_signature(dialect: Dialect, revision: Revision) -> str:
    return stamp(revision, classes=True, counts=revision.spec.live)


def function_statements(db: Database, revision: Revision, *, published: bool = True) -> list[Sql]:
    routines = [each(db, revision, published=False) for each in (Macro, PredictRow) if each.exists_on(db)]
    return [] if published else [statement for routine in routines for statement in routine.statements()]


class PredictRow(Routine):
    kind, suffix, arguments = "FUNCTION", "_predict_row", "pg_catalog.jsonb"
    declaration = (
        "(cells jsonb, OUT prediction text, OUT probability double precision, OUT probabilities jsonb)"
    )

    @property
    def settings(self) -> Mapping[str, Sql]:
        return {
            "plan_cache_mode": Sql("force_generic_plan"),
            "enable_seqscan": Sql("off"),
            "enable_bitmapscan": Sql("off"),
        }

    def stamp(self) -> str:
        return function_signature(self.db.dialect, self.revision)

    def body(self) -> Sql:
        db, revision, dialect, spec = self.db, self.revision, self.db.dialect, self.revision.spec
        model = parameters.following(
            db, revision, self.remedy, Workload(in_view=True), published=self.published
        )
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
        select, columns = (
            predict_sql(model, rows, output, typed=False),
            output.names(dialect, model.labels).proba,
        )
        state = dialect.table(revision.names.state)
        return db.expand("function_body", self, self.stamp(), state, select, model.labels, columns)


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
