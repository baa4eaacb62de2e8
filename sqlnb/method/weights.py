"""A term's weights, one for each class, in the form that a scoring statement joins to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import render, spell
from sqlnb.core.types import Family

#: The numbers in a row of sql/weights.sql.
FIELDS = ("weight", "zeros", "mean", "scale")

#: Each of FIELDS for one value of one term, in class order.
Entry = Mapping[str, Sequence[float]]
#: A term's entries by value. A term that has constants keeps them under None.
TermWeights = Mapping[str | None, Entry]

#: What sql/score.sql and sql/explain.sql call the rows of sql/weights.sql.
RELATION = Sql("sqlnb_weights")

#: For each of FIELDS that is in use, an expression for each class. None stands for 0.
PerClass = Mapping[str, Sequence[Sql | None]]


@dataclass(frozen=True)
class Weights:
    """Writes out the weights that it was given, and reads all others from RELATION."""

    dialect: Dialect
    labels: Sequence[str]
    known: Mapping[int, TermWeights]
    #: Whether any factor can be 0. Such factors are counted apart from the sum of logs.
    zeros: bool
    #: Whether weights may be given less the first class's, which changes no probability.
    relative: bool

    @property
    def fields(self) -> tuple[str, ...]:
        return ("weight", "zeros") if self.zeros else ("weight",)

    @cached_property
    def columns(self) -> list[tuple[str, int, Sql]]:
        """The field, class and name of each column that `lookup` gives beside `value`."""
        classes = range(len(self.labels))
        columns = [(field, k, Sql(f"{field}{k}")) for field in self.fields for k in classes]
        return columns[1:] if self.relative else columns

    def of(self, alias: Sql) -> PerClass:
        """The columns of a relation shaped like `lookup`'s."""
        names = {(field, k): Sql(f"{alias}.{name}") for field, k, name in self.columns}
        return {field: [names.get((field, k)) for k in range(len(self.labels))] for field in self.fields}

    def lookup(self, term: int, key: Family) -> Sql:
        """A SELECT with one row for each of the term's values, given in the family of the key to match."""
        if term not in self.known:
            return self._read_lookup(term, key)
        return self.written(term, {"value": key}, lambda value: [_as_key(value, key)])

    def written(self, term: int, keys: Mapping[str, Family], split: Callable[[str], Sequence[Any]]) -> Sql:
        """`lookup` for a known term, with the columns `keys` that `split` makes of each value."""
        rows = {tuple(split(value)): numbers for value, numbers in self.numbers(term).items()}
        return self._rows(keys, [(*key, *numbers) for key, numbers in rows.items() if None not in key])

    def in_order(self, term: int, values: Sequence[str]) -> Sql:
        """A known term's `columns` for each of `values`, zeros where it has none, and a last row of zeros."""
        numbers, zeros = self.numbers(term), [0.0] * len(self.columns)
        return self._rows({}, [*(numbers.get(value, zeros) for value in values), zeros])

    def numbers(self, term: int) -> dict[str, list[float]]:
        """For each value of a known term, what `columns` hold."""
        columns = [(field, k, self.relative and field == "weight") for field, k, _ in self.columns]
        return {
            value: [
                entry[field][k] - entry[field][0] if less else entry[field][k] for field, k, less in columns
            ]
            for value, entry in self.known[term].items()
            if value is not None
        }

    def _rows(self, keys: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> Sql:
        return self.dialect.rows({**keys, **{name: Family.FLOAT for *_, name in self.columns}}, rows)

    def constants(
        self, term: int, alias: Sql, fields: Sequence[str], value: str | None = None
    ) -> tuple[Sql | None, PerClass] | None:
        """The join that gives a term's constants, if one is needed, and their expressions. None if it has none."""
        if term in self.known:
            entry = self.known[term].get(value)
            return (
                None
                if entry is None
                else (None, {f: list(map(self.dialect.double, entry[f])) for f in fields})
            )
        return self._read_constants(term, alias, fields, value)

    def _read_lookup(self, term: int, key: Family) -> Sql:
        return self._pivot(term, self.columns, key=self._key(key, "as_double"), relative=self.relative)

    def _key(self, family: Family, as_double: str) -> Sql:
        """The value of the row `w` in a key's family, given the spelling that makes it a double."""
        value = Sql("w.value")
        if family is Family.TEXT:
            return value
        return spell(self.dialect, "text_as_integer" if family is Family.INTEGER else as_double, value)

    def _read_constants(
        self, term: int, alias: Sql, fields: Sequence[str], value: str | None
    ) -> tuple[Sql | None, PerClass]:
        classes = range(len(self.labels))
        pivot = self._pivot(term, [(f, k, Sql(f"{f}{k}")) for f in fields for k in classes], value=value)
        join = render(self.dialect, "join", relation=pivot, alias=alias, key=None)
        return join, {field: [Sql(f"{alias}.{field}{k}") for k in classes] for field in fields}

    def _pivot(
        self,
        term: int,
        columns: Sequence[tuple[str, int, Sql]],
        key: Sql | None = None,
        value: str | None = None,
        relative: bool = False,
    ) -> Sql:
        context = {"key": key, "value": value, "relative": relative, "labels": self.labels}
        return render(self.dialect, "pivot", weights=RELATION, term=term, columns=columns, **context)


def _as_key(value: str, family: Family) -> Any:
    if family is Family.TEXT:
        return value
    if family is Family.FLOAT:
        return float(value)
    return int(value) if value.lstrip("-").isdigit() and -(2**63) <= int(value) < 2**63 else None
