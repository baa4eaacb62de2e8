"""A query over a model and some rows, which runs when its rows are asked for."""

import dataclasses
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from enum import Enum, auto
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TextIO

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, needs
from sqlnb.core.options import Names
from sqlnb.core.render import select_sql
from sqlnb.core.types import Name
from sqlnb.engines.base import writable
from sqlnb.engines.errors import MissingObject
from sqlnb.engines.session import PREDICTION_MARK, DbObject, Row
from sqlnb.inputs import frames
from sqlnb.inputs.source import Input, Source
from sqlnb.jobs.storable import warn_if_too_long
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Job
from sqlnb.store.revision import T

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


class Use(Enum):
    """What a statement is for."""

    FETCH = auto()  #: its rows are read now
    TABLE = auto()
    VIEW = auto()
    TEXT = auto()  #: the user runs it


@dataclasses.dataclass(frozen=True)
class Statement:
    sql: Sql
    columns: Sequence[str]
    #: The files that were read to make it, which no output may replace.
    files: Sequence[Path] = ()


Builder = Callable[[Job, Use], Statement]


class Runner(Protocol):
    """Opens a model and some rows for a job, as `Handle` does."""

    @property
    def databases(self) -> Databases: ...
    def run(self, rows: Input, work: Callable[[Job], T], *, write_table: bool = False) -> T: ...


class Result:
    """Rows that stay in the database until asked for. Each request runs the query anew, on the current model."""

    def __init__(self, runner: Runner, rows: Input, builder: Builder) -> None:
        self._runner, self._rows, self._builder = runner, rows, builder

    @cached_property
    def sql(self) -> str:
        """The SELECT, to run in any client of the database that has the rows."""
        if not self._rows.lasting:
            raise SqlnbError(
                "A file or data frame is readable only while sqlnb runs.", "For SQL, use a table or query."
            )

        def text(job: Job, statement: Statement) -> str:
            warn_if_too_long(job.source.db.dialect, statement.sql)
            return str(statement.sql)

        return self._run(Use.TEXT, text)

    def to_arrow(self) -> "pyarrow.Table":
        _require("pyarrow")
        return self._run(Use.FETCH, lambda job, s: job.source.db.arrow(s.sql, s.columns))

    def to_pandas(self) -> "pandas.DataFrame":
        _require("pandas")
        if find_spec("pyarrow"):
            frame = frames.to_pandas(self.to_arrow())
        else:
            import pandas

            columns, rows = self.fetch()
            frame = pandas.DataFrame(rows, columns=columns, dtype=object).infer_objects()
        # Predictions line up with the frame that they are for. An explanation has more rows.
        if frames.is_pandas(self._rows.data) and len(frame) == len(self._rows.data):
            frame.index = self._rows.data.index
        return frame

    def to_polars(self) -> "polars.DataFrame":
        _require("polars")
        import polars

        return polars.DataFrame(self.to_arrow())

    def to_dicts(self) -> list[dict[str, Any]]:
        """The rows as dictionaries, with no further package."""
        columns, rows = self.fetch()
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def fetch(self, limit: int | None = None) -> tuple[list[str], list[Row]]:
        """The column names and the rows, or the first `limit` of them."""

        def first(job: Job, statement: Statement) -> tuple[list[str], list[Row]]:
            rows: list[Row] = []
            with closing(job.source.db.stream(statement.sql)) as chunks:
                for chunk in chunks:
                    rows += chunk.parsed()
                    if limit is not None and len(rows) >= limit:
                        break
            return list(statement.columns), rows[:limit]

        return self._run(Use.FETCH, first)

    def write(
        self, target: str | os.PathLike[str] | TextIO, format: str | None = None, *, replace: bool = False
    ) -> int:
        """Write to a file, whole or not at all, or to an open stream. Returns the number of rows."""
        databases = self._runner.databases
        files = [connector.path for connector in (databases.tables, databases.store) if connector.path]

        def write(job: Job, statement: Statement) -> int:
            return write_statement(job.source, statement, target, format, replace=replace, protected=files)

        return self._run(Use.FETCH, write)

    def save(self, name: str, *, view: bool = False, replace: bool = False) -> "Result":
        """Keep the rows as a table, or the query as a view. Returns a result that reads it."""
        if view and not self._rows.lasting:
            raise SqlnbError(
                "A view cannot read a file or data frame.", "Use --into, or load the rows into a table."
            )
        use = Use.VIEW if view else Use.TABLE

        def save(job: Job, target: Name, found: DbObject | None) -> None:
            statement = self._builder(dataclasses.replace(job, view=target if view else None), use)
            try:
                writable(job.source.db).save_prediction(target, statement.sql, view=view, replacing=found)
            except MissingObject as error:
                if found and job.source.volatile and target.name.lower() in error.cause.lower():
                    raise SqlnbError(f"The input reads {name!r}.", "Choose another name.") from error
                raise

        return self._store(name, save, replace=replace)

    def _append(self, name: str, key: Names) -> "Result":
        """Add the rows whose key is not in the table yet. The builder has to keep that key."""
        from sqlnb.jobs.append import append

        def select(job: Job) -> Sql:
            return self._builder(job, Use.TABLE).sql

        return self._store(name, partial(append, key=key, select=select), replace=True, lock=True)

    def _store(
        self,
        name: str,
        write: Callable[[Job, Name, DbObject | None], None],
        *,
        replace: bool,
        lock: bool = False,
    ) -> "Result":
        """`write` is given what is `claimed`."""
        self._runner.run(
            self._rows,
            lambda job: write(job, *claimed(job.source, name, replace=replace, lock=lock)),
            write_table=True,
        )
        return self._reading(name)

    def _reading(self, table: str) -> "Result":
        """The rows of a table in the same database."""
        return Result(self._runner, Input(table=table), _everything)

    def check(self) -> "Result":
        """Refuse now what would be refused later. A file is not read for this, as that may be most of the work."""
        if self._rows.file is None:
            self._run(Use.FETCH, lambda job, statement: None)
        return self

    def _run(self, use: Use, then: Callable[[Job, Statement], T]) -> T:
        return self._runner.run(self._rows, lambda job: then(job, self._builder(job, use)))

    def __repr__(self) -> str:
        return "<sqlnb.Result: call to_pandas(), to_polars(), to_arrow() or to_dicts()>"


def claimed(source: Source, name: str, *, replace: bool, lock: bool = False) -> tuple[Name, DbObject | None]:
    """The qualified name for a result, and the earlier result that has it now, if any."""
    db, target = source.db, source.db.qualify(Name.parse(name))
    if not db.dialect.fits(target.name):
        raise SqlnbError(f"{db.dialect.engine} cannot keep the name {name!r}.", "Choose a shorter one.")
    if lock:
        writable(db).lock(target)
    found = db.find(target)
    if found and found == source.table:
        raise SqlnbError(f"{name!r} is the input.", "Choose another name.")
    if found and found.mark != PREDICTION_MARK:
        raise SqlnbError(
            f"{name!r} exists, and was not made by predict.",
            "Choose another name. If it was, and a restore lost its comment, set that to 'sqlnb:prediction'.",
        )
    if found and not replace:
        raise SqlnbError(f"{name!r} exists already.", "Pass --replace, or choose another name.")
    return target, found


def write_statement(
    source: Source,
    statement: Statement,
    target: str | os.PathLike[str] | TextIO,
    format: str | None = None,
    *,
    replace: bool,
    protected: Sequence[Path] = (),
) -> int:
    from sqlnb.inputs.file_source import FileSource
    from sqlnb.inputs.files import write_rows

    with closing(source.db.stream(statement.sql)) as chunks:
        return write_rows(
            statement.columns,
            chunks,
            target,
            format,
            replace=replace,
            protected=[*protected, *source.paths, *statement.files],
            query=(source.db, statement.sql),
            times=source.file.stack.notes.times if isinstance(source, FileSource) else None,
        )


def _everything(job: Job, use: Use) -> Statement:
    source = job.source
    select = select_sql(source.db.dialect, [Sql("src.*")], source.relation)
    return Statement(select, list(source.types))


def _require(package: str) -> None:
    if not find_spec(package):
        raise needs(package, "frames", "That kind of table")
