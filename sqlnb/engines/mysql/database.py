"""MySQL and MariaDB: their catalog, and putting objects in place though DDL cannot be rolled back.

Whatever replaces something is built under a spare name. One RENAME then swaps it all in, or nothing.
Grants and users' views go by name, so they carry over.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import ColumnType, Family, InstantType, Name
from sqlnb.engines.mysql import types as mysql_types
from sqlnb.engines.mysql.session import COMMIT, ROLLBACK, MySQLSession, name_digest
from sqlnb.engines.publishing import Publication
from sqlnb.engines.session import MODEL_MARK, PREDICTION_MARK, DbObject, TableColumn

_BEGIN = Sql("START TRANSACTION")
_GRANT = re.compile(r'GRANT (?P<privileges>.+?) ON [`"]?(?P<database>.+?)[`"]?\.[`"]?(?P<table>.+?)[`"]? TO ')


class _Part(NamedTuple):
    name: Name
    kind: str
    #: The statements that make it under a quoted name.
    build: Callable[[Sql], list[Sql]]


def _spare(name: Name, role: str) -> Name:
    """Always the same, so that the next run clears away what a killed one left."""
    return Name(name.schema, f"sqlnb_{role}_{name_digest(name)}")


def _covers(pattern: str, database: str) -> bool:
    """Whether a grant on `pattern`, which is * or as for LIKE, holds for a database."""
    wild = {"*": ".*", "%": ".*", "_": "."}
    return bool(
        re.fullmatch(re.sub(r"\\?.", lambda c: wild.get(c[0]) or re.escape(c[0][-1]), pattern), database)
    )


class MySQLDatabase(MySQLSession):
    # A new table would be missing from every snapshot that was taken before it.
    prefers_refill = True
    alike_types = (r"((var)?char|\w*text)\b.*", r"(tiny|small|medium|big)?int\b.*")

    def describe(self, relation: Sql, table: Name | None = None) -> list[tuple[str, ColumnType]]:
        with self.cursor(f"SELECT * FROM {relation} AS src LIMIT 0") as cursor:
            columns = list(cursor.description)
        numbers = [column[0] for column in columns if mysql_types.may_be_unsigned(column)]
        strings = [column[0] for column in columns if mysql_types.may_be_bytes(column)]
        with self.cursor(self.expand_own("probe", relation, numbers, strings)) as cursor:
            described, [(_, *probed)] = cursor.description[1:], cursor.fetchall()
        signed = dict(zip(numbers, zip(described, probed, strict=True), strict=False))
        charsets = dict(zip(strings, probed[len(numbers) :], strict=True))
        types = (mysql_types.family_and_native(c, signed.get(c[0]), charsets.get(c[0])) for c in columns)
        return [
            (column[0], self._type(family, native, mysql_types.is_instant(column)))
            for column, (family, native) in zip(columns, types, strict=True)
        ]

    def _type(self, family: Family, native: str, instant: bool) -> ColumnType:
        fields = family, self.dialect.engine, native
        return InstantType(*fields, zone=self.zone) if instant else ColumnType(*fields)

    def same_name(self, a: str, b: str) -> bool:
        return a == b or (bool(self.lowers_names) and a.lower() == b.lower())

    def qualify(self, name: Name) -> Name:
        if len(name.schema) > 1:
            raise SqlnbError(f"{str(name)!r} has too many parts.", "Write it as database.name.")
        if not name.schema and not self.database:
            return name
        parts = [part.lower() if self.lowers_names == 1 else part for part in (*name.schema, name.name)]
        return Name((parts[0] if name.schema else self.database,), parts[-1])

    def objects(self, schema: tuple[str, ...] | None, ending: str = "") -> list[DbObject]:
        if len(schema or ()) > 1 or (schema == () and not self.database):
            return []
        # "Anywhere" ends at the URL's database, lest a command without --model pick another one's model.
        database = schema[0] if schema else self.database
        rows = self.fetch(self.expand_own("objects", database, [MODEL_MARK, PREDICTION_MARK]))
        return [DbObject(Name((row[0],), row[1]), *row[2:]) for row in rows]

    def _readable(self, view: Name) -> bool:
        try:
            self.select([Sql("src.*")], self.dialect.table(view), limit=0)
        except SqlnbError:
            return False
        return True

    def publish(self, model: Publication) -> None:
        if model.views_current and model.inserts:
            self._replace_counts(model, model.inserts(self.dialect.table(model.table)))
            return
        with self._tidy([model.table, model.state, *model.views], model.existing):
            self.run(self.publish_statements(model))
        self.receipt = Sql("SELECT 1")

    def _replace_counts(self, model: Publication, inserts: Sequence[Sql]) -> None:
        """In a transaction that is left for the session to commit, so that it can tell whether it did."""
        table = self.dialect.table(model.table)
        self.run([_BEGIN, self.clearing(table, model.changed), inserts[0]])
        [(first,)] = self.fetch(Sql("SELECT LAST_INSERT_ID()"))
        self.run(inserts[1:])
        self.receipt = self.expand_own("receipt", table, first)

    def publish_statements(self, model: Publication) -> list[Sql]:
        def fill(table: Sql, *, clear: bool = False) -> list[Sql]:
            if not model.inserts:
                return []
            if model.keeps_rows:
                return list(model.inserts(table))
            cleared = [self.expand("clear", table)] if clear else []
            return [_BEGIN, *cleared, *model.inserts(table), COMMIT]

        def create(name: Sql) -> list[Sql]:
            empty = self.expand("create_model_table", name, model.columns, MODEL_MARK)
            return [empty, *fill(name), self.expand_own("analyze", name)]

        if model.views_current:
            return fill(self.dialect.table(model.table), clear=True)
        # All of a live model's views run as their reader: one that did not would lend its rights to the state.
        views = {model.state: model.state_select(model.table), **model.views}
        replaced = [] if model.live or not self.has_rows(model) else model.replaced_views
        invokers = (
            set(views)
            if model.live
            else {name for name in replaced if self.fetch(self.expand_own("is_invoker", name))}
        )
        parts = [
            _Part(model.table, "TABLE", create),
            *(
                self._view(name, select, MODEL_MARK, invoker=name in invokers)
                for name, select in views.items()
            ),
        ]
        old = {part.name: found for part in parts if (found := self.among(part.name, model.existing))}
        if len(old) == len(parts) and self._readable(model.state):
            # The new state is built on the old model table, which an earlier release may have made.
            present = [column.name for column in self.columns(model.table)]
            return self.adding_columns(model, present) + self._swap(parts, old)
        # A view can be built only on what can be read. Here there is no working model for readers to lose.
        return [statement for part in parts for statement in self._swap([part], old)]

    def _view(self, name: Name, select: Sql, mark: str, *, invoker: bool) -> _Part:
        return _Part(name, "VIEW", lambda view: [self.expand("create_view", view, select, mark, invoker)])

    def _swap(self, parts: Sequence[_Part], old: Mapping[Name, DbObject]) -> list[Sql]:
        """Build `parts` and put them in the place of `old`, which has all of their names or none."""
        table = self.dialect.table
        if parts[0].name not in old:
            return [statement for part in parts for statement in part.build(table(part.name))]
        builds = [statement for part in parts for statement in part.build(table(_spare(part.name, "new")))]
        arrivals = [(_spare(part.name, "new"), part.name) for part in parts]
        return builds + self._retire([old[part.name] for part in parts], arrivals)

    def _retire(self, objects: Sequence[DbObject], arrivals: Sequence[tuple[Name, Name]] = ()) -> list[Sql]:
        """Only the RENAME can meet a reader's lock, so either everything goes or nothing does."""
        table = self.dialect.table
        moves = [*((found.name, _spare(found.name, "old")) for found in objects), *arrivals]
        return [
            self.expand_own("rename", [(table(source), table(target)) for source, target in moves]),
            *(self.dropping(_spare(found.name, "old"), found.kind) for found in objects),
        ]

    @contextmanager
    def _tidy(self, names: Sequence[Name], existing: Sequence[DbObject]) -> Iterator[None]:
        """Clear away the spares of `names` first. If the block fails, clear away all that it added."""
        spares = {_spare(name, role) for name in names for role in ("new", "old")}
        added = {name for name in names if not self.among(name, existing)}

        def clear(unwanted: set[Name]) -> None:
            for found in self.objects(names[0].schema):
                if found.name in unwanted and found.mark in (MODEL_MARK, PREDICTION_MARK):
                    self.execute(self.dropping(found.name, found.kind))

        clear(spares)
        try:
            yield
        except BaseException:
            with suppress(SqlnbError):
                self.execute(ROLLBACK)
                clear(spares | added)
            raise

    def drop(self, objects: Sequence[DbObject]) -> None:
        if objects:
            with self._tidy([found.name for found in objects], objects):
                self.run(self._retire(objects))

    def save_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        self.lock(name)
        with self._dates_as_they_are():
            super().save_prediction(name, select, view=view, replacing=replacing)
        self.receipt = Sql("SELECT 1")

    def additions(self, found: DbObject) -> list[str]:
        # MariaDB lists a table's triggers to all who may write to it.
        unseen = (
            found.kind == "TABLE" and self.dialect.engine == "mysql" and not self._may("TRIGGER", found.name)
        )
        return super().additions(found) + ["perhaps triggers, which this user may not see"] * unseen

    def grants(self, name: Name) -> list[str]:
        unseen = not self._may("SELECT", Name(("mysql",), "*"))
        return super().grants(name) + ["perhaps grants, which this user may not see"] * unseen

    def _may(self, privilege: str, table: Name) -> bool:
        """Only SHOW GRANTS tells what the user's roles give."""
        grants = (_GRANT.match(line) for (line,) in self.fetch(Sql("SHOW GRANTS")))
        return any(
            {privilege, "ALL PRIVILEGES"} & {*grant["privileges"].split(", ")}
            and _covers(grant["database"], table.schema[0])
            and grant["table"] in ("*", table.name)
            for grant in filter(None, grants)
        )

    def append_prediction(self, table: Name, select: Sql) -> None:
        with self._modes("STRICT_ALL_TABLES"):
            super().append_prediction(table, select)
        self.receipt = Sql("SELECT 1")

    def _dates_as_they_are(self) -> AbstractContextManager[None]:
        """Dates are copied unchanged, a zero one too, and so are their columns' defaults."""
        return self._modes("ALLOW_INVALID_DATES", without={"NO_ZERO_DATE", "NO_ZERO_IN_DATE", "TRADITIONAL"})

    def _modes(self, also: str, without: Collection[str] = ()) -> AbstractContextManager[None]:
        [(modes,)] = self.fetch(Sql("SELECT @@SESSION.sql_mode"))
        return self.settings(
            {"sql_mode": ",".join([also, *(m for m in modes.split(",") if m and m not in without)])}
        )

    @contextmanager
    def staged(self, select: Sql, near: Name) -> Iterator[Name]:
        owner = _spare(near, "rows")
        rows = _spare(owner, "new")
        with self._tidy([owner], []), self._dates_as_they_are():
            self.stage(rows, select)
            yield rows
        self.execute(self.dropping(rows))

    def widening(self, table: Name, old: TableColumn, new: TableColumn) -> Sql:
        """CREATE ... SELECT sizes a column for the values at hand, and an index may need it smaller than that."""
        has, needs = (re.match(r"varchar\((\d+)\)", column.type) for column in (old, new))
        if has and needs and int(has[1]) < int(needs[1]):
            return self.expand_own(
                "widen", self.dialect.table(table), old._replace(type=old.type.replace(has[0], needs[0]))
            )
        return super().widening(table, old, new)

    def replace_rows(self, table: Name, insert: Sql) -> None:
        with self._modes("STRICT_ALL_TABLES"):
            self.run([_BEGIN, self.expand("clear", self.dialect.table(table)), insert, COMMIT])

    def create_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        if view:
            part = self._view(name, select, PREDICTION_MARK, invoker=True)
        else:
            # At any stricter level, CREATE ... SELECT locks the rows that it reads.
            self.set({self.isolation_variable: "READ-COMMITTED"})
            part = _Part(
                name, "TABLE", lambda table: [self.expand("create_table", table, select, PREDICTION_MARK)]
            )
        # One CREATE leaves nothing behind if it fails, so whatever then has the name is another's.
        with self._tidy([name], [replacing or DbObject(name, part.kind, None)]):
            self.run([COMMIT, *self._swap([part], {name: replacing} if replacing else {})])


DATABASE = MySQLDatabase
