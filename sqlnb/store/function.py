"""The functions for one row, <model>_predict_row(jsonb) and <model>_explain_row(jsonb)."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, raising
from sqlnb.core.render import macros
from sqlnb.core.sharing import shared
from sqlnb.core.types import ColumnType, Family, Reading
from sqlnb.method.columns import Column
from sqlnb.method.output import Output
from sqlnb.method.own_types import OwnType
from sqlnb.method.scoring.explain import explain_sql
from sqlnb.method.scoring.features import matched_to
from sqlnb.method.scoring.parts import Parameters, Unscored
from sqlnb.method.scoring.plan import Task, Workload
from sqlnb.method.scoring.statements import by_label_sql
from sqlnb.store import parameters
from sqlnb.store.revision import SIGNATURE
from sqlnb.store.routine import Routine
from sqlnb.store.stamp import stamp

_TEXT = ColumnType(Family.TEXT)


class _RowFunction(Routine):
    """It names no class, so only other settings outdate it."""

    kind, arguments = "FUNCTION", "pg_catalog.jsonb"

    @property
    def settings(self) -> Mapping[str, Sql]:
        """One plan serves every call, and it looks each value up by the index, whatever the statistics say."""
        off = dict.fromkeys(("enable_seqscan", "enable_bitmapscan", "enable_sort"), Sql("off"))
        return {"plan_cache_mode": Sql("force_generic_plan"), **off}

    def stamp(self) -> str:
        return stamp(self.revision)

    @property
    def _sql(self) -> Any:
        return macros(self.db.dialect, "score/row_functions")

    def _model(self, task: Task) -> Parameters:
        """It has no guard, since the body compares the settings itself."""
        workload = Workload(size=1, in_view=True, task=task, any_classes=True)
        return parameters.unfetched(self.db, self.revision, workload, published=self.published)

    def _body(self, macro: Any, select: Sql) -> Sql:
        stale = SqlnbError("The model has other settings than when this was made.", f"Run {self.remedy}.")
        state = self.db.dialect.table(self.revision.names.state)
        return Sql(macro(self, SIGNATURE, state, select, raising(stale)))

    def _argument(self, model: Parameters) -> Unscored:
        spec = model.spec
        features = {name: _parsed_once(column) for name, column in spec.derive(self._inputs).items()}
        return Unscored(
            Sql(self._sql.source(list(spec.inputs), self._typed)),
            matched_to(model, features),
            {},
            given={feature: Sql(self._sql.has(spec.input_of(feature))) for feature in spec.readings},
        )

    @cached_property
    def _typed(self) -> dict[str, OwnType]:
        """The cells that are read as their column's own type. A copy of a model may be where one is lacking."""
        spec = self.revision.spec
        return {
            column: own
            for column, own in spec.own_types.items()
            if column in spec.inputs and not own.as_json
            if not own.defined_as or self.db.fetch(Sql(self._sql.has_type(own))) == [(True,)]
        }

    @cached_property
    def _inputs(self) -> dict[str, Column]:
        inputs = self.revision.spec.inputs.items()
        return {name: self._input(name, reading, position) for position, (name, reading) in enumerate(inputs)}

    def _input(self, name: str, reading: Reading, position: int) -> Column:
        dialect, sql = self.db.dialect, self._sql
        if name in self._typed:
            return Column(dialect, name, self._typed[name], Sql(f"src.{sql.typed_column(position)}"), reading)
        if reading is Reading.LIST:
            return Column(dialect, name, ColumnType(Family.LIST), Sql(sql.list_of(name)), reading)
        return Column(
            dialect, name, _TEXT, Sql(sql.text_of(name)), reading, string_if=Sql(sql.is_string(name))
        )


def _parsed_once(column: Column) -> Column:
    """Every call sets up each expression that is written, and a number's parser is a long one."""
    is_parsed = column.reading is Reading.NUMBER and column.type.family is Family.TEXT
    return replace(column, cast=shared(column.unbounded)) if is_parsed else column


class PredictRow(_RowFunction):
    suffix = "_predict_row"
    declaration = (
        "(cells jsonb, OUT prediction text, OUT probability double precision, OUT probabilities jsonb)"
    )

    def body(self) -> Sql:
        model = self._model(Task.PREDICT)
        select = by_label_sql(model, self._argument(model), Output(), self._sql.probabilities, typed=False)
        return self._body(self._sql.predict_body, select)


class ExplainRow(_RowFunction):
    suffix = "_explain_row"
    declaration = (
        "(cells jsonb) RETURNS TABLE (label text, feature text, value text, contribution double precision)"
    )

    def body(self) -> Sql:
        model = self._model(Task.EXPLAIN)
        row = replace(self._argument(model), order=Sql("1"))
        return self._body(
            self._sql.explain_body, explain_sql(model, row, inputs=self._inputs, label_type=_TEXT)
        )
