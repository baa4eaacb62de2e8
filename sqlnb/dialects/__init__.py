"""One module for each engine, each with a `DIALECT`."""

from importlib import import_module
from pkgutil import iter_modules

from sqlnb.dialects.base import Dialect, Sql
from sqlnb.dialects.duckdb import DIALECT as DUCKDB
from sqlnb.errors import SqlnbError, listing

__all__ = ["DUCKDB", "ENGINES", "Dialect", "Sql", "dialect_named"]

ENGINES = tuple(module.name for module in iter_modules(__path__) if module.name != "base")


def dialect_named(engine: str) -> Dialect:
    engine = {"postgres": "postgresql"}.get(engine.lower(), engine.lower())
    if engine not in ENGINES:
        raise SqlnbError(f"sqlnb does not run on {engine!r}.", f"Use one of {listing(ENGINES)}.")
    dialect: Dialect = import_module(f"sqlnb.dialects.{engine}").DIALECT
    return dialect
