"""Keeps a model current by adding and subtracting counts."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from decimal import Decimal
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing, warn
from sqlnb.core.render import render
from sqlnb.core.types import NUMERIC, ColumnType, Family
from sqlnb.core.values import as_text
from sqlnb.engines.base import Database
from sqlnb.engines.dialects import dialect_named
from sqlnb.engines.session import Session
from sqlnb.inputs.cells import as_counted
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.opening import open_for_model, row_source
from sqlnb.inputs.source import Input, Source
from sqlnb.inputs.unread import check_derived
from sqlnb.jobs.batches import batch_of, check_new, check_not_forgotten, history_of
from sqlnb.jobs.spellings import Respelling, warn_of_spellings
from sqlnb.jobs.train import counted
from sqlnb.jobs.write import rebuild, write
from sqlnb.method.counting import counted_columns
from sqlnb.method.kinds import Gaussian, Text
from sqlnb.method.kinds.combination import Combination
from sqlnb.method.kinds.lookup import Lookup
from sqlnb.method.label_sets import is_small_integer
from sqlnb.method.priors import parse_priors
from sqlnb.method.python_values import read_row
from sqlnb.method.recounting import without_lost_classes
from sqlnb.method.schema import ModelNames
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary, check
from sqlnb.method.views import counts_sql
from sqlnb.store import catalog
from sqlnb.store.changes import change_by
from sqlnb.store.handle import Handle, Job
from sqlnb.store.publish import publish_views
from sqlnb.store.revision import Revision, read, usable
from sqlnb.store.summarise import summarise

Priors = str | Mapping[Any, float]


def combined(
    db: Database, parts: Sequence[tuple[Sql, int]], spec: Spec, names: ModelNames
) -> AbstractContextManager[Sql]:
    """The sum of some relations of counts, each with its sign."""
    select = db.render("count/combine", parts=parts, moments=bool(spec.of_kind(Gaussian)))
    return db.scratch(select, names.table)


def change(
    handle: Handle,
    rows: Input,
    sign: int,
    alpha: float | None = None,
    priors: Priors | None = None,
    *,
    again: bool = False,
    label: object = None,
) -> None:
    """Add the rows, or take them out, and set alpha and the priors. With none of these, rebuild the views."""
    if label is not None:
        if rows.file is None:
            raise SqlnbError(
                "--label gives its label to every row of a file.", "Name a file, or - for standard input."
            )
        rows = replace(rows, cells={handle.revision.spec.target: as_text(label) or ""})
    with ExitStack() as stack:
        if rows.given:
            store, db = stack.enter_context(handle.databases.sessions(rows.check(), write_model=True))
        else:
            store = db = stack.enter_context(handle.databases.store.session(write=True))
        claim = catalog.claim(store, handle.revision.names.model, replace=True)
        old = handle.current(store)
        spec = replace(
            old.spec,
            alpha=old.spec.alpha if alpha is None else alpha,
            priors=old.spec.priors if priors is None else parse_priors(priors, old.spec.label_reading),
        )
        if spec.live:
            handle.revision = rebuild_live(claim, usable(old), changed=bool(rows.given) or spec != old.spec)
            return
        if not rows.given and spec == old.spec and store.is_replicated(old.names.table):
            publish_views(claim, old)
            rebuild(claim, old)
            return
        parts = [(Sql(f"({counts_sql(store.dialect, store.dialect.table(old.names.state))})"), 1)]
        kind, notice = spec.label, ""
        if rows.given:
            source = stack.enter_context(_opened(db, rows, spec, old.labels)).steady()
            labelled = Labelled.for_model(replace(source, counted=True, forgotten=sign < 0), spec)
            batch_counts = stack.enter_context(counted(labelled, spec, store, old.names))
            job, kind = Job(store, old, source), labelled.label.type
            batch, history = batch_of(source, spec, store, batch_counts), history_of(store, old)
            if source.is_mail and not batch.n:
                raise SqlnbError(
                    f"The mail in {source.description} has no label.",
                    "Give it one with --label, or put it in a folder for each class.",
                )
            respelling = Respelling.of(job, labelled, batch_counts)
            notice = respelling.notice(job, batch_counts)
            if any(respelling):
                batch_counts = stack.enter_context(
                    counted(respelling.applied(labelled), spec, store, old.names)
                )
            parts.append((batch_counts, sign))
            # One row often equals another, so it is never taken for the same.
            typed = rows.row is not None
            if sign > 0 and not (again or typed):
                check_new(job, history, batch, batch_counts)
            elif not (again or typed):
                check_not_forgotten(old, history, batch)
            if batch.n:
                history = history.adding(batch) if sign > 0 else history.forgetting(batch)
                spec = replace(spec, history=history if sign > 0 or typed else history.remembering(batch))
            if sign > 0:
                spec = spec.with_units(source.notations)
        adding = rows.given and sign > 0
        if some := change_by(claim, old, spec, parts[-1][0]) if adding else None:
            parts[0] = some.counts, 1
        counts = stack.enter_context(combined(store, parts, spec, old.names))
        summary = summarise(store, spec, counts)
        summary = some.whole(summary) if some else summary
        if sign < 0:
            _check_subtraction(store, counts, old, summarise(store, spec, parts[-1][0], sizes=False))
            _check_remainder(old, summary)
            spec = without_lost_classes(spec, summary.classes)
        spec = with_room_for(spec, old.labels, summary, [kind], store.dialect.engine)
        revision = write(
            claim, spec, counts, summary, erase=sign < 0, changed=some.condition if some else None
        )
        # The sizes of the terms that kept rows were only bounds.
        revision = read(store, revision.names) if some else revision
        if notice:
            warn(notice)
        if adding:
            warn_of_spellings(Job(store, revision, source))
    handle.revision = revision


def _opened(db: Session, rows: Input, spec: Spec, classes: Collection[str]) -> AbstractContextManager[Source]:
    if rows.row is None:
        return open_for_model(db, rows, spec, classes)
    readings, row = counted_columns(spec), dict(rows.row)
    if spec.weight:
        row = {spec.weight: 1} | row
    row = dict(as_counted(spec.row_as_written(row), spec.label.engine))
    others = [name for name in spec.others if name not in readings]
    if read_row(row, readings, others).get(spec.target) is None:
        empty = ", or [] if it has none of the labels" if spec.multi_label else ""
        raise SqlnbError("The row has no label.", f"Give its {spec.target!r} too{empty}.")
    return nullcontext(check_derived(row_source(db, row, readings, others), spec))


def rebuild_live(claim: catalog.Claim, revision: Revision, *, changed: bool) -> Revision:
    if changed:
        raise SqlnbError(
            f"Model {revision.names.model.name!r} is live: it has no counts of its own to change.",
            "Change its table, or train it again with --replace.",
        )
    rebuild(claim, revision)
    return revision


def _check_subtraction(db: Database, counts: Sql, old: Revision, removed: Summary) -> None:
    spec = old.spec
    if removed.parts.get("invalid"):
        check(spec, removed)
    texts = {number: term for number, term in spec.numbered.items() if isinstance(term, Text)}
    unsound = render(
        db.dialect,
        "store/unsound",
        state=counts,
        single=[n for n, term in spec.numbered.items() if isinstance(term, Lookup | Gaussian | Combination)],
        once=[n for n, term in texts.items() if term.once or term.model in ("binary", "bernoulli")],
        bernoulli=[n for n, term in texts.items() if term.model == "bernoulli"],
        total=old.summary.rows,
        every_row=spec.target_kind.every_row,
    )
    for problem, term in db.fetch(unsound):
        what = "a class" if term is None else repr(spec.numbered[term].feature)
        if problem == "negative":
            raise SqlnbError(
                f"That would forget more of {what} than the model has counted.",
                "Forget only rows that it was trained on, as they were then, and each only once.",
            )
        raise SqlnbError(
            f"Without these rows, too few digits would be left of the variance of {what}.",
            "Retrain on the remaining rows with `sqlnb train --replace`.",
        )


def _check_remainder(old: Revision, left: Summary) -> None:
    if left.outcomes < 2:
        rest = f"only one class, {listing(left.classes)}" if left.classes else "no rows at all"
        raise SqlnbError(
            f"Forgetting these rows would leave model {old.name!r} with {rest}, so nothing was forgotten.",
            "Keep rows of at least two classes, or remove the whole model with `sqlnb drop`.",
        )


def with_room_for(
    spec: Spec, old: Collection[str], summary: Summary, types: Sequence[ColumnType], engine: str
) -> Spec:
    """New classes from a column of another type may not fit the target's, as with an enum or a TINYINT."""
    labels, family = summary.classes.keys(), spec.label.family
    if spec.multi_label:
        return spec if all(map(is_small_integer, labels)) else replace(spec, label=ColumnType(Family.TEXT))
    if labels <= set(old) or all(other == spec.label for other in types):
        return spec
    if (
        family is Family.TIME
        and spec.label.native
        and all(len(label) == len("2024-05-01") for label in labels)
    ):
        return spec
    if family in NUMERIC:
        return replace(spec, label=_number_type(labels, family, engine))
    return replace(spec, label=ColumnType(family))


def _number_type(labels: Collection[str], family: Family, engine: str) -> ColumnType:
    """A type in which each of these numbers keeps its value."""
    numbers = list(map(Decimal, labels))
    whole = all(label.lstrip("-").isdigit() for label in labels)
    if whole and all(abs(number) < 2**63 for number in numbers) and family is not Family.FLOAT:
        return ColumnType(Family.INTEGER)
    if all(Decimal(repr(float(number))) == number for number in numbers):
        return ColumnType(Family.FLOAT)
    for native, bound in dialect_named(engine).wide_integers.items() if whole else ():
        if max(numbers) < bound:
            return ColumnType(Family.DECIMAL, engine, native)
    scale = max(0, *(-int(number.as_tuple().exponent) for number in numbers))
    digits = max(1, *(number.adjusted() + 1 for number in numbers))
    return ColumnType(Family.DECIMAL, engine, f"DECIMAL({digits + scale},{scale})")


def read_counts(db: Database, handle: Handle) -> tuple[Revision, list[Any]]:
    """A model and all its counts, of one revision."""
    while True:
        revision = usable(handle.current(db))
        rows = db.fetch(counts_sql(db.dialect, db.dialect.table(revision.names.state)))
        if handle.current(db).id == revision.id:
            return revision, rows
