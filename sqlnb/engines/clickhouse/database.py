"""Changes models and predictions on ClickHouse.

A failed INSERT leaves rows behind, so rows are first written to a spare table. One statement then moves its parts,
or the table itself, into place.
"""

from collections.abc import Sequence

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import Name
from sqlnb.engines.clickhouse.session import ClickHouseStatements
from sqlnb.engines.clickhouse.types import bare
from sqlnb.engines.publishing import Publication
from sqlnb.engines.session import MODEL_MARK, PREDICTION_MARK, DbObject, TableColumn

#: The engines of a database that can exchange two tables, and whose MergeTree tables all its users see alike.
#: `Overlay` is that of an embedded ClickHouse's `default`.
_WRITABLE = ("Atomic", "Overlay", "Shared")


class ClickHouseDatabase(ClickHouseStatements):
    def check_writable(self, table: Name) -> None:
        for (engine,) in self.fetch(self.expand_own("database_engine", table.schema[0])):
            if engine not in _WRITABLE:
                raise SqlnbError(
                    f"Database {table.schema[0]!r} has the engine {engine}, where a table cannot be replaced whole.",
                    "Write to an Atomic database, as in --model other.name, or keep the model elsewhere with --store.",
                )

    def model_table_statements(self, model: Publication, spare: Name) -> tuple[list[Sql], list[Sql]]:
        table, rows = self.dialect.table(model.table), self.dialect.table(spare)
        exists = self.among(model.table, model.existing)
        create = [] if exists else [self.expand("create_model_table", table, model.columns, MODEL_MARK)]
        if not model.inserts:
            return [], create or [self.expand("clear", table)]
        # A query that has read one table could go on to read the other, if the two were exchanged.
        switch = self.expand_own("move_rows", Sql("REPLACE"), table, rows)
        return [*create, self.expand_own("create_alike", rows, table), *model.inserts(rows)], [switch]

    def save_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        self.lock(name)
        super().save_prediction(name, select, view=view, replacing=replacing)

    def stage(self, name: Name, select: Sql) -> None:
        self.execute(self.expand("create_table", self.dialect.table(name), select, PREDICTION_MARK))

    def write_table(self, name: Name, select: Sql, replacing: DbObject | None) -> None:
        with self.staged(select, name) as rows:
            self._put(rows, name, replacing)

    def _put(self, rows: Name, name: Name, replacing: DbObject | None) -> None:
        if replacing:
            self.swap(DbObject(rows, "TABLE", None), replacing)
        else:
            self.execute(self.expand("rename_one", Sql("TABLE"), *map(self.dialect.table, (rows, name))))

    def swap(self, staged: DbObject, old: DbObject) -> None:
        self.execute(self.expand_own("exchange", *map(self.dialect.table, (staged.name, old.name))))
        self.discard([staged])

    def dropping(self, name: Name, kind: str = "TABLE") -> Sql:
        """DROP TABLE drops a view too, so it suits whatever an exchange has left under a name."""
        return super().dropping(name, kind.replace("VIEW", "TABLE"))

    def refill(self, name: Name, old: Sequence[TableColumn], rows: Name, new: Sequence[TableColumn]) -> None:
        """A table of the same definition is filled, and takes the old one's place."""
        with self.spare_table(name) as copy:
            self.execute(self.expand_own("create_alike", *map(self.dialect.table, (copy, name))))
            self.execute(self._copying(copy, old, rows, new))
            self._put(copy, name, DbObject(name, "TABLE", PREDICTION_MARK))

    def add_columns(self, table: Name, columns: Sequence[TableColumn]) -> None:
        """The rows that are there already get NULL, and not 0."""
        nullable = {"Float64": "Nullable(Float64)", "String": "Nullable(String)"}
        super().add_columns(table, [x._replace(type=nullable.get(x.type, x.type)) for x in columns])

    def widening(self, table: Name, old: TableColumn, new: TableColumn) -> Sql:
        """An INSERT would turn a NULL into 0 or '' for a column that cannot hold it."""
        if bare(old.type) != bare(new.type):
            return super().widening(table, old, new)
        if "Nullable(" in old.type or "Nullable(" not in new.type:
            return Sql("")
        return self.expand_own("retype", self.dialect.table(table), old.name, Sql(new.type))

    def append_prediction(self, table: Name, select: Sql) -> None:
        target = self.dialect.table(table)
        with self.staged(select, table) as rows, self.spare_table(table) as copy:
            new = self.columns(rows)
            self.adapt(table, self.columns(table), new)
            alike, names = self.dialect.table(copy), [column.name for column in new]
            self.execute(self.expand_own("create_alike", alike, target))
            self.execute(self.expand("copy", alike, names, self.dialect.table(rows)))
            self.locks[table].check()
            self.execute(self.expand_own("move_rows", Sql("ATTACH"), target, alike))
