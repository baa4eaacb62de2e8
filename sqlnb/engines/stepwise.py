"""Writing on an engine that has no transactions. Each statement must leave readers a whole model or table."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.render import select_sql
from sqlnb.core.types import Name
from sqlnb.engines.base import Database
from sqlnb.engines.locking import Lock
from sqlnb.engines.publishing import Publication
from sqlnb.engines.session import PREDICTION_MARK, DbObject, TableColumn


class StepwiseDatabase(Database):
    writes_in_part = False

    def __init__(self) -> None:
        self.locks: dict[Name, Lock] = {}

    def close(self) -> None:
        for lock in self.locks.values():
            with suppress(SqlnbError):
                lock.release()

    def lock(self, table: Name) -> None:
        if table not in self.locks:
            self.locks[table] = Lock(self, table)
            self.locks[table].take()

    def make_lock(self, name: Name, mark: str) -> None:
        self.run(self.view_statements(name, Sql("SELECT 1 AS held"), mark, invoker=True))

    @abstractmethod
    def lock_objects(self, schema: tuple[str, ...]) -> list[DbObject]:
        """As they are now, at least those whose names start with the PREFIX of locking.py."""

    def still_writes(self, lock: Name) -> bool:
        """Whether a statement of a writer that was killed may yet change what it had locked."""
        return False

    def discard(self, objects: Sequence[DbObject]) -> None:
        """Drop what another writer may be dropping too."""
        self.run([self.dropping(found.name, f"{found.kind} IF EXISTS") for found in objects])

    def swap(self, staged: DbObject, old: DbObject) -> None:
        """Put a whole table or view in another's place. Between two renames, readers find neither."""
        aside = old._replace(name=staged.name.suffixed("_old"))
        self._rename(old, aside.name)
        try:
            self._rename(staged, old.name)
        except BaseException:
            self._rename(aside, old.name)
            raise
        self.discard([aside])

    def _rename(self, found: DbObject, name: Name) -> None:
        self.execute(self.expand("rename_one", Sql(found.kind), *map(self.dialect.table, (found.name, name))))

    def refill(self, name: Name, old: Sequence[TableColumn], rows: Name, new: Sequence[TableColumn]) -> None:
        """DELETE and INSERT are two steps, so the table is made anew, with NULL in the columns that `rows` lack."""
        given = {column.name.lower() for column in new}
        lacking = [column for column in old if column.name.lower() not in given]
        nulls = [
            Sql(f"CAST(NULL AS {column.type}) AS {self.dialect.name(column.name)}") for column in lacking
        ]
        select = select_sql(self.dialect, [Sql("src.*"), *nulls], self.dialect.table(rows))
        self.create_prediction(name, select, view=False, replacing=DbObject(name, "TABLE", PREDICTION_MARK))


def views_in_turn(
    model: Publication, present: Collection[Name], has_text: Callable[[Name, Sql], bool]
) -> tuple[dict[Name, Sql], dict[Name, Sql]]:
    """The views to make before readers are switched to a model's rows, and those to make after.

    A view that suits only the old model, or only the new, must not meet the other.
    """
    changing = {name: x for name, x in model.views.items() if not (name in present and has_text(name, x))}
    stale = [name for name in changing if name in present]
    untyped = model.untyped_views() if stale else {}
    before = {name: untyped[name] for name in stale if not has_text(name, untyped[name])}
    return before, {name: select for name, select in changing.items() if before.get(name) != select}
