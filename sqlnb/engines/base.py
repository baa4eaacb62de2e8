"""What each engine provides.

One that is only read has a `ReadConnector`, which opens a `Session`. One that also keeps models and predictions has
a `Connector`, which opens a `Database`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import Family, Name
from sqlnb.engines.predictions import PredictionWriter
from sqlnb.engines.publishing import ModelWriter
from sqlnb.engines.session import Session


class Database(ModelWriter, PredictionWriter):
    """A session that can also write models and predictions."""

    def script_settings(self, *, reads_query: bool) -> Mapping[str, str | int]:
        """The settings under which a script or procedure reads rows as this session does, whoever runs it.

        `reads_query` says that it runs a user's query or view, which may depend on more of them.
        """
        return {}

    def lock_name(self, table: Name) -> str:
        """What `lock` calls its lock, for a script or procedure to take."""
        return self.dialect.table(table)

    def at_hand(self, relation: Sql, columns: Mapping[str, Family], *, small: bool) -> tuple["Database", Sql]:
        """Where some counts that will not change are worked on best, and their relation there.

        That is here, unless the engine would take long to plan that work. If they are wanted only when `small`, it is
        because what follows from them has to be written back.
        """
        return self, relation

    def recoverable(self) -> AbstractContextManager[None]:
        """For a block of reads, after whose failure the session carries on."""
        return nullcontext()


class ReadConnector(ABC):
    """A way to reach a database. It holds no connection of its own between sessions."""

    dialect: Dialect
    #: The database's file, if it is one.
    path: Path | None = None

    @abstractmethod
    def session(self) -> AbstractContextManager[Session]:
        """A transaction, where the engine has them, that leaves no trace."""

    @abstractmethod
    def __str__(self) -> str:
        """For messages, so without a password."""


class Connector(ReadConnector):
    @abstractmethod
    def session(self, *, write: bool = False, create: bool = False) -> AbstractContextManager[Database]:
        """A transaction that commits if the block ends well, and otherwise leaves no trace.

        Inside a transaction that the caller opened, it neither commits nor rolls that one back.
        `create` allows a missing file to be made; it is removed again if the block fails.
        """


def writable(db: Session) -> Database:
    """The session, for work that writes beside the rows that it reads."""
    if not isinstance(db, Database):
        raise only_read(db.dialect)
    return db


def only_read(dialect: Dialect) -> SqlnbError:
    return SqlnbError(
        f"sqlnb can only read from {dialect.engine}.",
        "Keep the model in another database with --store, and write predictions to a file with --output.",
    )


def no_database(path: str) -> SqlnbError:
    return SqlnbError(
        f"There is no database at {path!r}.",
        "Name yours with --db or $SQLNB_DB, or make one with `sqlnb train --file`.",
    )
