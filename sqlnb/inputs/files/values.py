"""Python values on their way into a file."""

import datetime
import json
import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from sqlnb.inputs.files.scratch import Scratch, literal_path

#: The type of a column whose values all have these types. Any other mixture is text.
_COMMON_TYPES = {
    frozenset({"BIGINT", "DOUBLE"}): "DOUBLE",
    frozenset({"DATE", "TIMESTAMP"}): "TIMESTAMP",
}
_DECIMAL_DIGITS = 38


class Size(NamedTuple):
    rows: int
    columns: int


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


def rows_to_parquet(
    scratch: Scratch,
    rows: Iterable[Sequence[object]],
    names: Sequence[str],
    parquet: Path,
    named: bool = False,
) -> Size:
    """Write rows with the types that their values have. Rows may be longer than `names`.

    The columns are called c0, c1, ... unless `named`.
    """
    seen: list[set[str]] = [set() for _ in names]
    scales: dict[int, int] = {}
    digits: dict[int, int] = {}
    longest = 0
    spool = scratch.new_path()
    with spool.open("w", encoding="ascii") as stream:
        for row in rows:
            seen.extend(set() for _ in range(len(row) - len(seen)))
            for index, value in enumerate(row):
                if value is not None:
                    seen[index].add(_type_of(value))
                if isinstance(value, Decimal) and value.is_finite():
                    scales[index] = max(scales.get(index, 0), -int(value.as_tuple().exponent))
                    digits[index] = max(digits.get(index, 1), value.adjusted() + 1)
            longest = max(longest, stream.write(json.dumps({"cells": [*map(as_text, row)]}) + "\n"))
    types = []
    for index, found in enumerate(seen):
        common = next(iter(found)) if len(found) == 1 else _COMMON_TYPES.get(frozenset(found), "VARCHAR")
        if common == "DECIMAL":
            fits = digits[index] + scales[index] <= _DECIMAL_DIGITS
            common = f"DECIMAL({_DECIMAL_DIGITS}, {scales[index]})" if fits else "VARCHAR"
        types.append(common)
    [(written,)] = scratch.run(
        "parse_values",
        path=literal_path(spool),
        columns=[(names[index] if named else f"c{index}", type) for index, type in enumerate(types)],
        longest=max(longest, 2**24),
        parquet=str(parquet),
    )
    spool.unlink()
    return Size(written, len(types))


def _type_of(value: object) -> str:
    match value:
        case bool():
            return "BOOLEAN"
        case int() if -(2**63) <= value < 2**63:
            return "BIGINT"
        case float():
            return "DOUBLE"
        case Decimal() if value.is_finite():
            return "DECIMAL"
        case datetime.datetime():
            return "TIMESTAMPTZ" if value.tzinfo else "TIMESTAMP"
        case datetime.date():
            return "DATE"
        case bytes() | bytearray() | memoryview():
            return "BLOB"
    return "VARCHAR"
