"""One writer at a time: of the sessions that create a view of one name, the catalog lets only one succeed."""

import os
import socket
import time
from contextlib import suppress
from secrets import token_hex

from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import Name
from sqlnb.engines.errors import Locked, NameTaken
from sqlnb.engines.session import LOCK_WAIT
from sqlnb.engines.spark.session import SparkStatements

_MARK = "sqlnb:lock"


class Lock:
    """It never expires, since a writer that has been counting for hours looks like one that was killed."""

    def __init__(self, db: SparkStatements, table: Name) -> None:
        self._db, self._name = db, table.suffixed("_lock")
        self._view = db.dialect.table(self._name)
        self._mark = f"{_MARK} {token_hex(4)}, process {os.getpid()} on {socket.gethostname()}"

    def take(self) -> None:
        deadline = time.monotonic() + LOCK_WAIT
        while True:
            try:
                return self._db.execute(self._db.expand_own("create_lock", self._view, self._mark))
            except NameTaken:
                holder = self._holder()
                if holder is not None and not holder.startswith(_MARK):
                    raise
                if time.monotonic() > deadline:
                    raise Locked(
                        f"Another writer is changing this model ({holder or 'it has just finished'}).",
                        f"Try again when it has finished. If it was killed, run DROP VIEW {self._view}.",
                    ) from None
            time.sleep(0.2)

    def held(self) -> bool:
        return self._holder() == self._mark

    def release(self) -> None:
        with suppress(SqlnbError):
            if self.held():
                self._db.execute(self._db.dropping(self._name, "VIEW"))

    def _holder(self) -> str | None:
        entry = self._db.beside(self._name, self._name.name).get(self._name.name.lower())
        return None if entry is None else entry.found.mark or ""
