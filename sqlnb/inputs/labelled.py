"""Rows with labels, ready to be counted, and a first look at them."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from sqlnb.core.chunks import chunked_items
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.limits import LARGEST, MAX_CLASSES
from sqlnb.core.render import render
from sqlnb.core.types import Family, Reading
from sqlnb.inputs.source import Source
from sqlnb.method.columns import Column
from sqlnb.method.counting import TrainingRows, counted_columns, rows_sql
from sqlnb.method.kinds import Gaussian, Text
from sqlnb.method.label_sets import LabelSets
from sqlnb.method.spec import Spec

#: The sample has at most this many rows and about this many cells, each cut to this many characters.
SAMPLE_ROWS, SAMPLE_CELLS, SAMPLE_CHARACTERS = 1_000, 40_000, 500
#: DuckDB's time to plan a SELECT grows with the square of its columns, so the sample takes this many at once.
SAMPLED_TOGETHER = 500
#: A bound on a statement's scans times the width of what they scan.
_SCANNED_COLUMNS = 50_000
#: Wide rows are few below this many, plus this many for each column if they are not in a table.
_FEW_ROWS, _ROWS_PER_COLUMN = 10_000, 100
_SLOW_TO_CAST = (Family.DECIMAL, Family.TEXT)


def sample_size(columns: int) -> int:
    return max(50, min(SAMPLE_ROWS, SAMPLE_CELLS // max(columns, 1)))


@dataclass(frozen=True)
class Labelled:
    source: Source
    label: Column
    weight: Column | None
    #: The features, or the candidates for them.
    columns: Mapping[str, Column]
    #: About how many classes there are, if that is known without reading every label.
    known_classes: int = field(default=0, kw_only=True)

    @classmethod
    def for_model(cls, source: Source, spec: Spec) -> "Labelled":
        """More rows for a model that exists, read the way it reads them."""
        columns = source.read(counted_columns(spec))
        features = spec.derive(columns)
        return cls(source, columns[spec.target], columns[spec.weight] if spec.weight else None, features)

    def read_as(self, columns: Mapping[str, Column]) -> "Labelled":
        """With other expressions for the same columns. The sample is not taken again."""
        rows = copy(self)
        object.__setattr__(rows, "columns", columns)
        return rows

    @property
    def multi_label(self) -> bool:
        return isinstance(self.label, LabelSets)

    @cached_property
    def label_counts(self) -> dict[str, float]:
        """For a multi-label target, the weight of each label's rows, and under EVERY_ROW that of all that have a cell."""
        return self.source.count_labels(self.label, self.weight)

    def rows(self, cells: Mapping[Sql, Sql], relation: Sql | None = None, label: Sql | None = None) -> Sql:
        """A SELECT of label, w and `cells`, from the source or a copy of it."""
        relation, label = relation or self.source.relation, label or self.label.group
        return rows_sql(self.source.db.dialect, relation, label, self.weight, cells)

    def share(
        self,
        names: Iterable[str],
        rate: float,
        rates: Mapping[str, float] | None = None,
        label: Sql | None = None,
    ) -> Sql:
        """A relation of rows from all over the source, for these columns. Some values of `label` have their own `rates`."""
        used = [*(self.columns[name] for name in names), self.label, *filter(None, [self.weight])]
        columns = list(dict.fromkeys(self.source.kept(column.name) for column in used))
        context = {"columns": columns, "label": label, "rate": rate, "rates": rates or {}}
        return render(self.source.db.dialect, "inputs/sample/share", source=self.source.relation, **context)

    def to_count(self, spec: Spec) -> TrainingRows:
        """Take from the sample what the statement that counts for this model needs to know."""
        columns = {name: self.columns[name].as_reading(reading) for name, reading in spec.readings.items()}
        # Terms that combine features scan the rows many times, so what is costly is worked out once beforehand.
        # So is what is derived, if each scan would parse JSON again, or if the rows are copied anyway.
        combined, used = any(len(term.readings) > 1 for term in spec.terms), dict[str, Sql]()
        copied = combined or self.source.volatile or self.multi_label or Reading.JSON in spec.inputs.values()
        read = list(filter(None, [None if self.multi_label else self.label, self.weight]))
        for i, (name, column) in enumerate(columns.items()):
            alias, cell = f"sqlnb_ready{i}", Sql(f"src.sqlnb_ready{i}")
            if copied and (name in spec.derived or name in spec.html):
                used[alias] = column.value
                columns[name] = replace(column.grouped(cell), derived=False)
                continue
            read.append(column)
            if combined and column.reading is Reading.NUMBER and column.type.family in _SLOW_TO_CAST:
                used[alias] = column.unbounded
                columns[name] = replace(column, cast=cell)
        kept = {column.name: self.source.kept(column.name) for column in read}
        dialect = self.source.db.dialect
        return TrainingRows(
            dialect,
            self.source.relation,
            self.source.volatile or bool(used),
            self.label,
            self.weight,
            columns,
            used=kept | used,
            classes=self.count_classes(),
            distinct={name: self.distinct(name) for name in columns},
            centres={
                t.column: dialect.double(self.centre(t.column)) for t in spec.of_kind(Gaussian).values()
            },
            scan_width=self.scan_width if self.scan_width and self._are_few else 0,
            long=[t.column for t in spec.terms if isinstance(t, Text) and self._is_long(t.column)],
        )

    @property
    def scan_width(self) -> int:
        """How many columns to read in one scan, if the rows are so wide that scans are costly. Otherwise 0.

        DuckDB takes time and memory for every scan, and for every column of a file, frame or query in each of them.
        """
        source, columns = self.source, len(self.columns)
        width = columns if source.has_row_ids else len(source.types)
        if not source.db.dialect.reads_files or columns * width <= _SCANNED_COLUMNS:
            return 0
        return max(source.db.dialect.max_joins, columns * width // _SCANNED_COLUMNS)

    @cached_property
    def _are_few(self) -> bool:
        """Whether the rows take less time than the usual scans for a few columns each, which are quicker by the row."""
        rows_per_column = 0 if self.source.has_row_ids else _ROWS_PER_COLUMN
        return self.source.count_rows() < _FEW_ROWS + rows_per_column * len(self.columns)

    def ask(self, template: str, cells: Mapping[Sql, Sql], **context: object) -> list[Any]:
        """Run a template of sql/inputs/profile/ on the rows that have a label."""
        db = self.source.db
        rows = self.rows(cells, label=self._asked_label)
        return db.fetch(
            render(db.dialect, f"inputs/profile/{template}", rows=rows, cells=list(cells), **context)
        )

    @property
    def _asked_label(self) -> Sql:
        return self.label.key.sql if self._whole_labels else self.label.text

    @property
    def _whole_labels(self) -> bool:
        return self.label.key.family is Family.INTEGER

    def _sampled(self, column: Column) -> Sql:
        if column.reading is Reading.LIST:  # its length is enough to tell that it is there
            return self.source.db.expand("list_length", column.value)
        if column.type.family is Family.OTHER and not column.read_as:  # Bytes may be no text.
            column = column.as_reading(Reading.JSON)
        if column.reading is Reading.NUMBER and column.type.family is Family.FLOAT:
            return column.unbounded
        return self.source.db.expand("start_of", column.text, SAMPLE_CHARACTERS)

    @cached_property
    def _heads(self) -> list[list[Any]]:
        """The first rows, as a label and cells, for each chunk of the columns."""
        cells = {Sql(f"x{i}"): self._sampled(column) for i, column in enumerate(self.columns.values())}
        chunks = list(chunked_items(cells, SAMPLED_TOGETHER)) or [{}]
        db, relation, label = self.source.db, self.source.relation, self._asked_label
        first = partial(rows_sql, db.dialect, relation, label, self.weight, limit=sample_size(len(cells)))
        return [[(row[0], *row[2:]) for row in db.fetch(first(some, label))] for some in chunks]

    @property
    def _head(self) -> list[Any]:
        return self._heads[0]

    @cached_property
    def sample(self) -> dict[str, list[Any]]:
        """The first rows' values, less the missing. The rows may be sorted: a hint, never a verdict."""
        cells = [values for head in self._heads for values in list(zip(*head, strict=True))[1:]]
        return {
            name: [x for x in values if x is not None and (type(x) is not float or math.isfinite(x))]
            for name, values in zip(self.columns, cells or [()] * len(self.columns), strict=True)
        }

    @property
    def first_labels(self) -> list[Any]:
        """The target's cells in the first rows that have one."""
        return [row[0] for row in self._head]

    @property
    def empty(self) -> bool:
        return not self._head

    def count_classes(self) -> int:
        """How many there are. Too many are refused here, before anything is counted by class."""
        return self.known_classes or self._classes

    @cached_property
    def _classes(self) -> int:
        if self.multi_label:
            return max(len(self.label_counts) - 1, 1)
        labels = self.first_labels
        distinct = set(labels)
        fractional = self.label.reading is Reading.NUMBER and any("." in str(label) for label in distinct)
        continuous = fractional and len(distinct) > max(20, len(labels) / 2)
        found = len(distinct)
        if len(labels) == sample_size(len(self.columns)) and not continuous:
            db, text = self.source.db, self.label.grouped(Sql("r.label")).text
            # Some of the groups are no class: NULL, NaN and the infinities.
            context = {"rows": self.rows({}), "label": text, "limit": MAX_CLASSES + 5}
            [(found,)] = db.fetch(render(db.dialect, "inputs/profile/classes", **context))
        if continuous or found > MAX_CLASSES:
            cause = (
                "continuous numbers, and a classifier needs classes"
                if continuous
                else f"more than {MAX_CLASSES:,} different values, and a model has at most {MAX_CLASSES:,} classes"
            )
            raise SqlnbError(
                f"The target {self.label.name!r} holds {cause}.",
                "Choose another --target, or cut this one into ranges with CASE in a --query.",
            )
        return max(int(found), 1)

    def distinct(self, name: str) -> int:
        """About how many values a column has. Many seen once mean that more are unseen, by Chao's estimate."""
        times = Counter(Counter(self.sample[name]).values())
        cut = len(self._head) == sample_size(len(self.columns))
        return max(2, times.total() + cut * times[1] ** 2 // (2 * times[2] + 1))

    def _is_long(self, name: str) -> bool:
        """Whether a tenth of a column's strings were cut for the sample."""
        cut = sum(isinstance(x, str) and len(x) == SAMPLE_CHARACTERS for x in self.sample[name])
        return 10 * cut > len(self.sample[name])

    def centre(self, name: str) -> float:
        """A typical number in a column."""
        values = self.sample[name] or [
            row[1] for row in self.ask("head", {Sql("x"): self.columns[name].double}, limit=1, present=True)
        ]
        with suppress(ValueError):
            return max(-LARGEST, min(statistics.median_low(map(float, values)), LARGEST))
        return 0.0
