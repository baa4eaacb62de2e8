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
_TIMESTAMP = 7
_TIMES = {_TIMESTAMP: "DATETIME", 11: "TIME", 12: "DATETIME"}
_NULL, _JSON, _GEOMETRY = 6, 245, 255
_UNSIGNED_FLAG, _SET_FLAG, _BINARY_CHARSET = 32, 2048, 63
_RESULT_TYPES = {
    **_FLOATS,
    **dict.fromkeys(_INTEGERS, "BIGINT"),
    _BIT: "UBIGINT",
    _DATE: "DATE",
    _TIMESTAMP: "TIMESTAMP",
    11: "INTERVAL",
    12: "TIMESTAMP",
    _JSON: "VARCHAR",
    _GEOMETRY: "BLOB",
}


def may_be_unsigned(column: Described) -> bool:
    return column[1] == _BIGINT or column[1] in _DECIMALS


def may_be_bytes(column: Described) -> bool:
    return column[1] in _STRINGS


def is_instant(column: Described) -> bool:
    return bool(column[1] == _TIMESTAMP)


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
    return Family.OTHER, "JSON" if code == _JSON else ""


def result_types(cursor: Any) -> list[str | None]:
    """Each driver keeps a column's flags and character set elsewhere. mysqlclient does not tell the latter."""
    if hasattr(cursor, "description_flags"):
        extras = [(flags, None) for flags in cursor.description_flags]
    elif len(cursor.description[0]) > 7:
        extras = [column[7:9] for column in cursor.description]
    else:
        extras = [(field.flags, field.charsetnr) for field in cursor._result.fields]
    return [_result_type(column, *extra) for column, extra in zip(cursor.description, extras, strict=True)]


def _result_type(column: Described, flags: int, charset: int | None) -> str | None:
    code, length, scale, unsigned = column[1], column[3], column[5], bool(flags & _UNSIGNED_FLAG)
    if code in _DECIMALS:
        return f"DECIMAL({length - bool(scale) - (not unsigned)},{scale})" if length else "DECIMAL"
    if code in _STRINGS:
        return "BLOB" if charset == _BINARY_CHARSET else "VARCHAR"
    return "UBIGINT" if code == _BIGINT and unsigned else _RESULT_TYPES.get(code)


def alike(rows: Sequence[tuple[Any, ...]], columns: Sequence[Described]) -> Sequence[tuple[Any, ...]]:
    """Rows as every driver should give them: a BIT as a number, and a SET as its text."""
    if not any(column[1] == _BIT or (len(column) > 7 and column[7] & _SET_FLAG) for column in columns):
        return rows

    def plain(value: Any, column: Described) -> Any:
        if column[1] == _BIT and isinstance(value, bytes):
            return int.from_bytes(value)
        return ",".join(sorted(value)) if isinstance(value, set) else value

    return [tuple(map(plain, row, columns)) for row in rows]
