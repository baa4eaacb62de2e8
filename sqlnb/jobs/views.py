"""Keeps the views that `predict` made in step with their model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, raising
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.types import Family, Name
from sqlnb.engines.base import Database
from sqlnb.engines.session import PREDICTION_MARK, DbObject
from sqlnb.inputs.opening import open_for_model
from sqlnb.inputs.source import Input, Source, find_table
from sqlnb.jobs.origin import is_mine, quoted
from sqlnb.jobs.predict.recipe import Recipe, absolute, is_of_first_release, read_recipe
from sqlnb.jobs.predict.result import Statement, Use
from sqlnb.jobs.predict.statements import Explaining, Predicting
from sqlnb.jobs.storable import check_storable
from sqlnb.method.output import Output, check_names
from sqlnb.method.target import IMPOSSIBLE
from sqlnb.store.catalog import Claim
from sqlnb.store.handle import Job
from sqlnb.store.parameters import check_followable
from sqlnb.store.revision import Revision


class _CannotBeRemade(SqlnbError):
    """What a view was made from is not known, or may not be run."""


@dataclass(frozen=True)
class _Stale:
    """A view that has to be made again, and can be."""

    view: Name
    columns: Sequence[str]
    source: Source
    builder: Predicting | Explaining


def stale_views(claim: Claim, revision: Revision) -> list[_Stale]:
    """The views that would not suit a revision. If one of them cannot be made to, this refuses the revision."""
    db, stale = claim.db, []
    for view, definition in db.prediction_views(claim.names.state):
        recipe = read_recipe(db, view, definition)
        if not (recipe and _reads(db, recipe, view, revision)):
            continue
        with _naming(view, revision):
            try:
                if recipe.stamp != recipe.stamp_for(db.dialect, revision):
                    stale.append(_stale(db, view, recipe, revision))
            except _CannotBeRemade:
                if not _outlasts(claim, definition, revision):
                    raise
    return stale


def rebuild(db: Database, revision: Revision, stale: Sequence[_Stale]) -> None:
    """Once `revision` is published."""
    for each in stale:
        with _naming(each.view, revision):
            job = Job(db, _with_label_type_of(db, each, revision), each.source, view=each.view)
            select = _with_old_columns(job, each, each.builder(job, Use.VIEW))
            db.save_prediction(
                each.view, select, view=True, replacing=DbObject(each.view, "VIEW", PREDICTION_MARK)
            )


@contextmanager
def _naming(view: Name, revision: Revision) -> Iterator[None]:
    try:
        yield
    except SqlnbError as error:
        raise SqlnbError(
            f"View {str(view)!r} cannot follow this change to model {revision.name!r}. {error.cause}",
            "Mend that or drop the view, or store the new model under another name.",
        ) from error


def _reads(db: Database, recipe: Recipe, view: Name, revision: Revision) -> bool:
    return db.same_name(quoted(absolute(recipe.model, view)), quoted(revision.names.model))


def _outlasts(claim: Claim, definition: str, revision: Revision) -> bool:
    """Whether this is a view of release 0.1.0 whose guard will still hold. Those read only counts and settings."""
    if not is_of_first_release(definition) or revision.signature not in definition:
        return False
    state, where = claim.db.dialect.table(claim.names.state), Sql("src.part = 'class'")
    return {label for (label,) in claim.db.select([Sql("src.label")], state, where=where)} == {
        *revision.labels
    }


def _stale(db: Database, view: Name, recipe: Recipe, revision: Revision) -> _Stale:
    """Raises all that rebuilding is known to, since not every engine could take the revision back."""
    if not (recipe.whole and (recipe.table or recipe.query)):
        raise _CannotBeRemade("It was made by sqlnb 0.1.0, which did not record all of its options.", "")
    mine = is_mine(db, view)
    rows = Input(table=quoted(absolute(recipe.table, view))) if recipe.table else Input(query=recipe.query)
    if not mine and not (rows.table and find_table(db, rows.table).kind == "TABLE"):
        raise _CannotBeRemade(
            "It may be another user's, and the query that it scores is not run with your rights.", ""
        )
    spare = Name(view.schema, f"sqlnb_{fingerprint(str(view))}")
    refusal = raising(SqlnbError("Only its owner may replace it.", "Connect as its owner."))
    db.run([db.render("rebuild/may_replace", view=view, spare=spare, refusal=refusal)])
    check_storable(db.dialect, revision.spec, "the view")
    check_followable(db.dialect, revision)
    try:
        decision, columns = recipe.decision(revision.labels), [column.name for column in db.columns(view)]
        output = decision.output(revision)
        keep = columns[: columns.index(decision.prefix + ("label" if recipe.explains else "prediction"))]
    except (TypeError, ValueError):
        raise SqlnbError("It has been changed since predict made it.", "") from None
    with open_for_model(db, rows, revision.spec, revision.labels, read_now=False) as opened:
        source = replace(opened, description=f"table {opened.stem!r}") if opened.table else opened
        revision.spec.derive(source.read(revision.spec.inputs))
        if recipe.explains:
            numbered = keep == ["row"] and "row" not in source.types
            return _Stale(view, columns, source, Explaining(None if numbered else keep, decision.prefix))
        check_names(db.dialect, list(map(source.match, keep)), output.names(db.dialect, revision.labels).all)
        return _Stale(view, columns, source, Predicting(keep, decision, recipe))


def _with_label_type_of(db: Database, stale: _Stale, revision: Revision) -> Revision:
    """Where a view's column cannot change its type, strings keep the type of string that they had."""
    if not db.dialect.fixed_view_types or revision.spec.label.family is not Family.TEXT:
        return revision
    old = db.describe(db.dialect.table(stale.view), stale.view)[len(stale.builder.keep or ())][1]
    if old.family is Family.TEXT and old.native in ("text", "character varying"):
        return replace(revision, spec=replace(revision.spec, label=old))
    return revision


def _with_old_columns(job: Job, stale: _Stale, statement: Statement) -> Sql:
    """A view loses no column and moves none, since users' views may read them. New ones come last."""
    db, new = job.store, statement.columns
    if isinstance(stale.builder, Explaining) or list(new[: len(stale.columns)]) == stale.columns:
        return statement.sql
    output = stale.builder.decision.output(job.revision)
    added = [name for name in new if not any(db.same_name(name, old) for old in stale.columns)]
    columns = {name: _value_of(job, name, new, output) for name in (*stale.columns, *added)}
    return db.render("rebuild/reordered", columns=columns, select=statement.sql)


def _value_of(job: Job, column: str, new: Sequence[str], output: Output) -> Sql:
    """What one of a view's columns holds now. A class that is gone is impossible."""
    db, labels, prefix = job.store, job.revision.labels, output.prefix
    if found := next((name for name in new if db.same_name(name, column)), None):
        return db.dialect.name("src", found)
    names = output.names(db.dialect, labels)
    for start, now, gone in ((f"{prefix}p_", names.proba, 0), (f"{prefix}score_", names.scores, IMPOSSIBLE)):
        if column.startswith(start):
            # A class's column gains or loses its hash as a class that differs only in case comes or goes.
            for label, name in zip(labels, now, strict=True):
                if column == start + label or column.endswith(f"_{fingerprint(label)[:8]}"):
                    return db.dialect.name("src", name)
            return db.dialect.double(gone)
    if column.startswith(f"{prefix}prediction"):
        return db.expand("label_as", db.expand("null", Family.TEXT), job.revision.spec.label)
    return db.expand("null", Family.FLOAT)
