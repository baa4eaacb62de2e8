"""What sqlnb needs from any database: to run statements and to describe its tables."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from secrets import token_hex
from typing import Any, NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.render import expand, expand_own, render, select_sql
from sqlnb.core.types import ColumnType, Family, Name
from sqlnb.core.values import Chunk, arrow_table

Row = tuple[Any, ...]
#: One that is left early must be closed before its session ends, so that it lets go of its cursor.
Stream = Generator[Chunk, None, None]

#: Comments that mark an object as ours. Nothing without one is ever replaced or dropped.
MODEL_MARK = "sqlnb:model"
PREDICTION_MARK = "sqlnb:prediction"

#: Seconds to wait for a lock before refusing.
LOCK_WAIT = 5


class DbObject(NamedTuple):
    name: Name
    kind: str  #: TABLE, VIEW or MACRO TABLE
    mark: str | None
    #: Whether another system holds its rows, as when DuckDB has attached a PostgreSQL database.
    foreign: bool = False


class TableColumn(NamedTuple):
    """A column as the catalog declares it."""

    name: str
    type: str  #: as CREATE TABLE writes it
    required: bool = False


def scratch_name() -> str:
    """For an object that lasts only as long as a call."""
    return f"sqlnb_{token_hex(8)}"


class Session(ABC):
    """One open connection, inside one transaction. Every failure comes out as a SqlnbError."""

    dialect: Dialect
    #: Only sqlnb can reach it, as when it is in memory and sqlnb opened it.
    private = False

    @abstractmethod
    def execute(self, sql: Sql) -> None: ...

    @abstractmethod
    def fetch(self, sql: Sql) -> list[Row]:
        """All rows of a query whose result is small."""

    @abstractmethod
    def stream(self, sql: Sql) -> Stream:
        """A query's rows in chunks, in bounded memory. The first may be empty."""

    @abstractmethod
    def describe(self, relation: Sql, table: Name | None = None) -> list[tuple[str, ColumnType]]:
        """The columns of a quoted table, whose name is then given too, or of a query in brackets."""

    @abstractmethod
    def qualify(self, name: Name) -> Name:
        """The name with the schema that CREATE would put it in."""

    @abstractmethod
    def objects(self, schema: tuple[str, ...] | None, ending: str = "") -> list[DbObject]:
        """Tables and views with qualified names: in a schema, on the search path (`()`), or anywhere (None).

        On the search path, those that hide others of the same name come first. Those whose names
        lack `ending` may be left out.
        """

    @abstractmethod
    def lock(self, table: Name) -> None:
        """Keep other writers off this model until the session ends. Later reads see their finished work."""

    def macro(self, name: Name, *, expected: bool) -> DbObject | None:
        """The table macro of this name. `expected` says that its model exists."""
        return None

    def arrow(self, sql: Sql, names: Sequence[str]) -> Any:
        """A query's rows as an Arrow table."""
        return arrow_table(names, list(self.stream(sql)))

    def expand(self, macro: str, /, *args: object, **keywords: object) -> Sql:
        return expand(self.dialect, macro, *args, **keywords)

    def expand_own(self, macro: str, /, *args: object, **keywords: object) -> Sql:
        return expand_own(self.dialect, macro, *args, **keywords)

    def render(self, template: str, /, **context: object) -> Sql:
        return render(self.dialect, template, **context)

    def query(self, template: str, /, **context: object) -> list[Row]:
        """The rows of sql/<template>.sql."""
        return self.fetch(self.render(template, **context))

    def select(
        self, columns: Iterable[Sql], relation: Sql, *, where: Sql | None = None, limit: int | None = None
    ) -> list[Row]:
        """The rows of `select_sql`."""
        return self.fetch(select_sql(self.dialect, columns, relation, where=where, limit=limit))

    def run(self, statements: Sequence[Sql]) -> None:
        """Execute in order. A macro that an engine has no use for is empty, and is passed over."""
        for statement in filter(None, statements):
            self.execute(statement)

    def inspect(self, macro: str, table: Name) -> list[Row]:
        """What one of catalog.sql's queries says of a table or view. Nothing, if the engine has no use for it."""
        query = self.expand(macro, table)
        return self.fetch(query) if query else []

    def columns(self, table: Name) -> list[TableColumn]:
        """Unlike `describe`, this needs no right to read the table."""
        return [
            TableColumn(name, kind, bool(required)) for name, kind, required in self.inspect("columns", table)
        ]

    def keys(self, table: Name) -> set[str]:
        """The columns declared, each by itself, as a primary or unique key."""
        return {name for (name,) in self.inspect("keys", table)}

    def same_name(self, a: str, b: str) -> bool:
        return a == b or (not self.dialect.case_sensitive_names and a.lower() == b.lower())

    def among(self, name: Name, objects: Iterable[DbObject]) -> DbObject | None:
        """The one with this name, of some objects in its schema."""
        return next((found for found in objects if self.same_name(found.name.name, name.name)), None)

    def find(self, name: Name) -> DbObject | None:
        return self.among(name, self.objects(name.schema))

    @contextmanager
    def scratch(self, select: Sql, near: Name) -> Iterator[Sql]:
        """Run a query of counts once, and hold its result in a relation that others cannot see.

        `near` is the table of the model concerned, for an engine without temporary tables.
        """
        table = self.dialect.name(scratch_name())
        self.execute(self.expand("create_scratch", table, select))
        try:
            yield table
        finally:
            # After a failed statement the transaction is lost, and the table with it.
            with suppress(SqlnbError):
                self.execute(self.expand("drop", Sql("TABLE"), table))

    def scratch_rows(
        self, columns: Mapping[str, Family], rows: Sequence[Row], near: Name
    ) -> AbstractContextManager[Sql]:
        """Like `scratch`, for counts that come from elsewhere."""
        return self.scratch(self.dialect.rows(columns, rows), near)

    def indivisible(self) -> AbstractContextManager[None]:
        """For a block of changes that must not be committed in part. A session's own transaction sees to that."""
        return nullcontext()

    @contextmanager
    def restoring(self, macro: str, tables: Sequence[Name]) -> Iterator[None]:
        """Put back what the block strips from tables or views. The query gives statements, each after its column."""
        saved = {table: rows for table in tables if (rows := self.inspect(macro, table))}
        yield
        for table, rows in saved.items():
            columns = {None, *(column.name for column in self.columns(table))}
            self.run([Sql(statement) for column, statement in rows if column in columns])

    def view_statements(self, name: Name, select: Sql, mark: str, *, invoker: bool) -> list[Sql]:
        """Create or replace a view. With `invoker` it runs with its reader's rights."""
        view = self.dialect.table(name)
        return [
            self.expand("create_view", view, select, mark, invoker),
            self.expand("mark", Sql("VIEW"), view, mark),
        ]

    def dropping(self, name: Name, kind: str = "TABLE") -> Sql:
        return self.expand("drop", Sql(kind), self.dialect.table(name))

    def drop(self, objects: Sequence[DbObject]) -> None:
        """Drop a model's objects, given with its table last."""
        self.run([self.dropping(found.name, found.kind) for found in objects])
