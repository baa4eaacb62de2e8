"""SQLite's errors, in plain words and with a remedy."""

from sqlnb.core.errors import SqlnbError
from sqlnb.engines.errors import Known, Locked, explained, missing, taken

_KNOWN = (
    Known(
        "is locked",
        "Another connection holds the database's lock.",
        "Try again when its transaction has ended.",
        Locked,
    ),
    Known(
        "readonly database|unable to open",
        "The database is read-only, or may not be opened.",
        "Get write access to it and its folder, or keep the model elsewhere with --store.",
    ),
    Known(
        "not a database|is malformed", "That file is not a sound database.", "Give a data file with --file."
    ),
    Known("disk is full|disk I/O error", "The disk is full or failing.", "Free some space and try again."),
    Known(
        "too many columns",
        "That is more columns than SQLite allows.",
        "Use fewer features, classes or --keep.",
    ),
    Known(
        "no such function: (LN|CEIL|EXP)",
        "This SQLite was built without its mathematical functions.",
        "Use a Python whose SQLite has them.",
    ),
    missing("no such table"),
    taken("already exists|already an index"),
)


def refusal(error: Exception) -> SqlnbError:
    said = str(error)
    if said == "interrupted":
        raise KeyboardInterrupt from error
    # The `fail` macro: our message comes back as a literal.
    return explained(_KNOWN, "SQLite", said.replace("''", "'") if "JSON path" in said else said)
