"""A column that holds any number of labels in each row."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.render import macros
from sqlnb.core.types import ColumnType, Family
from sqlnb.method.columns import Column
from sqlnb.method.target import SEPARATOR, Multilabel

_LIST_OF_INTEGERS = re.compile(
    r"(ARRAY[<(])?(Nullable\()?U?(TINY|SMALL|BIG)?INT(EGER|8|16|32|64)?(>|\)+|\[\d*\])", re.I
)
#: Lists of objects, of lists, of NumPy's scalars, and of numbers with only spaces between them.
_UNREAD = re.compile(r"\[(\{.*\}|\[.*\]|np\.\w+\(.*| *\d+(\s+\d+)+)\]", re.S)
_QUOTED_ITEM = re.compile(r"""(?<=[\[{(, ])(['"])((?:(?!\1)[^\\])*)\1(?=[\]}),])""")


def is_list(kind: ColumnType) -> bool:
    """Whether it is an engine's own list, of strings or of whole numbers."""
    return kind.family is Family.LIST or lists_integers(kind)


def lists_integers(kind: ColumnType) -> bool:
    return kind.family is Family.OTHER and bool(_LIST_OF_INTEGERS.fullmatch(kind.native))


def json_type(kind: ColumnType) -> ColumnType | None:
    """The type, if it is an engine's own for JSON."""
    is_json = kind.family is Family.OTHER and kind.native.lower() in ("json", "jsonb")
    return ColumnType(kind.family, kind.engine, kind.native) if is_json else None


def written_in(target: Multilabel, kind: ColumnType) -> Multilabel:
    """The target, with the form of its predictions changed as far as a column of this type needs."""
    if is_list(kind):
        return replace(target, form="list", separator=", ", json_type=None)
    if json_type(kind) or target.form == "list":
        return replace(target, form="json", separator=", ", json_type=json_type(kind))
    return replace(target, json_type=None)


def is_small_integer(label: str) -> bool:
    """Whether every engine's integers hold it, and print it so."""
    return bool(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", label))


def check_read(column: Column, labels: Collection[str], cells: Iterable[str]) -> None:
    """Refuse a list among the `cells` that sql/multilabel/reading.sql has misread, judging by the `labels` it found."""
    known = {*labels, *getattr(column, "spellings", ())}
    for cell in sorted(cell.strip() for cell in cells if cell.lstrip().startswith(("[", "{", "("))):
        cut = (SEPARATOR.search(item) and item.strip() not in known for _, item in _QUOTED_ITEM.findall(cell))
        if _UNREAD.fullmatch(cell) or any(cut):
            raise SqlnbError(
                f"The target {column.name!r} holds {cell[:80]!r}, whose labels cannot be told apart.",
                'Write such cells as JSON arrays of strings, as in ["bug", "slow, at night"].',
            )


@dataclass(frozen=True)
class LabelSets(Column):
    """Its `text` is the whole cell, which is enough to tell rows apart, and is NULL in a row that is skipped."""

    #: The label that each other spelling stands for.
    spellings: Mapping[str, str] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, column: Column) -> "LabelSets":
        return cls(**{each.name: getattr(column, each.name) for each in fields(Column)})

    @property
    def text(self) -> Sql:
        """JSON's null is missing, also on an engine that keeps JSON as text."""
        return Sql(f"NULLIF({super().text}, {self.dialect.text('null')})")

    @property
    def cell(self) -> Sql:
        """The list or the string, which is NULL where `text` is."""
        return self.value if is_list(self.type) else self.text

    @cached_property
    def labels(self) -> Sql:
        """The row's different labels, as a list. It has parts that are `shared`."""
        return self.labels_in(self.cell)

    def labels_in(self, cell: Sql) -> Sql:
        """The same for a copy of `cell`."""
        return Sql(
            macros(self.dialect, "multilabel/reading").labels(cell, is_list(self.type), self.spellings)
        )
