"""Changes models and predictions on Trino, in a catalog where CREATE OR REPLACE TABLE and INSERT are each one step."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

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


class TrinoDatabase(TrinoStatements):
    alike_types = (r"varchar(\(\d+\))?",)

    def __init__(self, connection: Any, connectors: dict[str, str]) -> None:
        """`connectors` has those of the catalogs that are known so far, and is kept between sessions."""
        super().__init__(connection)
        self._connectors = connectors

    def check_writable(self, table: Name) -> None:
        if len(table.schema) != 2 or not table.schema[1]:
            raise SqlnbError(
                f"There is no schema to keep {table.name!r} in.",
                "End the URL in /catalog/schema, or keep the model elsewhere with --store.",
            )
        if (catalog := table.schema[0]) not in self._connectors:
            self._connectors.update(self.fetch(self.expand_own("catalogs")))
        if (connector := self._connectors.get(catalog, _CONNECTOR)) != _CONNECTOR:
            raise Denied(
                f"Catalog {catalog!r} uses the connector {connector}, which cannot replace a table in one step.",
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
            self.execute(
                self.expand("create_table", table := self.dialect.table(name), select, "sqlnb:scratch")
            )
            yield table

    def model_table_statements(self, model: Publication, spare: Name) -> tuple[list[Sql], list[Sql]]:
        rows = self.dialect.rows(model.columns, []) if model.live else model.contents()
        return [], [self.expand_own("replace_table", self.dialect.table(model.table), rows, MODEL_MARK)]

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
