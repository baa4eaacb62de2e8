"""A session on MySQL or MariaDB: its snapshot, settings and locks, and reading through it."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from secrets import token_hex
from typing import Any, ClassVar

from sqlalchemy import Connection

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import Family, Name
from sqlnb.core.values import Chunk
from sqlnb.engines.alchemy import CHUNK_ROWS, AlchemyDatabase
from sqlnb.engines.dialects import dialect_named
from sqlnb.engines.errors import Locked
from sqlnb.engines.mysql import errors
from sqlnb.engines.mysql import types as mysql_types
from sqlnb.engines.mysql.dialect import MySQL
from sqlnb.engines.session import LOCK_WAIT, Row, Stream

COMMIT, ROLLBACK = Sql("COMMIT AND NO CHAIN NO RELEASE"), Sql("ROLLBACK AND NO CHAIN NO RELEASE")

_SETTINGS: Mapping[str, str | int] = {
    "lock_wait_timeout": LOCK_WAIT,
    "innodb_lock_wait_timeout": LOCK_WAIT,
    # A client's guards against mistakes would cut counts short, or refuse to clear the model table.
    "sql_select_limit": 2**64 - 1,
    "sql_big_selects": 1,
    "sql_safe_updates": 0,
    "character_set_results": "utf8mb4",
}

#: Raised to these if they are lower.
_AT_LEAST = {"group_concat_max_len": 2**26, "tmp_table_size": 2**27, "max_heap_table_size": 2**27}

#: What a query's text and results depend on, beside sql_mode. Our sessions leave these as they are.
_READING = (
    "character_set_client",
    "collation_connection",
    "time_zone",
    "lc_time_names",
    "default_week_format",
    "div_precision_increment",
    "max_sort_length",
)


def name_digest(name: Name) -> str:
    return hashlib.sha256(repr(name).encode()).hexdigest()[:24]


class MySQLSession(AlchemyDatabase):
    dialect: MySQL
    refusal = staticmethod(errors.refusal)
    connect_args: ClassVar[dict[str, Any]] = {"charset": "utf8mb4"}

    @classmethod
    def dialect_of(cls, connection: Connection) -> Any:
        # Either kind of URL may lead to either server.
        return dialect_named("mariadb" if getattr(connection.dialect, "is_mariadb", False) else "mysql")

    @property
    def isolation_variable(self) -> str:
        """MariaDB took on MySQL's name in 11.1, and deprecated its own."""
        older = self.dialect.engine == "mariadb" and self.version < (11, 1, 1)
        return "tx_isolation" if older else "transaction_isolation"

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        self.packet = 2**30
        facts = (
            "CONNECTION_ID(), DATABASE(), @@lower_case_table_names, @@max_allowed_packet, @@GLOBAL.time_zone"
        )
        [row] = self.fetch(Sql(f"SELECT {facts}, @@autocommit, @@character_set_client"))
        self._id, self.database, self.lowers_names, self.packet, self.zone, autocommit, charset = row
        if not charset.startswith("utf8"):
            raise SqlnbError(
                f"This connection speaks {charset}, which cannot carry every value.",
                "Connect with charset=utf8mb4.",
            )
        callers = self.lent and (
            (self.connection.in_transaction() and not autocommit) or self._server_in_transaction()
        )
        if callers and write:
            raise SqlnbError(
                f"This connection has a transaction open, which {self.dialect.engine} would commit on any CREATE.",
                "Commit it or roll it back first, or pass the Engine.",
            )
        if not self.lent:
            self.execute(COMMIT)  # whatever the Engine's hooks began
        self.committing = False
        isolation = {} if callers else {self.isolation_variable: "REPEATABLE-READ"}
        with ExitStack() as stack:
            stack.enter_context(self.settings({**_SETTINGS, **isolation}))
            stack.callback(self._unlock)
            if not callers:
                begin = "START TRANSACTION" if write else "START TRANSACTION READ ONLY"
                stack.enter_context(self.bracketed([begin], [COMMIT], [ROLLBACK]))
            yield

    def _server_in_transaction(self) -> bool:
        """Whether BEGIN was sent behind SQLAlchemy's back. MySQL has no variable for it."""
        try:
            self.execute(Sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
        except errors.InTransaction:
            return True
        return False

    @contextmanager
    def settings(self, settings: Mapping[str, str | int]) -> Iterator[None]:
        # Our tables number their rows, which would change what LAST_INSERT_ID() tells the caller.
        names = [*settings, *_AT_LEAST, "last_insert_id"]
        [row] = self.fetch(Sql(f"SELECT {', '.join(f'@@SESSION.{name}' for name in names)} LIMIT 1"))
        before = dict(zip(names, row, strict=True))
        self.set({**settings, **{name: max(least, before[name]) for name, least in _AT_LEAST.items()}})
        try:
            yield
        finally:
            with suppress(SqlnbError):  # A lost connection has no settings.
                self.set(before)

    def set(self, settings: Mapping[str, Any]) -> None:
        self.execute(self.expand_own("set_session", settings))

    def script_settings(self, *, reads_query: bool) -> Mapping[str, str | int]:
        names = [*_SETTINGS, *_AT_LEAST, *_READING]
        [row] = self.fetch(
            Sql(f"SELECT {', '.join(f'@@SESSION.{name}' for name in names)}, @@SESSION.sql_mode")
        )
        # Under a strict mode, an INSERT fails on cells that a SELECT reads as missing.
        modes = [mode for mode in row[-1].split(",") if not mode.startswith(("STRICT_", "TRADITIONAL"))]
        return dict(zip(names, row, strict=False)) | {
            "sql_mode": ",".join(modes),
            "last_insert_id": 0,
            self.isolation_variable: "READ-COMMITTED",
        }

    def lock_name(self, table: Name) -> str:
        return f"sqlnb_{name_digest(table)}"

    def lock(self, table: Name) -> None:
        """A named lock, since it has to outlast the commit that each CREATE makes."""
        if table in self.locked:
            return
        if self.fetch(Sql(f"SELECT GET_LOCK('{self.lock_name(table)}', {LOCK_WAIT})")) != [(1,)]:
            raise Locked(
                f"Another sqlnb has been changing {table.name!r} for over {LOCK_WAIT} seconds.",
                "Try again when it has finished.",
            )
        self.locked.append(table)
        # A new snapshot, with the last writer's work in it.
        self.execute(Sql("START TRANSACTION"))

    def _unlock(self) -> None:
        with suppress(SqlnbError):
            self.run([Sql(f"DO RELEASE_LOCK('{self.lock_name(name)}')") for name in self.locked])

    def send(self, cursor: Any, sql: str) -> None:
        # The server would hang up on a longer statement.
        if (size := len(sql.encode()) + 16) > self.packet:
            raise SqlnbError(
                f"The statement has {size:,} bytes, more than the server's max_allowed_packet.",
                "Raise that, or keep the model in this database, so that it need not be written into the statement.",
            )
        self.committing |= sql.startswith(("COMMIT", "CREATE", "ALTER", "RENAME", "DROP"))
        try:
            cursor.execute(sql)
        except KeyboardInterrupt:
            self._cancel()
            self.connection.invalidate()
            raise

    def _cancel(self) -> None:
        """Stop the running statement, which the server would otherwise finish even for a client that has left."""
        pool, dialect = self.connection.engine.pool.recreate(), self.connection.dialect
        with suppress(dialect.loaded_dbapi.Error), closing(pool.connect()) as other:
            other.cursor().execute(f"KILL QUERY {int(self._id)}")
        pool.dispose()

    def stream(self, sql: Sql) -> Stream:
        cursors = getattr(self.connection.dialect.loaded_dbapi, "cursors", None)
        unbuffered = [cursors.SSCursor] if cursors else [False]
        with self.translated():
            cursor = self.driver.cursor(*unbuffered)
            self.send(cursor, str(sql))
            chunk = []
            try:
                types = mysql_types.result_types(cursor)
                yield Chunk([], types)
                while chunk := cursor.fetchmany(CHUNK_ROWS):
                    yield Chunk(mysql_types.alike(chunk, cursor.description), types)
            finally:
                # The rows that are left have to be read, so the server is told to send no more.
                if len(chunk) == CHUNK_ROWS:
                    self._cancel()
                with suppress(self.connection.dialect.loaded_dbapi.Error), closing(cursor):
                    while cursor.fetchmany(CHUNK_ROWS):
                        pass

    @contextmanager
    def scratch(self, select: Sql, near: Name) -> Iterator[Sql]:
        """The counts come out and go back, since CREATE ... SELECT would lock every row that it reads."""
        with self.cursor(select) as cursor:
            columns = {column[0]: mysql_types.held_as(column) for column in cursor.description}
            rows = cursor.fetchall()
        with self.scratch_rows(columns, rows, near) as relation:
            yield relation

    @contextmanager
    def scratch_rows(self, columns: Mapping[str, Family], rows: Sequence[Row], near: Name) -> Iterator[Sql]:
        """Held in variables: a temporary table takes a privilege, and MySQL reads it only once a statement."""
        widths = {
            name: max((len(row[i] or "") for row in rows), default=0) + 1
            for i, name in enumerate(columns)
            if columns[name] is Family.TEXT
        }
        variables = []
        try:
            # A literal in hex takes two bytes for one.
            for document in _documents(rows, self.packet // 4):
                variables.append(Sql(f"@sqlnb_{token_hex(8)}"))
                self.execute(Sql(f"SET {variables[-1]} = {self.dialect.string(document)}"))
            yield self.expand_own("held_rows", variables, columns, widths)
        finally:
            with suppress(SqlnbError):
                self.run([Sql(f"SET {variable} = NULL") for variable in variables])


def _documents(rows: Sequence[Row], size: int) -> Iterator[str]:
    """JSON arrays of the rows, each within `size` if it can be."""
    # Numbers go as strings, since MySQL's JSON parser rounds the last digit of a double.
    document = json.dumps([[x if x is None else str(x) for x in row] for row in rows], separators=(",", ":"))
    if len(document) <= size or len(rows) == 1:
        yield document
        return
    step = max(1, len(rows) * size // (2 * len(document)))
    for start in range(0, len(rows), step):
        yield from _documents(rows[start : start + step], size)
