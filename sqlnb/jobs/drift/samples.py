"""Counts new rows as a model would, and reads the model's own counts in the same form."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.limits import MAX_CLASSES
from sqlnb.core.render import macros
from sqlnb.core.types import ColumnType, Family, Reading
from sqlnb.inputs.files.labels import is_placeholder
from sqlnb.inputs.labelled import Labelled
from sqlnb.jobs.drift import shifts
from sqlnb.jobs.drift.shifts import Shift
from sqlnb.jobs.evaluate.judging import weight_column
from sqlnb.jobs.evaluate.samples import sample_sql
from sqlnb.jobs.importance import Moments, moments, pooled
from sqlnb.jobs.predict.prepare import label_of, matched_features_of, prepared
from sqlnb.method.columns import Column
from sqlnb.method.counting import count_sql
from sqlnb.method.kinds import Combination, Counts, Gaussian, Term, Text
from sqlnb.method.kinds.axis import MISSING
from sqlnb.method.kinds.keys import parts_of
from sqlnb.method.matching import matched
from sqlnb.method.output import Output
from sqlnb.method.scoring.statements import predict_sql
from sqlnb.method.target import EVERY_ROW
from sqlnb.store.handle import Job

#: The mix of predictions is taken from about this many rows.
_SCORED_ROWS = 5_000

#: Counts by value, with the missing under None.
Values = dict[str | None, float]


class _Unlabelled(Labelled):
    """Rows that are all given one label."""

    def count_classes(self) -> int:
        return 1


class _Sums(NamedTuple):
    """Of a cell, weighted."""

    present: float
    total: float
    squares: float


class _Totals(NamedTuple):
    rows: int
    weight: float
    #: How many rows of equal weight would be as good a sample.
    size: float
    cells: Mapping[str, _Sums]


@dataclass
class Samples:
    """The rows that a model counted, and the new ones."""

    job: Job
    weight: str | None

    @cached_property
    def rows(self) -> Labelled:
        source, columns = self.job.source, matched_features_of(self.job)
        dialect, any_column = source.db.dialect, next(iter(columns.values())).name
        label = Column(dialect, any_column, ColumnType(Family.TEXT), dialect.text("new"))
        return _Unlabelled(source, label, weight_column(self.job, self.weight), columns)

    @cached_property
    def state(self) -> Sql:
        return self.job.store.dialect.table(self.job.revision.names.state)

    @cached_property
    def class_normals(self) -> dict[str, list[Moments]]:
        """Of each gaussian feature, in each class that has a value of it. Labels overlap, so there it is in all rows."""
        terms, every_row = self.job.revision.spec.numbered, self.job.revision.spec.target_kind.every_row
        if not any(isinstance(term, Gaussian) for term in terms.values()):
            return {}
        return {
            terms[n].feature: [some[every_row]] if every_row else list(some.values())
            for n, some in moments(self.job.store, self.state).items()
        }

    @cached_property
    def normals(self) -> dict[str, Moments]:
        return {name: pooled(classes) for name, classes in self.class_normals.items()}

    def sizes(self, gaussian: str) -> tuple[float, float]:
        """How many of the counted rows have a value of it, and how many of the new."""
        share = self.totals.cells[gaussian].present / self.totals.weight
        return self.normals[gaussian].n / self.unit, self.totals.size * share

    @cached_property
    def totals(self) -> _Totals:
        db, cells, found = self.job.source.db, self._cells(), dict[str, _Sums]()
        for names in list(chunked(cells, db.dialect.max_joins)) or [[]]:
            some = {Sql(f"x{i}"): cells[name] for i, name in enumerate(names)}
            [row] = db.query("drift/sums", rows=self.rows.rows(some), cells=list(some))
            rows, weight, squares, *sums = (float(x or 0) for x in row)
            found |= {name: _Sums(*three) for name, three in zip(names, chunked(sums, 3), strict=True)}
        if not weight:
            raise SqlnbError(f"There is no row in {self.job.source.description}.", "Give rows to compare.")
        return _Totals(int(rows), weight, weight**2 / squares, found)

    def _cells(self) -> dict[str, Sql]:
        """What the counts by value would not tell: a number's distance from the mean, a document's size."""
        db, columns, cells = self.job.source.db, self.rows.columns, {}
        sql = macros(db.dialect, "drift/cells")
        for term in self.job.revision.spec.terms:
            if isinstance(term, Gaussian):
                _, mean, variance = self.normals.get(term.column, (0, 0, 1))
                deviation = max(math.sqrt(variance), 1e-9 * abs(mean), 1e-40)
                cells[term.column] = sql.standardised(
                    columns[term.column].double, mean, deviation, shifts.CLIP
                )
            elif isinstance(term, Text):
                column = columns[term.column]
                listed = term.reading is Reading.LIST
                size = db.expand("list_length", column.value) if listed else sql.length(column.text)
                cells[term.column] = db.expand("as_double", size)
            elif isinstance(term, Counts):
                cells |= {name: columns[name].double for name in term.columns}
        return cells

    @property
    def unit(self) -> float:
        """What one row weighs. The counted rows are taken to have weighed as the new ones do."""
        return self.totals.weight / self.totals.rows if self.job.revision.spec.weight else 1.0

    @property
    def counted(self) -> float:
        return self.job.revision.summary.rows

    @property
    def old_size(self) -> float:
        """How many rows were counted."""
        return self.counted / self.unit

    def counts(self) -> Iterator[tuple[Term, Values, Values]]:
        """Terms of one feature each, with their old counts and their new. A combination is summed down to its axes."""
        spec = self.job.revision.spec
        origins: dict[Term, tuple[int, int | None]] = {}
        for number, term in sorted(spec.numbered.items(), key=lambda item: len(item[1].readings)):
            if isinstance(term, Combination):
                for i, axis in enumerate(term.axes):
                    origins.setdefault(Combination(axis.column, (axis,), alpha=1.0), (number, i))
            elif not isinstance(term, Gaussian):
                origins[term] = number, None
        if not origins:
            return
        alone = replace(spec, terms=tuple(origins))
        new: dict[int, Values] = defaultdict(dict)
        for _, own, value, _, n, *_ in self.job.source.db.fetch(count_sql(self.rows.to_count(alone), alone)):
            if value is not None:
                new[own][value] = n
        old = self._by_value(sorted({number for number, _ in origins.values()}))
        for own, (term, (number, axis_number)) in enumerate(origins.items(), 1):
            if axis_number is None:
                yield term, old[number], new[own]
            else:
                yield term, _of_axis(old[number], axis_number), _of_axis(new[own], 0)

    def _by_value(self, terms: list[int]) -> dict[int, Values]:
        found: dict[int, Values] = {number: {} for number in terms}
        context = {"terms": terms, "overall": self.job.revision.spec.target_kind.overall}
        for number, value, n in self.job.store.query("drift/totals", counts=self.state, **context):
            found[number][value] = n
        return found

    def labels(self) -> Values:
        """The new rows' labels, as the model's classes where they are those. Empty if they have no target."""
        source, spec = self.job.source, self.job.revision.spec
        kinds = {name.lower(): kind.family for name, kind in source.types.items()}
        if spec.multi_label and spec.target.lower() in kinds:
            counted = source.count_labels(label_of(self.job), self.rows.weight)
            missing = self.totals.weight - counted.pop(EVERY_ROW, 0)
            return dict([*counted.items(), (None, max(missing, 0))])
        if kinds.get(spec.target.lower()) in (None, Family.LIST):
            return {}
        # As typed, since a class that was a number may now be a word.
        label = source.read({spec.target: "category"})[spec.target]
        written = label.grouped(Sql("r.label"))
        known = written.as_reading(spec.label_reading)
        if spec.label_reading is Reading.TEXT:
            known = matched(known, self.job.revision.labels)
        context = {"known": known.text, "written": written.text, "limit": 5 * MAX_CLASSES}
        found: Values = defaultdict(float)
        for text, n in source.db.query("drift/labels", rows=self.rows.rows({}, label=label.group), **context):
            blank = not (text and text.strip()) or (
                is_placeholder(text) and text not in self.job.revision.labels
            )
            found[None if blank else text] += float(n)
        return found

    def mix(self) -> Shift:
        """Each class's mean probability, beside its share of the counted rows."""
        job, rate = self.job, _SCORED_ROWS / self.totals.rows
        source, labels = job.source, job.revision.labels
        if rate < 1:
            source = replace(source, relation=Sql(f"({sample_sql(source, rate)})"), table=None)
        (model, unscored), output, dialect = prepared(job), Output(proba=True), source.db.dialect
        weight = self.rows.weight.double if self.rows.weight else dialect.double(1)
        predictions = predict_sql(
            model, replace(unscored, relation=source.relation, kept={"w": weight}), output
        )
        [sums] = source.db.query(
            "drift/mix", predictions=predictions, proba=output.names(dialect, labels).proba
        )
        new = {label: total or 0.0 for label, total in zip(labels, sums, strict=True)}
        sizes = self.old_size, self.totals.size * min(rate, 1)
        return shifts.of_shares(job.revision.summary.classes, new, *sizes)


def _of_axis(combined: Values, axis: int) -> Values:
    found: Values = defaultdict(float)
    for value, n in combined.items():
        if (name := parts_of(str(value))[axis]) != MISSING:
            found[name] += n
    return found
