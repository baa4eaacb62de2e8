"""Where a model is kept, where the tables are, and so where each piece of work runs."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

from sqlnb.core.errors import SqlnbError
from sqlnb.engines.base import Connector, Database, ReadConnector
from sqlnb.engines.connect import connect, connect_to_read
from sqlnb.engines.session import Session
from sqlnb.inputs.source import Input


@dataclass(frozen=True)
class Databases:
    tables: ReadConnector
    store: Connector

    @classmethod
    def of(cls, db: Any, store: Any = None) -> "Databases":
        tables = connect_to_read(db)
        if store is None or store is db or (isinstance(store, str) and store == db):
            return cls(tables, connect(tables))
        other = connect(store)
        same_file = tables.path and other.path and tables.path.resolve() == other.path.resolve()
        return cls(tables, connect(tables) if same_file else other)

    @contextmanager
    def sessions(
        self, rows: Input, *, write_model: bool = False, write_table: bool = False, create: bool = False
    ) -> Iterator[tuple[Database, Session]]:
        """The model's database and the one that reads `rows`. They are one object where they can be."""
        reader = self._reader(rows, write_table)
        if rows.outside and not write_table and self.store.dialect.reads_files:
            reader = self.store
        if reader is self.store:
            with self.store.session(write=write_model or write_table, create=create) as store:
                yield store, store
        else:
            with (
                self.store.session(write=write_model, create=create) as store,
                self.reading(rows, write_table=write_table, create=create) as db,
            ):
                yield store, db

    def reading(
        self, rows: Input, *, write_table: bool = False, create: bool = False
    ) -> AbstractContextManager[Session]:
        """The database that reads `rows`, apart from any model."""
        reader = self._reader(rows, write_table)
        return connect(reader).session(write=True, create=create) if write_table else reader.session()

    def _reader(self, rows: Input, write_table: bool) -> ReadConnector:
        if rows.outside and write_table and not self.tables.dialect.reads_files:
            raise SqlnbError(
                f"Files and data frames are scored outside {self.tables.dialect.engine}, so cannot fill a table there.",
                "Use --output, or load the rows into a table first.",
            )
        return connect(":memory:") if rows.outside and not write_table else self.tables
