"""The statements that make up a stored model."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import expand, render, select_sql
from sqlnb.core.types import ColumnType, Family, Name
from sqlnb.method.schema import COUNTED, COUNTS, PUBLIC_VIEWS, SETTINGS, STATE, ModelNames
from sqlnb.method.smoothing import ANY_SMOOTHING, Smoothing
from sqlnb.method.spec import Spec


def settings_rows(spec: Spec, header: Mapping[str, str]) -> list[tuple[Any, ...]]:
    """The rows of `schema.SETTINGS`."""
    rows = [{"part": "model", "feature": key, "value": value} for key, value in header.items()]
    return [tuple(map(row.get, SETTINGS)) for row in (*rows, *spec.settings())]


def settings_sql(dialect: Dialect, spec: Spec, header: Mapping[str, str]) -> Sql:
    return dialect.rows(SETTINGS, settings_rows(spec, header))


def live_state_sql(dialect: Dialect, settings: Sql, counts: Sql) -> Sql:
    """A live model's state: a SELECT of its settings, and a relation of its counts."""
    parts = [(Sql(f"({settings})"), SETTINGS), (counts, COUNTS)]
    return render(dialect, "store/live_state", parts=parts, columns=STATE)


def state_sql(dialect: Dialect, table: Name) -> Sql:
    return select_sql(dialect, [Sql(f"src.{name}") for name in STATE], dialect.table(table))


def counts_sql(dialect: Dialect, state: Sql) -> Sql:
    """A SELECT of the counts in a state, without the settings."""
    columns = [Sql(f"src.{name}") for name in COUNTS]
    where = Sql(f"src.part IN ({dialect.texts(COUNTED)}) AND src.n > 0")
    return select_sql(dialect, columns, state, where=where)


@lru_cache(maxsize=16)
def views_sql(
    dialect: Dialect,
    names: ModelNames,
    label: Family,
    smoothing: Smoothing,
    zeros: ColumnType = ColumnType(Family.INTEGER),  # noqa: B008
    uncollated: bool = False,
    *,
    stored: bool = False,
) -> dict[Name, Sql]:
    """The views on the state. Alpha, the priors and the features are rows there, so no view names them.

    They smooth its counts, unless they are for a model whose evidence is `stored`.
    """
    state, weights = dialect.table(names.state), dialect.table(names.weights)
    typed = expand(dialect, "label_as", Sql("r.label"), ColumnType(label))
    values = Sql(f"(SELECT * FROM {state} AS c WHERE c.part = 'count')")
    grid = render(
        dialect,
        "views/weights",
        counts=state,
        settings=state,
        zeros_type=zeros,
        uncollated=uncollated,
        stored=stored,
        **smoothing.context() | ({"values": values} if stored else {}),
    )
    context = {"state": state, "weights": weights, "label": typed, "target_kind": smoothing.target_kind}
    return {names.weights: grid} | {
        names.public(view): render(dialect, f"views/{view}", **context) for view in PUBLIC_VIEWS
    }


def untyped_views_sql(dialect: Dialect, names: ModelNames, *, stored: bool) -> dict[Name, Sql]:
    """Views that suit any model, for an engine that cannot replace them together with the counts."""
    return views_sql(dialect, names, Family.TEXT, ANY_SMOOTHING, stored=stored)
