"""`fill` from start to end. A file is read once, for the training, the estimate and the result."""

import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from sqlnb.choose.design import target_of
from sqlnb.choose.guesses import PROBABILITY, count_guesses, probability_column
from sqlnb.choose.targets import read_labelled
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, SqlnbWarning, counted, listing, warn
from sqlnb.core.options import Options
from sqlnb.engines.connect import connect
from sqlnb.inputs.files import check_file, check_rows_file
from sqlnb.inputs.files.labels import is_placeholder
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Input
from sqlnb.inputs.unread import check_derived
from sqlnb.jobs.batches import was_counted
from sqlnb.jobs.evaluate import samples
from sqlnb.jobs.evaluate.findings import evaluation
from sqlnb.jobs.evaluate.folds import labels_of
from sqlnb.jobs.evaluate.judging import scored_by
from sqlnb.jobs.evaluate.request import Request
from sqlnb.jobs.evaluate.result import Evaluation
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
        into = self.into is not None
        with (
            apart.sessions(rows, write_model=True, write_table=into, create=rows.outside) as (store, db),
            open_for_training(db, rows, options) as source,
        ):
            target = target_of(source, options)
            labelled = read_labelled(source, target, None, {}, multi_label=options.multi_label)
            self._check(labelled)
            _check_classes(given := _given(labelled))
            revision = train_on(given.source, store, rows, options, None, replace=False)
            for_model = check_derived(replace(source, spec=revision.spec), revision.spec)
            job = Job(store, revision, for_model)
            found = _measured(lambda: samples.estimate_on(given.source, revision))
            return self._filled(Handle(apart, revision), Blanks(job, labelled, self.decision), found)

    def by_model(self, handle: Handle) -> Filled:
        def work(job: Job) -> Filled:
            blanks = self._blanks(job)
            self._check(blanks.rows)
            given = replace(job, source=_given(blanks.rows).source)
            return self._filled(handle, blanks, _measured(lambda: _judged(given)))

        return handle.run(self.rows, work, write_table=self.into is not None)

    def _blanks(self, job: Job) -> Blanks:
        return Blanks(job, Labelled(job.source, label_of(job), None, {}), self.decision)

    def _check(self, rows: Labelled) -> None:
        source, target = rows.source, rows.label.name
        if self.into is not None:
            claimed(source, self.into, replace=self.replace)
        if isinstance(self.output, str | os.PathLike):
            if sheet_to_fill(source, path := Path(self.output)) and not self.format:
                check_file(path, self.replace, source.paths)
            else:
                check_rows_file(path, self.format, self.replace, source.paths)
        if source.db.select([Sql("1")], source.relation, where=Sql(f"{rows.label.text} IS NULL"), limit=1):
            return
        if not (labels := _labels(rows)):
            raise SqlnbError(f"There are no rows in {source.description}.", "Check the export or query.")
        marks = [label for label in labels if is_placeholder(label) or not label.strip()]
        blank = "empty those cells" if source.is_file else "make it NULL, as NULLIF does in a --query"
        raise SqlnbError(
            f"Every row of {source.description} has a label in {target!r}, so there is nothing to fill.",
            f"If {listing(marks)} stands for no label, {blank}."
            if marks
            else "Empty the cells that are to be filled, or check that this is the right --target.",
        )

    def _filled(self, handle: Handle, blanks: Blanks, found: Evaluation | None) -> Filled:
        source = blanks.job.source
        now = Result(_Open(handle.databases, blanks.job), self.rows, lambda job, use: blanks.filled(use))
        in_place = blanks.rows.label.name not in source.repeated
        if (
            in_place
            and isinstance(self.output, str | os.PathLike)
            and (sheet := sheet_to_fill(source, Path(self.output)))
        ):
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


def _given(rows: Labelled) -> Labelled:
    """Less the rows whose labels an earlier `fill` guessed. They would teach nothing, and flatter the accuracy."""
    source = rows.source
    if (name := probability_column(source)) is None:
        return rows
    if (guesses := count_guesses(rows, name)) is None:
        raise SqlnbError(
            f"fill adds a column {PROBABILITY!r}, and {source.description} has one that is not fill's.",
            "Rename that column, or delete it.",
        )
    if guesses:
        warn(
            f"The labels of {counted(guesses, 'row')} are earlier guesses. They are kept, but not learned from. "
            f"Empty the {name!r} of each one that you have checked."
        )
    return replace(rows, source=source.only(f"{source.read({name: 'category'})[name].text} IS NULL"))


def _labels(rows: Labelled) -> list[str]:
    """Too many are refused before they are listed."""
    return labels_of(rows) if not rows.empty and rows.count_classes() else []


def _check_classes(rows: Labelled) -> None:
    # With several labels a row, one may be enough, and training decides.
    if len(labels := _labels(rows)) < (1 if rows.multi_label else 2):
        target = rows.label.name
        cause = (
            f"Every label in {target!r} is {labels[0]!r}" if labels else f"No row has a label in {target!r}"
        )
        raise SqlnbError(
            f"{cause}, and fill needs examples of at least two classes to learn from.",
            "Label some rows of each class, and run it again.",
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
