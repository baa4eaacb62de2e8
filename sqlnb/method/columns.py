"""A column of an input, and the SQL that gives its values in the forms that a model needs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError, listing, near_names
from sqlnb.core.render import expand, render
from sqlnb.core.sharing import abridged
from sqlnb.core.types import NUMERIC, ColumnType, Family, Reading

#: In pairs.
BOOLEAN_WORDS = {"true": ("true", "t", "yes", "y", "1"), "false": ("false", "f", "no", "n", "0")}

_DOUBLE = ColumnType(Family.FLOAT, native="DOUBLE")


class Key(NamedTuple):
    """What a join compares: an expression of the text, integer or float family."""

    sql: Sql
    family: Family


@dataclass(frozen=True)
class Column:
    dialect: Dialect
    name: str
    type: ColumnType
    #: An expression over the input, which is called `src`.
    value: Sql
    #: How a model reads it, if not as its type suggests.
    read_as: Reading | None = None
    #: Whether `value` is worked out from the column, and so is better not repeated.
    derived: bool = False
    #: Whether the cell is a string, where the type does not tell: the answer, or a condition on the row.
    string_if: Sql | bool | None = None
    #: The steps that make a plain number of a string, such as taking off its unit.
    cleaning: tuple[Callable[[Sql], Sql], ...] = ()
    #: `unbounded`, where that has been worked out beforehand.
    cast: Sql | None = None

    @property
    def is_string(self) -> Sql | bool:
        """A string may be another spelling of a number. A cell that is a number is never read again."""
        if self.string_if is not None:
            return self.string_if
        if self.type.family is Family.ANY:
            return self._expand("is_string", self.value)
        return self.type.family not in NUMERIC

    def either(self, read: Callable[["Column"], Sql]) -> Sql:
        """The expression that `read` gives for this column, whichever of its possible types it has."""
        return read(self)

    @property
    def reading(self) -> Reading:
        return self.read_as or Reading.of(self.type.family)

    def as_reading(self, reading: Reading) -> "Column":
        family = self.type.family
        lists_differ = (reading is Reading.LIST) != (family is Family.LIST)
        unfit = lists_differ or (family is Family.TIME and reading not in (Reading.TEXT, Reading.TIME))
        if unfit and family not in (Family.ANY, Family.OTHER) and reading is not Reading.LABELS:
            raise SqlnbError(
                f"Column {self.name!r} is of type {self.type.native or family}, and is needed as {reading}.",
                "Convert it in a --query.",
            )
        return replace(self, read_as=reading)

    @cached_property
    def text(self) -> Sql:
        """The value as a model stores it. NULL if it is missing, NaN or infinite."""
        family = self.type.family
        if self.reading is Reading.JSON:
            return self._expand("json_text", self._expand("json_document", self.value, self.type))
        if self.reading is Reading.NUMBER and family is Family.ANY:
            return self._expand("any_number_text", self.value)
        if self.reading is Reading.NUMBER and family not in NUMERIC:
            text = self._of_number(lambda number: number.text)
            return text if family is Family.BOOLEAN else self._expand("digits_or", self._printed, text)
        if self.type.single:
            text = self._expand("number_text", self._expand("as_printed", self.value), family)
        elif family in NUMERIC:
            text = self._expand("number_text", self.value, family)
        elif family is Family.ANY:
            text = self._expand("any_text", self.value)
        else:
            text = self._expand("boolean_text", self.value) if family is Family.BOOLEAN else self._printed
        if self.reading is Reading.BOOLEAN and family is not Family.BOOLEAN:
            return render(self.dialect, "inputs/boolean_words", text=text, words=BOOLEAN_WORDS)
        if self.reading is not Reading.TIME:
            return text
        if family is Family.TIME:
            return self._expand("time_text", text)
        return self._expand(
            "in_steps", self._expand("trim_spaces", text), [partial(self._expand, "time_text")]
        )

    def without_markup(self) -> "Column":
        """Its text as a browser shows it."""
        value = abridged(self.dialect, self._expand("without_markup", self.text))
        return Column(self.dialect, self.name, ColumnType(Family.TEXT), value, Reading.TEXT, derived=True)

    @property
    def key(self) -> Key:
        """The cheapest form that is equal exactly where `text` is."""
        family = self.type.family
        if self.reading is Reading.NUMBER and family is Family.INTEGER:
            return Key(self.value, family)
        if self.reading is Reading.NUMBER and family is Family.FLOAT:
            return Key(self._expand("as_printed" if self.type.single else "as_double", self.value), family)
        return Key(self.text, Family.TEXT)

    @property
    def group(self) -> Sql:
        """What to GROUP BY, so that only each group's value has to be turned into text."""
        native = self.type.family in (*NUMERIC, Family.BOOLEAN) or self.type.choices
        return self.value if native else self._expand("unmended", self.value, self.type)

    @property
    def groups_are_values(self) -> bool:
        """Whether no two groups have one `text`, as the strings 7 and 7.0 do if they are read as numbers."""
        return self.reading is Reading.TEXT or self.type.family in (*NUMERIC, Family.BOOLEAN)

    @property
    def _printed(self) -> Sql:
        return self._expand("printed", self.value, self.type)

    def grouped(self, value: Sql) -> "Column":
        """This column, after `group` has been selected as `value`."""
        if self.type.family in (Family.TIME, Family.OTHER):
            return replace(self, value=value, type=ColumnType(Family.TEXT), read_as=self.reading)
        return replace(self, value=value)

    @property
    def double(self) -> Sql:
        """The value as a double that is safe to square. NULL if it is missing, NaN or infinite."""
        if self.type.family in (Family.INTEGER, Family.BOOLEAN):
            return self.unbounded
        return self._of_number(lambda number: self._expand("bounded", number.unbounded))

    @property
    def unbounded(self) -> Sql:
        """The value as a double, cheaper than `double` as it may be NaN, infinite or huge."""
        if self.cast:
            return self.cast
        if self.type.family in NUMERIC:
            return self.value if self.type.native == "DOUBLE" else self._expand("as_double", self.value)
        return self._of_number(lambda number: number.unbounded)

    def _of_number(self, read: Callable[["Column"], Sql]) -> Sql:
        """What `read` makes of the number that the cell is or stands for."""
        family = self.type.family

        def as_number(value: Sql, kind: ColumnType = _DOUBLE) -> Sql:
            return read(Column(self.dialect, self.name, kind, value))

        if family in NUMERIC:
            return read(self)
        if self.cast:
            return as_number(self.cast)
        if family is Family.BOOLEAN:
            return as_number(self._expand("boolean_number", self.value), ColumnType(Family.INTEGER))
        if family is Family.ANY:
            return as_number(self._expand("any_as_double", self.value))
        steps = [*self.cleaning, partial(self._expand, "text_as_double"), as_number]
        return self._expand("in_steps", self._expand("as_text", self.value), steps)

    def _expand(self, macro: str, *args: object) -> Sql:
        return expand(self.dialect, macro, *args)


def match_column(name: str, names: Iterable[str], where: str) -> str:
    """The column of exactly this name, or else the only one that differs in letter case."""
    names = list(names)
    if name in names:
        return name
    close = [other for other in names if other.lower() == name.lower()]
    if len(close) > 1:
        raise SqlnbError(f"{name!r} could mean {listing(close)} in {where}.", "Type it in its exact case.")
    if not close:
        raise SqlnbError(f"There is no column {name!r} in {where}.", near_names(name, names, "columns"))
    return close[0]
