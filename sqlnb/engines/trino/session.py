"""Runs statements through the `trino` package's connection, and reads the catalog."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import ColumnType, Name
from sqlnb.core.values import Chunk
from sqlnb.engines.errors import MissingSchema, too_long
from sqlnb.engines.session import DbObject, Row, Stream, TableColumn
from sqlnb.engines.trino.dialect import DIALECT
from sqlnb.engines.trino.errors import translated
from sqlnb.engines.trino.types import column_type, result_type
from sqlnb.engines.warehouse import Warehouse

_CHUNK_ROWS = 10_000


class TrinoStatements(Warehouse):
    dialect = DIALECT

    def __init__(self, connection: Any) -> None:
        super().__init__()
        self._connection, self._connectors = connection, dict[str, str]()

    @contextmanager
    def _cursor(self, sql: str) -> Iterator[Any]:
        """Once it has sent a statement. One that is left early, as at Ctrl-C, is cancelled."""
        cursor = self._connection.cursor(legacy_primitive_types=False)
        try:
            with translated():
                cursor.execute(str(sql))
                yield cursor
        except SqlnbError as error:
            raise too_long(self.dialect, sql) if "QUERY_TEXT_TOO_LARGE" in error.cause else error from None
        finally:
            with suppress(SqlnbError), translated():
                cursor.cancel()

    def send(self, sql: Sql) -> None:
        # The names of its locks let another writer find the statements of one that was killed.
        self.fetch(Sql("".join(f"/* {lock.name.name} */ " for lock in self.locks.values()) + sql))

    def fetch(self, sql: Sql) -> list[Row]:
        with self._cursor(sql) as cursor:
            return list(map(tuple, cursor.fetchall()))

    def stream(self, sql: Sql) -> Stream:
        with self._cursor(sql) as cursor:
            types = [result_type(column.type_code) for column in cursor.description]
            yield Chunk([], types)
            while rows := cursor.fetchmany(_CHUNK_ROWS):
                yield Chunk(map(tuple, rows), types)

    def declared(self, relation: Sql) -> list[TableColumn]:
        with self._cursor(f"SELECT * FROM {relation} AS src LIMIT 0") as cursor:
            cursor.fetchall()
            return [TableColumn(column.name, column.type_code) for column in cursor.description]

    def describe(self, relation: Sql, table: Name | None = None) -> list[tuple[str, ColumnType]]:
        return [(column.name, column_type(column.type)) for column in self.declared(relation)]

    def columns(self, table: Name) -> list[TableColumn]:
        return self.declared(self.dialect.table(table))

    def qualify(self, name: Name) -> Name:
        """Trino keeps every name in lower case. A URL that lacks a schema leaves only qualified names."""
        here = (self._connection.catalog or "system", self._connection.schema or "")
        schema = (*here[: max(2 - len(name.schema), 0)], *name.schema)
        return Name(tuple(part.lower() for part in schema), name.name.lower())

    def listing(self, schema: tuple[str, ...]) -> list[DbObject]:
        if len(schema) == 2:
            with suppress(MissingSchema):
                rows = self.fetch(self.expand_own("objects", *schema))
                self._connectors.update((schema[0], connector) for connector, *_ in rows[:1])
                return [
                    DbObject(Name(schema, name), kind, comment) for _, name, kind, comment in rows if name
                ]
        return []

    def connector_of(self, schema: tuple[str, ...]) -> str:
        """That of a qualified schema's catalog. It comes with a listing, which spares a statement."""
        self.objects(schema)
        if schema[0] not in self._connectors:
            raise SqlnbError(f"There is no catalog {schema[0]!r}.", "Check the URL, and SHOW CATALOGS.")
        return self._connectors[schema[0]]
