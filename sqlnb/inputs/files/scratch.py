"""A private DuckDB and folder for parsing files.

Parsing is done here, not on the caller's connection, where a statement that fails would abort a
transaction and where a table of a whole file would compete for memory.
"""

import glob
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.render import render
from sqlnb.engines.duckdb.dialect import DUCKDB

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from sqlnb.engines.duckdb.database import DuckDatabase


class UnreadableError(Exception):
    """DuckDB could not parse a file."""


class Scratch:
    def __init__(self, db: "DuckDatabase", folder: Path) -> None:
        self._db = db
        self._folder = folder
        self._numbers = count()

    def new_path(self) -> Path:
        return self._folder / str(next(self._numbers))

    def run(self, template: str, /, **context: object) -> list[tuple[Any, ...]]:
        """The rows of sql/inputs/files/<template>.sql."""
        statement = self._db.render(f"inputs/files/{template}", **context)
        return self._db.interruptible(lambda: self._fetch(statement))

    def _fetch(self, statement: Sql) -> list[tuple[Any, ...]]:
        import duckdb

        try:
            return self._db.connection.execute(statement).fetchall()
        except duckdb.OutOfMemoryException as error:
            raise SqlnbError(first_line(error), "Raise DuckDB's memory_limit.") from None
        except duckdb.Error as error:
            if "Could not write" in str(error):
                raise no_room(first_line(error)) from None
            raise UnreadableError(first_line(error)) from None


@contextmanager
def open_scratch(limits_of: "DuckDBPyConnection | None" = None) -> Iterator[Scratch]:
    import duckdb

    from sqlnb.engines.duckdb.database import DuckDatabase, measured

    with tempfile.TemporaryDirectory(prefix="sqlnb-") as folder:
        config: dict[str, Any] = {
            "temp_directory": folder,
            "enable_external_file_cache": False,
            "autoinstall_known_extensions": False,
        }
        if limits_of is not None:
            [limits] = limits_of.execute(render(DUCKDB, "inputs/files/limits")).fetchall()
            config["memory_limit"], config["threads"] = limits
        with duckdb.connect(config=config) as con, measured(con):
            yield Scratch(DuckDatabase(con, callers_transaction=False), Path(folder))


def literal_path(path: Path) -> Sql:
    """A path for DuckDB's readers, which would take `[`, `*` and `?` for a pattern."""
    return DUCKDB.text(glob.escape(str(path.absolute())))


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].strip().rstrip(".!") + "."


def no_room(reason: str) -> SqlnbError:
    return SqlnbError(
        f"A working copy of the rows could not be written in {tempfile.gettempdir()}: {reason}",
        "Free some space there, or set TMPDIR to another folder.",
    )
