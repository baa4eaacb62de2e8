"""SQLite."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from secrets import token_hex
from typing import Any, ClassVar

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, engine_failure, warn
from sqlnb.core.tokens import grams, tokenise
from sqlnb.core.types import ColumnType, Family, MixedType, Name
from sqlnb.engines.alchemy import AlchemyDatabase
from sqlnb.engines.base import LOCK_WAIT, PREDICTION_MARK, DbObject, Publication

#: Words of SQLite's message, what they mean, and the remedy.
_KNOWN = (
    (
        ("is locked",),
        "Another connection holds the database's lock.",
        "Try again when its transaction has ended.",
    ),
    (
        ("readonly database", "unable to open"),
        "The database is read-only, or may not be opened.",
        "Get write access to it and its folder, or keep the model elsewhere with --store.",
    ),
    (
        ("not a database", "is malformed"),
        "That file is not a sound database.",
        "Give a data file with --file.",
    ),
    (("disk is full", "disk I/O error"), "The disk is full or failing.", "Free some space and try again."),
    (("already exists", "already an index"), "A name that sqlnb needs is taken.", "Choose another name."),
    (
        ("too many columns",),
        "That is more columns than SQLite allows.",
        "Use fewer features, classes or --keep.",
    ),
    (
        ("no such function: LN", "no such function: CEIL", "no such function: EXP"),
        "This SQLite was built without its mathematical functions.",
        "Use a Python whose SQLite has them.",
    ),
)

#: What a declared type says, in the order that SQLite itself tries. For any other, the values decide.
_DECLARED = (
    ("INT(?!ERVAL)", Family.INTEGER),
    ("CHAR|CLOB|TEXT", Family.TEXT),
    ("REAL|FLOA|DOUB", Family.FLOAT),
    ("NUM$|^NUM|^DEC", Family.DECIMAL),
    ("BOOL", Family.BOOLEAN),
    ("DATE|TIME|INTERVAL", Family.TIME),
)

_MARKED = re.compile(r'CREATE \w+ "(?:[^"]|"")*" /\* (sqlnb:\w+) \*/')

_FUNCTIONS: Mapping[str, Callable[..., str]] = {
    # Tokens hold nothing that JSON would escape.
    "sqlnb_tokens": lambda text: '["' + '","'.join(tokens) + '"]' if (tokens := tokenise(text)) else "[]",
    "sqlnb_grams": lambda tokens, longest: json.dumps(grams(json.loads(tokens), longest), ensure_ascii=False),
    "sqlnb_md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
}


def _strict(function: Callable[..., str]) -> Callable[..., str | None]:
    return lambda value, *rest: None if value is None else function(value, *rest)


class SQLiteDatabase(AlchemyDatabase):
    connect_args: ClassVar[dict[str, Any]] = {"timeout": LOCK_WAIT}

    @classmethod
    def refusal(cls, error: Exception) -> SqlnbError:
        said = str(error)
        if said == "interrupted":
            raise KeyboardInterrupt from error
        if "JSON path" in said:
            return engine_failure("SQLite", said.replace("''", "'"))
        for signs, cause, remedy in _KNOWN:
            if any(words in said for words in signs):
                return SqlnbError(f"{cause} ({said[:400]})", remedy)
        return engine_failure("SQLite", said)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        # A function cannot be replaced while the caller is reading a result, nor be removed at all.
        if not self.connection.info.get("sqlnb"):
            for name, function in _FUNCTIONS.items():
                with self.translated():
                    self.driver.create_function(name, -1, _strict(function), deterministic=True)
            self.connection.info["sqlnb"] = True
        autocommit = self.driver.isolation_level is None or getattr(self.driver, "autocommit", None) is True
        # Python's driver puts off the caller's BEGIN until the first INSERT, UPDATE or DELETE.
        if write and self.connection.in_transaction() and not (autocommit or self.driver.in_transaction):
            self.execute(Sql("BEGIN IMMEDIATE"))
        begin = "BEGIN IMMEDIATE" if write else "BEGIN"
        with (
            self.savepoint()
            if self.driver.in_transaction
            else self.bracketed([begin], ["COMMIT"], ["ROLLBACK"])
        ):
            yield
        if write and self.driver.in_transaction and not (autocommit or self.connection.in_transaction()):
            # From Python 3.12 a driver may always have a transaction open. It is not the caller's.
            with self.translated():
                self.driver.commit()

    def describe(self, relation: Sql, table: Name | None = None) -> list[tuple[str, ColumnType]]:
        declared = self._declared(relation, table)
        families = {
            name: next((family for signs, family in _DECLARED if re.search(signs, kind.upper())), Family.ANY)
            for name, kind in declared.items()
        }
        types = {
            name: ColumnType(families[name], self.dialect.engine, kind) for name, kind in declared.items()
        }
        loose = [name for name, family in families.items() if family not in (Family.TEXT, Family.TIME)]
        for first in range(0, len(loose), 500):
            types |= self._held(relation, {name: types[name] for name in loose[first : first + 500]})
        return list(types.items())

    def _held(self, relation: Sql, declared: dict[str, ColumnType]) -> dict[str, ColumnType]:
        """The types that the values call for, where those may not be the declared ones."""
        strict = {n: t.family for n, t in declared.items() if t.family not in (Family.ANY, Family.DECIMAL)}
        if strict and not self.fetch(self.spell("stray", relation, strict)):
            declared = {name: kind for name, kind in declared.items() if name not in strict}
        [held] = self.fetch(self.spell("held", relation, list(declared))) if declared else [()]
        return {
            name: _type(name, declared[name], *held[3 * i : 3 * i + 3]) for i, name in enumerate(declared)
        }

    def _declared(self, relation: Sql, table: Name | None = None) -> dict[str, str]:
        """Each column's declared type. Python's driver does not give those of a query, but a view does."""
        if table:
            return dict(self.fetch(self.spell("declared", table)))
        view = Name(("temp",), f"sqlnb_{token_hex(8)}")
        select = Sql(f"SELECT * FROM {relation} AS src")
        self.execute(self.spell("create_view", self.dialect.table(view), select, "", False))
        try:
            return self._declared(relation, view)
        finally:
            with suppress(SqlnbError):
                self.drop([DbObject(view, "VIEW", None)])

    def keys(self, table: Name) -> set[str]:
        return {name for (name,) in self.fetch(self.spell("keys", table))}

    def qualify(self, name: Name) -> Name:
        """A view that names its own schema would break the file for whoever opens it under another."""
        if [part.lower() for part in name.schema] not in ([], ["main"]):
            raise SqlnbError(
                f"sqlnb writes only to SQLite's main database, not to {'.'.join(name.schema)!r}.",
                "Leave the schema out, or give that file as --db or --store.",
            )
        return Name((), name.name)

    def objects(self, schema: tuple[str, ...] | None) -> list[DbObject]:
        attached = [row[1] for row in self.fetch(Sql("PRAGMA database_list"))]
        wanted = [".".join(schema).lower()] if schema else ["main"] if schema is None else ["temp", "main"]
        return [
            DbObject(Name(() if place == "main" else (place,), name), kind, _mark(start))
            for place in sorted((place for place in attached if place.lower() in wanted), key="temp".__ne__)
            for name, kind, start in self.fetch(self.spell("objects", place))
        ]

    def lock(self, store: Name) -> None:
        """Nothing to take: a session that writes has the whole database's lock."""

    def publish(self, model: Publication) -> None:
        # Deleted rows otherwise stay readable in the file's free pages.
        [(before,)] = self.fetch(Sql("PRAGMA main.secure_delete"))
        self.execute(Sql(f"PRAGMA main.secure_delete = {'ON' if model.erase or before else 'OFF'}"))
        try:
            super().publish(model)
        finally:
            self.execute(Sql(f"PRAGMA main.secure_delete = {('OFF', 'ON', 'FAST')[before]}"))

    def view_statements(self, name: Name, select: Sql, mark: str, *, invoker: bool) -> list[Sql]:
        drop = self.spell("drop", Sql("VIEW IF EXISTS"), self.dialect.table(name))
        return [drop, *super().view_statements(name, select, mark, invoker=invoker)]

    def save_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        if view:
            super().save_prediction(name, select, view=True, replacing=replacing)
            return
        # CREATE TABLE AS would lose the mark and the declared types. Outside a STRICT table, ANY converts values.
        types = {
            column: "" if kind == "ANY" else kind
            for column, kind in self._declared(Sql(f"({select})")).items()
        }
        table = self.dialect.table(name)
        self.drop([replacing] if replacing else [])
        self.run(
            [self.spell("create_marked", table, types, PREDICTION_MARK), self.spell("insert", table, select)]
        )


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
