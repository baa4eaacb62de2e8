"""A row's Python values, where each engine has its own text for them."""

from collections.abc import Mapping
from typing import Any

from sqlnb.engines.dialects import ENGINES, dialect_named

_PLAIN = frozenset({str, int, float, bool, type(None)})


def as_counted(row: Mapping[str, Any], engine: str) -> Mapping[str, Any]:
    """The row with its bytes, durations and addresses as the `engine` that counted them wrote them."""
    if _PLAIN.issuperset(map(type, row.values())) or engine not in ENGINES:
        return row
    dialect = dialect_named(engine)
    return {
        name: value if (text := dialect.cell_text(value)) is None else text for name, value in row.items()
    }
