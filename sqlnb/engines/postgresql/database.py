"""PostgreSQL."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from typing import Any, ClassVar

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import ColumnType, CompoundType, Family, Name
from sqlnb.core.values import Chunk, with_times
from sqlnb.engines.alchemy import CHUNK_ROWS, AlchemyDatabase
from sqlnb.engines.postgresql import replication
from sqlnb.engines.postgresql.dialect import DIALECT, ascii_dialect
from sqlnb.engines.postgresql.errors import OtherColumns, refusal
from sqlnb.engines.postgresql.types import PLAIN, result_type
from sqlnb.engines.publishing import Publication
from sqlnb.engines.session import LOCK_WAIT, PREDICTION_MARK, DbObject, Stream, TableColumn, scratch_name

#: These last for our own statements only.
SETTINGS = {
    "lock_timeout": f"{LOCK_WAIT}s",
    # Compiling a wide statement takes far longer than it saves.
    "jit": "off",
    # Joins are written in the best order, and searching for another takes seconds.
    "join_collapse_limit": "1",
    "cursor_tuple_fraction": "1",
    # Values are stored as text, which must not depend on who is connected.
    "extra_float_digits": "3",
    "DateStyle": "ISO",
    "IntervalStyle": "postgres",
    "bytea_output": "hex",
}

#: By a built-in type's name, or else by its category in pg_type.
_FAMILIES = {
    **dict.fromkeys(("smallint", "integer", "bigint"), Family.INTEGER),
    **dict.fromkeys(("real", "double precision"), Family.FLOAT),
    **dict.fromkeys(("uuid", "S", "E"), Family.TEXT),
    **dict.fromkeys(("D", "T"), Family.TIME),
    "numeric": Family.DECIMAL,
    "B": Family.BOOLEAN,
}


class PostgreSQLDatabase(AlchemyDatabase):
    # A new table would look empty to every snapshot that was taken before it.
    prefers_refill = True
    alike_types = (r"text|character varying(\(\d+\))?", "smallint|integer|bigint")
    refusal = staticmethod(refusal)
    connect_args: ClassVar[dict[str, Any]] = {
        "client_encoding": "utf8",
        "connect_timeout": 10,
        "fallback_application_name": "sqlnb",
        "prepare_threshold": None,
    }

    def send(self, cursor: Any, sql: str) -> None:
        # A prepared statement would outlast the session, and fails once its table has other columns.
        cursor.execute(sql, **({"prepare": False} if self.connection.dialect.driver == "psycopg" else {}))

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        # pg8000 has no public way to tell.
        is_open = (
            self.driver.info.transaction_status
            if hasattr(self.driver, "info")
            else self.driver._in_transaction
        )
        if self.lent and self._is_callers(is_open, write):
            with self.savepoint():
                [before] = self.fetch(self.expand_own("settings", SETTINGS))
                self._settle()
                yield
                self.execute(self.expand_own("set_local", dict(zip(SETTINGS, before, strict=True))))
            return
        # A reader keeps one snapshot. A writer has to see what was committed while it waited for the lock.
        isolation = "READ COMMITTED" if write else "REPEATABLE READ"
        begin = [f"{'BEGIN' if self.driver.autocommit else 'SET TRANSACTION'} ISOLATION LEVEL {isolation}"]
        try:
            # A transaction that a hook began is carried on, since ending it would end its SET LOCAL ROLE too.
            with self.bracketed([] if is_open else begin, ["COMMIT"], ["ROLLBACK"]):
                self._settle()
                yield
                if write:
                    self.receipt = self.expand_own(
                        "receipt", *self.fetch(self.expand_own("transaction_id"))[0]
                    )
                    self.committing = True
        finally:
            with suppress(SqlnbError), self.translated():
                self.driver.rollback()  # Some drivers keep their own note of a transaction.

    def _settle(self) -> None:
        """Make our settings, and find out whether the database can fold the case of any letter."""
        [(*_, encoding, icu)] = self.fetch(
            self.expand_own("set_local", SETTINGS, self.expand_own("unicode_facts"))
        )
        self.dialect = (
            DIALECT if encoding == "UTF8" and icu and self.version >= (13,) else ascii_dialect(encoding)
        )

    def script_settings(self, *, reads_query: bool) -> Mapping[str, str | int]:
        names = [*SETTINGS, "TimeZone"]
        [values] = self.fetch(self.expand_own("settings", names))
        # "$user" would mean another schema to another caller.
        schemas = self.fetch(Sql("SELECT unnest(current_schemas(false))")) if reads_query else []
        path = ", ".join([*(self.dialect.name(schema) for (schema,) in schemas), "pg_temp"])
        return {**dict(zip(names, values, strict=True)), "search_path": path}

    def recoverable(self) -> AbstractContextManager[None]:
        return self.savepoint()

    def _is_callers(self, is_open: bool, write: bool) -> bool:
        if self.driver.autocommit or self.connection.in_transaction():
            return is_open or not self.driver.autocommit
        # SQLAlchemy knows of none, so its commit() would do nothing. One that has written nothing is a hook's.
        if is_open and write and self.fetch(Sql("SELECT txid_current_if_assigned()")) != [(None,)]:
            self.connection.begin()
            return True
        return is_open and not write

    def stream(self, sql: Sql) -> Stream:
        cursor = scratch_name()
        self.execute(Sql(f"DECLARE {cursor} NO SCROLL CURSOR FOR {sql}"))
        try:
            # This runs nothing yet.
            with self.cursor(f"FETCH 0 FROM {cursor}") as empty:
                columns = list(empty.description)
            others = sorted({column[1] for column in columns}.difference(PLAIN))
            arrays = (
                {row[0] for row in self.fetch(self.expand_own("types", others)) if row[2] == "A"}
                if others
                else ()
            )
            types = [result_type(column, column[1] in arrays) for column in columns]
            if others:
                casts = [None if c[1] in PLAIN else Sql("TEXT" + "[]" * (c[1] in arrays)) for c in columns]
                self.execute(Sql(f"CLOSE {cursor}"))
                self.execute(
                    Sql(f"DECLARE {cursor} NO SCROLL CURSOR FOR {self.expand('recast', sql, casts)}")
                )
            yield Chunk([], types)
            while rows := self.fetch(Sql(f"FETCH {CHUNK_ROWS} FROM {cursor}")):
                if "BLOB" in types:
                    rows = [tuple(bytes(x) if type(x) is memoryview else x for x in row) for row in rows]
                yield Chunk(with_times(rows, types), types)
        finally:
            with suppress(SqlnbError):
                self.execute(Sql(f"CLOSE {cursor}"))

    def describe(self, relation: Sql, table: Name | None = None) -> list[tuple[str, ColumnType]]:
        with self.cursor(f"SELECT * FROM {relation} AS src LIMIT 0") as cursor:
            columns = [(column[0], int(column[1])) for column in cursor.description or ()]
        oids = sorted({oid for _, oid in columns}) or [0]
        types = {oid: self._type(*facts) for oid, *facts in self.fetch(self.expand_own("types", oids))}
        if others := [oid for oid, kind in types.items() if kind.family in (Family.OTHER, Family.LIST)]:
            for oid, parts in self.fetch(self.expand_own("type_parts", others)):
                types[oid] = CompoundType(**vars(types[oid]), parts=tuple(sorted(parts)))
        return [(name, types[oid]) for name, oid in columns]

    def _type(self, native: str, category: str, schema: str, name: str, elements: str | None) -> ColumnType:
        family = _FAMILIES.get(native) or _FAMILIES.get(category, Family.OTHER)
        if category == "A" and elements in ("S", "E"):
            family = Family.LIST
        defined_as = () if schema == "pg_catalog" else (schema, name)
        return ColumnType(family, self.dialect.engine, native, defined_as=defined_as)

    def has_uncollated_values(self, view: Name) -> bool:
        return bool(self.fetch(self.expand_own("uncollated_value", view)))

    def qualify(self, name: Name) -> Name:
        [(database, schema)] = self.fetch(self.expand_own("qualifiers", name.schema))
        if schema is None or name.schema[:-1] not in ((), (database,)):
            what = f"schema {'.'.join(name.schema)!r}" if name.schema else "usable schema on the search path"
            raise SqlnbError(f"There is no {what}.", "Create it, or name another, as in schema.name.")
        return Name((schema,), name.name)

    def objects(self, schema: tuple[str, ...] | None, ending: str = "") -> list[DbObject]:
        if schema and len(schema) > 1:
            schema = self.qualify(Name(schema, "")).schema
        rows = self.fetch(self.expand_own("objects", schema))
        return [DbObject(Name((row[0],), row[1]), *row[2:]) for row in rows]

    def lock(self, table: Name) -> None:
        self.execute(self.expand_own("lock", self.dialect.table(table)))
        self.locked.append(table)

    @contextmanager
    def scratch(self, select: Sql, near: Name) -> Iterator[Sql]:
        """CREATE TABLE AS can use parallel workers, which INSERT cannot."""
        if self.fetch(self.expand_own("may_scratch"))[0][0]:
            with super().scratch(select, near) as table:
                self.execute(self.expand_own("analyze", table))
                yield table
        else:  # a standby, or a user without the TEMPORARY privilege
            types = self.describe(Sql(f"({select})"))
            columns = {name: Family.FLOAT if t.family is Family.DECIMAL else t.family for name, t in types}
            yield Sql(f"({self.dialect.rows(columns, self.fetch(select))})")

    def publish_statements(self, model: Publication) -> list[Sql]:
        table, state_select = self.dialect.table(model.table), model.state_select
        if model.live:
            model = replace(
                model,
                state_select=lambda t: self.expand_own("like_model_table", state_select(t), model.columns),
            )
        statements = super().publish_statements(model)
        # A change to a few values leaves the statistics true enough.
        return statements if model.changed else [*statements, self.expand_own("analyze", table)]

    def is_replicated(self, table: Name) -> bool:
        return bool(self.query("replication/subscribed", table=self.dialect.table(table)))

    def adding_columns(self, model: Publication, present: Collection[str]) -> list[Sql]:
        lacking = {name: family for name, family in model.columns.items() if name not in present}
        if not lacking:
            return []
        table = self.dialect.table(model.table)
        alter = self.expand_own("complete_model_table", table, lacking, keyed="sqlnb_row" in present)
        replication.check_new_format(self, model.table, alter)
        return [alter]

    def publish(self, model: Publication) -> None:
        views = {found.name: found for found in model.existing if found.name in model.views}
        # A live state's security_invoker is our own doing, and goes when the model is stored.
        was_live = model.replaced_views and not self.has_rows(model)
        with self.restoring_views([v for v in model.replaced_views if v in views or not was_live]):
            if self._in_place(self.publish_statements(model)):
                if not model.live and not self.among(model.table, model.existing):
                    replication.warn_of_new_table(self, model.table)
                return
            # The labels have another type, which a view's column cannot take on.
            retyped = [
                views[name]
                for name, select in model.views.items()
                if name in views
                and self.describe(self.dialect.table(name)) != self.describe(Sql(f"({select})"))
            ]
            with self._remade(retyped[::-1]):
                self.run(self.publish_statements(model))

    def view_statements(self, name: Name, select: Sql, mark: str, *, invoker: bool) -> list[Sql]:
        if invoker and self.version < (15,):
            raise SqlnbError(
                "Before PostgreSQL 15 a view has its owner's rights, so it would bypass the table's grants.",
                "Leave out --live and --view, or upgrade the server.",
            )
        # Readers lock a prediction view before the model's. A writer that did not could deadlock with them.
        locks = [Sql(lock) for (lock,) in self.query("rebuild/lock_readers", view=name, mark=PREDICTION_MARK)]
        return [*locks, *super().view_statements(name, select, mark, invoker=invoker)]

    def save_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        # Of two refills at once, neither would delete the other's rows.
        self.lock(name)
        super().save_prediction(name, select, view=view, replacing=replacing)
        if not view and not (replacing and replacing.kind == "TABLE"):
            replication.warn_of_new_table(self, name)

    def create_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        views = [name] if view and replacing and replacing.kind == "VIEW" else []
        with self.restoring_views(views):
            if not views or not self._in_place(
                self.view_statements(name, select, PREDICTION_MARK, invoker=True)
            ):
                with self._remade([replacing] if replacing else []):
                    super().create_prediction(name, select, view=view, replacing=None)

    def stage(self, name: Name, select: Sql) -> None:
        """Unlike an INSERT, this can use parallel workers. Nothing of it reaches a replica."""
        self.execute(self.expand_own("create_unlogged", self.dialect.table(name), select))

    def additions(self, found: DbObject) -> list[str]:
        # Subscribers would keep the rows of a table that was dropped and made anew.
        published = replication.publications(self, found.name) if found.kind == "TABLE" else []
        return super().additions(found) + [f"a place in publication {p.publication}" for p in published]

    def add_columns(self, table: Name, columns: Sequence[TableColumn]) -> None:
        replication.check_new_columns(self, table, [f"{column.name} {column.type}" for column in columns])
        super().add_columns(table, columns)

    def replace_rows(self, table: Name, insert: Sql) -> None:
        if replication.must_truncate(self, table):
            self.run([self.expand_own("truncate", self.dialect.table(table)), insert])
        else:
            super().replace_rows(table, insert)

    def _in_place(self, statements: Sequence[Sql]) -> bool:
        """Run statements that replace views. False, with nothing changed, if one has other columns now."""
        try:
            with self.savepoint():
                self.run(statements)
        except OtherColumns:
            return False
        return True

    @contextmanager
    def _remade(self, objects: Sequence[DbObject]) -> Iterator[None]:
        """Drop objects for the block to make anew, with the old owners and grants and no others."""
        inherited = {found.name: self.fetch(self.expand_own("inheritance", found.name)) for found in objects}
        with self.restoring(inherited):
            self.drop(objects)
            yield
            for found in objects:
                for (who,) in self.inspect("grantees", found.name):
                    self.execute(self.expand_own("revoke", self.dialect.table(found.name), Sql(who)))


DATABASE = PostgreSQLDatabase
