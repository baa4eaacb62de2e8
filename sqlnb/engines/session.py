"""Reading, which is all that an engine needs if models are kept elsewhere: to run queries and describe tables."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Sequence
from contextlib import AbstractContextManager
from secrets import token_hex
from typing import Any, NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import expand, expand_own, render, select_sql
from sqlnb.core.types import ColumnType, Name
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

    def inspect(self, macro: str, table: Name) -> list[Row]:
        """What one of catalog.sql's queries says of a table or view. Nothing, if the engine has no use for it."""
        query = self.expand(macro, table)
        return self.fetch(query) if query else []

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

    def steady(self, query: Sql) -> Sql:
        """A relation with a query's rows, which are the same in each scan of one statement."""
        return query

    def scratch(self, select: Sql, near: Name) -> AbstractContextManager[Sql]:
        """Run a query once, and hold its result in a relation that others cannot see.

        `near` is the table of the model concerned, for an engine without temporary tables.
        An engine that is only read does not need this.
        """
        raise NotImplementedError
