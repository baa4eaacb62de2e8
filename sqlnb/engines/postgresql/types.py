"""The types of a result's columns. Drivers agree only on the plain ones, so the others are fetched as text."""

from collections.abc import Sequence
from typing import Any

_NUMERIC = 1700
#: By oid.
PLAIN = {
    16: "BOOLEAN",
    17: "BLOB",
    20: "BIGINT",
    21: "SMALLINT",
    23: "INTEGER",
    700: "FLOAT",
    701: "DOUBLE",
    _NUMERIC: "DECIMAL",
    **dict.fromkeys((19, 25, 1042, 1043), "VARCHAR"),
    1000: "BOOLEAN[]",
    1005: "SMALLINT[]",
    1007: "INTEGER[]",
    1016: "BIGINT[]",
    1021: "FLOAT[]",
    1022: "DOUBLE[]",
    **dict.fromkeys((1009, 1015), "VARCHAR[]"),
}
_FROM_TEXT = {
    114: "JSON",
    3802: "JSON",
    2950: "UUID",
    869: "INET",
    1082: "DATE",
    1083: "TIME",
    1114: "TIMESTAMP",
    1184: "TIMESTAMPTZ",
    1186: "INTERVAL",
}


def result_type(column: Sequence[Any], is_array: bool) -> str:
    """`column` is as the driver describes it: name, oid, and with some drivers a number's precision and scale."""
    oid, precision, scale = column[1], column[4], column[5]
    if oid == _NUMERIC and precision is not None and 0 <= scale <= precision <= 1000:
        return f"DECIMAL({precision},{scale})"
    return PLAIN.get(oid) or _FROM_TEXT.get(oid) or "VARCHAR" + "[]" * is_array
