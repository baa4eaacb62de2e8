"""Trino's errors, in plain words and with a remedy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlnb.core.errors import SqlnbError
from sqlnb.core.packages import packages_of
from sqlnb.engines.errors import ConnectionLost, Denied, Known, MissingSchema, explained, missing, taken


class UnstorableType(SqlnbError):
    """A catalog's tables cannot have a column of some type."""


_KNOWN = (
    missing("^(SCHEMA|CATALOG)_NOT_FOUND", MissingSchema),
    missing("^TABLE_NOT_FOUND"),
    missing("^INVALID_VIEW.* does not exist"),
    taken("^(TABLE_)?ALREADY_EXISTS"),
    Known(
        "^NOT_SUPPORTED.*(Type not supported|precision .* not supported|Unsupported .*type)",
        "This catalog cannot store a column of the result.",
        "Leave that column out with --keep, or convert it in a --query.",
        UnstorableType,
    ),
    Known(
        "^PERMISSION_DENIED|^NOT_SUPPORTED.*does not support (creating|replacing)",
        "This user may not do that in Trino, or this catalog cannot.",
        "Get the right, or keep the model elsewhere with --store and write predictions to a file with --output.",
        Denied,
    ),
    Known(
        "^QUERY_HAS_TOO_MANY_STAGES",
        "The statement has more stages than Trino allows.",
        "Use a model that is not live, or fewer --features, or have query.max-stage-count raised.",
    ),
    Known(
        "^COMPILER_ERROR|^TOO_MANY_ARGUMENTS",
        "The statement is too large for Trino to compile.",
        "Use fewer --features, or join the rare classes.",
    ),
    Known(
        "error 40[13]|TLS/SSL is required",
        "Trino refused the user or the credentials.",
        "Check them. A password needs TLS, which the client uses on port 443 or with ?http_scheme=https.",
    ),
    Known(
        "^failed to (execute|fetch)|error 50[234]",
        "The connection to Trino failed.",
        "Check that it is running, and its address.",
        ConnectionLost,
    ),
)


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not packages_of(error) & {"trino", "requests"}:
            raise
        said = str(error)
        if name := getattr(error, "error_name", None):
            said = f"{name}: {re.sub(r'^line [0-9:]+ ', '', getattr(error, 'message', ''))}"
        raise explained(_KNOWN, "Trino", said) from None
