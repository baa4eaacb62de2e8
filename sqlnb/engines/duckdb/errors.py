"""DuckDB's errors, in plain words and with a remedy."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from sqlnb.core.errors import SqlnbError, engine_failure

_LOCKS = (
    "Could not set lock",
    "different configuration",
    "being used by another process",
    "file handle conflict",
)

#: Words of DuckDB's message, what they mean, and the remedy.
_KNOWN = (
    (
        ("different configuration",),
        "This program has the database open with other settings, such as read-only.",
        "Close that connection, or pass it to sqlnb in place of the path.",
    ),
    (
        _LOCKS,
        "The database file is locked by another program; DuckDB allows one writer, or else many readers.",
        "Close that program's connection and try again.",
    ),
    (
        ("read-only mode", "Permission denied", "Read-only file system"),
        "The database is read-only, or may not be opened.",
        "Get write access to it, or keep the model elsewhere with --store.",
    ),
    (("not a valid DuckDB",), "That file is not a database.", "Give a data file with --file, not --db."),
    (("No space left", "File too large"), "The disk is full.", "Free some space and try again."),
    (("Conflict on", "write-write conflict"), "Another connection is changing this too.", "Try again."),
    (("Out of Memory",), "DuckDB ran out of memory.", "Raise its memory_limit, or use fewer features."),
    (("already exists",), "A name that sqlnb needs is taken.", "Choose another name, or rename that object."),
    (("already closed",), "The connection is closed.", "Open a new one and load the model from it."),
)


def is_lock(error: Exception) -> bool:
    return any(words in str(error) for words in _LOCKS)


def refusal(error: Exception) -> SqlnbError:
    said = str(error).partition("\n\nLINE ")[0].strip()
    for signs, cause, remedy in _KNOWN:
        if any(words in said for words in signs):
            return SqlnbError(f"{cause} ({said[:400]})", remedy)
    return engine_failure("DuckDB", said)


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException as error:
        raise KeyboardInterrupt from error
    except duckdb.Error as error:
        raise refusal(error) from error
    except RuntimeError as error:
        # How the client reports Ctrl-C during a query.
        if "Query interrupted" in str(error):
            raise KeyboardInterrupt from error
        raise
