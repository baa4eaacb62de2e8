"""Cross-validation: count once by fold, add up each fold's model from the others, and score in one statement."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from sqlnb.choose.design import Design, design_model
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, SqlnbWarning, warn
from sqlnb.core.options import Options
from sqlnb.core.render import render, select_sql
from sqlnb.core.types import ColumnType, Family, Name
from sqlnb.engines.base import Database, writable
from sqlnb.engines.connect import connect
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Input, Source
from sqlnb.jobs.evaluate.findings import evaluation
from sqlnb.jobs.evaluate.folds import FOLD, NEAR, USUAL_FOLDS, Dealt, Split, dealt, labels_of
from sqlnb.jobs.evaluate.groups import pure_group
from sqlnb.jobs.evaluate.metrics import NewGroups
from sqlnb.jobs.evaluate.request import Request
from sqlnb.jobs.evaluate.result import Evaluation
from sqlnb.jobs.evaluate.scored import Part, Scored
from sqlnb.jobs.predict.prepare import parameters_for
from sqlnb.jobs.predict.result import Result
from sqlnb.jobs.train import counted, open_for_training, unconfirmed
from sqlnb.method.counting import bad_weights
from sqlnb.method.schema import ModelNames
from sqlnb.method.scoring.features import matched_to
from sqlnb.method.scoring.parts import Unscored
from sqlnb.method.scoring.plan import Workload
from sqlnb.method.smoothing import labels_sql
from sqlnb.method.spec import Spec
from sqlnb.method.summary import check, check_size
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Job
from sqlnb.store.publish import state_of
from sqlnb.store.revision import Revision, T
from sqlnb.store.summarise import summarise

_NAMES, _REVISION = ModelNames(NEAR), "fold"
#: A fall of this much in ROC AUC is worth a warning.
_WORSE = 0.03


class _Passing(ModelNames):
    """A model that is one scratch relation, with no views."""

    @property
    def state(self) -> Name:
        return self.model


def cross_validate(
    databases: Databases, rows: Input, options: Options, split: Split, request: Request
) -> Evaluation:
    with opened(databases, rows, options) as source:
        found = validate(source, options, split, request)
    again = _Again(databases, options, split)
    return replace(found, _dealt=partial(again.fold_rows, rows), _mistakes=partial(again.mistakes, rows))


def validate(source: Source, options: Options, split: Split, request: Request) -> Evaluation:
    options = replace(options, live=False)
    design = _outline(source, options)
    found = _held_out(design, options, split, request)
    return found if split.group_by is not None else with_new_groups(found, design.rows, options, split)


def with_new_groups(found: Evaluation, rows: Labelled, options: Options, split: Split) -> Evaluation:
    """Add what the model is worth on new groups, such as customers, if it owes `found` to remembering them."""
    if found.roc_auc is None or found.roc_auc < 0.5 + _WORSE:
        return found
    try:
        if (column := pure_group(rows, [one.rows for one in found.classes.values()])) is None:
            return found
        # The rows' warnings have been given.
        with warnings.catch_warnings(action="ignore", category=SqlnbWarning):
            design = _outline(rows.source, options)
            new = _held_out(design, options, Split(split.folds, group_by=column), Request())
            if new.roc_auc is None or new.roc_auc > found.roc_auc - _WORSE:
                return found
            if not split:
                # A stored model may have seen none of these groups, and do better only for having had more rows.
                seen = _held_out(design, options, Split(USUAL_FOLDS), Request()).roc_auc or 0
                if not _WORSE < seen - new.roc_auc < 2 * (found.roc_auc - new.roc_auc):
                    return found
    except (
        SqlnbError
    ):  # Too few groups have some class, or a column that the model does not read is absent or fails.
        return found
    new_groups = NewGroups(column, new.accuracy, new.roc_auc)
    warn(new_groups.caution)
    return replace(found, new_groups=new_groups)


def _held_out(design: Design, options: Options, split: Split, request: Request) -> Evaluation:
    request.check(design.rows)
    if request.threshold or request.positive is not None:
        request.positive_label(design.spec, dict.fromkeys(labels_of(design.rows), 1))
    with _scored(design, options, split, blocks=request.blocks) as scored:
        return evaluation(scored, request)


@contextmanager
def _scored(design: Design, options: Options, split: Split, *, blocks: bool = False) -> Iterator[Scored]:
    source = design.rows.source
    with ExitStack() as stack:
        # The folds' models are made in DuckDB, so that the rows' database is only read.
        local = source.db.dialect.local_tables
        store = writable(source.db) if local else stack.enter_context(connect(":memory:").session())
        check_size(design.spec, design.rows.count_classes())
        deal = stack.enter_context(dealt(design, split, auto=options.auto, blocks=blocks))
        making = _Making(store, stack, deal)
        # One count serves every fold only where a row's label and its fold can be one class.
        apart = options.learned or deal.folds == 1 or design.rows.multi_label
        models = making.one_by_one(options) if apart else making.together(design, options)
        trained, first = _class_weights([revision for _, revision in models.values()]), models[1][1]
        check(design.spec, replace(first.summary, classes=trained))
        parts = []
        for fold, (own, revision) in models.items():
            held_out = replace(design.rows, source=deal.only(fold))
            features = {
                name: own.rows.columns[name].as_reading(how) for name, how in own.spec.readings.items()
            }
            model = parameters_for(Job(store, revision, held_out.source), Workload(models=len(models)))
            unscored = Unscored(held_out.source.relation, matched_to(model, features), {})
            parts.append(Part(model, unscored, held_out, fold))
        yield Scored(
            store,
            first,
            source,
            rows=design.rows,
            parts=parts,
            trained=trained,
            dealt=deal.select,
            how=deal.how,
        )


def _outline(source: Source, options: Options) -> Design:
    """A design of all the rows. Where terms are learned, only its rows and labels are used."""
    return design_model(source, options, guess=True, search=False)


def _class_weights(models: list[Revision]) -> dict[str, float]:
    """In the mean model."""
    labels = {label for revision in models for label in revision.labels}
    return {k: sum(m.summary.classes.get(k, 0) for m in models) / len(models) for k in labels}


@dataclass(frozen=True)
class _Making:
    """Makes each fold's model from the other folds' rows. The models last as long as `stack`."""

    store: Database
    stack: ExitStack
    deal: Dealt

    def together(self, design: Design, options: Options) -> dict[int, tuple[Design, Revision]]:
        counts = self.stack.enter_context(
            counted(self.deal.by_fold(design.rows), design.spec, self.store, _NAMES)
        )
        summary = summarise(self.store, replace(design.spec, label=ColumnType(Family.TEXT)), counts)
        if summary.parts.get("invalid"):
            raise bad_weights(design.spec.weight)
        if doubtful := unconfirmed(design, summary):
            return self.together(design.doubting(doubtful, options), options)
        models, labels = {}, labels_sql(DUCKDB, self.deal.labels)
        for fold in range(1, self.deal.folds + 1):
            others = render(
                DUCKDB, "evaluate/other_folds", counts=counts, labels=labels, folds=self.deal.folds, fold=fold
            )
            total = render(DUCKDB, "count/combine", parts=[(Sql(f"({others})"), 1)])
            models[fold] = design, self._model(design.spec, Sql(f"({total})"), fold)
        return models

    def one_by_one(self, options: Options) -> dict[int, tuple[Design, Revision]]:
        models = {}
        for fold in range(1, self.deal.folds + 1):
            design = design_model(self.deal.without(fold), options)
            with counted(design.rows, design.spec, self.store, _NAMES) as counts:
                models[fold] = design, self._model(design.spec, counts, fold)
        return models

    def _model(self, spec: Spec, counts: Sql, fold: int) -> Revision:
        counts = self.stack.enter_context(self.store.scratch(Sql(f"SELECT * FROM {counts}"), NEAR))
        summary = summarise(self.store, spec, counts)
        if summary.outcomes < 2:
            rows = f"Without fold {fold}, the rows" if self.deal.folds > 1 else "The earlier rows"
            raise SqlnbError(
                f"{rows} have fewer than two classes of {spec.target!r}.",
                "Cross-validation needs at least two classes with several rows each.",
            )
        contents = state_of(self.store, spec, {"revision": _REVISION}, counts, NEAR)
        state = self.stack.enter_context(self.store.scratch(contents, NEAR))
        return Revision(_Passing(Name.parse(state)), NEAR.name, spec, summary, _REVISION)


def check_rereadable(rows: Input, purpose: str) -> None:
    """A pipe would give nothing the second time, or wait for ever."""
    if rows.file is not None and (
        rows.file == "-" or Path(rows.file).is_fifo() or Path(rows.file).is_char_device()
    ):
        raise SqlnbError(f"{purpose} reads the rows more than once.", "Save the stream to a file first.")


@contextmanager
def opened(databases: Databases, rows: Input, options: Options, *, write: bool = False) -> Iterator[Source]:
    with databases.reading(rows, write_table=write) as db, open_for_training(db, rows, options) as source:
        yield source


@dataclass(frozen=True)
class _Again:
    """Deals the rows once more, into the same folds."""

    databases: Databases
    options: Options
    split: Split

    def fold_rows(self, rows: Input) -> Any:
        with (
            opened(self.databases, rows, self.options) as source,
            dealt(_outline(source, self.options), self.split, auto=self.options.auto) as deal,
        ):
            db, names = source.db, [*source.types, FOLD]
            columns = [*map(source.kept, source.types), Sql(f"src.{FOLD}")]
            return db.arrow(select_sql(db.dialect, columns, deal.source.relation), names)

    def mistakes(self, rows: Input) -> Result:
        check_rereadable(rows, "A list of mistakes")
        return Result(self, rows, lambda job, use: cast(Scored, job).mistakes(use))

    def run(self, rows: Input, work: Callable[[Job], T], *, write_table: bool = False) -> T:
        options = replace(self.options, live=False)
        with (
            warnings.catch_warnings(action="ignore", category=SqlnbWarning),
            opened(self.databases, rows, options, write=write_table) as source,
            _scored(_outline(source, options), options, self.split) as scored,
        ):
            return work(scored)
