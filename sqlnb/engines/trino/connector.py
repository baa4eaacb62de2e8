"""Reaches Trino at a trino:// URL, or through a SQLAlchemy Engine or Connection."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, exc

from sqlnb.core.errors import SqlnbError, needs
from sqlnb.engines.alchemy import parse_url, shown_url
from sqlnb.engines.base import Connector, Database
from sqlnb.engines.trino.database import TrinoDatabase
from sqlnb.engines.trino.dialect import DIALECT
from sqlnb.engines.trino.errors import translated


class _Trino(Connector):
    dialect = DIALECT

    def __init__(self, bind: Engine | Connection) -> None:
        self._bind, self._in_use = bind, threading.RLock()

    @contextmanager
    def session(self, *, write: bool = False, create: bool = False) -> Iterator[Database]:
        with ExitStack() as stack:
            if isinstance(connection := self._bind, Connection):
                stack.enter_context(self._in_use)
            else:
                connection = stack.enter_context(self._opened(connection))
            driver: Any = connection.connection.dbapi_connection
            if driver.isolation_level.name != "AUTOCOMMIT":
                raise SqlnbError(
                    "This connection to Trino uses transactions, in which its catalogs cannot write.",
                    "Lend one whose isolation level is AUTOCOMMIT, as it is by default.",
                )
            yield stack.enter_context(closing(TrinoDatabase(driver)))

    def _opened(self, engine: Engine) -> Connection:
        try:
            with translated():
                return engine.connect()
        except SqlnbError as error:
            raise SqlnbError(f"Cannot open {self}. {error.cause}", error.remedy) from None
        except (exc.SQLAlchemyError, ValueError) as error:
            said = getattr(error, "orig", error)
            raise SqlnbError(f"Cannot open {self}. ({said})", "Check the URL.") from None

    def __str__(self) -> str:
        return shown_url(self._bind.engine.url)


def _own_engine(url: URL) -> Engine:
    # The package's dialect reads no option for TLS, which its client assumes only on port 443.
    secure = url.password or {"access_token", "cert", "externalAuthentication", "verify"} & url.query.keys()
    scheme = url.query.get("http_scheme", "https" if secure or url.port == 443 else "http")
    # The client would use this machine's zone, so that a timestamp depended on where sqlnb runs.
    options = {"http_scheme": scheme, "timezone": "UTC"}
    try:
        return create_engine(url, poolclass=NullPool, connect_args=options)
    except (exc.NoSuchModuleError, ImportError) as error:
        raise needs("trino", "trino", "A trino URL") from error
    except (exc.ArgumentError, ValueError):
        raise SqlnbError(
            "That trino URL cannot be used.",
            "Write it as trino://user@host:8080/catalog/schema, and check its options.",
        ) from None


def connector(db: Any) -> Connector:
    return _Trino(_own_engine(parse_url(db)) if isinstance(db, str | URL) else db)
