"""Fetched values on their way to a file or data frame: their types, and their form as text.

Types are named as in DuckDB, whichever engine the values come from.
"""

import datetime
import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from ipaddress import ip_address, ip_interface
from typing import Any
from uuid import UUID

TIME_TYPES = ("DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ", "INTERVAL")
_DECIMAL_DIGITS = 38

#: The type that a Python value has by itself. Any other value is text.
_OWN_TYPES: dict[type, str] = {
    bool: "BOOLEAN",
    int: "BIGINT",
    float: "DOUBLE",
    Decimal: "DECIMAL",
    datetime.datetime: "TIMESTAMP",
    datetime.date: "DATE",
    datetime.time: "TIME",
    datetime.timedelta: "INTERVAL",
    bytes: "BLOB",
    bytearray: "BLOB",
    list: "LIST",
}
#: The types whose values have another by themselves.
_HELD_AS = {r"U?\w*INT|U?INTEGER": "BIGINT", "FLOAT": "DOUBLE", r"DECIMAL\(.*": "DECIMAL", r".*\[]": "LIST"}
#: The type of a column whose values have two. Any other mixture is text.
_MIXTURES = {frozenset({"BIGINT", "DOUBLE"}): "DOUBLE", frozenset({"DATE", "TIMESTAMP"}): "TIMESTAMP"}


class Chunk(list[tuple[Any, ...]]):
    """Some rows, and their columns' types: None where the engine does not say. JSON, UUID and INET are text."""

    def __init__(self, rows: Iterable[tuple[Any, ...]], types: Sequence[str | None] = ()) -> None:
        super().__init__(rows)
        self.types = types

    def parsed(self) -> list[tuple[Any, ...]]:
        """The rows, with objects in place of that text."""
        known: dict[str | None, Callable[[str], Any]] = {"JSON": _from_json, "UUID": UUID, "INET": _from_inet}
        parsers = list(map(known.get, self.types))
        if not any(parsers):
            return self
        return [
            tuple(parse(x) if parse and x is not None else x for parse, x in zip(parsers, row, strict=True))
            for row in self
        ]


def _from_inet(text: str) -> object:
    return ip_interface(text) if "/" in text else ip_address(text)


def _from_json(text: str) -> Any:
    """A number becomes a float only if it loses no digit by it."""
    return json.loads(
        text, parse_float=lambda x: float(x) if Decimal(repr(float(x))) == Decimal(x) else Decimal(x)
    )


class Survey:
    """Settles a column's type. It is the declared one, unless a value does not fit that, as with a date of 'infinity'."""

    def __init__(self, declared: str | None = None) -> None:
        self._declared = "VARCHAR" if declared in ("JSON", "UUID", "INET") else declared
        self._found: set[str] = set()
        self._digits, self._scale, self._largest = 1, 0, 0
        self._nested = False

    def add(self, column: Iterable[Any]) -> None:
        values = [value for value in column if value is not None]
        kinds = set(map(type, values))
        for kind in kinds:
            alike = values if len(kinds) == 1 else [value for value in values if type(value) is kind]
            self._found |= self._types(_OWN_TYPES.get(kind, "VARCHAR"), alike)

    def _types(self, own: str, values: Sequence[Any]) -> set[str]:
        if own == "BIGINT":
            self._largest = max(self._largest, max(values), -min(values) - 1)
        elif own == "TIMESTAMP":
            return {"TIMESTAMPTZ" if value.tzinfo else own for value in values}
        elif own == "LIST":
            self._nested |= any(type(item) is list for value in values for item in value)
        elif own == "DECIMAL":
            if not all(value.is_finite() for value in values):
                return {"VARCHAR"}
            self._digits = max(self._digits, *(value.adjusted() + 1 for value in values))
            self._scale = max(self._scale, *(-value.as_tuple().exponent for value in values))
        return {own}

    @property
    def type(self) -> str:
        declared, found = self._declared or "", self._found
        held_as = next((own for types, own in _HELD_AS.items() if re.fullmatch(types, declared)), declared)
        if declared and found <= {held_as} and not self._nested:
            sized = re.fullmatch(r"DECIMAL\((\d+),(\d+)\)", declared)
            if held_as != "DECIMAL" or (sized and int(sized[2]) <= int(sized[1]) <= _DECIMAL_DIGITS):
                return declared
            found, self._scale = {held_as}, max(self._scale, int(sized[2]) if sized else 0)
        common = next(iter(found)) if len(found) == 1 else _MIXTURES.get(frozenset(found), "VARCHAR")
        if common == "DECIMAL" and self._digits + self._scale <= _DECIMAL_DIGITS:
            return f"DECIMAL({_DECIMAL_DIGITS},{self._scale})"
        too_large = self._largest >= 2 ** (53 if common == "DOUBLE" else 63)
        return "VARCHAR" if too_large or common in ("DECIMAL", "LIST", "TIME", "INTERVAL") else common


def as_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, bytes | bytearray | memoryview):
        return "".join(f"\\x{byte:02X}" for byte in bytes(value))
    if isinstance(value, list | tuple | dict):
        return as_json(value)
    return format(value, "f") if isinstance(value, Decimal) else str(value)


def as_json(value: object) -> str:
    """Strict JSON, which has no NaN, with every digit of a decimal."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_json(str(key))}: {as_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_json, value)) + "]"
    if isinstance(value, float | Decimal):
        return str(value) if math.isfinite(value) else "null"
    return json.dumps(value if isinstance(value, int) else as_text(value), ensure_ascii=False)


def arrow_table(names: Sequence[str], chunks: Sequence[Chunk]) -> Any:
    import pyarrow

    columns = []
    for i in range(len(names)):
        values = [row[i] for chunk in chunks for row in chunk]
        survey = Survey(chunks[0].types[i] if chunks and chunks[0].types else None)
        survey.add(values)
        kind = survey.type
        columns.append(
            pyarrow.array(list(map(as_text, values)) if kind == "VARCHAR" else values, _arrow_type(kind))
        )
    return pyarrow.table(columns, names=list(names))


def _arrow_type(kind: str) -> Any:
    import pyarrow

    if kind.endswith("[]"):
        return pyarrow.list_(_arrow_type(kind[:-2]))
    if kind.startswith("DECIMAL"):
        return pyarrow.decimal128(*map(int, re.findall(r"\d+", kind)))
    if kind == "TIMESTAMPTZ":
        return pyarrow.timestamp("us", "UTC")
    integers = {
        "TINYINT": "int8",
        "SMALLINT": "int16",
        "INTEGER": "int32",
        "BIGINT": "int64",
        "UBIGINT": "uint64",
    }
    times = {"DATE": "date32", "TIME": "time64[us]", "TIMESTAMP": "timestamp[us]", "INTERVAL": "duration[us]"}
    others = {
        "BOOLEAN": "bool",
        "FLOAT": "float32",
        "DOUBLE": "float64",
        "BLOB": "binary",
        "VARCHAR": "string",
    }
    return pyarrow.type_for_alias((integers | times | others)[kind])


def _time_or_text(kind: str, text: str) -> Any:
    """A date, time or interval from its ISO text. What Python's types cannot hold exactly stays text."""
    if kind == "INTERVAL":
        parts = re.fullmatch(r"(?:(-?\d{1,7}) days? ?)?(?:([-+]?)(\d{1,8}):(\d\d):(\d\d)(?:\.(\d+))?)?", text)
        if not parts:
            return text
        days, sign, hours, minutes, seconds, fraction = parts.groups("0")
        clock = datetime.timedelta(
            0, int(hours) * 3600 + int(minutes) * 60 + int(seconds), int(fraction.ljust(6, "0"))
        )
        return datetime.timedelta(int(days)) + (-clock if sign == "-" else clock)
    try:
        parser: Any = {"DATE": datetime.date, "TIME": datetime.time}.get(kind, datetime.datetime)
        return text if text.startswith("24:") or text.endswith(("BC", "BC)")) else parser.fromisoformat(text)
    except ValueError:
        return text


def with_times(rows: Sequence[tuple[Any, ...]], kinds: Sequence[str | None]) -> Sequence[tuple[Any, ...]]:
    """Rows whose dates, times and intervals were fetched as text, since drivers refuse or alter some."""
    timed = [i for i, kind in enumerate(kinds) if kind in TIME_TYPES]
    if not timed or not rows:
        return rows
    columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
    for i in timed:
        columns[i] = [text and _time_or_text(str(kinds[i]), text) for text in columns[i]]
    return list(zip(*columns, strict=True))
