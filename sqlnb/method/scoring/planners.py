"""Which classes plan and write an engine's scoring statements. Most engines take the shared ones."""

from typing import NamedTuple

from sqlnb.core.dialect import Dialect
from sqlnb.method.scoring.clickhouse.wide import ClickHouseWide
from sqlnb.method.scoring.duckdb.plan import DuckDBPlan
from sqlnb.method.scoring.duckdb.wide import DuckDBWide
from sqlnb.method.scoring.plan import Plan
from sqlnb.method.scoring.trino.wide import TrinoWide
from sqlnb.method.scoring.warehouse import WarehousePlan
from sqlnb.method.scoring.wide import Wide


class Planner(NamedTuple):
    plan: type[Plan] = Plan
    wide: type[Wide] = Wide


_PLANNERS = {
    "duckdb": Planner(DuckDBPlan, DuckDBWide),
    "clickhouse": Planner(WarehousePlan, ClickHouseWide),
    "trino": Planner(WarehousePlan, TrinoWide),
}


def planner(dialect: Dialect) -> Planner:
    return _PLANNERS.get(dialect.engine, Planner())
