"""Keeps a model current by adding and subtracting counts."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from decimal import Decimal
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.render import render
from sqlnb.core.types import NUMERIC, ColumnType, Family, Name
from sqlnb.engines.base import Database
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.opening import open_source
from sqlnb.inputs.source import Input
from sqlnb.jobs.spellings import warn_of_spellings
from sqlnb.jobs.train import counted
from sqlnb.method.schema import COUNTS, ModelNames
from sqlnb.method.spec import Spec, parse_priors
from sqlnb.method.summary import Summary, check
from sqlnb.method.views import counts_sql
from sqlnb.store import catalog
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Handle, Job
from sqlnb.store.publish import macro, publish
from sqlnb.store.revision import Revision, usable
from sqlnb.store.summarise import summarise

Priors = str | Mapping[Any, float]


def combined(
    db: Database, parts: Sequence[tuple[Sql, int]], names: ModelNames
) -> AbstractContextManager[Sql]:
    """The sum of some relations of counts, each with its sign."""
    return db.scratch(render(db.dialect, "count/combine", parts=parts), names.store)


def change(
    handle: Handle, rows: Input, sign: int, alpha: float | None = None, priors: Priors | None = None
) -> None:
    """Add the rows, or take them out, and set alpha and the priors. With none of these, rebuild the views."""
    with ExitStack() as stack:
        if rows.given:
            store, db = stack.enter_context(handle.databases.sessions(rows.check(), write_model=True))
        else:
            store = db = stack.enter_context(handle.databases.store.session(write=True))
        claim = catalog.claim(store, handle.stored.names.model, replace=True)
        old = handle.current(store)
        spec = replace(
            old.spec,
            alpha=old.spec.alpha if alpha is None else alpha,
            priors=old.spec.priors if priors is None else parse_priors(priors, old.spec.label_reading),
        )
        if spec.live:
            handle.stored = _rebuild_live(claim, usable(old), changed=bool(rows.given) or spec != old.spec)
            return
        parts = [(Sql(f"({counts_sql(store.dialect, store.dialect.table(old.names.state))})"), 1)]
        label = spec.label
        if rows.given:
            source = stack.enter_context(open_source(db, rows, [*spec.inputs, spec.target]))
            labelled = Labelled.for_model(replace(source, counted=True), spec)
            parts.append((stack.enter_context(counted(labelled, spec, store, old.names)), sign))
            label = labelled.label.type
        counts = stack.enter_context(combined(store, parts, old.names))
        summary = summarise(store, counts)
        if sign < 0:
            _check_subtraction(store, counts, spec, summarise(store, parts[-1][0], sizes=False))
            _check_remainder(old, summary)
            spec = _without_lost_classes(spec, summary)
        spec = _with_room_for(spec, old.labels, summary, [label], store.dialect.engine)
        check(spec, summary)
        stored = publish(claim, spec, counts, summary, erase=sign < 0)
        if rows.given and sign > 0:
            warn_of_spellings(Job(store, stored, source))
    handle.stored = stored


def _rebuild_live(claim: catalog.Claim, stored: Revision, *, changed: bool) -> Revision:
    if changed:
        raise SqlnbError(
            f"Model {stored.names.model.name!r} is live: it has no counts of its own to change.",
            "Change its table, or train it again with --replace.",
        )
    if defined := macro(claim, stored):
        claim.db.run(claim.db.macro_statements(*defined, claim.existing))
    return stored


def _check_subtraction(db: Database, counts: Sql, spec: Spec, removed: Summary) -> None:
    if removed.parts.get("invalid"):
        check(spec, removed)
    for problem, term in db.fetch(render(db.dialect, "store/unsound", state=counts)):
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
    if len(left.classes) < 2:
        rest = f"only one class, {listing(left.classes)}" if left.classes else "no rows at all"
        raise SqlnbError(
            f"Forgetting these rows would leave model {old.name!r} with {rest}, so nothing was forgotten.",
            "Keep rows of at least two classes, or remove the whole model with `sqlnb drop`.",
        )


def _without_lost_classes(spec: Spec, summary: Summary) -> Spec:
    def kept(by_label: Mapping[str, float]) -> dict[str, float]:
        return {label: x for label, x in by_label.items() if label in summary.classes}

    return replace(
        spec,
        offsets=kept(spec.offsets),
        priors=spec.priors if isinstance(spec.priors, str) else kept(spec.priors),
    )


def _with_room_for(
    spec: Spec, old: Collection[str], summary: Summary, types: Sequence[ColumnType], engine: str
) -> Spec:
    """New classes from a column of another type may not fit the target's, as with an enum or a TINYINT."""
    labels, family = summary.classes.keys(), spec.label.family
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
    if whole and engine == "duckdb":
        return ColumnType(Family.DECIMAL, engine, "HUGEINT" if max(numbers) < 2**127 else "UHUGEINT")
    scale = max(0, *(-int(number.as_tuple().exponent) for number in numbers))
    digits = max(1, *(number.adjusted() + 1 for number in numbers))
    return ColumnType(Family.DECIMAL, engine, f"DECIMAL({digits + scale},{scale})")


def merge(handles: Sequence[Handle], databases: Databases, model: str, *, replace_model: bool) -> Revision:
    with databases.store.session(write=True) as db, ExitStack() as stack:
        claim = catalog.claim(db, Name.parse(model), replace=replace_model)
        models, parts = [], []
        for handle in handles:
            store = handle.databases.store
            with nullcontext(db) if store is databases.store else store.session() as home:
                stored, rows = read_counts(home, handle)
            models.append(stored)
            numbers = _renumbering(stored, models[0])
            rows = [(part, numbers.get(term), *rest) for part, term, *rest in rows]
            parts.append((stack.enter_context(db.scratch_rows(COUNTS, rows, claim.names.store)), 1))
        counts = stack.enter_context(combined(db, parts, claim.names))
        summary, first = summarise(db, counts), models[0]
        source = f"models {listing(stored.names.model.name for stored in models)}"
        spec = replace(first.spec, live=False, source=source, source_id="")
        spec = _with_room_for(spec, first.labels, summary, [m.spec.label for m in models], db.dialect.engine)
        check(spec, summary)
        return publish(claim, spec, counts, summary)


def read_counts(db: Database, handle: Handle) -> tuple[Revision, list[Any]]:
    """A model and all its counts, of one revision."""
    while True:
        stored = usable(handle.current(db))
        rows = db.fetch(counts_sql(db.dialect, db.dialect.table(stored.names.state)))
        if handle.current(db).revision == stored.revision:
            return stored, rows


def _renumbering(stored: Revision, first: Revision) -> dict[int, int]:
    """The first model's number for each of this one's terms."""
    numbers = {term: number for number, term in first.spec.numbered.items()}
    names = f"Models {first.names.model.name!r} and {stored.names.model.name!r}"
    if differing := sorted({term.feature for term in set(numbers) ^ set(stored.spec.terms)}):
        raise SqlnbError(
            f"{names} differ in the kinds or settings of {listing(differing)}.",
            "Train both with the same features and kinds, or add the rows to one with `sqlnb update`.",
        )
    if stored.spec.label_reading != first.spec.label_reading:
        raise SqlnbError(f"{names} have labels of different types.", "Convert one target in a --query.")
    return {number: numbers[term] for number, term in stored.spec.numbered.items()}
