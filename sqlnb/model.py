"""A trained model."""

import os
from collections.abc import Callable, Mapping
from datetime import datetime
from inspect import signature
from typing import TYPE_CHECKING, Any, Literal, TextIO, Unpack, overload

from sqlnb.core.errors import SqlnbError
from sqlnb.core.options import Names
from sqlnb.inputs.source import Input, InputKeywords, check_keywords
from sqlnb.jobs import show, write
from sqlnb.jobs.predict.costs import Costs
from sqlnb.jobs.predict.decision import Decision
from sqlnb.jobs.predict.one import Prediction, RowPredictor
from sqlnb.jobs.predict.result import Result
from sqlnb.jobs.predict.statements import Explaining, Predicting
from sqlnb.method.python_values import label_value
from sqlnb.method.schema import ModelNames
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Handle
from sqlnb.store.revision import read

if TYPE_CHECKING:
    from sqlnb.jobs.evaluate.result import Evaluation

FilePath = str | os.PathLike[str]


class Model:
    """A model in a database. Get one from `sqlnb.train` or `sqlnb.load`.

    It holds no connection open. Each method uses the model's latest revision, whole; the properties
    describe the one that was used last. Methods that read rows take one of `table=`, `query=`, `file=`
    and `data=`; those that score, `update` and `forget` also take one `row=`.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._row_predictor = RowPredictor(handle)

    @property
    def name(self) -> str:
        """As one would type it: with the schema, unless that is the current one."""
        return self._handle.revision.name

    @property
    def target(self) -> str:
        return self._handle.revision.spec.target

    @property
    def multi_label(self) -> bool:
        """Whether a row has any number of labels, and not one class."""
        return self._handle.revision.spec.multi_label is not None

    @property
    def features(self) -> dict[str, str]:
        """Each feature's kind."""
        return self._handle.revision.spec.features

    @property
    def weights(self) -> dict[str, float]:
        """What multiplies each feature's evidence: 1, unless --auto learned it."""
        return {name: term.weight for term in self._handle.revision.spec.terms for name in term.features}

    @property
    def columns(self) -> dict[str, str]:
        """The columns that scoring needs, and how each is read: as text, number, boolean or list."""
        return {name: str(reading) for name, reading in self._handle.revision.spec.inputs.items()}

    @property
    def left_out(self) -> dict[str, str]:
        """For each column that training left out, the reason and the option that brings it in."""
        return dict(self._handle.revision.spec.left_out)

    @property
    def classes(self) -> list[Any]:
        """The labels, in sort order."""
        return list(self.class_counts)

    @property
    def class_counts(self) -> dict[Any, float]:
        revision = self._handle.revision
        return {
            label_value(label, revision.spec.label): revision.summary.classes[label]
            for label in revision.labels
        }

    @property
    def skipped(self) -> int:
        """The number of training rows that had no label."""
        return int(self._handle.revision.summary.parts.get("skipped", 0))

    @property
    def alpha(self) -> float:
        return self._handle.revision.spec.alpha

    @property
    def priors(self) -> str | dict[Any, float]:
        """The rule's name, or the shares that were given."""
        spec = self._handle.revision.spec
        if isinstance(spec.priors, str):
            return spec.priors
        return {label_value(label, spec.label): share for label, share in spec.priors.items()}

    @property
    def live(self) -> bool:
        return self._handle.revision.spec.live

    @property
    def source(self) -> str:
        """What it was trained on, in words."""
        return self._handle.revision.spec.source

    @property
    def trained(self) -> datetime | None:
        """When it was trained, refreshed or merged. A model stored by 0.1.0 does not say."""
        time = self._handle.revision.spec.history.time
        return datetime.fromisoformat(time) if time else None

    def predict(
        self,
        *,
        keep: Names = None,
        proba: bool = False,
        scores: bool = False,
        prefix: str = "",
        top: int = 1,
        min_probability: float | None = None,
        costs: Costs | None = None,
        positive: Any = None,
        threshold: float | None = None,
        reasons: int = 0,
        into: str | None = None,
        key: Names = None,
        append: bool = False,
        view: str | None = None,
        output: FilePath | TextIO | None = None,
        format: str | None = None,
        replace: bool = False,
        **rows: Unpack[InputKeywords],
    ) -> Result:
        """Score rows. The result is lazy, unless it goes `into` a table, a `view` or an `output` file or stream.

        With `append`, only the rows whose `key` is not in the table `into` yet are scored, and added to it.
        """
        if append and (into is None or replace or view is not None or output is not None):
            raise SqlnbError(
                "--append adds rows to a table.", "Give --append with --into, and without --replace."
            )
        if key is not None and not append:
            raise SqlnbError("--key tells which rows are new.", "Give --key together with --append.")
        if key is not None and keep is not None:
            keep = [name for names in (keep, key) for name in ([names] if isinstance(names, str) else names)]
        builder = Predicting(
            keep, Decision(proba, scores, prefix, top, min_probability, costs, positive, threshold, reasons)
        )
        result = Result(self._handle, named_rows(rows, self.predict).check(), builder)
        if append and into is not None:
            return result._append(into, key)
        return _delivered(result, into, view, output, format, replace)

    def predict_one(self, row: Mapping[str, Any]) -> Prediction:
        """Score one row, given by feature name. A feature that is not given is missing."""
        return self._row_predictor.predict(row)

    def explain(
        self,
        *,
        keep: Names = None,
        prefix: str = "",
        terms: bool = False,
        into: str | None = None,
        output: FilePath | TextIO | None = None,
        format: str | None = None,
        replace: bool = False,
        **rows: Unpack[InputKeywords],
    ) -> Result:
        """For each row and class, what the prior and each column or token add to the score.

        With `terms`, combinations and derived features are listed as they are, not rolled up into their columns.
        """
        result = Result(self._handle, named_rows(rows, self.explain).check(), Explaining(keep, prefix, terms))
        return _delivered(result, into, None, output, format, replace)

    def evaluate(
        self,
        *,
        folds: int | None = None,
        split_by: str | None = None,
        group_by: str | None = None,
        positive: Any = None,
        weight: str | None = None,
        **rows: Unpack[InputKeywords],
    ) -> "Evaluation":
        """Measure the model on labelled rows. With `folds`, `split_by` or `group_by`, cross-validate its settings."""
        from sqlnb.jobs.evaluate.folds import Split
        from sqlnb.jobs.evaluate.judging import judge
        from sqlnb.jobs.evaluate.request import Request

        split = Split(folds, split_by, group_by)
        return judge(self._handle, named_rows(rows, self.evaluate).check(), split, weight, Request(positive))

    def report(
        self,
        output: FilePath | None = None,
        *,
        folds: int | None = None,
        split_by: str | None = None,
        group_by: str | None = None,
        positive: Any = None,
        weight: str | None = None,
        replace: bool = False,
        **rows: Unpack[InputKeywords],
    ) -> str:
        """One self-contained HTML page of what `evaluate` finds, with curves and each column's evidence."""
        from sqlnb.jobs.evaluate.folds import Split
        from sqlnb.jobs.evaluate.judging import judge
        from sqlnb.jobs.evaluate.report import report, request_for

        given, split = named_rows(rows, self.report).check(), Split(folds, split_by, group_by)
        found = judge(self._handle, given, split, weight, request_for(positive, output, replace))
        return report(self._handle, found, output, replace)

    def importance(self) -> Result:
        """Rows of column and importance, the strongest first: the share of the target's uncertainty that it removes."""
        from sqlnb.jobs.importance import importance

        return importance(self._handle)

    def drift(self, *, weight: str | None = None, **rows: Unpack[InputKeywords]) -> Result:
        """Rows of column, shift, unknown, missing and drifted: how these rows differ from those that were counted."""
        from sqlnb.jobs.drift.columns import drift

        return drift(self._handle, named_rows(rows, self.drift).check(), weight)

    def telling(self, top: int = 10, *, by_column: bool = False) -> dict[Any, list[show.Telling]]:
        """For each class, the values and tokens that speak most for it. `by_column` rolls terms up, as `show` does."""
        return show.telling(self._handle, top, by_column=by_column)

    def view(self, name: str) -> list[dict[str, Any]]:
        """The rows of one of the public views, such as "priors" or "gaussians"."""
        return show.view_rows(self._handle, name)

    def update(
        self,
        *,
        alpha: float | None = None,
        priors: str | Mapping[Any, float] | None = None,
        again: bool = False,
        label: Any = None,
        **rows: Unpack[InputKeywords],
    ) -> "Model":
        """Add rows to the counts, or change `alpha` or `priors` without a recount, or both.

        Rows that the model has counted already are refused, unless they are to be counted `again`.
        `label` is that of all the rows of a file.
        """
        from sqlnb.jobs.update import change

        change(self._handle, named_rows(rows, self.update), 1, alpha, priors, again=again, label=label)
        return self

    def forget(self, *, again: bool = False, label: Any = None, **rows: Unpack[InputKeywords]) -> "Model":
        """Take rows that were counted out of the counts.

        Rows that the model has forgotten already are refused, unless they are to be taken out `again`.
        `label` is that of all the rows of a file.
        """
        from sqlnb.jobs.update import change

        change(self._handle, named_rows(rows, self.forget).check(), -1, again=again, label=label)
        return self

    @overload
    def refresh(
        self,
        *,
        priors: str | Mapping[Any, float] | None = None,
        replace: bool = False,
        sql: Literal[False] = False,
        **rows: Unpack[InputKeywords],
    ) -> "Model": ...
    @overload
    def refresh(self, *, replace: bool = False, sql: Literal[True]) -> str: ...
    def refresh(
        self,
        *,
        priors: str | Mapping[Any, float] | None = None,
        replace: bool = False,
        sql: bool = False,
        **rows: Unpack[InputKeywords],
    ) -> "Model | str":
        """Count the model's table or query again, or these rows in its place, with the same terms and weights.

        Counts that came from elsewhere are dropped only with `replace`. With `sql`, nothing is changed, and the
        script that does the same whenever it is run is returned.
        """
        from sqlnb.jobs.refresh import refresh, refresh_sql

        named = named_rows(rows, self.refresh)
        if sql:
            return refresh_sql(self._handle, named, priors, replace_counts=replace)
        refresh(self._handle, named, priors, replace_counts=replace)
        return self

    def copy(self, model: str, *, replace: bool = False) -> "Model":
        """Store the model under another name in its database, and return the copy."""
        from sqlnb.jobs.copy import copy

        return Model(Handle(self._handle.databases, copy(self._handle, model, replace_model=replace)))

    def export(
        self,
        format: str = "json",
        *,
        dialect: str | None = None,
        table: str | None = None,
        ref: str | None = None,
        keep: Names = None,
        proba: bool = False,
        scores: bool = False,
        prefix: str = "",
        top: int = 1,
        min_probability: float | None = None,
        costs: Costs | None = None,
        positive: Any = None,
        threshold: float | None = None,
        output: FilePath | None = None,
        replace: bool = False,
    ) -> str:
        """The model as JSON, as one SELECT that scores `table` on the engine `dialect`, or as a dbt model of `ref`."""
        from sqlnb.jobs import exchange, export

        decision = Decision(proba, scores, prefix, top, min_probability, costs, positive, threshold)
        if format not in ("json", "sql", "dbt"):
            raise SqlnbError(f"A model cannot be exported as {format!r}.", "Use json, sql or dbt.")
        if format == "dbt":
            text = export.to_dbt(self._handle, dialect, ref, table, keep, decision)
        elif ref is not None:
            raise SqlnbError("--ref names what a dbt model scores.", "Add --format dbt.")
        elif format == "sql":
            text = export.to_sql(self._handle, dialect, table, keep, decision)
        else:
            text = exchange.to_json(self._handle)
        if output is not None:
            from sqlnb.inputs.files import write_text

            write_text(text + "\n", output, replace=replace)
        return text

    def drop(self) -> None:
        """Drop the model's table, views and routines."""
        with self._handle.databases.store.session(write=True) as db:
            write.drop(db, self._handle.revision.names)

    def __reduce__(self) -> tuple[Any, ...]:
        """A model in a file is pickled as its address. Any other is copied, so no password is ever saved."""
        tables, store = self._handle.databases.tables.path, self._handle.databases.store.path
        if tables and store:
            return _reopened, (tables, store, self._handle.revision.names)
        return _in_memory, (self.export(),)

    def _repr_html_(self) -> str:
        from sqlnb.jobs.evaluate.html import model_html

        return model_html(self._handle.revision)

    def __repr__(self) -> str:
        return f"<sqlnb.Model {self.name!r}: {self.target!r}, {len(self.classes)} classes, {len(self.features)} features>"


def _reopened(db: FilePath, store: FilePath, names: ModelNames) -> Model:
    databases = Databases.of(db, store)
    with databases.store.session() as session:
        return Model(Handle(databases, read(session, names)))


def _in_memory(exported: str) -> Model:
    from sqlnb.jobs.exchange import from_json

    databases = Databases.of(":memory:")
    return Model(Handle(databases, from_json(databases, exported, "The pickle", None, replace_model=False)))


def named_rows(rows: InputKeywords, method: Callable[..., object]) -> Input:
    if not rows.keys() <= InputKeywords.__optional_keys__:  # A signature is slow to read.
        check_keywords(rows, [*list(signature(method).parameters)[:-1], *InputKeywords.__annotations__])
    return Input(**rows)


def _delivered(
    result: Result,
    into: str | None,
    view: str | None,
    output: FilePath | TextIO | None,
    format: str | None,
    replace: bool,
) -> Result:
    if sum(target is not None for target in (into, view, output)) > 1:
        raise SqlnbError("The result can go to only one place.", "Give one of --into, --view and --output.")
    if (name := into if view is None else view) is not None:
        return result.save(name, view=view is not None, replace=replace)
    if output is not None:
        result.write(output, format, replace=replace)
        return result
    return result.check()
