"""SQLite databases that sqlnb opens itself."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, StaticPool, create_engine, event

from sqlnb.engines import alchemy_connect
from sqlnb.engines.alchemy import AlchemyConnector, own_engine, parse_url
from sqlnb.engines.base import Connector, Database, no_database
from sqlnb.engines.sqlite.dialect import DIALECT


class _File(AlchemyConnector):
    # Known without connecting, which would create the file.
    dialect = DIALECT
    path: Path

    def __init__(self, url: URL, path: Path) -> None:
        self.path = path
        super().__init__(_tuned(own_engine(url)))

    @contextmanager
    def session(self, *, write: bool = False, create: bool = False) -> Iterator[Database]:
        made = not self.path.exists()
        if made and not create:
            raise no_database(str(self.path))
        try:
            with super().session(write=write) as db:
                yield db
        except BaseException:
            if made and self.path.exists() and not self.path.stat().st_size:
                self.path.unlink()
            raise

    def __str__(self) -> str:
        return repr(str(self.path))


def _tuned(engine: Engine) -> Engine:
    def tune(connection, _):  # type: ignore[no-untyped-def]
        # Python notices Ctrl-C only while it runs code of its own.
        connection.set_progress_handler(lambda: None, 500_000)
        # Lets a large sort use the other cores.
        connection.execute(f"PRAGMA threads = {min(os.cpu_count() or 1, 4)}")

    event.listen(engine, "connect", tune)
    return engine


def connector(db: Any) -> Connector:
    if not isinstance(db, str | URL):  # A lent Engine or Connection.
        return alchemy_connect.connector(db)
    url = parse_url(db)
    if url.database in (None, "", ":memory:"):
        return AlchemyConnector(create_engine(url, poolclass=StaticPool))
    if "uri" in url.query:
        from urllib.parse import unquote, urlsplit

        return _File(url, Path(unquote(urlsplit(url.database).path)).absolute())
    path = Path(str(url.database)).expanduser().absolute()
    return _File(url.set(database=str(path)), path)
