"""Finds the engine behind a path, URL or connection. Each engine's module is imported only when needed."""

import os
import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlnb.core.errors import SqlnbError
from sqlnb.core.packages import packages_of
from sqlnb.engines.base import Connector, ReadConnector, only_read
from sqlnb.engines.dialects import ALCHEMY, ENGINES, engine_at
from sqlnb.engines.header import file_engine

#: Other ways to write an address: a scheme of two letters or more, a login, or libpq's and ODBC's keywords.
_ADDRESS = re.compile(
    r"\s*[a-z][\w+.-]+:|[^/\\]*:[^/\\]*@"
    r"|(?![./~\\]).*\b(password|pwd|host|hostaddr|dbname|database|user|server|service|dsn|data source)\s*=",
    re.I | re.S,
)


def connect(db: Any) -> Connector:
    """For a database that keeps models or predictions."""
    connector = connect_to_read(db)
    if not isinstance(connector, Connector):
        raise only_read(connector.dialect)
    return connector


def connect_to_read(db: Any) -> ReadConnector:
    if isinstance(db, ReadConnector):
        return db
    if isinstance(db, os.PathLike):
        db = os.fspath(db)
    module, db = _located(db) if isinstance(db, str) else (_module_for(db), db)
    connector: ReadConnector = import_module(f"sqlnb.engines.{module}").connector(db)
    return connector


def _module_for(db: object) -> str:
    packages = packages_of(db)
    if "sqlalchemy" in packages:
        if hasattr(db, "drivername"):  # Only a URL has that.
            return _module_at(db.drivername)
        name = engine_at(getattr(getattr(db, "dialect", None), "name", ""))
        return ENGINES[name].connector if name and ENGINES[name].driver else ALCHEMY
    for engine in ENGINES.values():
        if engine.client in packages:
            return engine.connector
    raise SqlnbError(
        f"A {type(db).__module__}.{type(db).__name__} is not a database that sqlnb can use.",
        "Pass a path, a URL, a duckdb connection, a SQLAlchemy Engine or Connection, a SparkSession "
        "or a clickhouse_connect client.",
    )


def _module_at(scheme: str) -> str:
    """A URL of no known engine is SQLAlchemy's to parse, so that the refusal quotes no password."""
    name = engine_at(scheme)
    return ENGINES[name].connector if name else ALCHEMY


def _located(db: str) -> tuple[str, Any]:
    scheme, is_url, rest = db.partition("://")
    if scheme == "duckdb" and is_url:
        return _module_at("duckdb"), _file_name(rest.removeprefix("/")) or ":memory:"
    if is_url:
        return _module_at(scheme), db
    path = Path(_file_name(db)).expanduser()
    if _is_sqlite(path):
        from sqlalchemy import URL

        return _module_at("sqlite"), URL.create("sqlite", database=str(path.absolute()))
    return _module_at("duckdb"), db


def _is_sqlite(path: Path) -> bool:
    if (suffix := path.suffix.lower()) in (".sqlite", ".sqlite3"):
        return True
    with suppress(OSError):  # DuckDB will say why it cannot be opened.
        return suffix not in (".duckdb", ".ddb") and os.path.isfile(path) and file_engine(path) == "sqlite"
    return False


def _file_name(db: str) -> str:
    """An address must not become a file's name, nor be repeated in a message: it may hold a password."""
    first = re.match(r"([A-Za-z]:)?[^/\\]*", db)
    if _ADDRESS.match(db) and not (first and os.path.exists(first[0])):
        raise SqlnbError(
            "That looks like a server's address, but is not a URL that sqlnb reads.",
            "Write it as postgresql://user:password@host:5432/database. If it is a file, start it with ./ instead.",
        )
    return db
