"""The rules for tokens that a new model gets."""

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import expand
from sqlnb.core.tokens import Rules


def token_rules(dialect: Dialect) -> Rules:
    """Today's rules, as far as an engine can follow them. SQLite tokenises in Python."""
    return Rules(
        casefold=True, compose=not dialect.builtin_tokeniser or expand(dialect, "composed", Sql("x")) != "x"
    )
