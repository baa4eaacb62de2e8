"""Errors as scikit-learn expects them."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlnb.core.errors import SqlnbError


class Refusal(SqlnbError, ValueError):
    """A SqlnbError, as the kind of error that scikit-learn expects of bad input."""


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except SqlnbError as error:
        raise Refusal(error.cause, error.remedy) from error
