"""Spark's errors, in plain words and with a remedy."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlnb.core.errors import SqlnbError
from sqlnb.core.packages import packages_of
from sqlnb.engines.errors import Known, MissingSchema, explained, missing, taken

_KNOWN = (
    Known(
        "INVALID_SCHEMA_OR_RELATION_NAME",
        "This catalog allows only ASCII letters, digits and _ in a table's name.",
        "Choose such a name with --model, --into or --view.",
    ),
    Known(
        "INVALID_TEMP_OBJ_REFERENCE",
        "A lasting view cannot read a temporary view or function.",
        "Leave out --live and --view, or save the rows as a table first.",
    ),
    missing("SCHEMA_NOT_FOUND", MissingSchema),
    missing("TABLE_OR_VIEW_NOT_FOUND"),
    Known(
        "FILE_NOT_EXIST",
        "A table's files were removed while it was in use.",
        "Try again. If it is your own table, run REFRESH TABLE on it first.",
    ),
    Known(
        "LOCATION_ALREADY_EXISTS",
        "The warehouse has a folder of that name, which the catalog does not know.",
        "Choose another name, or remove that folder.",
    ),
    taken("ALREADY_EXISTS"),
    Known(
        "Permission denied|AccessControlException|AccessDenied|PERMISSION_DENIED|Mkdirs failed",
        "Spark was denied access.",
        "Get the right to do this, or keep the model elsewhere with --store.",
    ),
    Known("UNAUTHENTICATED", "The Spark Connect server refused the credentials.", "Check the URL's token."),
    Known(
        "UNAVAILABLE|RETRIES_EXCEEDED",
        "The Spark Connect server cannot be reached.",
        "Check that it is running, and its address.",
    ),
    Known(
        "NO_ACTIVE_SESSION|SESSION_CLOSED|stopped SparkContext|LiveListenerBus is stopped",
        "The Spark session has been stopped.",
        "Start a new one and load the model from it.",
    ),
)


def refusal(error: Exception) -> SqlnbError:
    # After the message come the query, its plan and Java's stack.
    said = re.split(r"\n+(?:== SQL|JVM stacktrace|\s+at |'?[A-Z]\w+ .*\n[+:]- )", str(error).strip())[0]
    return explained(_KNOWN, "Spark", said)


@contextmanager
def translated() -> Iterator[None]:
    from pyspark.logger import PySparkLogger

    def silence(record: logging.LogRecord) -> bool:
        return False

    # PySpark would also log each failure, with the whole statement and Java's stack.
    logger = PySparkLogger.getLogger("SQLQueryContextLogger")
    logger.addFilter(silence)
    try:
        yield
    except Exception as error:
        if packages_of(error) & {"pyspark", "py4j", "grpc"} or isinstance(error, ConnectionError):
            raise refusal(error) from None
        raise
    finally:
        logger.removeFilter(silence)
