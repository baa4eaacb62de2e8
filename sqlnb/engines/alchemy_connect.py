"""The connector for a SQLAlchemy URL, Engine or Connection."""

from typing import Any

from sqlalchemy import URL, Connection, Engine

from sqlnb.core.errors import SqlnbError
from sqlnb.engines.alchemy import AlchemyConnector, own_engine, parse_url
from sqlnb.engines.base import Connector


def connector(db: Any) -> Connector:
    if isinstance(db, str | URL):
        db = own_engine(parse_url(db))
    if not isinstance(db, Engine | Connection) or db.dialect.is_async:
        raise SqlnbError(
            f"This {type(db).__name__} is not one that sqlnb can use.",
            "Pass a SQLAlchemy Engine or Connection whose driver is not asynchronous.",
        )
    return AlchemyConnector(db)
