"""Columns of a file or frame that hold both real numbers and strings.

DuckDB has such a column as text. So that no decimal mark is applied to them, its real numbers end in a tag, which
stays with them when the rows are copied. See `tagged` in sql/inputs/files/cells.sql.
"""

from collections.abc import Collection
from dataclasses import dataclass

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.inputs.source import Source


@dataclass(frozen=True, kw_only=True)
class MixedSource(Source):
    mixed: Collection[str] = ()


def shown(source: Source, name: str) -> Sql:
    """A column as a result gives it back."""
    if isinstance(source, MixedSource) and name in source.mixed:
        return Sql(macros(source.db.dialect, "inputs/files/cells").untagged(source.kept(name)))
    return source.kept(name)
