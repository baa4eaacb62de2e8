"""The connector for a SQLAlchemy URL, Engine or Connection."""

from typing import Any

from sqlalchemy import URL, Connection, Engine

from sqlnb.core.errors import SqlnbError
from sqlnb.engines.alchemy import AlchemyConnector, own_engine, parse_url
from sqlnb.engines.base import Connector
from sqlnb.engines.sqlite.file import sqlite_connector


def connector(db: Any) -> Connector:
    if isinstance(db, str | URL):
        url = parse_url(db)
        if url.get_backend_name() == "sqlite":
            return sqlite_connector(url)
        db = own_engine(url)
    if not isinstance(db, Engine | Connection) or db.dialect.is_async:
        raise SqlnbError(
            f"This {type(db).__name__} is not one that sqlnb can use.",
            "Pass a SQLAlchemy Engine or Connection whose driver is not asynchronous.",
        )
    return AlchemyConnector(db)
