"""Keeps predictions as a table or view, and keeps what users have added to the one that it replaces."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.types import Name
from sqlnb.engines.session import PREDICTION_MARK, DbObject, TableColumn, scratch_name
from sqlnb.engines.writing import Writer


class PredictionWriter(Writer):
    #: A table is refilled rather than made anew wherever its columns allow, even if nothing was added to it.
    prefers_refill = False
    #: Patterns of types among which an INSERT converts a value exactly, or fails.
    alike_types: Sequence[str] = ()

    def prediction_views(self, state: Name) -> list[tuple[Name, str]]:
        """The views that predict made and that may read a model's state, with their definitions."""
        rows = self.query("rebuild/views", state=state, mark=PREDICTION_MARK)
        return sorted((self.qualify(Name(tuple(schema), name)), text) for *schema, name, text in rows)

    def save_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        """Keep a query as a table or view, in one step for readers. What users added to the old one stays."""
        added = self.additions(replacing) if replacing else []
        if replacing and view != (replacing.kind == "VIEW"):
            # A view has its reader's rights and a table has none, so a grant on one means more on the other.
            if added := added + self.grants(replacing.name):
                raise SqlnbError(
                    f"{name.name!r} is a {replacing.kind.lower()}, and has {listing(added, 3)}.",
                    "To put another kind of object in its place, drop it first.",
                )
        elif replacing and not view and (added or self.prefers_refill):
            with self.staged(select, name) as rows:
                old, new = self.columns(replacing.name), self.columns(rows)
                if added or old == new[: len(old)]:
                    self.refill(replacing.name, old, rows, new)
                else:
                    everything = Sql(f"SELECT * FROM {self.dialect.table(rows)}")
                    self.create_prediction(name, everything, view=False, replacing=replacing)
            return
        self.create_prediction(name, select, view=view, replacing=replacing)

    def additions(self, found: DbObject) -> list[str]:
        """What users added to a table or view, in words."""
        columns = _users_columns(self.columns(found.name)) if found.kind == "TABLE" else []
        added = [what for (what,) in self.inspect("additions", found.name)]
        return list(dict.fromkeys(added + [f"column {name}" for name in columns]))

    def grants(self, name: Name) -> list[str]:
        return [f"a grant to {who}" for (who,) in self.inspect("grantees", name)]

    def create_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        target = self.dialect.table(name)
        in_place = [replacing.name] if replacing and view and replacing.kind == "VIEW" else []
        if replacing and not in_place:
            self.drop([replacing])
        if view:
            with self.restoring_views(in_place):
                self.run(self.view_statements(name, select, PREDICTION_MARK, invoker=True))
        else:
            create = self.expand("create_table", target, select, PREDICTION_MARK)
            self.run([create, self.expand("mark", Sql("TABLE"), target, PREDICTION_MARK)])

    @contextmanager
    def staged(self, select: Sql, near: Name) -> Iterator[Name]:
        """A query's rows in a table beside `near`, for the length of the block."""
        rows = Name(near.schema, scratch_name())
        self.stage(rows, select)
        drop = self.dropping(rows)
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

    def refill(self, name: Name, old: Sequence[TableColumn], rows: Name, new: Sequence[TableColumn]) -> None:
        """Replace a table's rows."""
        if obstacles := [what for (what,) in self.inspect("obstacles", name)]:
            raise SqlnbError(
                f"The rows of {name.name!r} cannot be replaced, since {obstacles[0]}.",
                "Change that, or choose another name.",
            )
        self.replace_rows(name, self._copying(name, old, rows, new))

    def append_prediction(self, table: Name, select: Sql) -> None:
        """Add a query's rows to a table, all or none. The query may read that table."""
        with self.indivisible(), self.staged(select, table) as rows:
            self.execute(self._copying(table, self.columns(table), rows, self.columns(rows)))

    def _copying(self, name: Name, old: Sequence[TableColumn], rows: Name, new: Sequence[TableColumn]) -> Sql:
        """The INSERT of `rows` into a table, which is first adapted to them."""
        self.adapt(name, old, new)
        table, names = self.dialect.table(name), [column.name for column in new]
        return self.expand("copy", table, names, self.dialect.table(rows))

    def adapt(self, name: Name, old: Sequence[TableColumn], new: Sequence[TableColumn]) -> None:
        """Give a table the `new` columns that it lacks, and widen those that could not take their values."""
        lacking, changes = [], []
        for column in new:
            present = next((other for other in old if self.same_name(other.name, column.name)), None)
            if present is None:
                lacking.append(column)
            elif present.type != column.type:
                changes.append(self.widening(name, present, column))
        if lacking:
            self.add_columns(name, lacking)
        self.run(changes)

    def add_columns(self, table: Name, columns: Sequence[TableColumn]) -> None:
        quoted = self.dialect.table(table)
        self.run([self.expand("add_declared", quoted, column.name, Sql(column.type)) for column in columns])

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


def _users_columns(columns: Sequence[TableColumn]) -> list[str]:
    """Those that were added to a table of predictions or explanations. A result has its own columns last."""
    for i, (first, second) in reversed(list(enumerate(pairwise(columns)))):
        for start, end in (("prediction", "probability"), ("value", "contribution")):
            prefix = first.name.removesuffix(start)
            if (first.name, second.name) == (prefix + start, prefix + end):
                ranked = re.escape(prefix) + r"(prediction|probability|reason)_\d+"
                return [
                    column.name
                    for column in columns[i + 2 :]
                    if not re.fullmatch(ranked, column.name)
                    and not (
                        column.name.startswith((prefix + "p_", prefix + "score_")) and _is_double(column)
                    )
                ]
    # `fill` adds only this one.
    names = [column.name for column in columns]
    return names[names.index("probability") + 1 :] if "probability" in names else []


def _is_double(column: TableColumn) -> bool:
    """SQLite declares no type for what a query works out."""
    return not column.type or bool(re.match(r"double|real|(nullable\()?float64", column.type.lower()))
