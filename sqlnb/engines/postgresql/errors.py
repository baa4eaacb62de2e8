"""PostgreSQL's errors, in plain words and with a remedy."""

from sqlnb.core.errors import SqlnbError, engine_failure

#: How a SQLSTATE starts, what it means, and the remedy.
_KNOWN = (
    (
        ("55P03", "40P01", "40001"),
        "Another connection holds a lock that this needs, so nothing was changed.",
        "Try again when its transaction has ended.",
    ),
    (
        ("42501",),
        "This user lacks a privilege.",
        "Have it granted. If you may only SELECT, keep the model elsewhere with --store.",
    ),
    (
        ("25006",),
        "The connection is read-only.",
        "Use the primary, or keep the model elsewhere with --store.",
    ),
    (("25P02",), "This connection's transaction has failed already.", "Roll it back first."),
    (
        ("2BP01",),
        "Other objects depend on one that would have to be dropped, so nothing was changed.",
        "Drop them first, or choose another name.",
    ),
    (("42P07", "42710", "23505"), "A name that sqlnb needs is taken.", "Choose another name."),
    (("53100",), "The server's disk is full.", "Free some space and try again."),
    (("54011",), "That is more columns than PostgreSQL allows.", "Use fewer features, classes or --keep."),
    (("57014",), "The statement was cancelled.", "If it timed out, raise statement_timeout."),
    (
        ("08", "57P", "25P03"),
        "The connection to PostgreSQL failed.",
        "Check that the server is up, and the URL's host, port, database, user and password.",
    ),
)


def sqlstate(error: BaseException | None) -> str:
    state = getattr(error, "sqlstate", None) or getattr(error, "pgcode", None)
    # Without one, it is the client that says so.
    return str(state or ("08" if type(error).__name__ in ("OperationalError", "InterfaceError") else ""))


def refusal(error: Exception) -> SqlnbError:
    said = " ".join(str(error).partition("\nLINE ")[0].partition("\nHINT:")[0].split("\n")).strip()
    for states, cause, remedy in _KNOWN:
        if sqlstate(error).startswith(states):
            return SqlnbError(f"{cause} ({' '.join(said.split())[:400]})", remedy)
    return engine_failure("PostgreSQL", str(error).partition("\nLINE ")[0].strip())
