"""Changes models and predictions on Trino, in a catalog where CREATE OR REPLACE TABLE and INSERT are each one step."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, warn
from sqlnb.core.types import Name
from sqlnb.engines.errors import Denied
from sqlnb.engines.publishing import Publication
from sqlnb.engines.session import MODEL_MARK, PREDICTION_MARK, DbObject
from sqlnb.engines.trino.errors import UnstorableType
from sqlnb.engines.trino.session import TrinoStatements
from sqlnb.engines.trino.types import stored_type

#: The one that has been tested to replace a table whole, and to keep views with comments.
_CONNECTOR = "iceberg"
_SCRATCH_MARK = "sqlnb:scratch"


class TrinoDatabase(TrinoStatements):
    few_counts = 3_000
    alike_types = (r"varchar(\(\d+\))?",)

    def check_writable(self, table: Name) -> None:
        if len(table.schema) != 2 or not table.schema[1]:
            raise SqlnbError(
                f"There is no schema to keep {table.name!r} in.",
                "End the URL in /catalog/schema, or keep the model elsewhere with --store.",
            )
        if (connector := self.connector_of(table.schema)) != _CONNECTOR:
            raise Denied(
                f"Catalog {table.schema[0]!r} uses the connector {connector}, which cannot replace a table in one step.",
                "Name a place in an Iceberg catalog, as in --model lake.models.name, or keep the model elsewhere with "
                "--store and write predictions to a file with --output.",
            )
        if not re.fullmatch(r"[\w -]+", table.name):
            raise SqlnbError(
                f"A catalog may not keep the name {table.name!r} as it is.",
                "Choose one of letters, digits and _ with --model, --into or --view.",
            )

    def still_writes(self, lock: Name) -> bool:
        """Trino carries on with a statement for some minutes after its client has gone."""
        running = self.fetch(self.expand_own("statements_of", lock.name))
        for (query,) in running:
            with suppress(SqlnbError):
                self.fetch(self.expand_own("kill", query))
        return bool(running)

    @contextmanager
    def scratch(self, select: Sql, near: Name) -> Iterator[Sql]:
        """There are no temporary tables."""
        with self.spare_table(near) as name:
            table = self.dialect.table(name)
            self.send(self.expand("create_table", table, select, _SCRATCH_MARK))
            yield table

    def model_table_statements(self, model: Publication, spare: Name) -> tuple[list[Sql], list[Sql]]:
        rows, prepare = self.dialect.rows(model.columns, []), []
        if model.worked_out:
            rows = model.contents()
        elif model.inserts:
            # As one SELECT, the steps would have more stages than a statement may.
            table = self.dialect.table(spare)
            prepare = [self.expand("create_table", table, rows, _SCRATCH_MARK), *model.inserts(table)]
            rows = Sql(f"SELECT * FROM {table}")
        return prepare, [self.expand_own("replace_table", self.dialect.table(model.table), rows, MODEL_MARK)]

    def publish(self, model: Publication) -> None:
        super().publish(model)
        if model.erase:
            self._expire(model.table)

    def _expire(self, table: Name) -> None:
        """Iceberg keeps a replaced table's rows as a snapshot, which any reader of the table may ask for."""
        setting = self.dialect.name(table.schema[0], "expire_snapshots_min_retention")
        try:
            self.fetch(Sql(f"SET SESSION {setting} = '0s'"))
            try:
                self.execute(self.expand_own("expire", self.dialect.table(table)))
            finally:
                self.fetch(Sql(f"RESET SESSION {setting}"))
        except SqlnbError as error:
            warn(
                f"The forgotten counts stay in snapshots of {table.name!r} until those expire. {error.cause}"
            )

    def write_table(self, name: Name, select: Sql, replacing: DbObject | None) -> None:
        self.check_writable(name)
        table = self.dialect.table(name)
        properties, comments = self._added(name) if replacing else (Sql(""), [])

        def write(rows: Sql) -> None:
            if replacing:
                self.execute(self.expand_own("replace_table", table, rows, PREDICTION_MARK, properties))
            else:
                self.execute(self.expand("create_table", table, rows, PREDICTION_MARK))

        try:
            write(select)
        except UnstorableType:
            columns = self.declared(Sql(f"({select})"))
            write(self.expand_own("as_stored", select, [(c, Sql(stored_type(c.type))) for c in columns]))
        names = {column.name for column in self.columns(name)} if comments else set()
        self.run([self.expand_own("comment_column", table, *each) for each in comments if each[0] in names])

    def _added(self, name: Name) -> tuple[Sql, list[tuple[str, str]]]:
        """A table's properties, such as its partitioning, and its columns' comments."""
        [(definition,)] = self.fetch(Sql(f"SHOW CREATE TABLE {self.dialect.table(name)}"))
        described = self.fetch(Sql(f"DESCRIBE {self.dialect.table(name)}"))
        properties = definition.rpartition(f"\nCOMMENT '{PREDICTION_MARK}'\n")[2]
        return Sql(properties), [(column, comment) for column, *_, comment in described if comment]
