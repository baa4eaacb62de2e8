"""MySQL's and MariaDB's errors in plain words."""

import re

from sqlnb.core.errors import SqlnbError
from sqlnb.engines.errors import ConnectionLost, Known, Locked, explained, missing, taken
from sqlnb.engines.session import LOCK_WAIT

_OUT_OF_RANGE = 1690
_CANNOT_CREATE, _TOO_MANY_COLUMNS = 1005, 1117

_BUSY = "Try again once the other transaction has ended."
_PRIVILEGES = (
    "Ask for it: reading takes SELECT; keeping a model or predictions takes CREATE, CREATE VIEW, SHOW VIEW, "
    "INSERT, DELETE, ALTER and DROP on their database. With SELECT alone, keep the model elsewhere with --store."
)


class InTransaction(SqlnbError):
    """A statement is allowed only between transactions."""


#: By error number.
_KNOWN = (
    Known(
        "1205",
        f"Something else held a lock for over {LOCK_WAIT} seconds, so nothing was changed.",
        _BUSY,
        Locked,
    ),
    Known(
        "1213",
        "This and another transaction were waiting for each other, so nothing was changed.",
        _BUSY,
        Locked,
    ),
    Known("1020", "Another transaction changed the same rows, so nothing was changed.", _BUSY),
    Known("1568", "This connection has a transaction open.", "End it first.", InTransaction),
    Known("1044|1142|1143|1227|1345|1370", "A privilege is missing.", _PRIVILEGES),
    Known("1045|1698", "The server refused the login.", "Check the user and password in the URL."),
    Known("1046", "The URL names no database.", "Add one, or write names as database.name."),
    Known("1049", "There is no such database.", "Check its name."),
    Known(
        "2002|2003|2005", "The server cannot be reached.", "Check the URL, and that the server is running."
    ),
    Known(
        "0|1053|1927|2006|2013|2055|4031",
        "The connection to the server was lost.",
        "Try again.",
        ConnectionLost,
    ),
    Known("1290|1792|1836", "This server or session is read-only.", "Keep the model elsewhere with --store."),
    Known(
        "1356|1449",
        "A view reads something that is gone, or that this user may not read.",
        "Bring it back or ask for SELECT on it. A live model can also be trained again with --replace.",
    ),
    Known(
        "3698|3699",
        "A document is too long for the server's limits on regular expressions.",
        "Raise regexp_time_limit and regexp_stack_limit, or shorten it with LEFT() in a --query.",
    ),
    Known(
        "1969|3024", "The statement timed out.", "Raise max_statement_time, or on MySQL max_execution_time."
    ),
    Known(
        "1117|1118",
        "That is more columns, or a wider row, than the server allows.",
        "Use fewer features, classes or --keep, or write to a file with --output.",
    ),
    Known(
        "1665",
        "With binlog_format = STATEMENT, filling a table would lock the rows that it reads.",
        "Set binlog_format to ROW or MIXED, or use --output.",
    ),
    missing("1146"),
    taken("1050"),
)


def refusal(error: Exception) -> SqlnbError:
    if hasattr(error, "errno") and hasattr(error, "msg"):
        # This is mysql-connector, whose own errors have the number -1.
        lost = error.errno == -1 and type(error).__name__ == "OperationalError"
        code, said = 0 if lost else error.errno, error.msg
    else:
        code, said = (error.args[0], str(error.args[-1])) if error.args else (None, "")
    if code == _CANNOT_CREATE and "errno: 185" in said:  # InnoDB's own limit, as MariaDB reports it
        code = _TOO_MANY_COLUMNS
    if code == _OUT_OF_RANGE:
        # The `fail` macro: our message comes back as a literal.
        said = re.sub(r"\\(')|'(')(?=.*\[sqlnb\])", r"\1\2", said)
    return explained(_KNOWN, "The server", said, str(code))
