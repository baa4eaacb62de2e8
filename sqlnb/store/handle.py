"""A model's address, and the revision of it that was read last."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import Name
from sqlnb.engines.base import Database
from sqlnb.engines.errors import MissingObject
from sqlnb.inputs.cells import as_counted
from sqlnb.inputs.opening import open_for_model, row_source
from sqlnb.inputs.source import Input, Source
from sqlnb.inputs.unread import check_derived
from sqlnb.method.python_values import read_row
from sqlnb.store import catalog
from sqlnb.store.databases import Databases
from sqlnb.store.revision import Revision, T, read, retrying, usable


@dataclass(frozen=True)
class Job:
    """A model and some rows, open for one job."""

    store: Database
    revision: Revision
    source: Source
    #: If the source is one row that was typed, the cells that were given.
    row: Mapping[str, Any] | None = None
    #: The view that the statement becomes, if it does.
    view: Name | None = None

    @property
    def together(self) -> bool:
        """Whether a statement on the rows can read the model's views."""
        return self.source.db is self.store


@dataclass
class Handle:
    databases: Databases
    revision: Revision

    def current(self, db: Database) -> Revision:
        """Every job starts here, so it uses one whole revision: the latest."""
        names = self.revision.names
        try:
            self.revision = read(db, names, self.revision)
        except MissingObject as error:
            raise SqlnbError(
                f"Model {names.model.name!r} is gone, or the table that it follows is. ({error.cause})",
                "Train it again.",
            ) from error
        return self.revision

    @contextmanager
    def reading(self) -> Iterator[tuple[Database, Revision]]:
        with self.databases.store.session() as db:
            yield db, usable(self.current(db))

    def run(self, rows: Input, work: Callable[[Job], T], *, write_table: bool = False) -> T:
        """Do some work on the rows with the latest revision, and again if the model is replaced midway."""

        def attempt() -> T:
            with self.databases.sessions(rows, write_table=write_table) as (store, db):
                spec = (revision := usable(self.current(store))).spec
                if rows.row is None:
                    with open_for_model(db, rows, spec, revision.labels) as source:
                        return work(Job(store, revision, source))
                given = as_counted(spec.row_as_written(rows.row), spec.label.engine)
                row = read_row(given, spec.inputs, spec.others)
                source = check_derived(row_source(db, given, spec.inputs, spec.others), spec)
                return work(Job(store, revision, source, row))

        return retrying(attempt)

    @property
    def changes(self) -> int:
        return catalog.changes[self.revision.names.model.name.lower()]
