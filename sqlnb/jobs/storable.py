"""Whether a model's SQL can be kept for other clients to run."""

from sqlnb.core.dialect import Dialect
from sqlnb.core.errors import SqlnbError
from sqlnb.method.kinds import Text
from sqlnb.method.spec import Spec


def check_storable(dialect: Dialect, spec: Spec, option: str) -> None:
    """Refuse to keep SQL that other clients could not run."""
    if not dialect.builtin_tokeniser and any(isinstance(term, Text) for term in spec.terms):
        raise SqlnbError(
            f"{dialect.engine} tokenises text with a function that only sqlnb's connection has, "
            f"so {option} would store a call that no other client can run.",
            f"Leave out {option}, or leave out the text with --exclude.",
        )
