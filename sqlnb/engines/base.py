"""What sqlnb needs from a database: to run statements, describe tables and publish a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.render import spell
from sqlnb.core.types import ColumnType, Family, Name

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


@dataclass(frozen=True)
class Publication:
    """A model, ready to take the place of whatever model has its name."""

    store: Name
    columns: Mapping[str, Family]
    #: A SELECT of the rows for the store. It may read the store itself. A live model has none.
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

    @property
    def live(self) -> bool:
        return self.contents is None


class Database(ABC):
    """One open connection, inside one transaction. Every failure comes out as a SqlnbError."""

    dialect: Dialect

    @abstractmethod
    def execute(self, sql: Sql) -> None: ...

    @abstractmethod
    def fetch(self, sql: Sql) -> list[Row]:
        """All rows of a query whose result is small."""

    @abstractmethod
    def stream(self, sql: Sql) -> Iterator[Sequence[Row]]:
        """A query's rows in batches, in bounded memory."""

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
    def objects(self, schema: tuple[str, ...] | None) -> list[DbObject]:
        """Tables and views with qualified names: in a schema, on the search path (`()`), or anywhere (None).

        On the search path, those that hide others of the same name come first.
        """

    @abstractmethod
    def lock(self, store: Name) -> None:
        """Keep other writers off this model until the session ends. Later reads see their finished work."""

    def macro(self, name: Name, *, expected: bool) -> DbObject | None:
        """The table macro of this name. `expected` says that its model exists."""
        return None

    def encodes(self, table: DbObject) -> bool:
        """Whether the table's strings are likely to be kept in dictionaries that a scan passes on."""
        return False

    def arrow(self, sql: Sql, names: Sequence[str]) -> Any:
        """A query's rows as an Arrow table."""
        import pyarrow

        rows = [row for batch in self.stream(sql) for row in batch]
        return pyarrow.table([[row[i] for row in rows] for i in range(len(names))], names=list(names))

    def spell(self, macro: str, /, *args: object, **keywords: object) -> Sql:
        return spell(self.dialect, macro, *args, **keywords)

    def same_name(self, a: str, b: str) -> bool:
        return a == b or (not self.dialect.case_sensitive_names and a.lower() == b.lower())

    def run(self, statements: Sequence[Sql]) -> None:
        """Execute in order. A spelling that an engine has no use for is empty, and is passed over."""
        for statement in filter(None, statements):
            self.execute(statement)

    @contextmanager
    def scratch(self, select: Sql, near: Name) -> Iterator[Sql]:
        """Run a query of counts once, and hold its result in a relation that others cannot see.

        `near` is the store of the model concerned, for an engine without temporary tables.
        """
        table = self.dialect.name(f"sqlnb_{token_hex(8)}")
        self.execute(self.spell("create_scratch", table, select))
        try:
            yield table
        finally:
            # After a failed statement the transaction is lost, and the table with it.
            with suppress(SqlnbError):
                self.execute(self.spell("drop", Sql("TABLE"), table))

    def scratch_rows(
        self, columns: Mapping[str, Family], rows: Sequence[Row], near: Name
    ) -> AbstractContextManager[Sql]:
        """Like `scratch`, for counts that come from elsewhere."""
        return self.scratch(self.dialect.rows(columns, rows), near)

    def publish_statements(self, model: Publication) -> list[Sql]:
        """The statements that put a model in place. Readers see none of it until the commit."""
        store = self.dialect.table(model.store)
        statements = []
        if any(self.same_name(found.name.name, model.store.name) for found in model.existing):
            statements.append(self.spell("clear", store))
            present = model.columns if model.views_current else dict(self.describe(store, model.store))
            missing = {name: family for name, family in model.columns.items() if name not in present}
            statements += [self.spell("add_column", store, *column) for column in missing.items()]
        else:
            statements.append(self.spell("create_store", store, model.columns, MODEL_MARK))
            statements.append(self.spell("mark", Sql("TABLE"), store, MODEL_MARK))
        if model.contents is not None:
            statements.append(self.spell("insert", store, model.contents))
        if not model.views_current:
            statements.append(self.spell("index_store", store, model.store.name + "_index"))
            for name, select in {model.state: model.state_select(model.store), **model.views}.items():
                statements += self.view_statements(name, select, MODEL_MARK, invoker=model.live)
        return statements + (self.macro_statements(*model.macro, model.existing) if model.macro else [])

    def macro_statements(self, name: Name, select: Sql, existing: Sequence[DbObject]) -> list[Sql]:
        macro, kind = self.dialect.table(name), Sql("MACRO TABLE")
        replace = any(found.kind == kind for found in existing)
        return [
            self.spell("create_macro", macro, select, replace),
            self.spell("mark", kind, macro, MODEL_MARK),
        ]

    def publish(self, model: Publication) -> None:
        self.run(self.publish_statements(model))

    def view_statements(self, name: Name, select: Sql, mark: str, *, invoker: bool) -> list[Sql]:
        """Create or replace a view. With `invoker` it runs with its reader's rights."""
        view = self.dialect.table(name)
        return [
            self.spell("create_view", view, select, mark, invoker),
            self.spell("mark", Sql("VIEW"), view, mark),
        ]

    def drop(self, objects: Sequence[DbObject]) -> None:
        """Drop a model's objects, given with its store last."""
        self.run([self.spell("drop", Sql(found.kind), self.dialect.table(found.name)) for found in objects])

    def save_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        """Keep a query as a table or view, in one step for readers."""
        target = self.dialect.table(name)
        if replacing and not (view and replacing.kind == "VIEW"):
            self.drop([replacing])
        if view:
            self.run(self.view_statements(name, select, PREDICTION_MARK, invoker=True))
        else:
            create = self.spell("create_table", target, select, PREDICTION_MARK)
            self.run([create, self.spell("mark", Sql("TABLE"), target, PREDICTION_MARK)])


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
