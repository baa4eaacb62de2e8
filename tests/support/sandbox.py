"""An empty database on any engine, reached through that engine's own client and not through sqlnb."""

import json
import math
import re
import secrets
import struct
from contextlib import closing
from typing import ClassVar

import duckdb
import sqlalchemy
from tier import DUCKDB_CONFIG

from sqlnb.core.chunks import fitted_in_turn

#: The engines that have scripts, rewrite part of a model, and let a view follow a live one.
TRANSACTIONAL = ("duckdb", "sqlite", "postgresql", "mariadb", "mysql")
WAREHOUSES = ("clickhouse", "trino")


class Sandbox:
    """`db` is what to give sqlnb. Column types are spelled as in DuckDB."""

    engine: str
    types: ClassVar = {}
    quote_mark = '"'
    #: Whether a DOUBLE can hold NaN and infinity. Where it cannot, they are inserted as NULL.
    has_nan = True
    #: Whether a view or a SELECT can follow a live model.
    follows_live = True

    def __enter__(self):
        return self

    def quote(self, name):
        mark = self.quote_mark
        return mark + name.replace(mark, mark * 2) + mark

    def create(self, name, columns, rows=()):
        listed = ", ".join(f"{self.quote(c)} {self.types.get(kind, kind)}" for c, kind in columns.items())
        self.sql(f"CREATE TABLE {self.quote(name)} ({listed})")
        self.insert(name, rows)

    def insert(self, name, rows):
        rows = [tuple(None if self._lacks(value) else value for value in row) for row in rows]
        if rows:
            self._insert(self.quote(name), rows)

    def _lacks(self, value):
        return not self.has_nan and isinstance(value, float) and not math.isfinite(value)


class DuckDB(Sandbox):
    engine = "duckdb"

    def __init__(self, server, folder):
        self.db = duckdb.connect(config=DUCKDB_CONFIG)

    def __exit__(self, *_):
        self.db.close()

    def sql(self, statement):
        return self.db.execute(statement).fetchall()

    def names(self):
        return {name for (name,) in self.sql("SELECT table_name FROM information_schema.tables")}

    def _insert(self, table, rows):
        marks = f"({', '.join('?' * len(rows[0]))})"
        self.db.execute(
            f"INSERT INTO {table} VALUES {', '.join([marks] * len(rows))}", [x for r in rows for x in r]
        )


class Alchemy(Sandbox):
    """`db` is a URL, and `client` an Engine on it that commits each statement."""

    placeholder = "%s"
    drop_option = ""

    def __init__(self, server, folder):
        self.admin = sqlalchemy.create_engine(
            server, isolation_level="AUTOCOMMIT", poolclass=sqlalchemy.NullPool
        )
        self.database = f"test_{secrets.token_hex(6)}"
        with self.admin.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {self.database}")
        self.open(self.admin.url.set(database=self.database))

    def open(self, url):
        self.db = url.render_as_string(hide_password=False)
        self.client = sqlalchemy.create_engine(url, isolation_level="AUTOCOMMIT")

    def __exit__(self, *_):
        self.client.dispose()
        with self.admin.connect() as connection:
            connection.exec_driver_sql(f"DROP DATABASE {self.database} {self.drop_option}")

    def sql(self, statement):
        with self.client.connect() as connection:
            result = connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
            return [tuple(row) for row in result] if result.returns_rows else []

    def names(self):
        inspector = sqlalchemy.inspect(self.client)
        return {*inspector.get_table_names(), *inspector.get_view_names()}

    def _insert(self, table, rows):
        table = table.replace("%", "%%") if self.placeholder == "%s" else table
        marks = ", ".join([self.placeholder] * len(rows[0]))
        with self.client.connect() as connection:
            connection.exec_driver_sql(f"INSERT INTO {table} VALUES ({marks})", rows)


class SQLite(Alchemy):
    engine = "sqlite"
    placeholder = "?"

    def __init__(self, server, folder):
        self.path = folder / f"{secrets.token_hex(4)}.sqlite"
        self.open(sqlalchemy.URL.create("sqlite", database=str(self.path)))
        self.sql("PRAGMA synchronous = OFF")
        self.sql("VACUUM")

    def __exit__(self, *_):
        self.client.dispose()


class PostgreSQL(Alchemy):
    engine = "postgresql"
    types: ClassVar = {"DOUBLE": "DOUBLE PRECISION"}
    drop_option = "WITH (FORCE)"


class MariaDB(Alchemy):
    engine = "mariadb"
    types: ClassVar = {"VARCHAR": "LONGTEXT CHARACTER SET utf8mb4"}
    quote_mark = "`"
    has_nan = False


class MySQL(MariaDB):
    engine = "mysql"


class Spark(Sandbox):
    engine = "spark"
    types: ClassVar = {"VARCHAR": "STRING"}
    quote_mark = "`"

    def __init__(self, server, folder):
        self.db, self.database = server, f"test_{secrets.token_hex(6)}"
        self.sql(f"CREATE DATABASE {self.database}")
        self.sql(f"USE {self.database}")

    def __exit__(self, *_):
        self.sql("USE default")
        self.sql(f"DROP DATABASE {self.database} CASCADE")

    def create(self, name, columns, rows=()):
        # Spark would take `${x}` out of the names. sqlnb itself is tested with substitution on.
        self.db.conf.set("spark.sql.variable.substitute", "false")
        try:
            super().create(name, columns, rows)
        finally:
            self.db.conf.unset("spark.sql.variable.substitute")

    def sql(self, statement):
        return [tuple(row) for row in self.db.sql(statement).collect()]

    def names(self):
        return {row[1] for row in self.sql("SHOW TABLES")}

    def _insert(self, table, rows):
        marks = f"({', '.join('?' * len(rows[0]))})"
        self.db.sql(
            f"INSERT INTO {table} VALUES {', '.join([marks] * len(rows))}", args=[x for r in rows for x in r]
        )


class ClickHouse(Sandbox):
    """`db` is the URL of a server, and `client` a client of it."""

    engine = "clickhouse"
    follows_live = False
    types: ClassVar = {
        kind: f"Nullable({own})"
        for kind, own in {
            **{
                "VARCHAR": "String",
                "TEXT": "String",
                "VARCHAR(9)": "String",
                "BOOLEAN": "Bool",
                "DATE": "Date32",
            },
            **{
                "SMALLINT": "Int16",
                "INTEGER": "Int32",
                "BIGINT": "Int64",
                "FLOAT": "Float32",
                "DOUBLE": "Float64",
            },
            "TIMESTAMP": "DateTime64(6, 'UTC')",
            **{"FLOAT4": "Float32", "CHAR(1)": "FixedString(1)", "BLOB": "String"},
        }.items()
    }

    def __init__(self, server, folder):
        import clickhouse_connect

        self.database = f"test_{secrets.token_hex(6)}"
        self.db = f"{server}/{self.database}"
        self.client = clickhouse_connect.get_client(dsn=server, autogenerate_session_id=False)
        self.client.command(f"CREATE DATABASE {self.database}")
        self.client.database = self.database

    def __exit__(self, *_):
        self.client.command(f"DROP DATABASE {self.database}")
        self.client.close()

    def quote(self, name):
        return super().quote(name.replace("\\", "\\\\"))

    def create(self, name, columns, rows=()):
        nullable = {c: f"Nullable({x})" if x.startswith("DECIMAL") else x for c, x in columns.items()}
        super().create(name, nullable, rows)

    def sql(self, statement):
        if not re.match(r"\s*(SELECT|WITH|\()", statement, re.I):
            plain = re.fullmatch(
                r"(CREATE TABLE (?:\w+|\"(?:[^\"]|\"\")+\"))( \(.*\)|)( AS .*|)", statement, re.S
            )
            engine = " ENGINE = MergeTree ORDER BY ()"
            self.client.raw_query(
                plain.expand(rf"\1\2{engine}\3") if plain and "ENGINE" not in statement else statement
            )
            return []
        return list(map(tuple, self.client.query(statement).result_rows))

    def names(self):
        return {
            name
            for (name,) in self.sql(
                "SELECT name FROM system.tables WHERE database = currentDatabase() AND NOT is_temporary"
            )
        }

    def _insert(self, table, rows):
        from clickhouse_connect.driver.binding import format_query_value

        def literal(x):
            # Before 26.7, a double among VALUES may be read a little wrongly.
            exact = (
                f"reinterpretAsFloat64(unhex('{struct.pack('<d', x).hex()}'))"
                if isinstance(x, float)
                else None
            )
            return exact or str(format_query_value(x))

        self.client.raw_query(
            f"INSERT INTO {table} VALUES " + ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
        )


class Trino(Sandbox):
    """`db` is the URL of a schema in an Iceberg catalog."""

    engine = "trino"
    follows_live = False
    types: ClassVar = {"TEXT": "VARCHAR", "FLOAT": "REAL", "SMALLINT": "INTEGER", "TIMESTAMP": "TIMESTAMP(6)"}

    def __init__(self, server, folder):
        self.database = f"test_{secrets.token_hex(6)}"
        self.db = f"{server}/{self.database}"
        self.client = sqlalchemy.create_engine(self.db)
        self.sql(f"CREATE SCHEMA {self.database}")

    def __exit__(self, *_):
        self.sql(f"DROP SCHEMA {self.database} CASCADE")
        self.client.dispose()

    def sql(self, statement):
        with closing(self.client.raw_connection()) as connection:
            return list(map(tuple, connection.cursor().execute(statement).fetchall()))

    def names(self):
        return {name for (name,) in self.sql("SHOW TABLES")}

    def _insert(self, table, rows):
        kinds = [kind for _, kind, *_ in self.sql(f"DESCRIBE {table}")]
        columns = ", ".join(f"CAST(r[{i}] AS {kind})" for i, kind in enumerate(kinds, 1))
        rows = [json.dumps([None if x is None else _as_trino_reads(x) for x in row]) for row in rows]
        for some in fitted_in_turn(map(len, rows), 900_000):
            cells = f"[{', '.join(rows[some])}]".replace("'", "''")
            listed = f"CAST(JSON '{cells}' AS ARRAY(ARRAY(VARCHAR)))"
            self.sql(f"INSERT INTO {table} SELECT {columns} FROM UNNEST({listed}) AS t (r)")


def _as_trino_reads(value):
    return json.dumps(value) if isinstance(value, float) else str(value)


SANDBOXES = {
    kind.engine: kind for kind in (DuckDB, SQLite, PostgreSQL, MariaDB, MySQL, Spark, ClickHouse, Trino)
}
