"""Writes the SQL that counts a model's rows and stores a revision with no help from Python.

It is the body of <model>_refresh(), and the heart of the scripts of `refresh --sql` and `train --sql`. Here are its
statements and its refusals. Each engine's refresh/engine.sql puts them together.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.render import macros
from sqlnb.core.types import Name, Reading
from sqlnb.engines.base import Database, writable
from sqlnb.inputs.labelled import Labelled, sample_size
from sqlnb.inputs.opening import open_for_model
from sqlnb.jobs import origin
from sqlnb.jobs.refusals import STALE, Refusal, of_counts, of_rows, reason
from sqlnb.method.counting import count_sql, counted_columns, rows_sql
from sqlnb.method.kinds import Gaussian
from sqlnb.method.kinds.base import cell_name
from sqlnb.method.recounting import COUNTED, ELSEWHERE
from sqlnb.method.schema import WORKED_OUT
from sqlnb.method.smoothing import filling
from sqlnb.method.spec import Spec
from sqlnb.store.revision import Revision


def engine_sql(db: Database) -> Any:
    return macros(db.dialect, "refresh/engine")


def can_recount(db: Database) -> bool:
    return hasattr(engine_sql(db), "script")


def whole_script(db: Database, statements: Sequence[Sql], *, recounts: bool = True) -> str:
    """`recounts` says that one of the statements is the `script` of a Recount."""
    statements = list(filter(None, statements))
    if recounts:
        return str(engine_sql(db).whole(statements)).strip()
    if db.dialect.transactional_ddl:
        statements = [Sql("BEGIN"), *statements, Sql("COMMIT")]
    return "\n\n".join(f"{statement};" for statement in statements)


@contextmanager
def rows_as_counted(db: Database, revision: Revision) -> Iterator[Labelled]:
    """The model's own table or query, if its columns are as they were when Python last counted it."""
    spec = revision.spec
    named = origin.recorded_rows(db, db, revision)
    remedy = "Run `sqlnb refresh` once, without --sql or --store."
    if not spec.history.column_types:
        raise SqlnbError(
            f"Model {revision.name!r} has no record of its columns' types in this database.", remedy
        )
    with open_for_model(db, named, spec, revision.labels, read_now=False) as source:
        if origin.column_types(source, spec) != spec.history.column_types:
            raise SqlnbError(
                f"The columns of {source.description} have other types than model {revision.name!r} was made for.",
                remedy,
            )
        yield replace(Labelled.for_model(source, spec), known_classes=len(revision.labels))


class QueryInHeader(NamedTuple):
    """Where the statement is within the text that the user gave, and its hash."""

    start: int
    length: int
    sha256: str


@dataclass(frozen=True)
class Recount:
    """In the order in which they run, its parts are `of_model`, `of_rows`, `settling`, `centres`, `count`, `of_counts`
    and `writing`. Those named `of_` are refusals."""

    rows: Labelled
    spec: Spec
    model_table: Name
    of_model: list[Refusal]
    #: For a training: the statements that give the table its settings.
    settling: list[Sql] = field(default_factory=list)
    #: For a training that makes the views too: the table to fill, which on MySQL is new and may have a spare name.
    new_table: Sql | None = None

    stale = STALE
    moved = reason("This was written for another database.", "Use that one, or run `sqlnb refresh` here.")
    replicated = reason("This model is replicated from another database.", "Retrain it there.")
    busy = reason("Something else is changing this model.", "Try again when it has finished.")

    def script(self) -> Sql:
        """One of the statements of a `whole_script`."""
        return Sql(self._engine.script(self).strip())

    def procedure(self) -> Sql:
        if not (body := self._engine.procedure(self).strip()):
            raise SqlnbError(
                "Its query was given in another database, whose tables a procedure would not find.",
                "Connect to the model's database, and give the query again.",
            )
        return Sql(body)

    @property
    def current_schema(self) -> str:
        return "".join(self._db.qualify(Name((), "")).schema)

    @property
    def _db(self) -> Database:
        return writable(self.rows.source.db)

    @cached_property
    def _engine(self) -> Any:
        return engine_sql(self._db)

    @cached_property
    def table(self) -> Sql:
        return self.new_table or self._db.dialect.table(self.model_table)

    @property
    def lock(self) -> str:
        return self._db.lock_name(self.model_table)

    @cached_property
    def settings(self) -> Mapping[str, Any]:
        source = self.rows.source
        return self._db.script_settings(reads_query=not (source.table and source.table.kind == "TABLE"))

    @property
    def source(self) -> Sql:
        return self.rows.source.relation

    @property
    def columns(self) -> list[Sql]:
        source = self.rows.source
        return [source.kept(name) for name in dict.fromkeys(map(source.match, counted_columns(self.spec)))]

    @cached_property
    def query(self) -> QueryInHeader | None:
        if not (given := self.spec.history.query):
            return None
        statement = self.source.removeprefix("(").removesuffix("\n)")
        return QueryInHeader(given.index(statement), len(statement), sha256(statement.encode()).hexdigest())

    @cached_property
    def _relation(self) -> Sql:
        return Sql(self._engine.rows(self.source))

    @cached_property
    def _counts(self) -> Sql:
        return Sql(self._engine.counts(self.table))

    @property
    def of_rows(self) -> list[Refusal]:
        return list(of_rows(replace(self.rows.source, spec=self.spec), self.spec, self._relation))

    @cached_property
    def cells(self) -> dict[Sql, str]:
        """The columns of `centres`, each with its feature."""
        return {cell_name(number): term.column for number, term in self.spec.of_kind(Gaussian).items()}

    @cached_property
    def centres(self) -> Sql | None:
        """Python's centres are values of the rows, and those may change. So SQL finds its own each time."""
        if not self.cells:
            return None
        rows, dialect = self.rows, self._db.dialect
        cells = {
            cell: rows.columns[name].as_reading(Reading.NUMBER).double for cell, name in self.cells.items()
        }
        first = rows_sql(
            dialect,
            self._relation,
            rows.label.group,
            rows.weight,
            cells,
            rows.label.value,
            limit=sample_size(1),
        )
        return self._db.render("refresh/centres", rows=first, cells=list(cells))

    @cached_property
    def count(self) -> Sql:
        centres = {name: Sql(self._engine.centre(cell)) for cell, name in self.cells.items()}
        rows = replace(self.rows.to_count(self.spec), relation=self._relation, centres=centres)
        select = count_sql(rows, self.spec)
        if self.rows.label.groups_are_values:
            return select
        return self._db.render("count/combine", parts=[(Sql(f"({select})"), 1)], moments=bool(centres))

    @property
    def of_counts(self) -> list[Refusal]:
        return list(of_counts(self._db.dialect, self.spec, self._counts, self.table))

    @property
    def writing(self) -> list[Sql]:
        dialect, table = self._db.dialect, self.table
        sql = macros(dialect, "refresh/replacing")
        header = {"revision": self._engine.new_revision(), COUNTED: self._engine.now()}
        statements = [
            sql.old_counts(table, WORKED_OUT),
            sql.lost_classes(table, self._counts),
            *filling(dialect, self.spec, table, self._counts),
            sql.lost_aliases(table),
            sql.old_header(table, [*header, ELSEWHERE]),
            sql.new_header(table, header),
        ]
        return list(map(Sql, statements))

    @property
    def id(self) -> str:
        """A word that none of its statements holds."""
        return fingerprint(repr((self.source, self.count, self.settling)))
