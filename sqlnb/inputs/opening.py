"""Opens what a user named as a source of rows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.render import macros
from sqlnb.core.types import ColumnType, Family, Reading
from sqlnb.engines.session import DbObject, Session, scratch_name
from sqlnb.inputs import frames
from sqlnb.inputs.mixed import MixedSource
from sqlnb.inputs.source import Input, Source, find_table, look_up, without_semicolon
from sqlnb.inputs.unread import check_derived
from sqlnb.method.python_values import NumberText, read_row, value_text
from sqlnb.method.spec import Spec


class _FrameSource(MixedSource):
    def _values(self, wanted: Mapping[str, str | None]) -> dict[str, tuple[ColumnType, Sql]]:
        """A model's notation is for the strings, so where it has one the real numbers lose their points."""
        found, cells = super()._values(wanted), macros(self.db.dialect, "inputs/files/cells")
        for name in found.keys() & self.mixed:
            (kind, cell), noted = (
                found[name],
                self.spec and any(x.decimal_comma is not None for x in self.spec.notations.values()),
            )
            plain = cells.markless if noted and wanted[name] == Reading.NUMBER else cells.untagged
            found[name] = kind, Sql(plain(cell))
        return found


@contextmanager
def open_source(
    db: Session,
    rows: Input,
    expected: Collection[str] = (),
    most_columns: int | None = None,
    spec: Spec | None = None,
) -> Iterator[Source]:
    """`expected` are column names that help to find a file's header, which may name `most_columns`.

    `spec` is the model that the rows are for.
    """
    rows.refuse_row("A single row can only be scored or explained.")
    if rows.file is not None:
        from sqlnb.inputs.file_source import open_file_source

        with open_file_source(db, rows, expected, most_columns, spec) as source:
            yield source
    elif rows.data is not None:
        with _frame(db, rows.data) as relation:
            types = dict(db.describe(relation))
            flags = {name: flag for name in types if (flag := frames.real_flag(name)) in types}
            if flags:
                relation = db.render("inputs/tagged_frame", frame=relation, flags=flags)
                types = dict(db.describe(relation))
            yield _FrameSource(
                db=db,
                relation=relation,
                types=types,
                description="the data frame",
                position=db.expand("position", False),
                volatile=not rows.outside,
                kinds=frames.declared_kinds(rows.data),
                not_features=frames.unnamed(rows.data, types),
                mixed=list(flags),
            )
    elif rows.query is not None:
        query = without_semicolon(rows.query, db.dialect)
        identity = f"query:{fingerprint(query)}"
        # The line break ends any comment that the query ends in.
        yield _described(db, Sql(f"({query}\n)"), description="the query", identity=identity, volatile=True)
    else:
        table = find_table(db, str(rows.table))
        yield _described(
            db,
            db.dialect.table(table.name),
            table,
            description=f"{table.kind.lower()} {rows.table!r}",
            identity=f"table:{table.name}",
            stem=table.name.name,
            volatile=table.kind == "VIEW",
        )


@contextmanager
def open_for_model(
    db: Session, rows: Input, spec: Spec, classes: Collection[str], *, read_now: bool = True
) -> Iterator[Source]:
    """Rows to score or to count for a model that exists, so that they are read as its own were.

    Unless they are to be `read_now`, their cells are not checked.
    """
    with open_source(db, rows, [*spec.inputs, spec.target], spec=spec) as source:
        source = replace(source, spec=spec, classes=classes)
        yield check_derived(source, spec) if read_now else source


def row_source(
    db: Session, row: Mapping[str, Any], readings: Mapping[str, Reading], unused: Sequence[str]
) -> Source:
    """One row, in DuckDB. It has every feature, and those that were not given are NULL."""
    given = read_row(row, readings, unused)
    values = {name: value_text(given.get(name), reading) for name, reading in readings.items()}
    relation, types = (
        db.render("inputs/one_row", values=values),
        dict.fromkeys(values, ColumnType(Family.ANY)),
    )
    numbers = [
        name
        for name, cell in given.items()
        if readings[name] is Reading.NUMBER or isinstance(cell, NumberText)
    ]
    return Source(
        db=db, relation=relation, types=types, description="the row", position=Sql("1"), numbers=numbers
    )


def _described(db: Session, relation: Sql, table: DbObject | None = None, **fields: Any) -> Source:
    types = dict(db.describe(relation, table.name if table else None))
    source = Source(db=db, relation=relation, types=types, table=table, position=Sql(""), **fields)
    return replace(source, position=db.expand("position", source.has_row_ids))


@contextmanager
def _frame(db: Any, data: Any) -> Iterator[Sql]:
    name, in_spark = scratch_name(), frames.is_spark(data)
    with frames.spark_view(data, name) if in_spark else db.registered(name, data):
        if in_spark and look_up(db, name)[0] is None:
            raise SqlnbError(
                "A Spark DataFrame is read where it is, in its own session.",
                "Pass its sparkSession as the database. To keep the model elsewhere, add store=.",
            )
        yield db.dialect.name(name)
