"""Reads Python values as a `Column` reads them in SQL, and gives stored labels back as Python values."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from numbers import Integral, Real
from typing import Any
from uuid import UUID

from sqlnb.core.dialect import SPACES
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import NUMERIC, ColumnType, Family, Float32, Reading, is_finite, number_text, time_text
from sqlnb.method.columns import BOOLEAN_WORDS, match_column

#: What people write where a number is missing or not finite, in lower case. sql/inputs/files/cells.sql has the same.
NO_VALUE = (
    "",
    "na",
    "n/a",
    "null",
    "?",
    *(sign + word for word in ("nan", "inf", "infinity") for sign in ("", "+", "-")),
)
_NUMBER = re.compile(
    r"[-+]?([0-9]+(?P<point>\.[0-9]*)?|(?P<fraction>\.[0-9]+))(?P<exponent>[eE][-+]?[0-9]+)?"
)


class NumberText(str):
    """The text of a cell that is a number. It has no spelling of its own, so it is matched by its value."""


def read_row(
    row: Mapping[str, Any], readings: Mapping[str, Reading], unused: Sequence[str] = ()
) -> dict[str, Any]:
    """One row's values under the model's own names for its columns. `unused` ones are passed over."""
    values = {}
    for name, value in row.items():
        column = (
            name
            if name in readings
            else match_column(str(name), [*readings, *unused], "the model's features")
        )
        if column not in readings:
            continue
        try:
            values[column] = read_value(value, readings[column])
        except ValueError:
            raise SqlnbError(
                f"Feature {column!r} takes {readings[column]} values, and {value!r:.80} is not one.",
                "Mend the value, or leave it out.",
            ) from None
    return values


def read_value(value: Any, reading: Reading) -> Any:
    """One Python value as a model reads it: a string, a number, a list of strings, or None if missing.

    Raises ValueError if it cannot be that.
    """
    if type(value) is str and reading is Reading.TEXT:
        return value
    if type(value) is float and reading is Reading.NUMBER:
        return value if math.isfinite(value) else None
    if hasattr(value, "tolist"):  # NumPy
        value = _from_numpy(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, float | Decimal) and not is_finite(value):
        return None
    if reading is Reading.JSON:
        return value if isinstance(value, str) else _as_json(value)
    if reading is Reading.LABELS and isinstance(value, list | tuple | set):
        return _as_json(list(value))
    if (reading is Reading.LIST) != isinstance(value, list | tuple | set):
        raise ValueError(value)
    if reading is Reading.LIST:
        return [str(item) for item in value if item is not None]
    if reading is Reading.NUMBER:
        return _as_number(value)
    if isinstance(value, bool):
        return str(value).lower()
    text = NumberText(number_text(_as_number(value))) if isinstance(value, Real | Decimal) else str(value)
    if reading is Reading.BOOLEAN:
        word = text.strip(SPACES).lower()
        return next((truth for truth, words in BOOLEAN_WORDS.items() if word in words), None)
    return time_text(text.strip(SPACES)) if reading is Reading.TIME else text


def _as_json(value: Any) -> str:
    try:
        return json.dumps(value, default=_plain)
    except (RecursionError, TypeError) as error:
        raise ValueError(value) from error


def _plain(value: Any) -> Any:
    """What `json` cannot write by itself, as an engine would write it."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return float(value) if isinstance(value, Decimal) else str(value)


def _from_numpy(value: Any) -> Any:
    plain = value.tolist()
    if type(value).__name__ == "datetime64" and isinstance(plain, int):  # finer than Python's datetime
        return str(value).replace("T", " ")
    return Float32(plain) if isinstance(plain, float) and value.itemsize < 8 else plain


def _as_number(value: Any) -> Any:
    if isinstance(value, Decimal | Float32):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, str):
        return parse_number(value)
    if not isinstance(value, Real):
        raise ValueError(value)
    number = float(value)
    return number if math.isfinite(number) else None


def parse_number(text: str) -> int | float | None:
    """The dialects' `text_as_double`. None if the string says that it is missing, and ValueError if it is a word."""
    text = text.strip(SPACES)
    if text.lower() in NO_VALUE:
        return None
    if not (found := _NUMBER.fullmatch(text)):
        raise ValueError(text)
    if not any(found.groupdict().values()):
        return int(text)
    return number if math.isfinite(number := float(text)) else None


def value_text(value: Any, reading: Reading) -> str | None:
    """`Column.text`, for a Python value."""
    value = read_value(value, reading)
    return number_text(value) if reading is Reading.NUMBER and value is not None else value


def label_value(text: str, column: ColumnType) -> Any:
    """A stored label as the Python value that the target column would give."""
    family, native = column.family, column.native.upper()
    if family is Family.INTEGER or (family is Family.DECIMAL and "INT" in native):
        return int(text)
    if family in NUMERIC:
        return float(text) if family is Family.FLOAT else Decimal(text)
    if family is Family.BOOLEAN:
        return text == "true"
    with suppress(ValueError):
        if column.zoned:
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC)
        if family is Family.TIME:
            return date.fromisoformat(text) if native in ("DATE", "DATE32") else datetime.fromisoformat(text)
        if native == "UUID":
            return UUID(text)
    return text
