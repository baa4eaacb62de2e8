"""DuckDB's errors, in plain words and with a remedy."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from sqlnb.core.errors import SqlnbError
from sqlnb.engines.errors import Known, Locked, explained, missing, taken

_KNOWN = (
    Known(
        "different configuration",
        "This program has the database open with other settings, such as read-only.",
        "Close that connection, or pass it to sqlnb in place of the path.",
        Locked,
    ),
    Known(
        "Could not set lock|being used by another process|file handle conflict",
        "The database file is locked by another program; DuckDB allows one writer, or else many readers.",
        "Close that program's connection and try again.",
        Locked,
    ),
    Known(
        "read-only mode|Permission denied|Read-only file system",
        "The database is read-only, or may not be opened.",
        "Get write access to it, or keep the model elsewhere with --store.",
    ),
    Known("not a valid DuckDB", "That file is not a database.", "Give a data file with --file, not --db."),
    Known("No space left|File too large", "The disk is full.", "Free some space and try again."),
    Known("Conflict on|write-write conflict", "Another connection is changing this too.", "Try again."),
    Known("Out of Memory", "DuckDB ran out of memory.", "Raise its memory_limit, or use fewer features."),
    Known("already closed", "The connection is closed.", "Open a new one and load the model from it."),
    missing("(Table with name|Schema with name|Error: Catalog) .* does not exist"),
    taken("already exists"),
)


def refusal(error: Exception) -> SqlnbError:
    return explained(_KNOWN, "DuckDB", str(error).partition("\n\nLINE ")[0].strip())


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
