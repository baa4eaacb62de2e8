"""What sqlnb needs from a database: to run statements, describe tables and publish a model."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.render import expand, render
from sqlnb.core.types import ColumnType, Family, Name
from sqlnb.core.values import Chunk, arrow_table

Row = tuple[Any, ...]

#: Comments that mark an object as ours. Nothing without one is ever replaced or dropped.
MODEL_MARK = "sqlnb:model"
PREDICTION_MARK = "sqlnb:prediction"

#: Seconds to wait for a lock before refusing.
LOCK_WAIT = 5


class DbObject(NamedTuple):
    name: Name
    kind: str  #: TABLE, VIEW or MACRO TABLE
    mark: str | None


class TableColumn(NamedTuple):
    """A column as the catalog declares it."""

    name: str
    type: str  #: as CREATE TABLE writes it
    required: bool = False


@dataclass(frozen=True)
class Publication:
    """A model, ready to take the place of whatever model has its name."""

    table: Name
    columns: Mapping[str, Family]
    #: A SELECT of the rows for the model table. It may read the model table itself. A live model has none.
    contents: Sql | None
    state: Name
    #: The SELECT of the state view, given the table that holds `contents`.
    state_select: Callable[[Name], Sql]
    #: The views on the state, each after those that it reads. Their text depends only on the label's type.
    views: Mapping[Name, Sql]
    #: The same views with text labels, which suit any model.
    untyped_views: Callable[[], Mapping[Name, Sql]]
    #: Whether all of `views` exist already, with this very text.
    views_current: bool
    macro: tuple[Name, Sql] | None
    #: The objects of the model being replaced, all checked to be ours.
    existing: Sequence[DbObject]
    #: Whether the old counts must go at once, as after `forget`, though readers may still be using them.
    erase: bool = False
    #: A condition that every row of the model table meets which is to differ. An engine may leave the others in place.
    changed: Sql | None = None
    #: For an engine without `nested_with`: a SELECT of more rows, given the table that holds `contents`.
    derived: Callable[[Sql], Sql] | None = None

    @property
    def live(self) -> bool:
        return self.contents is None

    @property
    def replaced_views(self) -> list[Name]:
        return [] if self.views_current else [found.name for found in self.existing if found.kind == "VIEW"]


class Database(ABC):
    """One open connection, inside one transaction. Every failure comes out as a SqlnbError."""

    dialect: Dialect
    #: Only sqlnb can reach it, as when it is in memory and sqlnb opened it.
    private = False
    #: A table is refilled rather than made anew wherever its columns allow, even if nothing was added to it.
    prefers_refill = False
    #: Patterns of types among which an INSERT converts a value exactly, or fails.
    alike_types: Sequence[str] = ()

    @abstractmethod
    def execute(self, sql: Sql) -> None: ...

    @abstractmethod
    def fetch(self, sql: Sql) -> list[Row]:
        """All rows of a query whose result is small."""

    @abstractmethod
    def stream(self, sql: Sql) -> Iterator[Chunk]:
        """A query's rows in chunks, in bounded memory. The first may be empty."""

    @abstractmethod
    def describe(self, relation: Sql, table: Name | None = None) -> list[tuple[str, ColumnType]]:
        """The columns of a quoted table, whose name is then given too, or of a query in brackets."""

    @abstractmethod
    def keys(self, table: Name) -> set[str]:
        """The columns declared, each by itself, as a primary or unique key."""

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

    def inspect(self, macro: str, table: Name) -> list[Row]:
        """What one of catalog.sql's queries says of a table or view. Nothing, if the engine has no use for it."""
        query = self.expand(macro, table)
        return self.fetch(query) if query else []

    def columns(self, table: Name) -> list[TableColumn]:
        """Unlike `describe`, this needs no right to read the table."""
        return [
            TableColumn(name, kind, bool(required)) for name, kind, required in self.inspect("columns", table)
        ]

    def prediction_views(self, state: Name) -> list[tuple[Name, str]]:
        """The views that predict made and that may read a model's state, with their definitions."""
        rows = self.fetch(render(self.dialect, "rebuild/views", state=state, mark=PREDICTION_MARK))
        return sorted((self.qualify(Name(tuple(schema), name)), text) for *schema, name, text in rows)

    def has_rows(self, table: Name, among: Sequence[DbObject]) -> bool:
        exists = any(self.same_name(found.name.name, table.name) for found in among)
        return exists and bool(self.fetch(Sql(f"SELECT 1 FROM {self.dialect.table(table)} LIMIT 1")))

    def same_name(self, a: str, b: str) -> bool:
        return a == b or (not self.dialect.case_sensitive_names and a.lower() == b.lower())

    def run(self, statements: Sequence[Sql]) -> None:
        """Execute in order. A macro that an engine has no use for is empty, and is passed over."""
        for statement in filter(None, statements):
            self.execute(statement)

    @contextmanager
    def scratch(self, select: Sql, near: Name) -> Iterator[Sql]:
        """Run a query of counts once, and hold its result in a relation that others cannot see.

        `near` is the table of the model concerned, for an engine without temporary tables.
        """
        table = self.dialect.name(f"sqlnb_{token_hex(8)}")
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

    def publish_statements(self, model: Publication) -> list[Sql]:
        """The statements that put a model in place. Readers see none of it until the commit."""
        table = self.dialect.table(model.table)
        statements = []
        if any(self.same_name(found.name.name, model.table.name) for found in model.existing):
            statements.append(self.clearing(table, model.changed))
            present = model.columns if model.views_current else dict(self.describe(table, model.table))
            missing = {name: family for name, family in model.columns.items() if name not in present}
            statements += [self.expand("add_column", table, *column) for column in missing.items()]
        else:
            statements.append(self.expand("create_model_table", table, model.columns, MODEL_MARK))
            statements.append(self.expand("mark", Sql("TABLE"), table, MODEL_MARK))
        if model.contents is not None:
            statements.append(self.inserting(table, model.contents, model.changed))
        if not model.views_current:
            statements.append(self.expand("index_model_table", table, model.table.name + "_index"))
            for name, select in {model.state: model.state_select(model.table), **model.views}.items():
                # The state's rights hold through the views on it, so a grant on one of those is enough.
                invoker = model.live and name == model.state
                statements += self.view_statements(name, select, MODEL_MARK, invoker=invoker)
        return statements + (self.macro_statements(*model.macro, model.existing) if model.macro else [])

    def clearing(self, table: Sql, where: Sql | None) -> Sql:
        clear = self.expand("clear", table)
        return Sql(f"{clear} WHERE {where}") if where else clear

    def inserting(self, table: Sql, select: Sql, where: Sql | None) -> Sql:
        return self.expand(
            "insert", table, Sql(f"SELECT * FROM ({select}) AS r WHERE {where}") if where else select
        )

    def macro_statements(self, name: Name, select: Sql, existing: Sequence[DbObject]) -> list[Sql]:
        macro, kind = self.dialect.table(name), Sql("MACRO TABLE")
        replace = any(found.kind == kind for found in existing)
        return [
            self.expand("create_macro", macro, select, replace),
            self.expand("mark", kind, macro, MODEL_MARK),
        ]

    def indivisible(self) -> AbstractContextManager[None]:
        """For a block of changes that must not be committed in part. A session's own transaction sees to that."""
        return nullcontext()

    def publish(self, model: Publication) -> None:
        with self.restoring("view_additions", model.replaced_views):
            self.run(self.publish_statements(model))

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

    def drop(self, objects: Sequence[DbObject]) -> None:
        """Drop a model's objects, given with its table last."""
        self.run([self.expand("drop", Sql(found.kind), self.dialect.table(found.name)) for found in objects])

    def save_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        """Keep a query as a table or view, in one step for readers. What users added to the old one stays."""
        added = [what for (what,) in self.inspect("additions", replacing.name)] if replacing else []
        if replacing and view != (replacing.kind == "VIEW"):
            # A view has its reader's rights and a table has none, so a grant on one means more on the other.
            if added := added + [f"a grant to {who}" for (who,) in self.inspect("grantees", replacing.name)]:
                raise SqlnbError(
                    f"{name.name!r} is a {replacing.kind.lower()}, and has {listing(added, 3)}.",
                    "To put another kind of object in its place, drop it first.",
                )
        elif replacing and not view and (added or self.prefers_refill):
            with self.staged(select, name) as rows:
                old, new = self.columns(replacing.name), self.columns(rows)
                if added or old == new[: len(old)]:
                    self._refill(replacing.name, old, rows, new)
                else:
                    everything = Sql(f"SELECT * FROM {self.dialect.table(rows)}")
                    self.create_prediction(name, everything, view=False, replacing=replacing)
            return
        self.create_prediction(name, select, view=view, replacing=replacing)

    def create_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        target = self.dialect.table(name)
        in_place = [replacing.name] if replacing and view and replacing.kind == "VIEW" else []
        if replacing and not in_place:
            self.drop([replacing])
        if view:
            with self.restoring("view_additions", in_place):
                self.run(self.view_statements(name, select, PREDICTION_MARK, invoker=True))
        else:
            create = self.expand("create_table", target, select, PREDICTION_MARK)
            self.run([create, self.expand("mark", Sql("TABLE"), target, PREDICTION_MARK)])

    @contextmanager
    def staged(self, select: Sql, near: Name) -> Iterator[Name]:
        """A query's rows in a table beside `near`, for the length of the block."""
        rows = Name(near.schema, f"sqlnb_{token_hex(8)}")
        self.stage(rows, select)
        drop = self.expand("drop", Sql("TABLE"), self.dialect.table(rows))
        try:
            yield rows
        except BaseException:
            # Where the failure has ended a transaction, the table has gone with it.
            with suppress(SqlnbError):
                self.execute(drop)
            raise
        self.execute(drop)

    def stage(self, name: Name, select: Sql) -> None:
        self.create_prediction(name, select, view=False, replacing=None)

    def _refill(self, name: Name, old: Sequence[TableColumn], rows: Name, new: Sequence[TableColumn]) -> None:
        """Replace a table's rows."""
        if obstacles := [what for (what,) in self.inspect("obstacles", name)]:
            raise SqlnbError(
                f"The rows of {name.name!r} cannot be replaced, since {obstacles[0]}.",
                "Change that, or choose another name.",
            )
        self.replace_rows(name, self._copying(name, old, rows, new))

    def append_prediction(self, table: Name, select: Sql) -> None:
        """Add a query's rows to a table, all or none. The query may read that table."""
        with self.staged(select, table) as rows:
            self.execute(self._copying(table, self.columns(table), rows, self.columns(rows)))

    def _copying(self, name: Name, old: Sequence[TableColumn], rows: Name, new: Sequence[TableColumn]) -> Sql:
        """Give a table the columns of `rows` that it lacks, and return the INSERT of those rows."""
        table, changes = self.dialect.table(name), []
        for column in new:
            present = next((other for other in old if self.same_name(other.name, column.name)), None)
            if present is None:
                changes.append(self.expand("add_declared", table, column.name, Sql(column.type)))
            elif present.type != column.type:
                changes.append(self.widening(name, present, column))
        self.run(changes)
        return self.expand("copy", table, [column.name for column in new], self.dialect.table(rows))

    def widening(self, table: Name, old: TableColumn, new: TableColumn) -> Sql:
        """The statement, if one is needed, that lets a column take values of another type unchanged."""
        if any(re.fullmatch(alike, old.type) and re.fullmatch(alike, new.type) for alike in self.alike_types):
            return Sql("")
        raise SqlnbError(
            f"Column {old.name!r} of {table.name!r} is {old.type}, and its new values are {new.type}.",
            "Alter the column, or drop the table with what was added to it.",
        )

    def replace_rows(self, table: Name, insert: Sql) -> None:
        self.run([self.expand("clear", self.dialect.table(table)), insert])


class Connector(ABC):
    """A way to reach a database. It holds no connection of its own between sessions."""

    dialect: Dialect
    #: The database's file, if it is one.
    path: Path | None = None

    @abstractmethod
    def session(self, *, write: bool = False, create: bool = False) -> AbstractContextManager[Database]:
        """A transaction that commits if the block ends well, and otherwise leaves no trace.

        Inside a transaction that the caller opened, it neither commits nor rolls that one back.
        `create` allows a missing file to be made; it is removed again if the block fails.
        """

    @abstractmethod
    def __str__(self) -> str:
        """For messages, so without a password."""


def no_database(path: str) -> SqlnbError:
    return SqlnbError(
        f"There is no database at {path!r}.",
        "Name yours with --db or $SQLNB_DB, or make one with `sqlnb train --file`.",
    )
