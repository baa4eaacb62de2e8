"""Opens sessions on a DuckDB file or on a caller's connection."""

import os
import threading
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from secrets import token_hex
from typing import Any
from weakref import WeakValueDictionary

import duckdb

from sqlnb.core.errors import SqlnbError
from sqlnb.engines.base import Connector, Database, no_database
from sqlnb.engines.duckdb.database import DuckDatabase, measured
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.engines.duckdb.errors import refusal, translated
from sqlnb.engines.errors import Locked

#: New files use this storage version, so that users' older clients can open them.
STORAGE_VERSION = "v1.4.0"
#: Seconds to wait for a file that another connection holds.
FILE_WAIT = 2


_turns: "WeakValueDictionary[Hashable, threading.RLock]" = WeakValueDictionary()
_finding_turn = threading.Lock()


def _turn(key: Hashable) -> "threading.RLock":
    """The lock that all of this process's models share for a connection or file."""
    with _finding_turn:
        return _turns.setdefault(key, threading.RLock())


@contextmanager
def _transaction(connection: duckdb.DuckDBPyConnection, *, borrowed: bool) -> Iterator[DuckDatabase]:
    with translated():
        # Outside a transaction, each statement gets an id of its own.
        ids = (
            [connection.execute("SELECT txid_current()").fetchall() for _ in range(2)] if borrowed else [0, 1]
        )
        if ids[0] == ids[1]:
            with _inside_callers(connection):
                yield DuckDatabase(connection, callers_transaction=True)
            return
        connection.begin()
        try:
            yield DuckDatabase(connection, callers_transaction=False)
            connection.commit()
        except BaseException:
            connection.interrupt()
            with suppress(duckdb.Error):
                connection.rollback()
            raise


@contextmanager
def _inside_callers(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """DuckDB has no savepoints, and its COMMIT of an aborted transaction rolls back in silence."""
    try:
        yield
    except KeyboardInterrupt:
        connection.interrupt()
        raise
    except SqlnbError as error:
        try:
            connection.execute("SELECT 1").fetchall()
        except duckdb.Error:
            lost = "DuckDB has aborted your open transaction, so roll it back."
            raise SqlnbError(error.cause, f"{lost} {error.remedy}") from error
        raise


class _Borrowed(Connector):
    dialect = DUCKDB

    def __init__(self, connection: duckdb.DuckDBPyConnection, *, private: bool = False) -> None:
        self._connection, self._private = connection, private
        # A connection has one transaction and one result at a time.
        self._in_use = _turn(id(connection))

    @contextmanager
    def session(self, *, write: bool = False, create: bool = False) -> Iterator[Database]:
        with self._in_use, _transaction(self._connection, borrowed=not self._private) as db:
            db.private = self._private
            yield db

    def __str__(self) -> str:
        return "this DuckDB connection"


class _File(Connector):
    """Opened for each session and read-only where that will do, because a writer locks everyone out."""

    dialect = DUCKDB
    path: Path

    def __init__(self, path: str) -> None:
        self._typed = path
        self.path = Path(path).expanduser().absolute()

    @contextmanager
    def session(self, *, write: bool = False, create: bool = False) -> Iterator[Database]:
        if not create and not self.path.exists():
            raise no_database(self._typed)
        if self.path.suffix.lower() in (".csv", ".tsv", ".gz", ".parquet", ".json", ".jsonl", ".xlsx"):
            # DuckDB would open it as a database in memory, and whatever was stored there would be lost.
            raise SqlnbError(f"{self} is a data file, not a database.", "Give it with --file, not --db.")
        # The file's lock makes other processes wait, but not other threads.
        turn = _turn(self.path.resolve())
        # Readers let a waiting writer go first, or they could keep the file read-only for ever.
        if turn.acquire(timeout=FILE_WAIT):
            turn.release()
        with turn if write or create else nullcontext():
            made = create and not self.path.exists() and self._make()
            with self._open(write or made) as connection:
                try:
                    with measured(connection), _transaction(connection, borrowed=False) as db:
                        yield db
                except BaseException:
                    if made:
                        connection.close()
                        self.path.unlink(missing_ok=True)
                    raise

    def _make(self) -> bool:
        """The file appears whole, since DuckDB refuses one that was cut short. False if another made it first."""
        path = self.path.resolve()
        # Beside the file, where it gets the group and access list that the folder gives to any new file. On Windows,
        # one that was made in a temporary folder would keep that folder's list, which admits only its owner.
        draft = path.with_name(f".sqlnb-{token_hex(8)}.duckdb")
        try:
            with translated():
                # DuckDB refuses an empty file, so this one only finds out whether the folder takes a file.
                draft.touch(exist_ok=False)
                draft.unlink()
                duckdb.connect(draft, config={"storage_compatibility_version": STORAGE_VERSION}).close()
                # A link never replaces a file, but not every file system has links.
                with suppress(OSError):
                    os.link(draft, path)
                if path.exists():
                    return path.samefile(draft)
                draft.rename(path)
                return True
        except OSError as error:
            raise SqlnbError(
                f"Cannot create {self}: {error.strerror}.",
                "Check that its folder exists, may be written to and has room.",
            ) from None
        finally:
            with suppress(OSError):
                draft.unlink()

    def _open(self, write: bool) -> duckdb.DuckDBPyConnection:
        deadline, read_only = time.monotonic() + FILE_WAIT, not write
        while True:
            try:
                return duckdb.connect(self.path, read_only=read_only)
            except duckdb.Error as error:
                if not isinstance(refusal(error), Locked) or time.monotonic() > deadline:
                    raise refusal(error) from error
                # Within one process, a file that is open for writing can only be opened that way.
                shared = read_only and isinstance(error, duckdb.ConnectionException)
                read_only = not (write or shared)
                time.sleep(0 if shared else 0.05)

    def __str__(self) -> str:
        return repr(self._typed)


def connector(db: Any) -> Connector:
    if isinstance(db, duckdb.DuckDBPyConnection):
        return _Borrowed(db)
    if not isinstance(db, str) or not db:
        raise SqlnbError(f"{db!r:.60} is not a database.", "Pass a path or a duckdb connection.")
    # One with a name after the colon is shared by the whole process.
    return _Borrowed(duckdb.connect(db), private=db == ":memory:") if db.startswith(":memory:") else _File(db)
