"""Turns an engine's error into a refusal. Each engine's errors.py lists those that it can explain."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sqlnb.core.dialect import Dialect
from sqlnb.core.errors import SqlnbError, engine_failure


class MissingObject(SqlnbError):
    """A statement named a table, view or schema that does not exist."""


class MissingSchema(MissingObject):
    """The same, where the engine says that it is the schema."""


class NameTaken(SqlnbError):
    """A statement would create what exists already."""


class Denied(SqlnbError):
    """The user may not do this, or may not do it here."""


class Locked(SqlnbError):
    """Another connection holds a lock that a statement needs."""


class ConnectionLost(SqlnbError):
    """The server can no longer be heard."""


def too_long(dialect: Dialect, sql: str, most: int | None = None) -> SqlnbError:
    return SqlnbError(
        f"A statement has {len(sql.encode()):,} bytes, and {dialect.engine} takes {most or dialect.max_statement:,}.",
        "A large model is read from a table if this user may make one. So connect as one who may, and keep the model "
        "beside the rows. Or make it smaller, with --min-count or fewer --features, or have that limit raised.",
    )


class Known(NamedTuple):
    #: A regular expression for the whole of the error's code, or without codes for part of its message.
    sign: str
    cause: str
    remedy: str
    kind: type[SqlnbError] = SqlnbError


def missing(sign: str, kind: type[MissingObject] = MissingObject) -> Known:
    return Known(
        sign, "A table, view or schema does not exist.", "Check its name, and the current schema.", kind
    )


def taken(sign: str) -> Known:
    return Known(
        sign, "A name that sqlnb needs is taken.", "Choose another name, or rename that object.", NameTaken
    )


def explained(known: Sequence[Known], engine: str, said: str, code: str | None = None) -> SqlnbError:
    """The first of `known` that fits, with the engine's own words. Our own SQL's refusals fit none."""
    for sign, cause, remedy, kind in () if "[sqlnb]" in said else known:
        if re.search(sign, said) if code is None else re.fullmatch(sign, code):
            return kind(f"{cause} ({' '.join(said.split())[:400]})" if said else cause, remedy)
    return engine_failure(engine, said)
