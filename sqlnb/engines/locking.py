"""One writer at a time, on an engine that has no locks of its own.

A writer makes a view under a name that no other has, and then looks for those of others. Of two that start together,
at least one sees the other. So the catalog has only to list what it has been given.
"""

import os
import random
import re
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from secrets import token_hex
from typing import Protocol

from sqlnb.core.errors import SqlnbError
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.types import Name
from sqlnb.engines.errors import Locked, MissingObject
from sqlnb.engines.session import LOCK_WAIT, DbObject

#: What starts the name of a lock's view, and of each table that its writer works in.
PREFIX = "sqlnb_lock_"
_HOLDER = re.compile(r"sqlnb:lock (process (\d+) on (.*))")


class Catalog(Protocol):
    """What a lock asks of its database."""

    def make_lock(self, name: Name, mark: str) -> None: ...
    def lock_objects(self, schema: tuple[str, ...]) -> list[DbObject]: ...
    def discard(self, objects: Sequence[DbObject]) -> None: ...
    def still_writes(self, lock: Name) -> bool: ...


class Lock:
    """It never expires, since a writer that has been counting for hours looks like one that was killed.

    But a writer on the same machine can tell that its process is gone, and clears away what that left.
    """

    def __init__(self, db: Catalog, table: Name) -> None:
        self._db, self._rivals = db, f"{PREFIX}{fingerprint(table.name.lower())[:8]}_"
        self.name = Name(table.schema, self._rivals + token_hex(4))
        self._numbers, self._made = count(1), False

    def take(self) -> None:
        deadline = time.monotonic() + LOCK_WAIT
        self._make()
        while (rivals := self._living_rivals()) or not self._made:
            if not rivals:
                self._make()
                continue
            # Of writers that started together, the one whose name comes first stays.
            if min(rival.name for rival in rivals) < self.name:
                self.release()
            if time.monotonic() > deadline:
                raise _refusal(rivals[0])
            time.sleep(random.uniform(0.05, 0.2))

    def _make(self) -> None:
        self._made = True  # Noted first, so that it is released even after an interrupt.
        self._db.make_lock(self.name, f"sqlnb:lock process {os.getpid()} on {_machine()}")

    def _living_rivals(self) -> list[DbObject]:
        present, rivals = self._db.lock_objects(self.name.schema), []
        for lock in present:
            if lock.name == self.name or not (holder := _HOLDER.fullmatch(lock.mark or "")):
                continue
            if _is_gone(int(holder[2]), holder[3]) and not self._db.still_writes(lock.name):
                own = [found for found in present if found.name.name.startswith(f"{lock.name.name}_")]
                self._db.discard([*own, lock])
            elif lock.name.name.startswith(self._rivals):
                rivals.append(lock)
        return rivals

    def spare(self) -> Name:
        """A new name for a table to work in. If this writer is killed, it goes with the lock."""
        return self.name.suffixed(f"_{next(self._numbers)}")

    def is_held(self) -> bool:
        return any(found.name == self.name for found in self._db.lock_objects(self.name.schema))

    def check(self) -> None:
        """Before the step that others see."""
        if not self.is_held():
            raise SqlnbError("This writer's lock was dropped, so it changed nothing.", "Try again.")

    def release(self) -> None:
        if self._made:
            self._made = False
            with suppress(MissingObject):
                self._db.discard([DbObject(self.name, "VIEW", None)])


def _refusal(rival: DbObject) -> Locked:
    holder = (rival.mark or "").partition(" ")[2]
    return Locked(
        f"Another writer is changing this model or table ({holder}).",
        f"Try again when it has finished. If it was killed, drop the view {rival.name} and the tables whose names start so.",
    )


def _machine() -> str:
    """Containers may share a host's name, and still each number their own processes."""
    with suppress(OSError):
        return f"{socket.gethostname()} {os.readlink('/proc/self/ns/pid')}"
    return socket.gethostname()


def _is_gone(process: int, machine: str) -> bool:
    # On Windows, any signal would end the process.
    if machine != _machine() or os.name == "nt":
        return False
    try:
        os.kill(process, 0)
    except (OSError, OverflowError) as error:
        return isinstance(error, ProcessLookupError)
    return False
