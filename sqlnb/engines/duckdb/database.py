"""DuckDB, through its own package."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import duckdb

from sqlnb.core import progress
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import ColumnType, Family, Name
from sqlnb.core.values import Chunk, arrow_table, with_times
from sqlnb.engines.base import Database
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.engines.duckdb.errors import translated
from sqlnb.engines.interrupts import Worker
from sqlnb.engines.publishing import Publication
from sqlnb.engines.session import MODEL_MARK, DbObject, Row, Stream

T = TypeVar("T")

_FAMILIES = {
    Family.TEXT: r"VARCHAR|UUID|ENUM\(.*\)",
    Family.INTEGER: r"U?(TINYINT|SMALLINT|INTEGER)|BIGINT",
    Family.DECIMAL: r"UBIGINT|U?HUGEINT|DECIMAL\(\d+,\d+\)",
    Family.FLOAT: r"FLOAT|DOUBLE",
    Family.BOOLEAN: r"BOOLEAN",
    Family.LIST: r'(VARCHAR|ENUM\(.*\)|"NULL")\[\d*\]',
    Family.TIME: r"(DATE|TIME|INTERVAL)[\w ]*",
}

#: The client turns infinity into the year 9999, and a month into 30 days.
_TIMES = {kind: kind for kind in ("DATE", "TIMESTAMP", "INTERVAL")} | {
    "TIMESTAMP WITH TIME ZONE": "TIMESTAMPTZ"
}
#: These reach Arrow as DuckDB's own bytes, altered, or as what no data frame takes.
_NOT_FOR_ARROW = r"BIT|BIGNUM|UHUGEINT|VARIANT|UNION\(.*|TIME WITH TIME ZONE"


def column_type(native: str, choices: Sequence[str] = ()) -> ColumnType:
    family = next(
        (f for f, pattern in _FAMILIES.items() if re.fullmatch(pattern, native, re.S)), Family.OTHER
    )
    return ColumnType(family, DUCKDB.engine, "" if choices else native, tuple(choices))


class DuckDatabase(Database):
    dialect = DUCKDB
    alike_types = (r"VARCHAR|ENUM\(.*\)", "U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)")

    def __init__(self, connection: duckdb.DuckDBPyConnection, *, callers_transaction: bool) -> None:
        self.connection = connection
        self._callers_transaction = callers_transaction
        self._executed = 0
        self._worker = Worker()

    def interruptible(self, call: Callable[[], T]) -> T:
        with translated():
            return self._worker.run(call, self.connection.interrupt)

    def execute(self, sql: Sql) -> None:
        self.interruptible(lambda: self.connection.execute(sql))
        self._executed += 1

    def fetch(self, sql: Sql) -> list[Row]:
        return self.interruptible(lambda: self.connection.execute(sql).fetchall())

    def stream(self, sql: Sql) -> Stream:
        types = [_TIMES.get(str(kind)) for kind in self.interruptible(lambda: self.connection.sql(sql).types)]
        select = (
            self.expand("recast", sql, [kind and Sql("VARCHAR") for kind in types]) if any(types) else sql
        )
        self.interruptible(lambda: self.connection.execute(select))
        while rows := self.interruptible(lambda: self.connection.fetchmany(10_000)):
            yield Chunk(with_times(rows, types), types)

    def arrow(self, sql: Sql, names: Sequence[str]) -> Any:
        relation = self.interruptible(lambda: self.connection.sql(sql))
        columns, natives = relation.columns, list(map(str, relation.types))

        def fetched(as_text: Sequence[object]) -> Any:
            casts = [Sql("VARCHAR") if wanted else None for wanted in as_text]
            result = self.connection.sql(self.expand("recast", sql, casts)) if any(casts) else relation
            return result.to_arrow_table().rename_columns(columns)

        as_text = [native == "INTERVAL" or re.fullmatch(_NOT_FOR_ARROW, native, re.S) for native in natives]
        table = self.interruptible(lambda: fetched(as_text))
        if any(beyond := list(map(_beyond_python, table.columns))):
            table = self.interruptible(
                lambda: fetched([a or b for a, b in zip(as_text, beyond, strict=True)])
            )
        for i in (i for i, native in enumerate(natives) if native == "INTERVAL"):
            rows = with_times([(text,) for text in table[i].to_pylist()], ["INTERVAL"])
            table = table.set_column(i, columns[i], arrow_table([""], [Chunk(rows, ["INTERVAL"])])[0])
        return table

    @contextmanager
    def registered(self, name: str, frame: Any) -> Iterator[None]:
        """Make a data frame readable under a name, on this connection alone."""
        with translated():
            self.connection.register(name, frame)
        try:
            yield
        finally:
            with suppress(duckdb.Error):
                self.connection.unregister(name)

    def describe(self, relation: Sql, table: Name | None = None) -> list[tuple[str, ColumnType]]:
        select = f"SELECT * FROM {relation} AS src"
        with translated():
            if len(self.connection.extract_statements(select)) != 1:
                raise SqlnbError("The query holds more than one statement.", "Give a single SELECT.")
            bound = self.connection.sql(select)
        return [
            (name, column_type(str(kind), kind.children[0][1] if kind.id == "enum" else ()))  # type: ignore[arg-type]
            for name, kind in zip(bound.columns, bound.types, strict=True)
        ]

    def inspect(self, macro: str, table: Name) -> list[Row]:
        return super().inspect(macro, Name(self._location(table.schema), table.name))

    def qualify(self, name: Name) -> Name:
        return Name(self._schema(*self._location(name.schema)), name.name)

    def objects(self, schema: tuple[str, ...] | None, ending: str = "") -> list[DbObject]:
        location = self._location(schema) if schema else None
        rows = self.fetch(self.expand_own("objects", location, on_path=schema == ()))
        return [DbObject(Name(self._schema(*row[:2]), row[2]), *row[3:]) for row in rows]

    def macro(self, name: Name) -> DbObject | None:
        # Listing functions takes longer than training on a small table. A call that fails is quick,
        # but would abort the caller's transaction.
        refusal = "" if self._callers_transaction else self._refusal_of_call(name)
        if refusal.endswith("(sqlnb_table)"):
            return DbObject(name, "MACRO TABLE", MODEL_MARK)
        if refusal.startswith(f"Catalog Error: Table Function with name {name.name} does not exist"):
            return None
        rows = self.fetch(self.expand_own("macros", *self._location(name.schema), name.name))
        return DbObject(name, "MACRO TABLE", rows[0][0]) if rows else None

    def _refusal_of_call(self, macro: Name) -> str:
        """A call that does not fit is refused at once, in words that end with the macro's parameters."""
        try:
            self.connection.sql(self.expand_own("unfit_call", self.dialect.table(macro)))
        except (duckdb.BinderException, duckdb.CatalogException) as error:
            return str(error)
        return ""

    def run(self, statements: Sequence[Sql]) -> None:
        with self.indivisible():
            super().run(statements)

    def save_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        with self.indivisible():
            super().save_prediction(name, select, view=view, replacing=replacing)

    def drop(self, objects: Sequence[DbObject]) -> None:
        self._check_unhidden([found.name for found in objects])
        views = [found.name for found in objects if found.kind == "VIEW" and found.mark == MODEL_MARK]
        twins = self._twins() if views and not self.private else ()
        super().drop([*objects, *(DbObject(name, "MACRO TABLE", None) for name in views if name in twins)])

    def publish_statements(self, model: Publication) -> list[Sql]:
        """EXPORT DATABASE lists macros and then views, each by name, and importing a view needs what it reads.

        So a view that others read gets a twin, a table macro of the same name, and they read that.
        """
        if model.views_current or self.private:
            return super().publish_statements(model)
        selects = {model.state: model.state_select(model.table), **model.views}
        shared = [
            name for name in selects if any(self.dialect.table(name) in sql for sql in model.views.values())
        ]
        old = self._twins() if model.existing else ()
        twins = [
            self.expand_own(
                "create_twin", self.dialect.table(name), self._reading(shared, selects[name]), name in old
            )
            for name in shared
        ]
        views = {name: self._reading(shared, select) for name, select in model.views.items()}
        return twins + super().publish_statements(replace(model, views=views))

    def create_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        select = self._reading(self._twins(), select) if view else select
        super().create_prediction(name, select, view=view, replacing=replacing)

    def _twins(self) -> set[Name]:
        return {Name(self._schema(*row[:2]), row[2]) for row in self.fetch(self.expand_own("twins"))}

    def _reading(self, twins: Collection[Name], select: Sql) -> Sql:
        """A query that calls each of these twins where it would read the view. Literals are passed over."""
        views = set(map(self.dialect.table, twins))
        token = r"""(?:"[^"]*"\.?)+|'[^']*'"""
        return Sql(re.sub(token, lambda found: found[0] + "()" * (found[0] in views), select))

    def publish(self, model: Publication) -> None:
        self._check_unhidden([model.table, model.state, *model.views])
        super().publish(model)

    def _check_unhidden(self, names: Sequence[Name]) -> None:
        """main.x means a temporary x if there is one, so a statement on ours would reach the user's."""
        for name in names:
            if name.schema == ("main",) and name.name.lower() in self._temporary:
                raise SqlnbError(f"A temporary table or view hides {name.name!r}.", "Drop or rename it.")

    @contextmanager
    def indivisible(self) -> Iterator[None]:
        """Half a change cannot be undone inside the caller's transaction, so it must never be committed."""
        before = self._executed
        try:
            yield
        except BaseException:
            if self._callers_transaction and self._executed > before:
                with suppress(duckdb.Error):
                    self.connection.execute("SELECT error('sqlnb left a change unfinished')").fetchall()
            raise

    def lock(self, table: Name) -> None:
        """Nothing to take: of two transactions that change one model, DuckDB fails the second."""
        self._check_unhidden([table])

    @cached_property
    def _temporary(self) -> set[str]:
        return {found.name.name.lower() for found in self.objects(("temp", "main"))}

    @cached_property
    def _here(self) -> Row:
        return self.fetch(Sql("SELECT current_database(), current_schema()"))[0]

    def _location(self, schema: tuple[str, ...]) -> tuple[str, str]:
        """The catalog and schema that a qualifier means. One part may be either."""
        catalog, current = self._here
        if len(schema) > 1:
            return ".".join(schema[:-1]), schema[-1]
        if not schema or schema[0] == current:
            return catalog, current
        return (
            (catalog, schema[0])
            if self.fetch(self.expand_own("is_schema", schema[0]))[0][0]
            else (schema[0], "main")
        )

    def _schema(self, catalog: str, schema: str) -> tuple[str, ...]:
        """Revision SQL names the current catalog only where it must, since it changes with the file's name."""
        here = self._here[0].lower()
        return (schema,) if catalog.lower() == here != schema.lower() else (catalog, schema)


@contextmanager
def measured(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Let the command line see how far the connection's statements have got."""
    connection.execute(f"SET enable_progress_bar = {progress.wanted}; SET enable_progress_bar_print = false")
    progress.gauges.append(gauge := connection.query_progress)
    try:
        yield
    finally:
        progress.gauges.remove(gauge)


def _beyond_python(column: Any) -> bool:
    """Whether an Arrow column has a date or time that pandas would refuse, such as infinity."""
    import pyarrow

    if not pyarrow.types.is_temporal(column.type) or column.null_count == len(column):
        return False
    from pyarrow.compute import min_max

    extremes = min_max(column)
    try:
        extremes.as_py()
    except (OverflowError, ValueError):
        return True
    day = 86_400 * 10 ** (9 if getattr(column.type, "unit", "") == "ns" else 6)
    return pyarrow.types.is_time(column.type) and bool(extremes["max"].value == day)
