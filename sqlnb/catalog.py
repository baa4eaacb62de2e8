"""Finds, writes and drops the objects of models. Only what sqlnb marked as its own is ever touched."""

import dataclasses
import json
import shlex
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from secrets import token_hex

from sqlnb.database import Database
from sqlnb.database.base import MODEL_MARK, DbObject, Publication
from sqlnb.dialects import Sql
from sqlnb.errors import SqlnbError, listing, near_names
from sqlnb.source import look_up
from sqlnb.spec import Spec, check_format, fingerprint
from sqlnb.state import STATE, STATE_SUFFIX, ModelNames
from sqlnb.statements.scoring import macro_sql
from sqlnb.statements.views import contents_sql, state_sql, untyped_views_sql, views_sql
from sqlnb.stored import Stored, read_header, shown_name
from sqlnb.summary import Summary
from sqlnb.types import Name

#: How often this process has changed a model of each name, so that what it has cached can tell.
changes = Counter[str]()


def _model_of(state: DbObject) -> ModelNames:
    return ModelNames(Name(state.name.schema, state.name.name[: -len(STATE_SUFFIX)]))


def models(db: Database) -> list[ModelNames]:
    states = [o for o in db.objects(None) if o.mark == MODEL_MARK and o.name.name.endswith(STATE_SUFFIX)]
    return sorted(map(_model_of, states), key=lambda names: names.model)


def find(db: Database, typed: str | None) -> ModelNames:
    """The model of this name, or the database's only one."""
    if typed is not None:
        state, _ = look_up(db, typed, STATE_SUFFIX)
        if state and state.mark == MODEL_MARK:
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
    macro = db.macro(names.macro, expected=bool(found))
    return [macro, *found] if macro else found


@dataclass(frozen=True)
class Claim:
    """A model's name, which this session may write to."""

    db: Database
    names: ModelNames
    existing: list[DbObject]
    header: Mapping[str, str]

    def publication(
        self, spec: Spec, counts: Sql, summary: Summary, *, held: bool
    ) -> tuple[Publication, Stored]:
        """`counts` is a relation of state.COUNTS. A live model keeps it as its definition.

        `held` says that it cannot change any more, so that its summary can be kept with it.
        """
        dialect, names = self.db.dialect, self.names
        views = views_sql(dialect, names, spec.label.family, tuple(sorted({t.method for t in spec.terms})))
        stored = Stored(names, shown_name(self.db, names.model), spec, summary, token_hex(8))
        header = {
            "spec": json.dumps(spec.to_json()),
            "revision": stored.revision,
            "shape": spec.shape,
            # A live model's state view holds its settings, so it is never current.
            "views": stored.revision if spec.live else fingerprint("".join(views.values())),
        }
        header |= {"summary": json.dumps(summary.to_json())} if held else {}
        contents = contents_sql(dialect, spec, header, counts)
        complete = sum(found.kind in ("TABLE", "VIEW") for found in self.existing) == len(names.relations)
        publication = Publication(
            store=names.store,
            columns=STATE,
            contents=None if spec.live else contents,
            state=names.state,
            state_select=(lambda _: contents) if spec.live else partial(state_sql, dialect),
            views=views,
            untyped_views=partial(untyped_views_sql, dialect, names),
            views_current=complete and self.header.get("views") == header["views"],
            macro=self.macro(stored),
            existing=self.existing,
        )
        return publication, stored

    def macro(self, stored: Stored) -> tuple[Name, Sql] | None:
        if not self.db.dialect.table_macros:
            return None
        rebuild = f"`sqlnb update --model {shlex.quote(stored.name)}`"
        return self.names.macro, macro_sql(stored.following_scorer(self.db.dialect, rebuild))

    def publish(self, spec: Spec, counts: Sql, summary: Summary, *, erase: bool = False) -> Stored:
        publication, stored = self.publication(spec, counts, summary, held=not spec.live)
        self.db.publish(dataclasses.replace(publication, erase=erase))
        changes[self.names.model.name.lower()] += 1
        return stored


def claim(db: Database, model: Name, *, replace: bool, lock: bool = True) -> Claim:
    names = ModelNames(db.qualify(model))
    if not model.name or not all(db.dialect.fits(name.name) for name in names.relations):
        raise SqlnbError(
            f"{model.name!r} with its views' suffixes is no name that {db.dialect.engine} can keep.",
            "Give --model a shorter, plainer one.",
        )
    if lock:
        db.lock(names.store)
    existing = _objects(db, names)
    own = [
        o
        for o in existing
        if o.mark == MODEL_MARK and o.name.name.lower().endswith(("__store", STATE_SUFFIX))
    ]
    # Without a store or state of its own, a marked view belongs to a model with a similar name.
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
        # Its own spelling, since an engine may fold fewer letters than `same_name` does.
        names = next(_model_of(o) for o in own if o.name.name.endswith(STATE_SUFFIX))
        existing = _objects(db, names) if names.model.name != model.name else existing
    # The store's header, not the state's: a live model whose table is gone must still be replaceable.
    has_store = any(o.name.name.endswith("__store") for o in own)
    header = read_header(db, names.store) if exists and has_store else {}
    if "spec" in header:
        check_format(json.loads(header["spec"]), f"Model {model.name!r}")
    return Claim(db, names, existing, header)


def drop(db: Database, names: ModelNames) -> None:
    db.lock(names.store)
    db.drop([found for found in _objects(db, names) if found.mark == MODEL_MARK])
    changes[names.model.name.lower()] += 1
