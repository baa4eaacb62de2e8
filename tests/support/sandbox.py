"""An empty database on any engine, reached through that engine's own client and not through sqlnb."""

import math
import secrets
from typing import ClassVar

import duckdb
import sqlalchemy
from tier import DUCKDB_CONFIG


class Sandbox:
    """`db` is what to give sqlnb. Column types are spelled as in DuckDB."""

    engine: str
    types: ClassVar = {}
    quote_mark = '"'
    #: Whether a DOUBLE can hold NaN and infinity. Where it cannot, they are inserted as NULL.
    has_nan = True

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


SANDBOXES = {kind.engine: kind for kind in (DuckDB, SQLite, PostgreSQL, MariaDB, MySQL, Spark)}
