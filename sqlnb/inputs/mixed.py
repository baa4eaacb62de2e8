"""Columns of a file or frame that hold both real numbers and strings.

DuckDB has such a column as text. So that no decimal mark is applied to them, its real numbers end in a tag, which
stays with them when the rows are copied. See `tagged` in sql/inputs/files/cells.sql.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.core.types import ColumnType, Reading
from sqlnb.inputs.source import Source
from sqlnb.method.columns import Column


@dataclass(frozen=True, kw_only=True)
class MixedSource(Source):
    mixed: Collection[str] = ()

    def _column(self, name: str, kind: ColumnType, value: Sql, how: Reading | str | None) -> Column:
        column = super()._column(name, kind, value, how)
        if name not in self.mixed or how is not Reading.TEXT:
            return column
        is_string = macros(self.db.dialect, "inputs/files/cells").has_no_tag(self.kept(name))
        return replace(column, string_if=Sql(is_string))


def shown(source: Source, name: str) -> Sql:
    """A column as a result gives it back."""
    if isinstance(source, MixedSource) and name in source.mixed:
        return Sql(macros(source.db.dialect, "inputs/files/cells").untagged(source.kept(name)))
    return source.kept(name)
