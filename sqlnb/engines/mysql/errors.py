"""MySQL's and MariaDB's errors in plain words."""

import re

from sqlnb.core.errors import SqlnbError, engine_failure
from sqlnb.engines.base import LOCK_WAIT

IN_TRANSACTION = 1568
_OUT_OF_RANGE = 1690
_CANNOT_CREATE, _TOO_MANY_COLUMNS = 1005, 1117

_BUSY = "Try again once the other transaction has ended."
_PRIVILEGES = (
    "Ask for it: reading takes SELECT; keeping a model or predictions takes CREATE, CREATE VIEW, SHOW VIEW, "
    "INSERT, DELETE, ALTER and DROP on their database. With SELECT alone, keep the model elsewhere with --store."
)

#: The cause, which the server's own words follow, and the remedy, by error numbers.
_KNOWN = {
    (1205,): (f"Something else held a lock for over {LOCK_WAIT} seconds, so nothing was changed.", _BUSY),
    (1213,): ("This and another transaction were waiting for each other, so nothing was changed.", _BUSY),
    (1020,): ("Another transaction changed the same rows, so nothing was changed.", _BUSY),
    (1044, 1142, 1143, 1227, 1345, 1370): ("A privilege is missing.", _PRIVILEGES),
    (1045, 1698): ("The server refused the login.", "Check the user and password in the URL."),
    (1046,): ("The URL names no database.", "Add one, or write names as database.name."),
    (1049,): ("There is no such database.", "Check its name."),
    (2002, 2003, 2005): ("The server cannot be reached.", "Check the URL, and that the server is running."),
    (0, 1053, 1927, 2006, 2013, 4031): ("The connection to the server was lost.", "Try again."),
    (1290, 1792, 1836): ("This server or session is read-only.", "Keep the model elsewhere with --store."),
    (1356, 1449): (
        "A view reads something that is gone, or that this user may not read.",
        "Bring it back or ask for SELECT on it. A live model can also be trained again with --replace.",
    ),
    (3698, 3699): (
        "A document is too long for the server's limits on regular expressions.",
        "Raise regexp_time_limit and regexp_stack_limit, or shorten it with LEFT() in a --query.",
    ),
    (1969, 3024): ("The statement timed out.", "Raise max_statement_time, or on MySQL max_execution_time."),
    (_TOO_MANY_COLUMNS, 1118): (
        "That is more columns, or a wider row, than the server allows.",
        "Use fewer features, classes or --keep, or write to a file with --output.",
    ),
    (1665,): (
        "With binlog_format = STATEMENT, filling a table would lock the rows that it reads.",
        "Set binlog_format to ROW or MIXED, or use --output.",
    ),
}


def number(error: BaseException | None) -> int | None:
    """The server's or the driver's number for an error."""
    found = getattr(error, "errno", None) or (error.args[0] if error and error.args else None)
    return found if isinstance(found, int) else None


def refusal(error: Exception) -> SqlnbError:
    code, said = number(error), str(error.args[-1] if error.args else error)
    if code == _CANNOT_CREATE and "errno: 185" in said:  # InnoDB's own limit, as MariaDB reports it
        code = _TOO_MANY_COLUMNS
    for codes, (cause, remedy) in _KNOWN.items():
        if code in codes:
            return SqlnbError(f"{cause} ({said})" if said else cause, remedy)
    if code == _OUT_OF_RANGE:
        # The `fail` spelling: our message comes back as a literal.
        said = re.sub(r"\\(')|'(')(?=.*\[sqlnb\])", r"\1\2", said)
    return engine_failure("The server", said)
