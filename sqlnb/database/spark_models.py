"""Changes models on Spark, which has no transactions and cannot update a table's rows.

Each version of a model's counts is a table of its own, <model>__store_<time>. <model>__state is a
view of the current one, so a single ALTER VIEW moves every reader from one whole model to the next.
<model>__store is such a view too, and empty for a live model.
"""

import os
import re
import socket
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from secrets import token_hex
from typing import Any

from sqlnb.database.base import LOCK_WAIT, MODEL_MARK, PREDICTION_MARK, DbObject, Publication
from sqlnb.database.spark_session import Listed, SparkStatements
from sqlnb.dialects import Sql
from sqlnb.errors import SqlnbError
from sqlnb.types import Name

#: Milliseconds for which a version is kept after it was replaced, for queries that are still reading it.
GRACE = 3_600_000

_STORE, _LOCK_MARK = "__store", "sqlnb:lock"


class SparkDatabase(SparkStatements):
    def __init__(self, spark: Any) -> None:
        super().__init__(spark)
        self._locks: set[Name] = set()
        self._holder = f"{_LOCK_MARK} {token_hex(4)}, process {os.getpid()} on {socket.gethostname()}"

    def lock(self, store: Name) -> None:
        """Of several sessions that create a view of one name, the catalog lets exactly one succeed."""
        lock, deadline = store.suffixed("_lock"), time.monotonic() + LOCK_WAIT
        if lock in self._locks:
            return
        self._locks.add(lock)
        while True:
            try:
                return self.execute(self.spell("create_lock", self.dialect.table(lock), self._holder))
            except SqlnbError as error:
                if "ALREADY_EXISTS" not in error.cause:
                    raise
                holder = self._holder_of(lock)
                if holder is not None and not holder.startswith(_LOCK_MARK):
                    raise
                if holder and time.monotonic() > deadline:
                    raise SqlnbError(
                        f"Another writer is changing this model ({holder}).",
                        f"Try again when it has finished. If it was killed, run DROP VIEW {lock}.",
                    ) from None
            time.sleep(0.2)

    def unlock(self) -> None:
        for lock in self._locks:
            with suppress(SqlnbError):
                if self._holder_of(lock) == self._holder:
                    self.execute(self._dropping(DbObject(lock, "VIEW", None)))

    def _holder_of(self, lock: Name) -> str | None:
        entry = self.beside(lock, lock.name).get(lock.name.lower())
        return None if entry is None else entry.found.mark or ""

    def publish_statements(self, model: Publication) -> list[Sql]:
        return [statement for step in self._steps(model, self._present(model.store)) for statement in step]

    def publish(self, model: Publication) -> None:
        before = self._present(model.store)
        write, switch, tidy = self._steps(model, before)
        with self._undone_on_failure(model, before):
            self.run(write)
            if self._holder_of(model.store.suffixed("_lock")) != self._holder:
                raise SqlnbError("This writer's lock was dropped, so it changed nothing.", "Try again.")
            self.run(switch)
        self.run(tidy)

    def _steps(self, model: Publication, present: Mapping[str, Listed]) -> tuple[list[Sql], ...]:
        """The statements that write the new version, that switch to it, and that drop old ones."""
        versions = _versions(model.store, present)
        now = max([time.time_ns() // 1_000_000, *(written + 1 for written in versions)])
        version = self.dialect.table(model.store.suffixed(f"_{now}"))
        write, store = [], self.dialect.rows(model.columns, [])
        if model.contents is not None:
            write = [
                self.spell(
                    "create_table", version, self.spell("in_one_partition", model.contents), MODEL_MARK
                )
            ]
            store = self.spell("read_version", version)
        core = [(model.state, model.state_select(model.store) if model.live else store), (model.store, store)]
        views = list(model.views.items())
        # Views that cast the old labels must not meet the new ones, nor the other way round.
        stale = [name for name, select in views if _differs(present.get(name.name.lower()), select)]
        untyped = (
            [(name, select) for name, select in model.untyped_views().items() if name in stale]
            if stale
            else []
        )
        texts = {name: entry.description for name, entry in present.items()}
        switch = []
        for name, select in [*untyped, *core, *views]:
            known = texts.get(name.name.lower())
            if known is None or _text_line(select) not in known:
                switch.append(self._view(name, select, MODEL_MARK, exists=known is not None))
                texts[name.name.lower()] = _text_line(select)
        replaced = zip(versions.values(), [*list(versions)[1:], now], strict=False)
        tidy = [self._dropping(found) for found, when in replaced if model.erase or now - when > GRACE]
        return write, switch, tidy

    @contextmanager
    def _undone_on_failure(self, model: Publication, before: Mapping[str, Listed]) -> Iterator[None]:
        try:
            yield
        except BaseException:
            with suppress(SqlnbError):
                now = self._present(model.store)
                state = now.get(model.state.name.lower())
                # Once a model that existed has been switched, its new version has readers.
                in_use = state.description if state and model.existing else ""
                names = [] if model.existing else [*model.views, model.state, model.store]
                made = [now[name.name.lower()].found for name in names if name.name.lower() in now]
                made += [
                    found for found in _versions(model.store, now).values() if found.name.name not in in_use
                ]
                if self._holder_of(model.store.suffixed("_lock")) == self._holder:
                    self.run(
                        [
                            self._dropping(o)
                            for o in made
                            if o.name.name.lower() not in before and o.mark == MODEL_MARK
                        ]
                    )
            raise

    def drop(self, objects: Sequence[DbObject]) -> None:
        stores = [found.name for found in objects if found.name.name.lower().endswith(_STORE)]
        versions = [found for store in stores for found in _versions(store, self._present(store)).values()]
        super().drop([*objects, *versions])

    def save_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        if not replacing or (view and replacing.kind == "VIEW"):
            self.execute(self._prediction(name, select, view=view, exists=bool(replacing)))
            return
        # Nothing replaces a table in one step. The old one stays until the new one is whole.
        staged = DbObject(Name(name.schema, f"sqlnb_{token_hex(8)}"), "VIEW" if view else "TABLE", None)
        aside = replacing._replace(name=staged.name.suffixed("_old"))
        self.execute(self._prediction(staged.name, select, view=view, exists=False))
        try:
            self._rename(replacing, aside.name)
            try:
                self._rename(staged, name)
            except BaseException:
                self._rename(aside, name)
                raise
        except BaseException:
            with suppress(SqlnbError):
                self.execute(self._dropping(staged))
            raise
        self.execute(self._dropping(aside))

    def _prediction(self, name: Name, select: Sql, *, view: bool, exists: bool) -> Sql:
        if view:
            return self._view(name, select, PREDICTION_MARK, exists=exists)
        return self.spell("create_table", self.dialect.table(name), select, PREDICTION_MARK)

    def _view(self, name: Name, select: Sql, mark: str, *, exists: bool) -> Sql:
        view = self.dialect.table(name)
        return (
            self.spell("alter_view", view, select)
            if exists
            else self.spell("create_view", view, select, mark, True)
        )

    def _rename(self, found: DbObject, name: Name) -> None:
        self.execute(self.spell("rename", Sql(found.kind), *map(self.dialect.table, (found.name, name))))

    def _dropping(self, found: DbObject) -> Sql:
        return self.spell("drop", Sql(found.kind), self.dialect.table(found.name))

    def _present(self, store: Name) -> dict[str, Listed]:
        return self.beside(store, store.name[: -len(_STORE)])


def _versions(store: Name, present: Mapping[str, Listed]) -> dict[int, DbObject]:
    """The store's tables by the time at which each was written, oldest first."""
    pattern = re.escape(store.name.lower()) + r"_\d{13}"
    return {
        int(name[-13:]): entry.found
        for name, entry in sorted(present.items())
        if re.fullmatch(pattern, name) and entry.found.mark == MODEL_MARK
    }


def _text_line(select: Sql) -> str:
    return f"\nView Text: {select}\nView "


def _differs(view: Listed | None, select: Sql) -> bool:
    return view is not None and _text_line(select) not in view.description
