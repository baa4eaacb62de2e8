"""A column that is read as numbers, where only the statement can tell whether its cells are numbers or strings.

A view or an export outlives the table that it was made for, a macro takes any table, and SQLite mixes the two in a column.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from sqlnb.core.dialect import Sql
from sqlnb.core.types import NUMERIC, ColumnType, Family, Reading
from sqlnb.method.columns import Column, Key


@dataclass(frozen=True)
class NumbersOrStrings(Column):
    """`value` is the cell as it lies, and `type` is the one that it has if it is a number."""

    @cached_property
    def _numbers(self) -> Column:
        kind = self.dialect.type_if_number(self.type)
        value = self._expand("read_number", self.value, kind.family) if kind.family in NUMERIC else self.value
        cast = self._expand("as_double", self.value) if kind.family is Family.INTEGER else None
        return Column(self.dialect, self.name, kind, value, Reading.NUMBER, cast=cast)

    @cached_property
    def _strings(self) -> Column:
        kind = ColumnType(Family.TEXT)
        return Column(self.dialect, self.name, kind, self.value, Reading.NUMBER, True, cleaning=self.cleaning)

    @property
    def is_string(self) -> Sql:
        return Sql(self.string_if or self._expand("is_string", self.value))

    def either(self, read: Callable[[Column], Sql]) -> Sql:
        return self._choose(read(self._strings), read(self._numbers))

    def _choose(self, strings: Sql, numbers: Sql) -> Sql:
        return Sql(f"CASE WHEN {self.is_string} THEN {strings} ELSE {numbers} END")

    @cached_property
    def text(self) -> Sql:
        return self.either(lambda column: column.text)

    @property
    def key(self) -> Key:
        key = self._numbers.key
        if key.family is Family.TEXT:
            return Key(self.text, key.family)
        strings = self._strings.unbounded
        if key.family is Family.INTEGER:
            strings = self._expand("in_steps", self._strings.text, [partial(self._expand, "text_as_integer")])
        return Key(self._choose(strings, key.sql), key.family)

    @property
    def group(self) -> Sql:
        return self.value

    @property
    def groups_are_values(self) -> bool:
        return False

    @property
    def double(self) -> Sql:
        return self.either(lambda column: column.double)

    @property
    def unbounded(self) -> Sql:
        return self.either(lambda column: column.unbounded)


def or_strings(column: Column, cell: Sql | None = None) -> Column:
    """A column that is read as numbers, made to take strings too. `cell` is its value as it lies, if that differs."""
    takes_numbers = column.type.family in NUMERIC or column.is_string not in (True, False)
    if column.reading is not Reading.NUMBER or not takes_numbers or isinstance(column, NumbersOrStrings):
        return column
    return NumbersOrStrings(
        column.dialect,
        column.name,
        column.type,
        cell or column.value,
        Reading.NUMBER,
        string_if=column.string_if,
    )
