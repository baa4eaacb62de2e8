"""An empty database on each engine, with a quick way to fill it. The servers are those of the tests."""

import importlib
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import duckdb
import sqlalchemy

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/support"))

ENGINES = ("duckdb", "sqlite", "postgresql", "mariadb")


class Box:
    """`db` is what to give sqlnb."""

    def __init__(self, engine, db):
        self.engine, self.db = engine, db
        self.client = engine != "duckdb" and sqlalchemy.create_engine(db, isolation_level="AUTOCOMMIT")

    @contextmanager
    def cursor(self):
        """The driver's own, which adds the least to a statement's time."""
        with closing(self.client.raw_connection() if self.client else duckdb.connect(self.db)) as connection:
            yield connection.cursor() if self.client else connection

    def sql(self, statement):
        with self.cursor() as cursor:
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def fill(self, name, select):
        """Replace a table by the rows of one of DuckDB's queries, numbered in the key `id`."""
        numbered = f"SELECT row_number() OVER () AS id, * FROM ({select})"
        if not self.client:
            self.sql(f"CREATE OR REPLACE TABLE {name} AS {numbered}")
            return
        rows = duckdb.sql(numbered)
        types = {"VARCHAR": "TEXT", "DOUBLE": "DOUBLE PRECISION"}
        columns = ", ".join(
            f"{column} {types.get(str(kind), 'BIGINT')}"
            for column, kind in zip(rows.columns, rows.types, strict=True)
        )
        self.sql(f"DROP TABLE IF EXISTS {name}")
        self.sql(f"CREATE TABLE {name} ({columns}, PRIMARY KEY (id))")
        marks = ", ".join(["?" if self.engine == "sqlite" else "%s"] * len(rows.columns))
        with self.cursor() as cursor:
            if self.engine == "postgresql":
                with cursor.copy(f"COPY {name} FROM STDIN") as copy:
                    for values in rows.fetchall():
                        copy.write_row(values)
            else:
                cursor.execute("BEGIN")
                cursor.executemany(f"INSERT INTO {name} VALUES ({marks})", rows.fetchall())
                cursor.execute("COMMIT")
        self.sql(f"ANALYZE {'TABLE ' * (self.engine in ('mariadb', 'mysql'))}{name}")


@contextmanager
def database(engine, folder):
    with ExitStack() as stack:
        if engine in ("duckdb", "sqlite"):
            db = (
                str(folder / "benchmark.duckdb")
                if engine == "duckdb"
                else f"sqlite:///{folder}/benchmark.sqlite"
            )
        else:
            db = stack.enter_context(importlib.import_module(f"servers.{engine}").serve(folder))
        box = Box(engine, db)
        yield box
        if box.client:
            box.client.dispose()
