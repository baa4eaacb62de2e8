"""The functions that give models."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from sqlnb import catalog, training
from sqlnb.errors import SqlnbError, near_names, warn
from sqlnb.handle import Handle
from sqlnb.model import Model
from sqlnb.options import OptionKeywords, Options
from sqlnb.place import Place
from sqlnb.source import Input, Rows
from sqlnb.stored import Stored, read, shown_name


class TrainKeywords(Rows, OptionKeywords):
    """The rows, and the options that shape a model."""


def split_keywords(db: Any, keywords: TrainKeywords) -> tuple[Any, Input, Options]:
    """A data frame may stand for the database. Without a database, models live in memory."""
    given: dict[str, Any] = dict(keywords)
    if hasattr(db, "shape"):
        db, given["data"] = None, db
    rows = Input(**{key: given.pop(key) for key in Rows.__annotations__ if key in given}).check()
    if db is None and not rows.outside:
        raise SqlnbError("A table or query needs a database.", "Pass a path, a URL or a connection first.")
    for key in given.keys() - TrainKeywords.__annotations__.keys():
        raise SqlnbError(
            f"There is no keyword {key!r}.", near_names(key, TrainKeywords.__annotations__, "keywords")
        )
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

    `db` is a path, a URL, a duckdb connection, a SQLAlchemy Engine or Connection, or a SparkSession.
    The model is kept there, or in `store`. The other keywords are the options of `sqlnb train`:
    target, alpha, priors, weight, live, auto, features, exclude, a list of columns for each kind, and so on.
    With `sql`, nothing is changed and the statements are returned.
    """
    db, rows, options = split_keywords(db, keywords)
    place = Place.of(db, store)
    if sql:
        return training.train_sql(place, rows, options, model, replace=replace)
    trained = _model(place, training.train(place, rows, options, model, replace=replace))
    if trained.skipped:
        warn(f"Skipped {trained.skipped:,} row{'s' if trained.skipped > 1 else ''} without a label.")
    return trained


def load(db: Any, model: str | None = None, *, store: Any = None) -> Model:
    """The model of this name, or the database's only one. With `store`, it is kept there and scores in `db`."""
    place = Place.of(db, store)
    with place.store.session() as session:
        return _model(place, read(session, catalog.find(session, model)))


def models(db: Any) -> list[str]:
    """The names of a database's models."""
    with Place.of(db).store.session() as session:
        return [shown_name(session, names.model) for names in catalog.models(session)]


def drop(db: Any, model: str | None = None) -> str:
    """Drop a model, even one that can no longer be loaded. Returns its name."""
    with Place.of(db).store.session(write=True) as session:
        names = catalog.find(session, model)
        catalog.drop(session, names)
        return shown_name(session, names.model)


def merge(models: Sequence[Model], model: str, *, db: Any = None, replace: bool = False) -> Model:
    """Add up models with the same features. The sum has the first's settings, and is kept beside it or in `db`."""
    from sqlnb import maintenance

    if not all(isinstance(each, Model) for each in models):
        raise SqlnbError("merge takes models, not their names.", "Get each with sqlnb.load(db, name).")
    if len(models) < 2:
        raise SqlnbError("There is nothing to merge.", "Give two models or more.")
    handles = [each._handle for each in models]
    place = handles[0].place if db is None else Place.of(db)
    return _model(place, maintenance.merge(handles, place, model, replace_model=replace))


def import_model(
    db: Any, file: str | os.PathLike[str], *, model: str | None = None, replace: bool = False
) -> Model:
    """Store a model from a file that `Model.export` wrote, under its own name unless `model` is given."""
    from sqlnb import exchange

    try:
        text = Path(file).read_bytes()
    except OSError as error:
        raise SqlnbError(
            f"{os.fspath(file)!r} cannot be read: {error.strerror}.", "Check the path."
        ) from None
    place = Place.of(db)
    return _model(place, exchange.from_json(place, text, repr(os.fspath(file)), model, replace_model=replace))


def _model(place: Place, stored: Stored) -> Model:
    return Model(Handle(place, stored))
