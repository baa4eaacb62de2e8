"""A column of an input, and the SQL that gives its values in the forms that a model needs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError, listing, near_names
from sqlnb.core.render import expand, render
from sqlnb.core.types import NUMERIC, ColumnType, Family, Reading

#: In pairs.
BOOLEAN_WORDS = {"true": ("true", "t", "yes", "y", "1"), "false": ("false", "f", "no", "n", "0")}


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

    @property
    def reading(self) -> Reading:
        return self.read_as or Reading.of(self.type.family)

    def as_reading(self, reading: Reading) -> "Column":
        family = self.type.family
        lists_differ = (reading is Reading.LIST) != (family is Family.LIST)
        unfit = lists_differ or (family is Family.TIME and reading not in (Reading.TEXT, Reading.TIME))
        if unfit and family not in (Family.ANY, Family.OTHER):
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
            text = self._number().text
            return text if family is Family.BOOLEAN else self._expand("digits_or", self.group, text)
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
        return self._expand("time_text", text) if self.reading is Reading.TIME else text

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
        return self.value if native else self._printed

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
        whole = self._number().type.family is Family.INTEGER
        return self.unbounded if whole else self._expand("bounded", self.unbounded)

    @property
    def unbounded(self) -> Sql:
        """The value as a double, cheaper than `double` as it may be NaN, infinite or huge."""
        number = self._number()
        return number.value if number.type.native == "DOUBLE" else self._expand("as_double", number.value)

    def _number(self) -> "Column":
        if self.type.family in NUMERIC:
            return self
        if self.type.family is Family.BOOLEAN:
            value, family = self._expand("boolean_number", self.value), Family.INTEGER
        else:
            text = self.value if self.type.family is Family.ANY else self._expand("as_text", self.value)
            value, family = self._expand("text_as_double", text), Family.FLOAT
        return Column(self.dialect, self.name, ColumnType(family), value)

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
