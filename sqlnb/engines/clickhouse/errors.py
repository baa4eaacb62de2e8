"""ClickHouse's errors, in plain words and with a remedy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlnb.core.errors import SqlnbError
from sqlnb.core.packages import packages_of
from sqlnb.engines.errors import ConnectionLost, Denied, Known, MissingSchema, explained, missing, taken

_KNOWN = (
    missing("UNKNOWN_DATABASE", MissingSchema),
    missing("UNKNOWN_TABLE"),
    taken("TABLE_ALREADY_EXISTS"),
    Known(
        "READONLY|ACCESS_DENIED|QUERY_IS_PROHIBITED",
        "This user may not do that in ClickHouse.",
        "Get the right, or keep the model elsewhere with --store and write predictions to a file with --output.",
        Denied,
    ),
    Known(
        "AUTHENTICATION_FAILED|REQUIRED_PASSWORD|UNKNOWN_USER|WRONG_PASSWORD",
        "ClickHouse refused the user or password.",
        "Check them. In a URL, write an @ in the password as %40.",
    ),
    Known(
        "MEMORY_LIMIT_EXCEEDED",
        "ClickHouse ran out of the memory that it allows a query.",
        "Raise max_memory_usage, or use fewer columns or rows.",
    ),
    Known(
        "TOO_BIG_AST|TOO_DEEP_AST|TOO_DEEP_RECURSION|TOO_MANY_QUERY_PLAN_OPTIMIZATIONS",
        "The statement has more parts than ClickHouse allows this user.",
        "Use fewer --features, or have that limit raised.",
    ),
    Known("NAME_TOO_LONG", "A name is too long for ClickHouse.", "Choose a shorter one."),
    Known(
        "CANNOT_OPEN_FILE",
        "Another program has this folder open.",
        "Close that first. Only one process at a time can use an embedded ClickHouse.",
    ),
    Known(
        "UNREACHABLE",
        "The connection to ClickHouse failed.",
        "Check that it is running, and that the port is its HTTP one, such as 8123, or 8443 for TLS.",
        ConnectionLost,
    ),
)


def refusal(error: Exception) -> SqlnbError:
    said = str(error)
    if not (codes := re.findall(r"\(([A-Z][A-Z_]{5,})\)", said)):
        # The client's message would end in the URL, with any credentials that are among its options.
        said = re.split(r"with url|executing HTTP request|\(for url", said)[0]
        reached = type(error).__name__ not in ("OperationalError", "StreamFailureError")
        return explained(_KNOWN, "ClickHouse", said, "" if reached else "UNREACHABLE")
    # After the message comes the statement, which may hold any of our own refusals.
    said = re.split(r"\.? [Ii]n scope |:? [Ww]hile (?:executing|processing) | \(version | \(for url ", said)[
        0
    ]
    said = said.rpartition("DB::Exception: ")[2]
    return explained(
        _KNOWN, "ClickHouse", said, "NAME_TOO_LONG" if "max length of table name" in said else codes[-1]
    )


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        clients = {"clickhouse_connect", "urllib3", "chdb"}
        if packages_of(error) & clients or isinstance(error, ConnectionError):
            raise refusal(error) from None
        raise
