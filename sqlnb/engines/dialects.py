"""The engines that sqlnb runs on. Each has a row here, a folder beside this file, and one in sql/dialects/."""

from importlib import import_module
from typing import Any, NamedTuple

from sqlnb.core.dialect import Dialect
from sqlnb.core.errors import SqlnbError, listing


class Driver(NamedTuple):
    """What SQLAlchemy connects with if a URL names no driver."""

    name: str
    #: What pip installs for it, and the extra of sqlnb that has that.
    package: str = ""
    extra: str = ""


class Engine(NamedTuple):
    title: str
    #: The module of this package whose `connector(db)` takes the engine's URLs and connections.
    connector: str
    #: What its URLs start with, less any +driver.
    schemes: tuple[str, ...]
    #: The Python package that defines its connections, unless they are SQLAlchemy's.
    client: str = ""
    #: If SQLAlchemy reaches it. With the connector ALCHEMY, its folder's database.py has a `DATABASE`.
    driver: Driver | None = None
    #: The first release with all the SQL in use.
    oldest: tuple[int, ...] = ()


ALCHEMY = "alchemy_connect"
_PSYCOPG = Driver("psycopg", "psycopg[binary]", "postgres")
_PYMYSQL = Driver("pymysql", "pymysql", "mysql")

#: By the name of the folder, which users type and models record.
ENGINES = {
    "duckdb": Engine("DuckDB", "duckdb.connector", ("duckdb",), client="duckdb"),
    "sqlite": Engine("SQLite", "sqlite.file", ("sqlite",), driver=Driver("pysqlite"), oldest=(3, 35)),
    "postgresql": Engine("PostgreSQL", ALCHEMY, ("postgresql", "postgres"), driver=_PSYCOPG, oldest=(12,)),
    "mysql": Engine("MySQL", ALCHEMY, ("mysql",), driver=_PYMYSQL, oldest=(8, 0, 23)),
    "mariadb": Engine("MariaDB", ALCHEMY, ("mariadb",), driver=_PYMYSQL, oldest=(10, 6)),
    "spark": Engine("Spark", "spark.connector", ("sc",), client="pyspark"),
    "clickhouse": Engine(
        "ClickHouse",
        "clickhouse.connector",
        ("clickhouse", "chdb"),
        client="clickhouse_connect",
        oldest=(25, 8),
    ),
    "trino": Engine(
        "Trino", "trino.connector", ("trino",), driver=Driver("", "trino", "trino"), oldest=(434,)
    ),
}


def engine_at(scheme: str) -> str | None:
    """The engine of URLs that start so: `postgresql` for `postgres+pg8000`."""
    for name, engine in ENGINES.items():
        if (scheme.partition("+")[0] if engine.driver else scheme) in engine.schemes:
            return name
    return None


def dialect_named(engine: str) -> Dialect:
    """Each engine's folder has a dialect.py with a `DIALECT`."""
    name = engine_at(engine.lower()) or engine.lower()
    if name not in ENGINES:
        raise SqlnbError(f"sqlnb does not run on {name!r}.", f"Use one of {listing(sorted(ENGINES))}.")
    dialect: Dialect = import_module(f"sqlnb.engines.{name}.dialect").DIALECT
    return dialect


def check_version(engine: str, version: tuple[Any, ...]) -> None:
    if version < (oldest := ENGINES[engine].oldest):
        needed, found = (".".join(map(str, each[:3])) for each in (oldest, version))
        raise SqlnbError(
            f"sqlnb needs {engine} {needed} or later, and this is {found}.",
            "Upgrade it, or save the rows to a file and give that with --file and another --db.",
        )
