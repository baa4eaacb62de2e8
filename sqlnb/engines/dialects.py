"""Finds an engine's dialect by its name. Each engine's folder has a dialect.py with a `DIALECT`."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from sqlnb.core.dialect import Dialect
from sqlnb.core.errors import SqlnbError, listing

ENGINES = tuple(found.name for found in iter_modules([str(Path(__file__).parent)]) if found.ispkg)


def dialect_named(engine: str) -> Dialect:
    engine = {"postgres": "postgresql"}.get(engine.lower(), engine.lower())
    if engine not in ENGINES:
        raise SqlnbError(f"sqlnb does not run on {engine!r}.", f"Use one of {listing(ENGINES)}.")
    dialect: Dialect = import_module(f"sqlnb.engines.{engine}.dialect").DIALECT
    return dialect
