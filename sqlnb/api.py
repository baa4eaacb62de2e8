"""The functions that give models."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TextIO, Unpack, overload

from sqlnb.core.errors import SqlnbError, counted, warn
from sqlnb.core.options import OptionKeywords, Options
from sqlnb.inputs.source import Input, InputKeywords, check_keywords
from sqlnb.jobs import train as training
from sqlnb.jobs import write
from sqlnb.method.output import Output
from sqlnb.model import Model, named_rows
from sqlnb.store import catalog
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Handle
from sqlnb.store.revision import Revision, read, shown_name

if TYPE_CHECKING:
    from sqlnb.jobs.evaluate.comparison import Comparison
    from sqlnb.jobs.evaluate.result import Evaluation
    from sqlnb.jobs.fill.result import Filled


class TrainKeywords(InputKeywords, OptionKeywords):
    """The rows, and the options that define a model."""


def split_keywords(db: Any, keywords: TrainKeywords) -> tuple[Any, Input, Options]:
    """A data frame may stand for the database. Without a database, models live in memory."""
    given: dict[str, Any] = dict(keywords)
    if hasattr(db, "shape"):
        if given.get("data") is not None:
            raise SqlnbError("Two data frames were given.", "Pass one, either first or as data=.")
        db, given["data"] = None, db
    rows = Input(**{key: given.pop(key) for key in InputKeywords.__annotations__ if key in given}).check()
    if db is None and rows.lasting:
        raise SqlnbError("A table or query needs a database.", "Pass a path, a URL or a connection first.")
    check_keywords(given, TrainKeywords.__annotations__)
    return ":memory:" if db is None else db, rows, Options(**given)


@overload
def train(
    db: Any = None,
    *,
    model: str | None = None,
    store: Any = None,
    replace: bool = False,
    sql: Literal[False] = False,
    **keywords: Unpack[TrainKeywords],
) -> Model: ...
@overload
def train(
    db: Any = None,
    *,
    model: str | None = None,
    store: Any = None,
    replace: bool = False,
    sql: Literal[True],
    **keywords: Unpack[TrainKeywords],
) -> str: ...
def train(
    db: Any = None,
    *,
    model: str | None = None,
    store: Any = None,
    replace: bool = False,
    sql: bool = False,
    **keywords: Unpack[TrainKeywords],
) -> Model | str:
    """Count the rows of one `table=`, `query=`, `file=` or `data=` into a model.

    `db` is a path, a URL, a duckdb connection, a SQLAlchemy Engine or Connection, a ClickHouse client or a SparkSession.
    The model is kept there, or in `store`. The other keywords are the options of `sqlnb train`:
    target, alpha, priors, weight, live, auto, features, exclude, a list of columns for each kind, and so on.
    With `sql`, nothing is changed and the statements are returned.
    """
    db, rows, options = split_keywords(db, keywords)
    databases = Databases.of(db, store)
    if sql:
        return training.train_sql(databases, rows, options, model, replace=replace)
    trained = _model(databases, training.train(databases, rows, options, model, replace=replace))
    if trained.skipped:
        warn(f"Skipped {counted(trained.skipped, 'row')} without a label.")
    return trained


def fill(
    db: Any = None,
    *,
    model: str | Model | None = None,
    store: Any = None,
    min_probability: float | None = None,
    into: str | None = None,
    output: str | os.PathLike[str] | TextIO | None = None,
    format: str | None = None,
    replace: bool = False,
    **keywords: Unpack[TrainKeywords],
) -> "Filled":
    """Learn from the rows that have a label, and write one into those that lack it. The keywords are `train`'s.

    No model is stored. With a `model`, nothing is learned. A row stays blank below `min_probability`.
    """
    from sqlnb.jobs.fill.filling import Filling

    db, rows, options = split_keywords(
        ":memory:" if db is None and isinstance(model, Model) else db, keywords
    )
    filling = Filling(rows, Output(min_probability=min_probability), into, output, format, replace)
    if options.live or (store is not None and model is None):
        raise SqlnbError(
            "fill stores no model.", "Leave out --live and --store, or train one and give --model."
        )
    if model is None:
        return filling.by_training(Databases.of(db), options)
    loaded = model if isinstance(model, Model) else load(db, model, store=store)
    if (
        options != Options(target=options.target)
        or (options.target or loaded.target).lower() != loaded.target.lower()
    ):
        raise SqlnbError("A stored model has its own settings.", "Give either --model or train's options.")
    return filling.by_model(loaded._handle)


def cross_validate(
    db: Any = None,
    *,
    folds: int | None = None,
    split_by: str | None = None,
    group_by: str | None = None,
    positive: Any = None,
    **keywords: Unpack[TrainKeywords],
) -> "Evaluation":
    """Score each row with a model of the other folds' rows. The keywords are `train`'s. Nothing is written.

    There are five folds unless `folds` is given, and each group of `group_by` stays in one. With `split_by`, the
    latest quarter of the rows is scored with a model of the others.
    """
    from sqlnb.jobs.evaluate import validation
    from sqlnb.jobs.evaluate.folds import Split
    from sqlnb.jobs.evaluate.request import Request

    db, rows, options = split_keywords(db, keywords)
    split = Split(folds, split_by, group_by)
    return validation.cross_validate(Databases.of(db), rows, options, split, Request(positive))


def report(
    db: Any = None,
    *,
    output: str | os.PathLike[str] | None = None,
    folds: int | None = None,
    split_by: str | None = None,
    group_by: str | None = None,
    positive: Any = None,
    replace: bool = False,
    **keywords: Unpack[TrainKeywords],
) -> str:
    """The HTML page of what `cross_validate` finds, with the evidence of a model of all the rows, which is not kept."""
    from sqlnb.jobs.evaluate import report as reporting
    from sqlnb.jobs.evaluate import validation
    from sqlnb.jobs.evaluate.folds import Split

    db, rows, options = split_keywords(db, keywords)
    split, request = Split(folds, split_by, group_by), reporting.request_for(positive, output, replace)
    validation.check_rereadable(rows, "A report without a stored model")
    found = validation.cross_validate(databases := Databases.of(db), rows, options, split, request)
    return reporting.report(reporting.unstored(databases, rows, options), found, output, replace)


def compare(
    models: Sequence[Model],
    *,
    folds: int | None = None,
    split_by: str | None = None,
    group_by: str | None = None,
    positive: Any = None,
    weight: str | None = None,
    **rows: Unpack[InputKeywords],
) -> "Comparison":
    """Evaluate each model on the same rows, and give an interval for how each differs from the first."""
    from sqlnb.jobs.evaluate import comparison
    from sqlnb.jobs.evaluate.folds import Split
    from sqlnb.jobs.evaluate.request import Request

    handles, split = _handles(models, "compare"), Split(folds, split_by, group_by)
    return comparison.compare(handles, named_rows(rows, compare).check(), split, weight, Request(positive))


def load(db: Any, model: str | None = None, *, store: Any = None) -> Model:
    """The model of this name, or the database's only one. With `store`, it is kept there and scores in `db`.

    In place of a database, a `.json` file that `Model.export` wrote is opened in memory.
    """
    if store is None and _is_export(db):
        return import_model(":memory:", db, model=model)
    databases = Databases.of(db, store)
    with databases.store.session() as session:
        return _model(databases, read(session, catalog.find(session, model)))


def _is_export(db: Any) -> bool:
    named = os.fspath(db) if isinstance(db, str | os.PathLike) else ""
    return named.lower().endswith(".json") and "://" not in named


def models(db: Any) -> list[str]:
    """The names of a database's models."""
    with Databases.of(db).store.session() as session:
        return [shown_name(session, names.model) for names in catalog.models(session)]


def drop(db: Any, model: str | None = None) -> str:
    """Drop a model, even one that can no longer be loaded. Returns its name."""
    with Databases.of(db).store.session(write=True) as session:
        names = catalog.find(session, model)
        write.drop(session, names)
        return shown_name(session, names.model)


def merge(
    models: Sequence[Model], model: str, *, db: Any = None, replace: bool = False, again: bool = False
) -> Model:
    """Add up models with the same features. The sum has the first's settings, and is kept beside it or in `db`.

    Models that have counted the same rows are refused, unless those are to be counted `again`.
    """
    from sqlnb.jobs import merge as merging

    if len(handles := _handles(models, "merge")) < 2:
        raise SqlnbError("There is nothing to merge.", "Give two models or more.")
    databases = handles[0].databases if db is None else Databases.of(db)
    return _model(databases, merging.merge(handles, databases, model, replace_model=replace, again=again))


def import_model(
    db: Any, file: str | os.PathLike[str], *, model: str | None = None, replace: bool = False
) -> Model:
    """Store a model from a file that `Model.export` wrote, under its own name unless `model` is given."""
    from sqlnb.jobs.exchange import from_json

    try:
        text = Path(file).read_bytes()
    except OSError as error:
        raise SqlnbError(
            f"{os.fspath(file)!r} cannot be read: {error.strerror}.", "Check the path."
        ) from None
    databases = Databases.of(db)
    return _model(databases, from_json(databases, text, repr(os.fspath(file)), model, replace_model=replace))


def _handles(models: Sequence[Model], function: str) -> list[Handle]:
    if not all(isinstance(each, Model) for each in models):
        raise SqlnbError(f"{function} takes models, not their names.", "Get each with sqlnb.load(db, name).")
    return [each._handle for each in models]


def _model(databases: Databases, revision: Revision) -> Model:
    return Model(Handle(databases, revision))
