"""Reaches ClickHouse: through the caller's clickhouse_connect client, at a clickhouse:// URL, or in a chdb:// folder."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from sqlnb.core.errors import SqlnbError, needs
from sqlnb.engines.base import Connector, Database, no_database
from sqlnb.engines.clickhouse.database import ClickHouseDatabase
from sqlnb.engines.clickhouse.dialect import DIALECT
from sqlnb.engines.clickhouse.errors import translated

#: The client would give up on a statement after five minutes, and a large table takes longer.
_PATIENCE = 7 * 24 * 3_600
# Where a program has set up no logging, the client would print a line of its own before each error.
logging.getLogger("clickhouse_connect").addHandler(logging.NullHandler())


class _Borrowed(Connector):
    dialect = DIALECT

    def __init__(self, client: Any) -> None:
        self._client, self._in_use = client, threading.RLock()

    @contextmanager
    def session(self, *, write: bool = False, create: bool = False) -> Iterator[Database]:
        # A client's session runs one statement at a time.
        with self._in_use, closing(ClickHouseDatabase(self._client)) as db:
            yield db

    def __str__(self) -> str:
        return "this ClickHouse client"


class _Opened(Connector):
    dialect = DIALECT

    def __init__(self, url: str) -> None:
        self._url, self._parts = url, urlsplit(url)
        self._embedded = self._parts.scheme == "chdb"

    @contextmanager
    def session(self, *, write: bool = False, create: bool = False) -> Iterator[Database]:
        reopen = partial(self._client, create=False) if self._embedded else None
        with closing(self._client(create)) as client, closing(ClickHouseDatabase(client, reopen)) as db:
            yield db

    def _client(self, create: bool) -> Any:
        if not (find_spec("clickhouse_connect") and (not self._embedded or find_spec("chdb"))):
            package, extra = (
                ("clickhouse-connect[chdb]", "chdb")
                if self._embedded
                else ("clickhouse-connect", "clickhouse")
            )
            raise needs(package, extra, f"A {self._parts.scheme} URL")
        from clickhouse_connect import get_client

        options: dict[str, Any] = {"autogenerate_session_id": False, "send_receive_timeout": _PATIENCE}
        if self._embedded:
            folder = Path(unquote(self._parts.netloc + self._parts.path)).expanduser()
            if not (create or folder.is_dir()):
                raise no_database(str(folder))
            options = {"path": str(folder)}
        try:
            with translated():
                return get_client(dsn=self._url, **options)
        except SqlnbError as error:
            raise type(error)(f"Cannot open {self}. {error.cause}", error.remedy) from None

    def __str__(self) -> str:
        parts = self._parts
        user, _, address = parts.netloc.rpartition("@")
        return repr(f"{parts.scheme}://{user.partition(':')[0]}{'@' * bool(user)}{address}{parts.path}")


def connector(db: Any) -> Connector:
    if hasattr(db, "drivername"):  # SQLAlchemy's URL
        db = db.render_as_string(hide_password=False)
    if isinstance(db, str):
        _check_url(db)
        return _Opened(db)
    if "Client" not in {kind.__name__ for kind in type(db).__mro__} or "Async" in type(db).__name__:
        raise SqlnbError(
            f"A {type(db).__name__} is not a ClickHouse client that sqlnb can use.",
            "Pass a URL, or what clickhouse_connect.get_client() returns.",
        )
    return _Borrowed(db)


def _check_url(url: str) -> None:
    """A password with a / or # in it would be taken for a port or path, and then be shown."""
    try:
        parts = urlsplit(url)
        fits = parts.scheme == "chdb" or (
            parts.port != 0 and "@" not in parts.path + parts.query + parts.fragment
        )
    except ValueError:
        fits = False
    if not fits:
        raise SqlnbError(
            "That is not a ClickHouse URL.",
            "Write it as clickhouse://user:password@host:8123/database, with any @ / ? or # in the password escaped, "
            "as in %40.",
        )
