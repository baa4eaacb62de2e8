"""SQLite."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, ClassVar

from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, warn
from sqlnb.core.types import ColumnType, Family, MixedType, Name, WrittenTimeType
from sqlnb.core.values import Chunk
from sqlnb.engines.alchemy import CHUNK_ROWS, AlchemyDatabase
from sqlnb.engines.publishing import Publication
from sqlnb.engines.session import LOCK_WAIT, PREDICTION_MARK, DbObject, Stream, scratch_name
from sqlnb.engines.sqlite.dialect import DIALECT
from sqlnb.engines.sqlite.errors import refusal
from sqlnb.engines.sqlite.functions import FUNCTIONS

#: What a declared type says, in the order that SQLite itself tries. For any other, the values decide.
_DECLARED = (
    ("INT(?!ERVAL)", Family.INTEGER),
    ("CHAR|CLOB|TEXT", Family.TEXT),
    ("REAL|FLOA|DOUB", Family.FLOAT),
    ("NUM$|^NUM|^DEC", Family.DECIMAL),
    ("BOOL", Family.BOOLEAN),
    ("DATE|TIME|INTERVAL", Family.TIME),
)

_RESULT_TYPES = {
    Family.INTEGER: "BIGINT",
    Family.BOOLEAN: "BIGINT",
    Family.FLOAT: "DOUBLE",
    Family.TEXT: "VARCHAR",
}

_MARKED = re.compile(r'CREATE \w+ "(?:[^"]|"")*" /\* (sqlnb:\w+) \*/')


def _strict(function: Callable[..., object]) -> Callable[..., object]:
    return lambda value, *rest: None if value is None else function(value, *rest)


class SQLiteDatabase(AlchemyDatabase):
    refusal = staticmethod(refusal)
    connect_args: ClassVar[dict[str, Any]] = {"timeout": LOCK_WAIT}
    alike_types = ("(?i).*(CHAR|CLOB|TEXT).*", "(?i).*INT.*")

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        # A function cannot be replaced while the caller is reading a result, nor be removed at all.
        if not self.connection.info.get("sqlnb"):
            for name, function in FUNCTIONS.items():
                with self.translated():
                    self.driver.create_function(name, -1, _strict(function), deterministic=True)
            self.connection.info["sqlnb"] = True
        autocommit = self.driver.isolation_level is None or getattr(self.driver, "autocommit", None) is True
        callers = self.lent and self.connection.in_transaction()
        if write and not self.lent and self.driver.in_transaction:
            # A hook's BEGIN would not wait for the lock when it came to write.
            self.execute(Sql("COMMIT"))
            if getattr(self.driver, "autocommit", None) is False:
                self.execute(Sql("BEGIN"))
        # Python's driver puts off the caller's BEGIN until the first INSERT, UPDATE or DELETE.
        if write and callers and not (autocommit or self.driver.in_transaction):
            self.execute(Sql("BEGIN IMMEDIATE"))
        begin = "BEGIN IMMEDIATE" if write else "BEGIN"
        self._erased = False
        with (
            self._zeroing() if write else nullcontext(),
            self.savepoint()
            if self.driver.in_transaction
            else self.bracketed([begin], ["COMMIT"], ["ROLLBACK"]),
        ):
            yield
        if write and self.driver.in_transaction and not (autocommit or callers):
            # From Python 3.12 a driver may always have a transaction open. It is not the caller's.
            with self.translated():
                self.driver.commit()
        if self._erased and not self.driver.in_transaction:
            self._empty_log()

    @contextmanager
    def _zeroing(self) -> Iterator[None]:
        """Every revision's counts are overwritten as they go, or a later `forget` would leave older copies."""
        pragmas = {"secure_delete": "ON", "journal_size_limit": "0"}
        [(secure,)], [(limit,)] = (self.fetch(Sql(f"PRAGMA main.{name}")) for name in pragmas)
        self.run([Sql(f"PRAGMA main.{name} = {value}") for name, value in pragmas.items()])
        try:
            yield
        finally:
            self.execute(Sql(f"PRAGMA main.secure_delete = {('OFF', 'ON', 'FAST')[secure]}"))
            self.execute(Sql(f"PRAGMA main.journal_size_limit = {int(limit)}"))

    def _empty_log(self) -> None:
        """In WAL mode the old pages stay in the file, and in the log, until a checkpoint."""
        checkpoint = Sql("PRAGMA main.wal_checkpoint(TRUNCATE)")
        with suppress(SqlnbError):  # The change itself is committed.
            if not self.fetch(checkpoint)[0][0]:
                return
        warn(f"A reader still uses the old counts, so they stay in the file. When it ends, run {checkpoint}.")

    def stream(self, sql: Sql) -> Stream:
        types: list[str | None] = []
        with suppress(SqlnbError):  # With query_only there can be no temporary view, and the values decide.
            declared = self._declared(Sql(f"({sql})")).values()
            types = [
                "BLOB" if kind == "BLOB" else _RESULT_TYPES.get(_declared_family(kind)) for kind in declared
            ]
        with self.cursor(sql) as cursor:
            yield Chunk([], types)
            while chunk := Chunk(cursor.fetchmany(CHUNK_ROWS), types):
                yield chunk

    def describe(self, relation: Sql, table: Name | None = None) -> list[tuple[str, ColumnType]]:
        declared = self._declared(relation, table)
        families = {name: _declared_family(kind) for name, kind in declared.items()}
        types = {name: _declared_type(families[name], kind) for name, kind in declared.items()}
        loose = [name for name, family in families.items() if family not in (Family.TEXT, Family.TIME)]
        for some in chunked(loose, 500):
            types |= self._held(relation, {name: types[name] for name in some})
        return list(types.items())

    def _held(self, relation: Sql, declared: dict[str, ColumnType]) -> dict[str, ColumnType]:
        """The types that the values call for, where those may not be the declared ones."""
        strict = {n: t.family for n, t in declared.items() if t.family not in (Family.ANY, Family.DECIMAL)}
        if strict and not self.fetch(self.expand_own("stray", relation, strict)):
            declared = {name: kind for name, kind in declared.items() if name not in strict}
        [held] = self.fetch(self.expand_own("held", relation, list(declared))) if declared else [()]
        return {
            name: _type(name, declared[name], *held[3 * i : 3 * i + 3]) for i, name in enumerate(declared)
        }

    def _declared(self, relation: Sql, table: Name | None = None) -> dict[str, str]:
        """Each column's declared type. Python's driver does not give those of a query, but a view does."""
        if table:
            return {column.name: column.type for column in self.columns(table)}
        view = Name(("temp",), scratch_name())
        select = Sql(f"SELECT * FROM {relation} AS src")
        self.execute(self.expand("create_view", self.dialect.table(view), select, "", False))
        try:
            return self._declared(relation, view)
        finally:
            with suppress(SqlnbError):
                self.execute(self.dropping(view, "VIEW"))

    def qualify(self, name: Name) -> Name:
        """A view that names its own schema would break the file for whoever opens it under another."""
        if [part.lower() for part in name.schema] not in ([], ["main"]):
            raise SqlnbError(
                f"sqlnb writes only to SQLite's main database, not to {'.'.join(name.schema)!r}.",
                "Leave the schema out, or give that file as --db or --store.",
            )
        return Name((), name.name)

    def objects(self, schema: tuple[str, ...] | None, ending: str = "") -> list[DbObject]:
        attached = [row[1] for row in self.fetch(Sql("PRAGMA database_list"))]
        wanted = [".".join(schema).lower()] if schema else ["main"] if schema is None else ["temp", "main"]
        return [
            DbObject(Name(() if database == "main" else (database,), name), kind, _mark(start))
            for database in sorted(
                (database for database in attached if database.lower() in wanted), key="temp".__ne__
            )
            for name, kind, start in self.fetch(self.expand_own("objects", database))
        ]

    def lock(self, table: Name) -> None:
        """Nothing to take: a session that writes has the whole database's lock."""

    def publish(self, model: Publication) -> None:
        super().publish(model)
        self._erased |= model.erase

    def view_statements(self, name: Name, select: Sql, mark: str, *, invoker: bool) -> list[Sql]:
        drop = self.dropping(name, "VIEW IF EXISTS")
        return [drop, *super().view_statements(name, select, mark, invoker=invoker)]

    def create_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        if view:
            super().create_prediction(name, select, view=True, replacing=replacing)
            return
        # CREATE TABLE AS would lose the mark and the declared types. Outside a STRICT table, ANY converts values.
        types = {
            column: "" if kind == "ANY" else kind
            for column, kind in self._declared(Sql(f"({select})")).items()
        }
        table = self.dialect.table(name)
        if replacing:
            self.drop([replacing])
            # A query that read the old table must fail now, and not go on to read the new and empty one.
            self.fetch(Sql(f"EXPLAIN QUERY PLAN {select}"))
        self.execute(self.expand_own("create_marked", table, types, PREDICTION_MARK))
        self.execute(self.expand("insert", table, select))


def _declared_type(family: Family, kind: str) -> ColumnType:
    if family is Family.TIME and kind.upper() != "DATE":
        return WrittenTimeType(family, DIALECT.engine, kind)
    # Whatever it is declared as, a float has 64 bits.
    return ColumnType(family, DIALECT.engine, "REAL" if family is Family.FLOAT else kind)


def _declared_family(kind: str) -> Family:
    return next((family for signs, family in _DECLARED if re.search(signs, kind.upper())), Family.ANY)


def _mark(definition: str | None) -> str | None:
    marked = _MARKED.match(definition or "")
    return marked and marked[1]


def _type(
    name: str, declared: ColumnType, numbers: bool, floats: bool, other: str | bytes | None
) -> ColumnType:
    family = _family(name, declared.family, numbers, floats, other)
    mixed = other and other.strip() and family not in (Family.TEXT, Family.OTHER)
    return (MixedType if mixed else ColumnType)(family, declared.engine, declared.native)


def _family(name: str, declared: Family, numbers: bool, floats: bool, other: str | bytes | None) -> Family:
    """A column's family, given what it was declared as and what it holds."""
    stray = other.strip() if other else None
    if stray and (declared is Family.ANY or not numbers):
        return Family.OTHER if isinstance(other, bytes) else Family.TEXT
    if stray:
        warn(
            f"Column {name!r} holds numbers, so values such as {other!r} count as missing. Or CAST it AS TEXT."
        )
    if declared is Family.ANY and not numbers:
        return Family.TEXT
    if declared is Family.BOOLEAN:
        return declared
    return Family.FLOAT if floats or declared is Family.FLOAT else Family.INTEGER


DATABASE = SQLiteDatabase
