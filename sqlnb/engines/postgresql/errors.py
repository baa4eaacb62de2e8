"""PostgreSQL's errors, in plain words and with a remedy."""

from sqlnb.core.errors import SqlnbError
from sqlnb.engines.errors import ConnectionLost, Known, Locked, explained, missing, taken


class OtherColumns(SqlnbError):
    """CREATE OR REPLACE VIEW would change the view's columns."""


#: By SQLSTATE.
_KNOWN = (
    Known(
        "55P03|40P01|40001",
        "Another connection holds a lock that this needs, so nothing was changed.",
        "Try again when its transaction has ended.",
        Locked,
    ),
    Known(
        "42501",
        "This user lacks a privilege.",
        "Have it granted. If you may only SELECT, keep the model elsewhere with --store.",
    ),
    Known(
        "25006", "The connection is read-only.", "Use the primary, or keep the model elsewhere with --store."
    ),
    Known("25P02", "This connection's transaction has failed already.", "Roll it back first."),
    Known(
        "2BP01",
        "Other objects depend on one that would have to be dropped, so nothing was changed.",
        "Drop them first, or choose another name.",
    ),
    Known("42P16", "A view's columns cannot change.", "Drop the view first.", OtherColumns),
    Known("53100", "The server's disk is full.", "Free some space and try again."),
    Known("54011", "That is more columns than PostgreSQL allows.", "Use fewer features, classes or --keep."),
    Known("57014", "The statement was cancelled.", "If it timed out, raise statement_timeout."),
    Known(
        "08...|28...|3D000|57P..|25P03",
        "The connection to PostgreSQL failed.",
        "Check that the server is up, and the URL's host, port, database, user and password.",
        ConnectionLost,
    ),
    missing("42P01|3F000"),
    taken("42P07|42710|42723"),
)


def refusal(error: Exception) -> SqlnbError:
    state = getattr(error, "sqlstate", None) or getattr(error, "pgcode", None)
    said = str(error).partition("\nLINE ")[0].partition("\nHINT:")[0].strip()
    if error.args and isinstance(fields := error.args[0], dict):  # pg8000 gives the protocol's own.
        state, said = fields.get("C"), " ".join(fields[key] for key in "MD" if key in fields)
    # Without a state, it is the client that says so.
    if not state and (
        isinstance(error, OSError) or type(error).__name__ in ("OperationalError", "InterfaceError")
    ):
        state = "08000"
    return explained(_KNOWN, "PostgreSQL", said, state or "")
