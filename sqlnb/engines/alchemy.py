"""What the engines that SQLAlchemy reaches have in common. It supplies connections; statements go to the driver."""

import re
import threading
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from importlib import import_module
from typing import Any, ClassVar
from urllib.parse import unquote

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, exc, make_url

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError, needs
from sqlnb.core.types import Name
from sqlnb.engines.base import Connector, Database
from sqlnb.engines.dialects import ENGINES, Driver, check_version, dialect_named, engine_at
from sqlnb.engines.errors import ConnectionLost
from sqlnb.engines.session import Row

CHUNK_ROWS = 10_000


class AlchemyDatabase(Database):
    """Each engine's module has a subclass, as `DATABASE`."""

    #: For the driver's `connect`, on connections of our own. The URL's options come first.
    connect_args: ClassVar[dict[str, Any]] = {}

    @staticmethod
    @abstractmethod
    def refusal(error: Exception) -> SqlnbError:
        """A driver's error in plain words."""

    def __init__(self, connection: Connection, *, lent: bool) -> None:
        self.connection = connection
        #: Whether the connection is the caller's. On any other, an open transaction is that of an Engine's hook.
        self.lent = lent
        #: What this session has kept other writers off.
        self.locked: list[Name] = []
        #: Whether a change may have been made lasting, and a query that tells another session if it was.
        self.committing = False
        self.receipt: Sql | None = None
        self.driver: Any = connection.connection.dbapi_connection
        self.dialect = self.dialect_of(connection)
        self.version = connection.dialect.server_version_info or ENGINES[self.dialect.engine].oldest
        check_version(self.dialect.engine, self.version)

    @classmethod
    def dialect_of(cls, connection: Connection) -> Dialect:
        return dialect_named(connection.dialect.name)

    @abstractmethod
    def transaction(self, *, write: bool) -> AbstractContextManager[None]:
        """All that `Connector.session` promises."""

    @contextmanager
    def translated(self) -> Iterator[None]:
        dialect: Any = self.connection.dialect
        try:
            yield
        except (dialect.loaded_dbapi.Error, ConnectionError) as error:
            refusal = self.refusal(error)
            if isinstance(refusal, ConnectionLost) and not self.connection.invalidated:
                self.connection.invalidate()
            raise refusal from error

    def send(self, cursor: Any, sql: str) -> None:
        # With no parameters, drivers leave % and :name alone.
        cursor.execute(sql)

    @contextmanager
    def cursor(self, sql: str) -> Iterator[Any]:
        """The driver's cursor, once it has run a statement."""
        with self.translated(), closing(self.driver.cursor()) as cursor:
            self.send(cursor, str(sql))
            yield cursor

    def execute(self, sql: Sql) -> None:
        with self.cursor(sql):
            pass

    def fetch(self, sql: Sql) -> list[Row]:
        with self.cursor(sql) as cursor:
            return list(map(tuple, cursor.fetchall()))

    @contextmanager
    def bracketed(self, begin: Sequence[str], commit: Sequence[str], undo: Sequence[str]) -> Iterator[None]:
        """Run `begin`, the block and `commit`, or `undo` once something fails."""
        self.run(list(map(Sql, begin)))
        try:
            yield
            self.run(list(map(Sql, commit)))
        except BaseException:
            # The first error is the one to report. A lost connection has undone everything itself.
            with suppress(SqlnbError):
                self.run(list(map(Sql, undo)))
            raise

    def savepoint(self) -> AbstractContextManager[None]:
        """Undo the block if it fails, and leave the transaction around it usable."""
        release = "RELEASE SAVEPOINT sqlnb"
        return self.bracketed(["SAVEPOINT sqlnb"], [release], ["ROLLBACK TO SAVEPOINT sqlnb", release])


class AlchemyConnector(Connector):
    def __init__(self, bind: Engine | Connection) -> None:
        self._bind = bind
        self._database: type[AlchemyDatabase] = _database_class(bind.dialect.name)
        # A connection has one transaction at a time.
        self._in_use = threading.RLock()
        self._dialect: Dialect | None = None

    @property
    def dialect(self) -> Dialect:  # type: ignore[override]
        if self._dialect is None:
            with self._connected() as connection:
                self._dialect = self._database.dialect_of(connection)
        return self._dialect

    @contextmanager
    def session(self, *, write: bool = False, create: bool = False) -> Iterator[Database]:
        db, finished = None, False
        try:
            with self._connected() as connection:
                db = self._database(connection, lent=connection is self._bind)
                with db.transaction(write=write):
                    self._dialect = db.dialect
                    yield db
                    finished = True
        except ConnectionLost as error:
            if not (write and db and db.committing):
                raise
            committed = self._committed(db) if finished else None
            if committed is None:
                raise ConnectionLost(
                    f"{error.cause} The change may have been stored, whole.",
                    "Before you repeat it, look at the table, or at the model's counts with `sqlnb show`.",
                ) from error
            if not committed:
                raise ConnectionLost(f"{error.cause} Nothing was changed.", "Try again.") from error

    def _committed(self, lost: AlchemyDatabase) -> bool | None:
        """Ask on a new connection. Once it has the lost session's locks, that one has ended."""
        with suppress(SqlnbError), AlchemyConnector(self._bind.engine)._connected() as connection:
            db = self._database(connection, lent=False)
            with db.transaction(write=False):
                for name in lost.locked:
                    db.lock(name)
                for (committed,) in db.fetch(lost.receipt) if lost.receipt else ():
                    return None if committed is None else bool(committed)
        return None

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with ExitStack() as stack:
            try:
                if isinstance(self._bind, Connection):
                    stack.enter_context(self._in_use)
                    connection = self._bind
                else:
                    connection = self._bind.connect()
                    stack.callback(_close, connection)
                    if not connection.in_transaction():
                        connection.begin()  # for the Engine's hooks, which may choose a role or a tenant
                _ = connection.connection  # fails if it is closed
            except exc.DBAPIError as error:
                said = self._database.refusal(error.orig)  # type: ignore[arg-type]
                raise SqlnbError(f"Cannot open {self}. {said.cause}", said.remedy) from None
            except (exc.SQLAlchemyError, OSError, TypeError, ValueError) as error:
                raise SqlnbError(
                    f"Cannot open {self}. ({error})", "Check the URL, or connect anew."
                ) from None
            yield connection

    def __str__(self) -> str:
        return shown_url(self._bind.engine.url)


def shown_url(url: URL) -> str:
    """Other options than these are left out, since a password may be among them."""
    shown = {key: url.query[key] for key in ("host", "port") if key in url.query}
    return repr(unquote(url.set(query=shown).render_as_string(hide_password=True)))


def _close(connection: Connection) -> None:
    """The work is committed or undone by now, so a failure here says nothing of it."""
    with suppress(exc.SQLAlchemyError):
        connection.close()


def _reached(backend: str) -> tuple[str, Driver]:
    """The engine that SQLAlchemy has this name for, and its usual driver."""
    if (name := engine_at(backend)) and (driver := ENGINES[name].driver):
        return name, driver
    *others, last = (engine.title for engine in ENGINES.values())
    raise SqlnbError(f"sqlnb does not run on {backend!r}.", f"Use {', '.join(others)} or {last}.")


def _database_class(backend: str) -> Any:
    return import_module(f"sqlnb.engines.{_reached(backend)[0]}.database").DATABASE


def parse_url(db: str | URL) -> URL:
    bad = SqlnbError(
        "That is not a database URL.",
        "Write it as postgresql://user:password@host:5432/database, with any @ in the password as %40.",
    )
    try:
        url = _with_hosts(db) if isinstance(db, str) else db
    except (exc.ArgumentError, ValueError):
        raise bad from None  # Its message may quote the password.
    if any("@" in (part or "") for part in (url.host, url.database if url.host else "")):
        raise bad
    backend, _, driver = url.drivername.partition("+")
    name, usual = _reached(backend)
    return url.set(drivername=f"{name}+{driver or usual.name}".rstrip("+"))


def _with_hosts(db: str) -> URL:
    """libpq's URLs may list several hosts, or a socket's folder. SQLAlchemy takes those only as options."""
    found = re.fullmatch(r"(postgres[\w+]*://(?:[^@/]*@)?)([^@/?]*[,%][^@/?]*)([/?][^@]*|)", db)
    if not found:
        return make_url(db)
    hosts, ports = [], []
    for address in found[2].split(","):
        host, port = re.split(r":(?=\d+$)|$", address, maxsplit=1)
        hosts.append(unquote(host).strip("[]"))
        ports.append(port)
    options = {"host": ",".join(hosts), **({"port": ",".join(ports)} if any(ports) else {})}
    return make_url(found[1] + found[3]).update_query_dict(options)


def own_engine(url: URL, **options: Any) -> Engine:
    """An engine that keeps no connection between sessions."""
    backend, driver = url.drivername.split("+")
    usual, package, extra = _reached(backend)[1]
    defaults = _database_class(backend).connect_args if driver == usual else {}
    connect_args = {key: value for key, value in defaults.items() if key not in url.query}
    try:
        return create_engine(url, poolclass=NullPool, connect_args=connect_args, **options)
    except ImportError as error:
        raise needs(package if driver == usual else driver, extra, f"A {url.drivername} URL") from error
    except (exc.ArgumentError, ValueError) as error:
        raise SqlnbError(
            f"That {url.drivername} URL cannot be used.", "Check its driver and options."
        ) from error
