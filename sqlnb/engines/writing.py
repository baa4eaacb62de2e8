"""What models and predictions are written with: statements, locks, scratch tables and views."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from operator import itemgetter

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import Family, Name
from sqlnb.engines.session import DbObject, Row, Session, TableColumn, scratch_name


class Writer(Session):
    #: Only sqlnb can reach it, as when it is in memory and sqlnb opened it.
    private = False

    @abstractmethod
    def execute(self, sql: Sql) -> None: ...

    @abstractmethod
    def lock(self, table: Name) -> None:
        """Keep other writers off this model until the session ends. Later reads see their finished work."""

    def macro(self, name: Name) -> DbObject | None:
        """The table macro of this name."""
        return None

    def run(self, statements: Sequence[Sql]) -> None:
        """Execute in order. A macro that an engine has no use for is empty, and is passed over."""
        for statement in filter(None, statements):
            self.execute(statement)

    def columns(self, table: Name) -> list[TableColumn]:
        """Unlike `describe`, this needs no right to read the table."""
        return [
            TableColumn(name, kind, bool(required)) for name, kind, required in self.inspect("columns", table)
        ]

    @contextmanager
    def scratch(self, select: Sql, near: Name) -> Iterator[Sql]:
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

    def rows_relation(self, columns: Mapping[str, Family], rows: Sequence[Row], near: Name) -> Sql:
        """A relation of these rows for the rest of the session. It holds them itself, unless they would not fit."""
        return Sql(f"({self.dialect.rows(columns, rows)})")

    def indivisible(self) -> AbstractContextManager[None]:
        """For a block of changes that must not be committed in part. A session's own transaction sees to that."""
        return nullcontext()

    @contextmanager
    def restoring(self, saved: Mapping[Name, Sequence[Row]]) -> Iterator[None]:
        """Put back what the block strips from tables or views. `saved` has their statements, each after its column."""
        yield
        for table, rows in filter(itemgetter(1), saved.items()):
            columns = {None, *(column.name for column in self.columns(table))}
            self.run([Sql(statement) for column, statement in rows if column in columns])

    def restoring_views(self, views: Sequence[Name]) -> AbstractContextManager[None]:
        """For a block that replaces these views."""
        return self.restoring({view: self.inspect("view_additions", view) for view in views})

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
