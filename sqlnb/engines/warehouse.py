"""Writing on an engine that has no transactions, but can replace all of a table's rows in one step.

That step switches readers from one revision of a model to the next. A view's comment has a fingerprint of its text
after the mark, so a writer can tell which views one that was killed has left to do.
"""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress

from sqlnb.core.chunks import fitted_in_turn
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.render import select_sql
from sqlnb.core.types import Family, Name
from sqlnb.engines.base import Database
from sqlnb.engines.connect import connect
from sqlnb.engines.errors import Denied
from sqlnb.engines.publishing import Publication
from sqlnb.engines.session import MODEL_MARK, PREDICTION_MARK, DbObject, Row, scratch_name
from sqlnb.engines.stepwise import StepwiseDatabase, views_in_turn

_BY_CHANCE = re.compile(r"\b(RAND\w*|(GENERATE)?UUID(V\d)?|SHUFFLE)\s*\(|\bTABLESAMPLE\b")


class Warehouse(StepwiseDatabase):
    #: Up to this many counts are smoothed in DuckDB, and sent back in one statement.
    few_counts = 0

    def __init__(self) -> None:
        super().__init__()
        #: By schema, each object with its whole comment. Each statement has a latency, so it is kept until a write.
        self._listed: dict[tuple[str, ...], list[DbObject]] = {}
        self._at_hand: dict[Sql, tuple[Database, Sql]] = {}
        self._until_closed = ExitStack()

    def close(self) -> None:
        # A DuckDB that was left to the garbage collector would crash a forked process that collected it.
        self._at_hand.clear()
        try:
            self._until_closed.close()
        finally:
            super().close()

    @abstractmethod
    def send(self, sql: Sql) -> None:
        """Run a statement that gives no rows."""

    @abstractmethod
    def listing(self, schema: tuple[str, ...]) -> list[DbObject]:
        """`objects` of a qualified schema, each with its whole comment as its mark."""

    @abstractmethod
    def check_writable(self, table: Name) -> None:
        """Refuse a place where a table cannot be replaced in one step."""

    @abstractmethod
    def model_table_statements(self, model: Publication, spare: Name) -> tuple[list[Sql], list[Sql]]:
        """Those that prepare a model's rows, in the table `spare` if they need one, and those that switch to them."""

    def execute(self, sql: Sql) -> None:
        self._listed.clear()
        self.send(sql)

    def _in_schema(self, schema: tuple[str, ...]) -> list[DbObject]:
        schema = self.qualify(Name(schema, "")).schema
        if schema not in self._listed:
            self._listed[schema] = self.listing(schema)
        return self._listed[schema]

    def objects(self, schema: tuple[str, ...] | None, ending: str = "") -> list[DbObject]:
        """Anywhere is taken to mean the current schema, as others may be many, and other people's."""
        listed = self._in_schema(schema or ())
        return [found._replace(mark=(found.mark or "").partition(" ")[0] or None) for found in listed]

    def lock_objects(self, schema: tuple[str, ...]) -> list[DbObject]:
        self._listed.clear()
        return self._in_schema(schema)

    def lock(self, table: Name) -> None:
        if table not in self.locks:
            self.check_writable(table)
        super().lock(table)

    def spare(self, near: Name) -> Name:
        """A new name for a table to work in, which the next writer drops if this one is killed."""
        schema = self.qualify(near).schema
        owner = next((table for table in self.locks if table.schema == schema), Name(schema, scratch_name()))
        self.lock(owner)
        return self.locks[owner].spare()

    @contextmanager
    def spare_table(self, near: Name) -> Iterator[Name]:
        """The name of a table that the block may make, and that is dropped after it."""
        name = self.spare(near)
        try:
            yield name
        finally:
            with suppress(SqlnbError):
                self.discard([DbObject(name, "TABLE", None)])

    @contextmanager
    def staged(self, select: Sql, near: Name) -> Iterator[Name]:
        with self.spare_table(near) as rows:
            self.stage(rows, select)
            yield rows

    @contextmanager
    def scratch_rows(self, columns: Mapping[str, Family], rows: Sequence[Row], near: Name) -> Iterator[Sql]:
        """They are sent in as many statements as the limit on length calls for."""
        dialect = self.dialect
        sizes = (len(dialect.values(columns, [row]).encode()) for row in rows)
        first, *others = [rows[some] for some in fitted_in_turn(sizes, dialect.max_statement * 3 // 4)] or [
            []
        ]
        with self.scratch(dialect.rows(columns, first), near) as table:
            self.run([self.expand("insert", table, dialect.rows(columns, some)) for some in others])
            yield table

    def rows_relation(self, columns: Mapping[str, Family], rows: Sequence[Row], near: Name) -> Sql:
        literal = super().rows_relation(columns, rows, near)
        if len(literal.encode()) < self.dialect.max_statement // 50:
            return literal
        return self._until_closed.enter_context(self.scratch_rows(columns, rows, near))

    def steady(self, query: Sql) -> Sql:
        """Each scan runs a query again, so one that draws its rows by chance is run into a table first."""
        words = re.sub("|".join([*self.dialect.quotations, "--[^\n]*"]), " ", query, flags=re.S).upper()
        if not (
            _BY_CHANCE.search(words)
            or (re.search(r"\bLIMIT\b", words) and not re.search(r"\bORDER\b", words))
        ):
            return query
        try:
            select = select_sql(self.dialect, [Sql("src.*")], query)
            return self._until_closed.enter_context(self.scratch(select, Name((), scratch_name())))
        except Denied as error:
            raise SqlnbError(
                f"The query may give other rows each time, and its rows cannot be set aside. {error.cause}",
                "Choose the rows by a hash of their key, or by ORDER BY that key before the LIMIT.",
            ) from None

    def at_hand(self, relation: Sql, columns: Mapping[str, Family], *, small: bool) -> tuple[Database, Sql]:
        """The statements that smooth counts mention them dozens of times, and each mention is planned and run."""
        if relation not in self._at_hand and (self.few_counts or not small):
            listed = [Sql(f"src.{name}") for name in columns]
            rows = self.select(listed, relation, limit=self.few_counts + 1 if small else None)
            # A value comes back with its normalised spelling, and some numbers.
            fits = len(rows) <= self.few_counts and len(repr(rows).encode()) < self.dialect.max_statement // 4
            if fits or not small:
                local = self._until_closed.enter_context(connect(":memory:").session(write=True))
                table = local.scratch_rows(columns, rows, Name((), scratch_name()))
                self._at_hand[relation] = local, self._until_closed.enter_context(table)
        return self._at_hand.setdefault(relation, (self, relation))

    def view_statements(self, name: Name, select: Sql, mark: str, *, invoker: bool) -> list[Sql]:
        return super().view_statements(name, select, _comment(mark, select), invoker=invoker)

    def publish_statements(self, model: Publication) -> list[Sql]:
        spare = model.table.suffixed("_new")
        prepare, switch = self._steps(model, spare)
        tidy = [self.dropping(spare, "TABLE IF EXISTS")] if prepare else []
        return [*tidy, *prepare, *switch, *tidy]

    def publish(self, model: Publication) -> None:
        self._at_hand.pop(self.dialect.table(model.state), None)
        lock = self.locks[model.table]
        prepare, switch = self._steps(model, spare := lock.spare())
        try:
            self.run(prepare)
            lock.check()
            self.run(switch)
        except BaseException:
            with suppress(SqlnbError):
                if not model.existing and lock.is_held():
                    self._undo(model)
            raise
        finally:
            with suppress(SqlnbError):
                self.discard([DbObject(spare, "TABLE", None)] if prepare else [])

    def _steps(self, model: Publication, spare: Name) -> tuple[list[Sql], list[Sql]]:
        """The statements that readers do not notice, and those that they do."""
        listed = self._in_schema(model.table.schema)
        present = {name: x for name in (model.state, *model.views) if (x := self.among(name, listed))}

        def has_text(name: Name, select: Sql) -> bool:
            return name in present and present[name].mark == _comment(MODEL_MARK, select)

        def making(views: Mapping[Name, Sql]) -> list[Sql]:
            made = (
                self.view_statements(name, select, MODEL_MARK, invoker=model.live and name == model.state)
                for name, select in views.items()
            )
            return [statement for statements in made for statement in statements]

        before, after = views_in_turn(model, present, has_text)
        select = model.state_select(model.table)
        state = [] if has_text(model.state, select) else making({model.state: select})
        prepare, table = self.model_table_statements(model, spare)
        # A live model's table is emptied only once the state has stopped reading it.
        switch = [*state, *table] if model.live else [*table, *state]
        return prepare, [*making(before), *switch, *making(after)]

    def _undo(self, model: Publication) -> None:
        """Drop what there is of a new model."""
        present, names = (
            self.objects(model.table.schema),
            [*reversed([*model.views]), model.state, model.table],
        )
        made = (self.among(name, present) for name in names)
        self.discard([found for found in made if found and found.mark == MODEL_MARK])

    def prediction_views(self, state: Name) -> list[tuple[Name, str]]:
        return [(name, text) for name, text in super().prediction_views(state) if self._is_prediction(name)]

    def _is_prediction(self, view: Name) -> bool:
        found = self.find(view)
        return bool(found and found.mark == PREDICTION_MARK)

    def create_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        if view and (not replacing or replacing.kind == "VIEW"):
            self.check_writable(name)
            self.run(self.view_statements(name, select, PREDICTION_MARK, invoker=True))
        elif replacing and view != (replacing.kind == "VIEW"):
            staged = DbObject(self.spare(name), "VIEW" if view else "TABLE", None)
            try:
                self.create_prediction(staged.name, select, view=view, replacing=None)
                self.swap(staged, replacing)
            finally:
                with suppress(SqlnbError):
                    self.discard([staged])
        else:
            self.write_table(name, select, replacing)

    @abstractmethod
    def write_table(self, name: Name, select: Sql, replacing: DbObject | None) -> None:
        """Make a table of predictions, or replace one, in one step."""


def _comment(mark: str, select: Sql) -> str:
    return f"{mark} {fingerprint(select)}" if mark == MODEL_MARK else mark
