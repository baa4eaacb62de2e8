"""Column types, from a result's description. That serves tables, views and queries alike."""

from collections.abc import Sequence
from typing import Any

from sqlnb.core.types import Family

#: A column as the driver describes it: name, type code, and further on its length and scale.
#: mysql-connector gives neither of those.
Described = Sequence[Any]

# The protocol's type codes.
_BIGINT, _BIT, _CHAR, _DATE = 8, 16, 254, 10
_DECIMALS = {0, 246}
_FLOATS = {4: "FLOAT", 5: "DOUBLE"}
#: BOOLEAN is one of these: a TINYINT, which may hold more than 0 and 1.
_INTEGERS = {1, 2, 3, 9, 13, _BIGINT}
_STRINGS = {15, 247, 248, 249, 250, 251, 252, 253, _CHAR}
_TIMES = {7: "DATETIME", 11: "TIME", 12: "DATETIME"}
_NULL = 6


def may_be_unsigned(column: Described) -> bool:
    return column[1] == _BIGINT or column[1] in _DECIMALS


def may_be_bytes(column: Described) -> bool:
    return column[1] in _STRINGS


def held_as(column: Described) -> Family:
    """The family that keeps a column of counts."""
    if column[1] in _INTEGERS:
        return Family.INTEGER
    return Family.FLOAT if column[1] in _DECIMALS or column[1] in _FLOATS else Family.TEXT


def family_and_native(
    column: Described, signed: tuple[Described, Any] | None, charset: str | None
) -> tuple[Family, str]:
    """`signed` describes the column once it has to hold -1 too, and has that -1."""
    code, scale = column[1], 6 if column[5] is None else column[5]
    if signed and code in _DECIMALS:
        scale, length = len(str(signed[1]).partition(".")[2]), signed[0][3]
        digits = 65 if length is None else length - 1 - bool(scale)
        return Family.DECIMAL, f"DECIMAL({max(digits, scale, 1)},{scale})" if digits <= 65 else "DOUBLE"
    if signed and signed[0][1] in _DECIMALS:
        return Family.DECIMAL, "UNSIGNED INTEGER"
    if code in _INTEGERS:
        return Family.INTEGER, ""
    if code in _FLOATS:
        return Family.FLOAT, _FLOATS[code]
    if code == _BIT:
        return (Family.INTEGER if (column[3] or 0) < 64 else Family.DECIMAL), "BIT"
    if code == _DATE:
        return Family.TIME, "DATE"
    if code in _TIMES:
        return Family.TIME, _TIMES[code] + (f"({min(scale, 6)})" if scale else "")
    if code in _STRINGS and charset == "binary":
        return Family.OTHER, "BINARY"
    if code in _STRINGS or code == _NULL:
        return Family.TEXT, "CHAR" if code == _CHAR else ""
    return Family.OTHER, ""
