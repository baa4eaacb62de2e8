"""`fill` from start to end. A file is read once, for the training, the estimate and the result."""

import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from sqlnb.choose.design import target_of
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, SqlnbWarning, listing
from sqlnb.core.options import Options
from sqlnb.engines.connect import connect
from sqlnb.inputs.files import check_rows_file
from sqlnb.inputs.files.labels import is_placeholder
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Input
from sqlnb.inputs.unread import check_derived
from sqlnb.jobs.batches import was_counted
from sqlnb.jobs.evaluate import samples
from sqlnb.jobs.evaluate.folds import labels_of
from sqlnb.jobs.evaluate.judging import scored_by
from sqlnb.jobs.evaluate.request import Request
from sqlnb.jobs.evaluate.result import Evaluation, evaluation
from sqlnb.jobs.evaluate.validation import check_rereadable
from sqlnb.jobs.fill.blanks import Blanks
from sqlnb.jobs.fill.result import Filled
from sqlnb.jobs.fill.workbook import fill_workbook, sheet_to_fill
from sqlnb.jobs.predict.prepare import label_of
from sqlnb.jobs.predict.result import Result, claimed
from sqlnb.jobs.train import open_for_training, train_on
from sqlnb.method.output import Output
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Handle, Job
from sqlnb.store.revision import T


@dataclass(frozen=True)
class _Open:
    """Runs work in a job that is open already."""

    databases: Databases
    job: Job

    def run(self, rows: Input, work: Callable[[Job], T], *, write_table: bool = False) -> T:
        return work(self.job)


@dataclass(frozen=True)
class Filling:
    rows: Input
    decision: Output
    into: str | None
    output: str | os.PathLike[str] | TextIO | None
    format: str | None
    replace: bool

    def __post_init__(self) -> None:
        self.rows.refuse_row("A single row has nothing to learn from.")
        if self.into is not None and self.output is not None:
            raise SqlnbError("The result can go to only one place.", "Give one of --into and --output.")
        if self.into is None and self.output is None:
            check_rereadable(self.rows, "Without --output or --format, fill")

    def by_training(self, databases: Databases, options: Options) -> Filled:
        apart, rows = Databases(databases.tables, connect(":memory:")), self.rows
        if self.into is not None and rows.outside and databases.tables.dialect.reads_files:
            with connect(databases.tables).session(write=True, create=True):
                pass
        with (
            apart.sessions(rows, write_model=True, write_table=self.into is not None) as (store, db),
            open_for_training(db, rows, options) as source,
        ):
            target = target_of(source, options)
            labelled = Labelled(source, source.read({target: "label"})[target], None, {})
            self._check(labelled, learning=True)
            revision = train_on(source, store, rows, replace(options, live=False), None, replace=False)
            for_model = check_derived(replace(source, spec=revision.spec), revision.spec)
            job = Job(store, revision, for_model)
            found = _measured(lambda: samples.estimate_on(source, revision))
            return self._filled(Handle(apart, revision), Blanks(job, labelled, self.decision), found)

    def by_model(self, handle: Handle) -> Filled:
        def work(job: Job) -> Filled:
            blanks = self._blanks(job)
            self._check(blanks.rows, learning=False)
            return self._filled(handle, blanks, _measured(lambda: _judged(job)))

        return handle.run(self.rows, work, write_table=self.into is not None)

    def _blanks(self, job: Job) -> Blanks:
        return Blanks(job, Labelled(job.source, label_of(job), None, {}), self.decision)

    def _check(self, rows: Labelled, *, learning: bool) -> None:
        source, target = rows.source, rows.label.name
        if self.into is not None:
            claimed(source, self.into, replace=self.replace)
        if isinstance(self.output, str | os.PathLike):
            check_rows_file(Path(self.output), self.format, self.replace, source.paths)
        labels = labels_of(rows) if not rows.empty and rows.count_classes() else []
        if not source.db.select(
            [Sql("1")], source.relation, where=Sql(f"{rows.label.text} IS NULL"), limit=1
        ):
            marks = list(filter(is_placeholder, labels))
            raise SqlnbError(
                f"Every row of {source.description} has a label in {target!r}, so there is nothing to fill.",
                f"If {listing(marks)} stands for no label, empty those cells."
                if marks
                else "Empty the cells that are to be filled, or check that this is the right --target.",
            )
        if learning and len(labels) < 2:
            cause = (
                f"Every label in {target!r} is {labels[0]!r}"
                if labels
                else f"No row has a label in {target!r}"
            )
            raise SqlnbError(
                f"{cause}, and fill needs examples of at least two classes to learn from.",
                "Label some rows of each class, and run it again.",
            )

    def _filled(self, handle: Handle, blanks: Blanks, found: Evaluation | None) -> Filled:
        source = blanks.job.source
        now = Result(_Open(handle.databases, blanks.job), self.rows, lambda job, use: blanks.filled(use))
        if isinstance(self.output, str | os.PathLike) and (sheet := sheet_to_fill(source, Path(self.output))):
            blank, filled = fill_workbook(blanks, sheet, Path(self.output), self.replace)
        else:
            [(blank, filled)] = source.db.fetch(
                blanks.guesses([Sql("COUNT(*)"), Sql("COUNT(src.prediction)")])
            )
            if self.into is not None:
                now.save(self.into, replace=self.replace)
            elif self.output is not None:
                now.write(self.output, self.format, replace=self.replace)
        later = Result(handle, self.rows, lambda job, use: self._blanks(job).filled(use))
        result = later if self.into is None else later._reading(self.into)
        return Filled(
            result, blanks.rows.label.name, int(blank), int(filled), self.decision.min_probability, found
        )


def _judged(job: Job) -> Evaluation:
    """A stored model is measured on the labelled rows, unless it has counted them."""
    scored = scored_by(job, None, Request())
    if was_counted(job, None):
        return samples.estimate_on(replace(job.source, spec=None, classes=()), job.revision)
    return evaluation(scored, Request())


def _measured(measure: Callable[[], Evaluation]) -> Evaluation | None:
    """None if the labelled rows are too few."""
    with suppress(SqlnbError), warnings.catch_warnings(action="ignore", category=SqlnbWarning):
        return measure()
    return None
