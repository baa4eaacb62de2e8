"""Runs statements in a Spark session and reads its catalog. No setting of the session is changed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice
from types import SimpleNamespace
from typing import Any, NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import ColumnType, Family, Name
from sqlnb.core.values import Chunk
from sqlnb.engines.errors import MissingObject, MissingSchema
from sqlnb.engines.session import DbObject, Row, Stream, TableColumn, scratch_name
from sqlnb.engines.spark.dialect import DIALECT
from sqlnb.engines.spark.errors import translated
from sqlnb.engines.stepwise import StepwiseDatabase

_FAMILIES = {
    Family.TEXT: r"STRING|(VAR)?CHAR\(\d+\)",
    Family.INTEGER: r"(TINY|SMALL|BIG)?INT",
    Family.DECIMAL: r"DECIMAL\(\d+,\d+\)",
    Family.FLOAT: r"FLOAT|DOUBLE",
    Family.BOOLEAN: r"BOOLEAN",
    Family.LIST: r"ARRAY<(STRING|(VAR)?CHAR\(\d+\))>",
    Family.TIME: r"(DATE|TIME|INTERVAL)[\w ()]*",
}


class Listed(NamedTuple):
    found: DbObject
    #: All that Spark says of it, a view's text included.
    description: str


def _column_type(field: Any) -> ColumnType:
    declared = field.metadata.get("__CHAR_VARCHAR_TYPE_STRING") or field.dataType.simpleString()
    native = re.sub(r" COLLATE \w+", "", declared.upper())
    family = next((f for f, pattern in _FAMILIES.items() if re.fullmatch(pattern, native)), Family.OTHER)
    return ColumnType(family, DIALECT.engine, native)


def _result_type(native: str) -> str | None:
    if re.fullmatch(r"(TINY|SMALL|BIG)INT|FLOAT|DOUBLE|BOOLEAN|DATE|DECIMAL\(\d+,\d+\)", native):
        return native
    renamed = {"INT": "INTEGER", "BINARY": "BLOB", "TIMESTAMP_NTZ": "TIMESTAMP", "ARRAY<STRING>": "VARCHAR[]"}
    return renamed.get(native)


def _parts(namespace: str) -> tuple[str, ...]:
    """A namespace as Spark prints it, with backticks where they are needed."""
    parts = re.findall(r"`((?:[^`]|``)+)`|([^.`]+)", namespace)
    return tuple(plain or quoted.replace("``", "`") for quoted, plain in parts)


def _listed(name: Name, description: str) -> Listed:
    # What follows these headings is the user's own text.
    head = re.split(r"^(?:View Text|Table Properties|Schema): ", description, maxsplit=1, flags=re.M)[0]
    facts = dict(reversed(re.findall(r"^(Type|Comment): (.*)$", head, re.M)))
    kind = "VIEW" if facts.get("Type") == "VIEW" else "TABLE"
    return Listed(DbObject(name, kind, facts.get("Comment")), description)


@contextmanager
def _active(spark: Any) -> Iterator[None]:
    """Connect's client looks for a checkpoint in the thread's active session, whichever session made it."""
    thread = getattr(type(spark), "_active_session", SimpleNamespace())
    before, thread.session = getattr(thread, "session", None), spark
    try:
        yield
    finally:
        thread.session = before


class SparkStatements(StepwiseDatabase):
    dialect = DIALECT

    def __init__(self, spark: Any) -> None:
        super().__init__()
        self._spark = spark

    def execute(self, sql: Sql) -> None:
        with translated():
            self._spark.sql(str(sql))

    def fetch(self, sql: Sql) -> list[Row]:
        with translated():
            return [tuple(row) for row in self._spark.sql(str(sql)).collect()]

    def stream(self, sql: Sql) -> Stream:
        with translated():
            frame = self._spark.sql(str(sql))
            types = [_result_type(field.dataType.simpleString().upper()) for field in frame.schema]
            yield Chunk([], types)
            rows = frame.toLocalIterator(prefetchPartitions=True)
            while chunk := Chunk(map(tuple, islice(rows, 10_000)), types):
                yield chunk

    def arrow(self, sql: Sql, names: Sequence[str]) -> Any:
        with translated():
            return self._spark.sql(str(sql)).toArrow()

    def describe(self, relation: Sql, table: Name | None = None) -> list[tuple[str, ColumnType]]:
        with translated():
            schema = self._spark.sql(f"SELECT * FROM {relation} AS src").schema
        return [(field.name, _column_type(field)) for field in schema]

    def columns(self, table: Name) -> list[TableColumn]:
        return [TableColumn(name, kind.native) for name, kind in self.describe(self.dialect.table(table))]

    @contextmanager
    def scratch(self, select: Sql, near: Name) -> Iterator[Sql]:
        # A cached query may be run again, on other rows, and its whole plan is part of each that reads it.
        # A checkpoint is only the result, held by the executors.
        name = scratch_name()
        with translated(), _active(self._spark):
            self._spark.sql(self.expand_own("in_one_partition", select)).localCheckpoint().createTempView(
                name
            )
        try:
            yield self.dialect.name(name)
        finally:
            with suppress(SqlnbError), translated():
                self._spark.catalog.dropTempView(name)

    @cached_property
    def _here(self) -> tuple[str, tuple[str, ...]]:
        [(catalog, namespace)] = self.fetch(self.expand_own("current_schema"))
        return catalog, _parts(namespace)

    def qualify(self, name: Name) -> Name:
        catalog, current = self._here
        schema = name.schema or current
        if len(schema) > 1 and self.same_name(schema[0], catalog):
            schema = schema[1:]
        return Name(schema, name.name)

    def objects(self, schema: tuple[str, ...] | None, ending: str = "") -> list[DbObject]:
        if schema is not None:
            return [entry.found for entry in self.listing(schema, "*")]
        # Spark describes tables one by one, which takes long across a whole catalog.
        return [entry.found for schema in self.schemas() for entry in self.listing(schema, f"*{ending}")]

    def schemas(self) -> list[tuple[str, ...]]:
        return [_parts(namespace) for (namespace,) in self.fetch(self.expand_own("schemas"))]

    def listing(self, schema: tuple[str, ...], pattern: str, tries: int = 5) -> list[Listed]:
        """The tables and views whose names fit a pattern. Without a schema, temporary views come first."""
        qualified = self.qualify(Name(schema, "")).schema
        try:
            rows = self.fetch(self.expand_own("objects", self.dialect.name(*qualified), pattern))
        except MissingSchema:
            return []
        except MissingObject:
            # Somebody dropped a table between its being listed and described.
            if tries:
                return self.listing(schema, pattern, tries - 1)
            raise
        return [
            _listed(Name(qualified if namespace else (), name), description)
            for namespace, name, _, description in sorted(rows, key=lambda row: not row[2])
            if namespace or not schema
        ]

    def beside(self, name: Name, prefix: str) -> dict[str, Listed]:
        """What starts with `prefix` in the schema of `name`, by lower-case name."""
        # The pattern is a regular expression, but for its stars.
        listed = self.listing(name.schema, re.sub(r"[^A-Za-z0-9_]", "*", prefix) + "*")
        return {entry.found.name.name.lower(): entry for entry in listed}
