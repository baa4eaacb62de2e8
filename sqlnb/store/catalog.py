"""Finds, writes and drops the objects of models. Only what sqlnb made is ever touched.

That is what carries its mark. Marks are comments on most engines, which a backup may leave out, so a model whose
state has none is known by the names, kinds and columns of its objects.
"""

import json
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from sqlnb.core.errors import SqlnbError, listing, near_names
from sqlnb.core.types import Name
from sqlnb.engines.base import Database
from sqlnb.engines.session import MODEL_MARK, DbObject
from sqlnb.inputs.source import look_up
from sqlnb.method.schema import COUNTS, PUBLIC_VIEWS, STATE_SUFFIX, ModelNames
from sqlnb.method.spec import check_format
from sqlnb.store.revision import read_header, shown_name

#: How often this process has changed a model of each name, so that what it has cached can tell.
changes = Counter[str]()


def _model_of(state: DbObject) -> ModelNames:
    return ModelNames(Name(state.name.schema, state.name.name[: -len(STATE_SUFFIX)]))


def _columns(db: Database, found: DbObject) -> list[str]:
    with suppress(SqlnbError):  # Some engines cannot describe a view whose table is gone.
        return [column.name for column in db.columns(found.name)]
    return []


def _holds_counts(db: Database, found: DbObject) -> bool:
    return _columns(db, found)[: len(COUNTS)] == list(COUNTS)


def _is_state(db: Database, found: DbObject) -> bool:
    return found.name.name.endswith(STATE_SUFFIX) and (
        found.mark == MODEL_MARK or (found.kind == "VIEW" and _holds_counts(db, found))
    )


def models(db: Database) -> list[ModelNames]:
    states = [found for found in db.objects(None, STATE_SUFFIX) if _is_state(db, found)]
    return sorted(map(_model_of, states), key=lambda names: names.model)


def find(db: Database, typed: str | None) -> ModelNames:
    """The model of this name, or the database's only one."""
    if typed is not None:
        state, _ = look_up(db, typed, STATE_SUFFIX)
        if state and _is_state(db, state):
            return _model_of(state)
    found = models(db)
    shown = [shown_name(db, names.model) for names in found]
    if not found:
        cause = (
            "This database has no model." if typed is None else f"There is no model {typed!r}, nor any other."
        )
        raise SqlnbError(cause, "Make one with `sqlnb train`, or check --db.")
    if typed is not None:
        raise SqlnbError(f"There is no model {typed!r}.", near_names(typed, shown, "models"))
    if len(found) > 1:
        raise SqlnbError(f"This database has several models: {listing(shown)}.", "Choose one with --model.")
    return found[0]


def _objects(db: Database, names: ModelNames) -> list[DbObject]:
    """Whatever has the names of this model's objects, whoever made it, each before those that it reads."""
    present = db.objects(names.model.schema)
    found = [o for name in names.relations for o in present if db.same_name(o.name.name, name.name)]
    return _recognised(db, names, found)


def _recognised(db: Database, names: ModelNames, objects: list[DbObject]) -> list[DbObject]:
    """The objects, with the mark on those that are this model's though they have lost it."""
    state = db.among(names.state, objects)
    if state is None or not _is_state(db, state):
        return objects
    columns = {names.public(view).name: set(listed) for view, listed in PUBLIC_VIEWS.items()}

    def is_ours(found: DbObject) -> bool:
        if found is state or db.same_name(found.name.name, names.table.name):
            return _holds_counts(db, found)
        if state.mark == MODEL_MARK or found.kind == "TABLE":
            return False
        return found.name.name not in columns or set(_columns(db, found)) == columns[found.name.name]

    return [o._replace(mark=MODEL_MARK) if o.mark != MODEL_MARK and is_ours(o) else o for o in objects]


@dataclass(frozen=True)
class Claim:
    """A model's name, which this session may write to."""

    db: Database
    names: ModelNames
    existing: list[DbObject]
    header: Mapping[str, str]


def claim(db: Database, model: Name, *, replace: bool, lock: bool = True) -> Claim:
    names = ModelNames(db.qualify(model))
    if not model.name or not all(db.dialect.fits(name.name) for name in names.relations):
        raise SqlnbError(
            f"{model.name!r} with its views' suffixes is no name that {db.dialect.engine} can keep.",
            "Give --model a shorter, plainer one.",
        )
    if lock:
        db.lock(names.table)
    existing = _objects(db, names)
    own = [
        o
        for o in existing
        if o.mark == MODEL_MARK and o.name.name.lower().endswith(("__store", STATE_SUFFIX))
    ]
    # Without a model table or state of its own, a marked view belongs to a model with a similar name.
    if taken := [o.name.name for o in existing if o.mark != MODEL_MARK or not own]:
        raise SqlnbError(
            f"Model {model.name!r} needs the name {listing(taken)}, which something else has.",
            "Choose another --model. --replace never touches what sqlnb did not make for this model.",
        )
    exists = any(o.name.name.endswith(STATE_SUFFIX) for o in own)
    if exists and not replace:
        raise SqlnbError(
            f"Model {model.name!r} exists already.", "Pass --replace, or choose another --model."
        )
    if exists:
        # Its name as stored, since an engine may ignore the case of fewer letters than `same_name` does.
        names = next(_model_of(o) for o in own if o.name.name.endswith(STATE_SUFFIX))
        existing = _objects(db, names) if names.model.name != model.name else existing
    # The model table's header, not the state's: a live model whose table is gone must still be replaceable.
    has_table = any(o.name.name.endswith("__store") for o in own)
    header = read_header(db, names.table) if exists and has_table else {}
    if "spec" in header:
        check_format(json.loads(header["spec"]), f"Model {model.name!r}")
    return Claim(db, names, existing, header)


def drop(db: Database, names: ModelNames) -> None:
    db.lock(names.table)
    db.drop([found for found in _objects(db, names) if found.mark == MODEL_MARK])
    changes[names.model.name.lower()] += 1
