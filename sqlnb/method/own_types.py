"""Columns of PostgreSQL whose cells are spelled one way in a table, another by `to_jsonb`, and a third in Python.

The array `{1,2}` is `[1, 2]` to the function for one row, and a list to `predict_one`. A model keeps the type of such
a column, so that every route comes to the text that was counted.
"""

import json
import re
from array import array
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from sqlnb.core.dialect import Dialect
from sqlnb.core.render import expand
from sqlnb.core.types import ColumnType, CompoundType, Family, Float32, Reading
from sqlnb.method.columns import Column
from sqlnb.method.kinds import Term

#: A timestamp with an offset, as a range, an array or JSON has it.
_INSTANT = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?[-+]\d\d(?::\d\d)*"
#: What makes PostgreSQL put quotes round an item, by the brackets that the item is in.
_QUOTED = {"{": r'^$|^(?i:null)$|[{}",\\\s]', "(": r'^$|[()",\\\s]', "[": r'^$|[][()",\\\s]'}


@dataclass(frozen=True)
class OwnType(CompoundType):
    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "OwnType":
        lists = {name: tuple(stored.get(name, ())) for name in ("choices", "defined_as", "parts")}
        return cls(Family(stored["family"]), stored["engine"], stored["native"], **lists)

    @property
    def as_json(self) -> bool:
        """Whether it is counted as `to_jsonb` spells it, which loses the spaces of JSON and a host's mask."""
        return self.native == "inet" or "json" in self.parts

    @property
    def has_instants(self) -> bool:
        return "timestamp with time zone" in self.parts

    def sql(self, column: Column) -> Column:
        """The column as the text that is counted. Its type may be another than in training."""
        dialect = column.dialect
        if self.family is not Family.OTHER or dialect.engine != self.engine:
            return column
        if self.as_json:
            text = expand(dialect, "json_spelling", column.value, column.type)
        else:
            text = expand(dialect, "without_bounds", column.text) if self.is_array else column.text
        text = expand(dialect, "instants_in_utc", text, _INSTANT) if self.has_instants else text
        return replace(column, type=ColumnType(Family.TEXT), value=text, string_if=None)

    def value(self, cell: Any) -> Any:
        """`sql` for a Python value, as a driver gives it or as text."""
        if self.single and isinstance(cell, float) and abs(cell) < 3.402823e38:
            return Float32(array("f", [cell])[0])
        if self.family is Family.LIST and isinstance(cell, list | tuple):
            return [self._unpadded(item) for item in _flat(cell)]
        if self.family is not Family.OTHER or cell is None:
            return _scalar(cell) if isinstance(cell, time) else self._unpadded(cell)
        cell = cell.tolist() if hasattr(cell, "tolist") else cell
        if self.is_array and isinstance(cell, list | tuple):
            text = self._array_text(list(cell))
        elif self.as_json:
            text = _json_spelling(cell)
        else:
            text = re.sub(r"^\[[^=]*=(?=\{)", "", _literal(cell))
        return re.sub(_INSTANT, _in_utc, text) if self.has_instants else text

    def _array_text(self, items: list[Any]) -> str:
        """A result gives the items as text, and a host among them with its mask."""
        if self.as_json:
            return _jsonb(list(map(_parsed, items)))
        if self.native == "inet[]":
            return re.sub(r"(\.\d+)/32|/128", r"\1", _literal(items))
        return "{" + ";".join(map(str, items)) + "}" if self.native == "box[]" else _literal(items)

    def _unpadded(self, cell: Any) -> Any:
        return cell.rstrip(" ") if isinstance(cell, str) and "bpchar" in (self.native, *self.parts) else cell


def own_types_of(terms: Sequence[Term], columns: Mapping[str, Column]) -> dict[str, OwnType]:
    """The types that a model with these terms has to keep."""
    categories = {name for term in terms for name in term.categories(())}
    read = {name: reading for term in terms for name, reading in term.readings.items()}
    return {
        name: OwnType.from_json(asdict(columns[name].type))
        for name, reading in read.items()
        if _is_spelled_otherwise(columns[name], reading, name in categories)
    }


def _is_spelled_otherwise(column: Column, reading: Reading, is_category: bool) -> bool:
    kind, dialect = column.type, column.dialect
    is_as_declared = (
        kind.engine == dialect.engine and not column.derived and reading is Reading.of(kind.family)
    )
    if not (dialect.respelled_types and is_as_declared):
        return False
    if kind.family in (Family.FLOAT, Family.DECIMAL):
        return is_category
    return isinstance(kind, CompoundType) or kind.native in dialect.respelled_types


def _flat(items: Sequence[Any]) -> list[Any]:
    return [x for item in items for x in (_flat(item) if isinstance(item, list | tuple) else [item])]


def _in_utc(found: re.Match[str]) -> str:
    try:
        return _literal(datetime.fromisoformat(found[0]).astimezone(UTC))
    except (ValueError, OverflowError):
        return found[0]


def _parsed(cell: Any) -> Any:
    with suppress(ValueError):
        return json.loads(cell, parse_float=Decimal) if isinstance(cell, str) else cell
    return cell


def _json_spelling(cell: Any) -> str:
    if isinstance(cell, str) and cell.lstrip().startswith(("{", "[", '"')):
        cell = _parsed(cell)
    return _jsonb(cell) if isinstance(cell, Mapping | list | tuple | int | float | Decimal) else str(cell)


def _jsonb(value: Any) -> str:
    """As `jsonb` prints it: short keys first, and numbers in full."""
    if isinstance(value, Mapping):
        keys = sorted(value, key=lambda key: (len(str(key).encode()), str(key)))
        return "{" + ", ".join(f"{_jsonb(str(key))}: {_jsonb(value[key])}" for key in keys) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_jsonb, value)) + "]"
    if isinstance(value, float | Decimal):
        return format(Decimal(str(value)), "f")
    return json.dumps(value, ensure_ascii=False, default=str)


def _literal(value: Any) -> str:
    """As PostgreSQL prints it. A list is an array, and a tuple a composite."""
    if isinstance(value, list):
        return "{" + ",".join(_literal(x) if isinstance(x, list) else _item(x, "{") for x in value) + "}"
    if isinstance(value, tuple | Mapping):
        fields = value.values() if isinstance(value, Mapping) else value
        return "(" + ",".join(_item(x, "(") for x in fields) + ")"
    if type(value).__name__.lower().endswith("multirange"):
        return "{" + ",".join(map(_literal, value)) + "}"
    if type(value).__name__.endswith("Range"):
        return _range(value)
    return _scalar(value)


def _range(value: Any) -> str:
    """psycopg, psycopg2 and SQLAlchemy each have a class for it, with these attributes."""
    if value.isempty:
        return "empty"
    bounds = f"{_item(value.lower, '[')},{_item(value.upper, '[')}"
    return ("[" if value.lower_inc else "(") + bounds + ("]" if value.upper_inc else ")")


def _item(value: Any, bracket: str) -> str:
    if value is None:
        return "NULL" if bracket == "{" else ""
    text = _literal(value)
    if not re.search(_QUOTED[bracket], text, re.ASCII):
        return text
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"' if bracket == "{" else '""') + '"'


def _scalar(value: Any) -> str:
    if isinstance(value, bool):
        return "t" if value else "f"
    if isinstance(value, float):
        number = Decimal(repr(value)).normalize()
        return (
            repr(value) if number.adjusted() < -4 else format(number, "f" if number.adjusted() < 15 else "e")
        )
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, datetime | time):
        return re.sub(r"(?<=[-+]\d\d):00$", "", re.sub(r"(\.\d*?)0+(?!\d)", r"\1", str(value)))
    if isinstance(value, timedelta):
        return Dialect().duration_text(value)
    return "\\x" + bytes(value).hex() if isinstance(value, bytes | bytearray | memoryview) else str(value)
