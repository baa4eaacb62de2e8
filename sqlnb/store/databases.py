"""Where a model is kept, where the tables are, and so where each piece of work runs."""

from collections.abc import Iterator
from contextlib import contextmanager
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
        reader = self.tables
        if rows.outside and not write_table:
            reader = self.store if self.store.dialect.reads_files else connect(":memory:")
        elif rows.outside and not reader.dialect.reads_files:
            raise SqlnbError(
                f"Files and data frames are scored outside {reader.dialect.engine}, so cannot fill a table there.",
                "Use --output, or load the rows into a table first.",
            )
        if reader is self.store:
            with self.store.session(write=write_model or write_table, create=create) as store:
                yield store, store
        else:
            with (
                self.store.session(write=write_model, create=create) as store,
                connect(reader).session(write=True) if write_table else reader.session() as db,
            ):
                yield store, db
