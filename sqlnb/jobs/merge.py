"""Adds up models that have the same terms."""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import replace

from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.types import Name
from sqlnb.jobs.batches import history_of
from sqlnb.jobs.origin import now
from sqlnb.jobs.update import combined, read_counts, with_room_for
from sqlnb.jobs.write import write
from sqlnb.method.derived import TimePart
from sqlnb.method.history import History
from sqlnb.method.schema import COUNTS
from sqlnb.method.spec import Spec
from sqlnb.store import catalog
from sqlnb.store.databases import Databases
from sqlnb.store.handle import Handle
from sqlnb.store.revision import Revision
from sqlnb.store.summarise import summarise


def merge(
    handles: Sequence[Handle], databases: Databases, model: str, *, replace_model: bool, again: bool
) -> Revision:
    with databases.store.session(write=True) as db, ExitStack() as stack:
        claim = catalog.claim(db, Name.parse(model), replace=replace_model)
        models, parts, history = [], [], History(now())
        for handle in handles:
            store = handle.databases.store
            with nullcontext(db) if store is databases.store else store.session() as home:
                revision, rows = read_counts(home, handle)
                own = history_of(home, revision)
                batches = own.batches
            models.append(revision)
            numbers = _renumbering(revision, models[0])
            if not again and (twice := next(filter(None, map(history.find, batches)), None)):
                raise SqlnbError(
                    f"Model {revision.name!r} and one named before it have both counted the rows of {twice.source}.",
                    "Merge models of different rows, or pass --again to count them twice.",
                )
            for earlier in models[:-1]:
                _check_reads_alike(earlier, revision)
            history = history.adding(*batches).remembering(*own.forgotten)
            rows = [(part, numbers.get(term), *rest) for part, term, *rest in rows]
            parts.append((stack.enter_context(db.scratch_rows(COUNTS, rows, claim.names.table)), 1))
        counts = stack.enter_context(combined(db, parts, models[0].spec, claim.names))
        summary, first = summarise(db, models[0].spec, counts), models[0]
        source = f"models {listing(revision.names.model.name for revision in models)}"
        spec = replace(first.spec, live=False, source=source, source_id="", history=history)
        for other in models:
            spec = _with_dates_of(other.spec, spec.with_units(other.spec.notations))
        spec = with_room_for(spec, first.labels, summary, [m.spec.label for m in models], db.dialect.engine)
        return write(claim, spec, counts, summary)


def _check_reads_alike(first: Revision, second: Revision) -> None:
    """Refuse models of which one would refuse the other's rows."""
    names = f"Models {first.names.model.name!r} and {second.names.model.name!r}"
    for column, one in first.spec.notations.items():
        if (other := second.spec.notations.get(column)) and one.conflicts_with(other):
            raise SqlnbError(
                f"{names} have {column!r} in different units, {one.unit!r} and {other.unit!r}.",
                "Convert the amounts to one unit, and train that model again.",
            )
    if html := sorted(set(first.spec.html) ^ set(second.spec.html)):
        raise SqlnbError(
            f"Of {names[0].lower()}{names[1:]}, only one drops the markup of {listing(html)}.",
            "Add the rows of the other to that one with `sqlnb update`, or train both with --keep-markup.",
        )
    others = _date_notations(second.spec)
    for column, notation in _date_notations(first.spec).items():
        both = {notation, others.get(column, notation)}
        if both == {"dmy", "mdy"}:
            raise SqlnbError(
                f"{names} read the day and the month of {column!r} in different orders, and their sum could have only one.",
                "Write the dates of both as 2024-05-31, and train them again.",
            )
        if len(both) > 1 and "named" in both:
            raise SqlnbError(
                f"{names} read the months of {column!r} as names and as numbers, and their sum could read only one.",
                "Write the dates of one as 2024-05-31, and train it again.",
            )


def _date_notations(spec: Spec) -> dict[str, str]:
    """The notation of each column of dates, unless that is ISO 8601, which every notation reads."""
    parts = (x for x in spec.derived.values() if isinstance(x, TimePart))
    return {part.column: part.notation for part in parts if part.notation != "iso"}


def _with_dates_of(other: Spec, spec: Spec) -> Spec:
    """Where `spec` reads only ISO 8601, it takes the other's notation."""
    notations, derived = _date_notations(other) | _date_notations(spec), dict(spec.derived)
    for name, part in spec.derived.items():
        if isinstance(part, TimePart) and part.column in notations:
            derived[name] = replace(part, notation=notations[part.column])
    return replace(spec, derived=derived)


def _renumbering(revision: Revision, first: Revision) -> dict[int, int]:
    """The first model's number for each of this one's terms."""
    numbers = {term: number for number, term in first.spec.numbered.items()}
    names = f"Models {first.names.model.name!r} and {revision.names.model.name!r}"
    if differing := sorted({term.feature for term in set(numbers) ^ set(revision.spec.terms)}):
        raise SqlnbError(
            f"{names} differ in the kinds or settings of {listing(differing)}.",
            "Train both with the same features and kinds, or add the rows to one with `sqlnb update`.",
        )
    if revision.spec.target_kind.noun != first.spec.target_kind.noun:
        raise SqlnbError(
            f"Of {names[0].lower()}{names[1:]}, only one has several labels a row.",
            "Train both with --multi-label.",
        )
    if revision.spec.target_reading != first.spec.target_reading:
        raise SqlnbError(f"{names} have labels of different types.", "Convert one target in a --query.")
    return {number: numbers[term] for number, term in revision.spec.numbered.items()}
