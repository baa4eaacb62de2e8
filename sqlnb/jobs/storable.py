"""Whether a model's SQL can be kept for other clients to run."""

from sqlnb.core.dialect import Dialect
from sqlnb.core.errors import SqlnbError, warn
from sqlnb.method.derived import TimePart
from sqlnb.method.kinds import Text
from sqlnb.method.spec import Spec


def check_storable(dialect: Dialect, spec: Spec, option: str) -> None:
    """Refuse to keep SQL that other clients could not run."""
    texts = any(isinstance(term, Text) for term in spec.terms)
    times = any(isinstance(x, TimePart) and x.notation != "iso" for x in spec.derived.values())
    if not dialect.builtin_tokeniser and (texts or times):
        does, what = ("tokenises text", "text") if texts else ("reads dates that are not ISO 8601's", "dates")
        raise SqlnbError(
            f"{dialect.engine} {does} with a function that only sqlnb's connection has, "
            f"so {option} would store a call that no other client can run.",
            f"Use `sqlnb predict --into` with a model that is not live, or leave out the {what} with --exclude.",
        )


def warn_if_too_long(dialect: Dialect, select: str) -> None:
    if (size := len(select.encode())) > dialect.max_statement:
        warn(
            f"This SELECT has {size:,} bytes, and {dialect.engine} takes {dialect.max_statement:,} by default. "
            "Have that limit raised, or keep the model there and use `sqlnb predict --view`, which reads it from a table."
        )
