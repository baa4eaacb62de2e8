"""The rows to train on or to score: a table, a query, a file or a data frame."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypedDict

from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError, listing, near_names, warn
from sqlnb.core.limits import MAX_CLASSES
from sqlnb.core.options import Names, split_names
from sqlnb.core.render import select_sql
from sqlnb.core.types import ColumnType, Family, MixedType, Name, Reading
from sqlnb.engines.session import MODEL_MARK, DbObject, Session
from sqlnb.inputs import frames
from sqlnb.method.columns import Column, match_column
from sqlnb.method.label_sets import LabelSets, check_read, is_list
from sqlnb.method.notation import Notation
from sqlnb.method.numbers import or_strings
from sqlnb.method.python_values import NO_VALUE
from sqlnb.method.spec import Spec
from sqlnb.method.target import EVERY_ROW

_MOST_WORDS = 1_000
#: A file may spell each label in several ways.
_MOST_SPELLINGS = 3 * MAX_CLASSES
#: What an index without a name is called once Arrow, pandas, Dask or R's readr has saved or read it.
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|Unnamed: 0(\.\d+)?|__null_dask_index__|\.\.\.1")


class InputKeywords(TypedDict, total=False):
    """The keywords that name rows: one of the first five, or a file and a query of it; and how to read a file."""

    table: str | None
    query: str | None
    file: str | os.PathLike[str] | None
    data: Any
    row: Mapping[str, Any] | None
    no_header: bool
    delimiter: str | None
    encoding: str | None
    sheet: str | None


def check_keywords(given: Iterable[str], known: Collection[str]) -> None:
    """`**keywords` also catches those that are mistyped."""
    for key in given:
        if key not in known:
            raise SqlnbError(f"There is no keyword {key!r}.", near_names(key, known, "keywords"))


@dataclass(frozen=True, eq=False)
class Input:
    table: str | None = None
    query: str | None = None
    file: str | os.PathLike[str] | None = None
    data: Any = None
    #: One row, by feature name. Only for scoring.
    row: Mapping[str, Any] | None = None
    no_header: bool = False
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    #: What every row of a file is to have in some columns.
    cells: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.data is not None:
            object.__setattr__(self, "data", frames.prepared(self.data))

    @property
    def given(self) -> int:
        """A query that comes with a file reads that file."""
        return sum(
            x is not None
            for x in (self.table, self.query if self.file is None else self.file, self.data, self.row)
        )

    @property
    def outside(self) -> bool:
        """Whether the rows are in no database, so that DuckDB has to read them."""
        return self.given > 0 and not self.lasting and not frames.is_spark(self.data)

    @property
    def lasting(self) -> bool:
        """Whether SQL can still read the rows once sqlnb has finished."""
        return self.table is not None or (self.query is not None and self.file is None)

    def refuse_row(self, cause: str) -> None:
        if self.row is not None:
            raise SqlnbError(cause, "Give a table, query, file or data frame.")

    def check(self) -> "Input":
        if self.given != 1:
            raise SqlnbError(
                "No rows were named." if not self.given else "The rows were named in more than one way.",
                "Give one of --table, --query and --file (in Python also data=).",
            )
        if self.file is None and (self.no_header or self.delimiter or self.encoding or self.sheet):
            raise SqlnbError(
                "--no-header, --delimiter, --encoding and --sheet describe a file.", "Give --file."
            )
        if self.table is not None and not isinstance(self.table, str):
            raise SqlnbError("table= takes a table's name.", "Pass a data frame as data=.")
        return self


@dataclass(frozen=True, kw_only=True)
class Source:
    db: Session
    #: What follows FROM. Expressions call it `src`.
    relation: Sql
    types: Mapping[str, ColumnType]
    #: For messages.
    description: str
    #: The same for the same input, and no other. Empty if that cannot be told.
    identity: str = ""
    #: What a model trained on it is called, less `_nb`.
    stem: str = "model"
    table: DbObject | None = None
    #: Sorts the rows in their own order; empty if the engine keeps that order anyway, or has none.
    position: Sql
    #: Whether a second scan may be costly or give other rows.
    volatile: bool = False
    #: The kinds that the input declares for some columns, though their types do not say so.
    kinds: Mapping[str, str] = field(default_factory=dict)
    is_file: bool = False
    is_mail: bool = False
    #: Columns that the input knows to be no features, each with the reason.
    not_features: Mapping[str, str] = field(default_factory=dict)
    #: The lists that are made of several of a file's columns, which have one name.
    repeated: Collection[str] = ()
    #: Whether the rows will change a model's counts.
    counted: bool = False
    #: Whether they will be taken out of them.
    forgotten: bool = False
    #: The model that the rows are for, if it exists already, and its labels.
    spec: Spec | None = None
    classes: Collection[str] = ()
    #: Whether the statement that reads the rows is kept, so that their columns' types may change under it.
    retypable: bool = False
    #: For a row that was typed, the columns whose cells were given as numbers, or have been read as such.
    numbers: Collection[str] = ()

    @property
    def notations(self) -> Mapping[str, Notation]:
        """How the columns that have been read as numbers are written, if that is known and not plain."""
        return {}

    @property
    def respelled(self) -> Mapping[str, tuple[str, float]]:
        """For each label that has been read as one of `classes` in another spelling: that class, and its rows."""
        return {}

    def has_serial_dates(self, name: str) -> bool:
        """Whether most of a column is a spreadsheet's numbers for dates, which are read as those if a time is wanted."""
        return False

    def warn_of_serial_dates(self, features: Collection[str]) -> None:
        """Only a file leaves it open whether its numbers are such dates."""

    @cached_property
    def left_out(self) -> dict[str, str]:
        """The columns that are features only if an option names them, each with the reason."""
        indexes = filter(_UNNAMED_INDEX.fullmatch, self.types)
        return {**dict.fromkeys(indexes, "it is a data frame's index"), **self.not_features}

    @property
    def has_row_ids(self) -> bool:
        """Whether the dialect's `row_id` tells its rows apart."""
        is_table = self.table is not None and self.table.kind == "TABLE" and not self.table.foreign
        return self.db.dialect.local_tables and is_table and "rowid" not in map(str.lower, self.types)

    def count_rows(self) -> int:
        return int(self.db.select([Sql("COUNT(*)")], self.relation)[0][0])

    def steady(self) -> Self:
        """For statements that scan the rows several times, and are not kept."""
        relation = self.db.steady(self.relation) if self.identity.startswith("query:") else self.relation
        return self if relation == self.relation else replace(self, relation=relation)

    def only(self, condition: str) -> Self:
        """The rows that meet a condition."""
        select = select_sql(self.db.dialect, [Sql("src.*")], self.relation, where=Sql(condition))
        position = self.position if self.is_file else self.db.expand("position", False)
        return replace(
            self, relation=Sql(f"({select})"), table=None, position=position, volatile=not self.is_file
        )

    def match(self, name: str) -> str:
        return match_column(str(name), self.types, self.description)

    def match_all(self, names: Names, derived: Collection[str] = ()) -> list[str]:
        """The source's own case of each name, which may also be that of a `derived` feature."""
        known = [*self.types, *derived]
        return list(
            dict.fromkeys(match_column(x, known, self.description) for x in split_names(names, known))
        )

    def kept(self, name: str) -> Sql:
        """A column exactly as it went in."""
        return self.db.dialect.name("src", name)

    def read(self, wanted: Mapping[str, Reading | str | None]) -> dict[str, Column]:
        """The columns of these names, each in a model's Reading, or else as it is.

        In place of a Reading, "label" and "category" tell a file to leave values as they were typed.
        Rows that are read with a "label" are about to be counted. So are those with LABELS, if they are for no model.
        """
        columns = self._columns(wanted)
        training = "label" in wanted.values() or (Reading.LABELS in wanted.values() and not self.spec)
        self._check_words(columns.values(), counted=self.counted or training)
        return columns

    def count_labels(self, column: Column, weight: Column | None = None) -> dict[str, float]:
        """The rows of each label of a multi-label target, the commonest first, and under EVERY_ROW all that count."""
        context = {"weight": weight and weight.double, "every_row": EVERY_ROW, "limit": _MOST_SPELLINGS + 1}
        found = self.db.query(
            "multilabel/found", source=self.relation, column=column, is_list=is_list(column.type), **context
        )
        if len(found) > _MOST_SPELLINGS:
            raise SqlnbError(
                f"The target {column.name!r} holds more than {MAX_CLASSES:,} different labels, which is the limit.",
                "Choose another --target, or take the rare labels out in a --query.",
            )
        counts = {label: float(n) for label, n, _ in found}
        check_read(column, counts, {example for *_, example in found if example})
        return counts

    def holding_words(self, wanted: Mapping[str, Reading]) -> list[Sql]:
        """Conditions on a row that `read` would refuse to count, for a statement that reads the rows later."""
        any_value = not self.db.dialect.typed_columns
        words = [
            self._word(column)
            for column in self._columns(wanted).values()
            if _may_hold_words(column, True)
            or (any_value and column.reading in (Reading.NUMBER, Reading.BOOLEAN))
        ]
        return [self.db.expand("any_present", some) for some in chunked(words, self.db.dialect.max_joins)]

    def _columns(self, wanted: Mapping[str, Reading | str | None]) -> dict[str, Column]:
        names = {name: self.match(name) for name in wanted}
        found = self._values({names[name]: how for name, how in wanted.items()})
        return {name: self._column(actual, *found[actual], wanted[name]) for name, actual in names.items()}

    def _column(self, name: str, kind: ColumnType, value: Sql, how: Reading | str | None) -> Column:
        column = Column(self.db.dialect, name, kind, value, string_if=False if name in self.numbers else None)
        column = column.as_reading(how) if isinstance(how, Reading) else column
        if how is Reading.LABELS:
            return LabelSets.of(column)
        may_be_strings = self.retypable or (self.spec is not None and isinstance(kind, MixedType))
        return or_strings(column, self.kept(name)) if may_be_strings else column

    def _check_words(self, columns: Iterable[Column], *, counted: bool) -> None:
        """A word would count as missing. It keeps rows out of a model; scoring warns."""
        doubtful = [column for column in columns if _may_hold_words(column, counted)]
        for some in chunked(doubtful, self.db.dialect.max_joins):
            words = list(map(self._word, some))
            where = self.db.expand("any_present", words)
            limit = 1 if counted else _MOST_WORDS
            rows = self.db.select(words, self.relation, where=where, limit=limit)
            for i, column in enumerate(some):
                if found := sorted({row[i] for row in rows} - {None}):
                    self._object_to(found, column, counted)

    def _word(self, column: Column) -> Sql:
        """The start of a cell that cannot be read, though it does not say that it is missing."""
        if self.spec:
            names = (name for name in self.spec.notations if name.lower() == column.name.lower())
            column = self.spec.as_written(next(names, ""), column)
        value = column.unbounded if column.reading is Reading.NUMBER else column.text
        return self.db.expand("unread", self.db.expand("as_text", self.kept(column.name)), value, NO_VALUE)

    def _object_to(self, words: Sequence[str], column: Column, counted: bool) -> None:
        wanted = "numbers" if column.reading is Reading.NUMBER else "true or false"
        if counted:
            raise SqlnbError(
                f"Column {column.name!r} does not hold {wanted} alone: {self.description} has {words[0]!r}.",
                "Correct such cells or make them NULL, there or in a --query.",
            )
        warn(f"Column {column.name!r} is read as {wanted}, so {listing(words, 3)} count as missing.")

    def _values(self, wanted: Mapping[str, str | None]) -> dict[str, tuple[ColumnType, Sql]]:
        types = {name: _type_for(self.types[name], how) for name, how in wanted.items()}
        return {name: (kind, self.db.expand("read", self.kept(name), kind)) for name, kind in types.items()}

    @property
    def paths(self) -> list[Any]:
        """The files that are read, which no output may replace."""
        return []


def _type_for(kind: ColumnType, how: str | None) -> ColumnType:
    if how is Reading.LABELS and isinstance(kind, MixedType):  # as 3 and '1,2' are
        return ColumnType(Family.TEXT, kind.engine)
    return kind.as_label() if how == "label" else kind


def _may_hold_words(column: Column, counted: bool) -> bool:
    if column.reading is Reading.BOOLEAN and column.type.family is not Family.BOOLEAN:
        return True
    if column.reading is Reading.NUMBER and column.type.family is Family.TEXT:
        return True
    # Describing such a column has warned already.
    return counted and isinstance(column.type, MixedType)


def without_semicolon(query: str, dialect: Dialect) -> str:
    """A query less the semicolon that ends it, and any comments after that."""
    token = (
        rf"(?P<skipped>\s+|{dialect.line_comment}[^\n]*|/\*.*?\*/)|{'|'.join(dialect.quotations)}|\w[\w$]*|."
    )
    end = None
    for found in re.finditer(token, query, re.S):
        if found[0] == ";":
            end = found.start() if end is None else end
        elif not found["skipped"]:
            end = None
    return query[:end].strip().rstrip("; \n\t")


def look_up(db: Session, typed: str, suffix: str = "") -> tuple[DbObject | None, list[DbObject]]:
    """The table or view that a user means, if any, and those beside it. A dot may be part of a name."""
    beside: list[DbObject] = []
    for name in dict.fromkeys([Name((), typed), Name.parse(typed)]):
        beside, wanted = db.objects(name.schema), name.name + suffix
        exact = [found for found in beside if found.name.name == wanted]
        caseless = [found for found in beside if found.name.name.lower() == wanted.lower()]
        if not db.dialect.case_sensitive_names:
            exact = caseless
        if exact or len({found.name.name for found in caseless}) == 1:
            return (exact or caseless)[0], beside
    return None, beside


def find_table(db: Session, typed: str) -> DbObject:
    found, beside = look_up(db, typed)
    if found is None:
        names = [other.name.name for other in beside if other.mark != MODEL_MARK]
        remedy = "Give a file with --file." if os.path.isfile(typed) else near_names(typed, names, "tables")
        raise SqlnbError(f"There is no table {typed!r}.", remedy)
    return found
