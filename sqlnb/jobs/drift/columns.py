"""Sets each column of some new rows beside a model's own counts."""

from collections import defaultdict
from collections.abc import Iterator

from sqlnb.core.types import Family
from sqlnb.inputs.source import Input
from sqlnb.jobs.drift import shifts
from sqlnb.jobs.drift.samples import Samples, Values
from sqlnb.jobs.drift.shifts import Shift
from sqlnb.jobs.drift.spread import narrowed
from sqlnb.jobs.predict.fixed import fixed_result
from sqlnb.jobs.predict.result import Result
from sqlnb.method.derived import TimePart
from sqlnb.method.kinds import Counts, Gaussian, Text
from sqlnb.store.handle import Handle

#: What stands for the mix of predictions among the columns.
PREDICTIONS = "(predictions)"

_COLUMNS = {
    "column": Family.TEXT,
    "shift": Family.FLOAT,
    "unknown": Family.FLOAT,
    "missing": Family.FLOAT,
    "drifted": Family.BOOLEAN,
}


def drift(handle: Handle, rows: Input, weight: str | None) -> Result:
    rows.refuse_row("A single row cannot show drift.")
    return fixed_result(handle, _COLUMNS, handle.run(rows, lambda job: _lines(Samples(job, weight))))


def _lines(samples: Samples) -> list[tuple[object, ...]]:
    """Each of the user's columns has the worst of what is read from it."""
    spec, found = samples.job.revision.spec, defaultdict(list)
    for feature, shift in _shifts(samples):
        found[spec.input_of(feature)].append(shift)
    lines = [
        (
            column,
            max(one.psi for one in some),
            max(one.unknown for one in some),
            min(one.missing for one in some),
            any(one.exceeds(shifts.LARGE) for one in some),
        )
        for column, some in found.items()
    ]
    # A model may favour a class on its own training rows too, so its mix means a change only if a column has moved.
    moved = any(one.exceeds(shifts.MODERATE) for some in found.values() for one in some)
    mix = samples.mix()
    lines += _target(samples)
    lines.sort(key=lambda line: (not line[4], -line[1]))
    return [*lines, (PREDICTIONS, mix.psi, None, None, moved and mix.exceeds(shifts.LARGE))]


def _target(samples: Samples) -> Iterator[tuple[str, float, float, float, bool]]:
    """Its line, if some of the rows have labels."""
    spec, classes, new = samples.job.revision.spec, samples.job.revision.summary.classes, samples.labels()
    missing = new.pop(None, 0.0) / samples.totals.weight
    if new:
        sizes = samples.old_size, samples.totals.size * (1 - missing)
        shift, renamed = shifts.of_labels(classes, new, *sizes, samples.unit)
        # A model that was given its priors does not expect the shares that it counted.
        expects_shares = isinstance(spec.priors, str) and spec.priors != "uniform"
        reshuffled = expects_shares and shift.exceeds(shifts.LARGE) and shift.moved > shifts.TURNOVER
        # Rows may have more labels or fewer in the same mix, so each label's share of the rows is compared too.
        labelled = samples.totals.weight * (1 - missing)
        each = [
            shifts.of_one_share(n / samples.counted, new.get(label, 0) / labelled, *sizes)
            for label, n in classes.items()
            if spec.multi_label
        ]
        worst = max((one.psi for one in each if one.certain), default=0.0)
        drifted = renamed or reshuffled or (expects_shares and worst > shifts.LARGE)
        yield spec.target, max(shift.psi, worst), shift.unknown, missing, drifted


def _shifts(samples: Samples) -> Iterator[tuple[str, Shift]]:
    """For each feature, once for each way in which it is read."""
    narrow = set(narrowed(samples))
    for term in samples.job.revision.spec.terms:
        if isinstance(term, Gaussian):
            yield from _numbers(samples, term.column, term.column in narrow)
    for term, old, new in samples.counts():
        if isinstance(term, Counts):
            yield from _multinomial(samples, term, old, new)
        elif isinstance(term, Text):
            yield term.column, _tokens(samples, term.column, old, new)
        else:
            yield from _categories(samples, next(iter(term.readings)), old, new)


def _categories(samples: Samples, name: str, old: Values, new: Values) -> Iterator[tuple[str, Shift]]:
    totals, sizes = samples.totals, (samples.old_size, samples.totals.size)
    if _is_time(samples, name):
        old, new = {"any": sum(old.values())}, {"any": sum(new.values())}
    old[None] = _rest(samples.counted, sum(old.values()))
    new[None] = _rest(totals.weight, sum(new.values()))
    shift = shifts.of_values(old, new, *sizes, samples.unit)
    if len(old) > shifts.MANY_VALUES and shifts.is_turnover(shift, old, new):
        shift = shift._replace(certain=False)
        blanks = shifts.of_one_share(old[None] / samples.counted, shift.missing, *sizes)
        yield name, blanks._replace(missing=shift.missing)
    yield name, shift


def _is_time(samples: Samples, feature: str) -> bool:
    """The new rows are often one day's, so their month and weekday say nothing."""
    return isinstance(samples.job.revision.spec.derived.get(feature), TimePart)


def _missing(samples: Samples, name: str) -> float:
    return _rest(samples.totals.weight, samples.totals.cells[name].present) / samples.totals.weight


def _numbers(samples: Samples, name: str, narrow: bool) -> Iterator[tuple[str, Shift]]:
    (present, total, squares), missing = samples.totals.cells[name], _missing(samples, name)
    had = samples.normals[name].n if name in samples.normals else 0.0
    lacked = _rest(samples.counted, had) / samples.counted
    found = [shifts.of_one_share(lacked, missing, samples.old_size, samples.totals.size)]
    if had and present and not _is_time(samples, name):
        found.append(shifts.of_numbers(total / present, squares / present, *samples.sizes(name), narrow))
    return ((name, shift._replace(missing=missing)) for shift in found)


def _documents(samples: Samples, name: str) -> float:
    """A row's tokens go together, and a long row weighs more. This many rows of equal length would do as well."""
    _, total, squares = samples.totals.cells[name]
    return samples.totals.size * (total**2 / squares / samples.totals.weight if squares else 1)


def _tokens(samples: Samples, name: str, old: Values, new: Values) -> Shift:
    if not new:  # The counts do not say how many rows had no token, but no more than this.
        old[None], new[None] = max(0.0, samples.counted - sum(old.values())), 1.0
    shift = shifts.of_values(old, new, samples.old_size, _documents(samples, name), samples.unit)
    return shift._replace(missing=_missing(samples, name))


def _multinomial(samples: Samples, term: Counts, old: Values, new: Values) -> Iterator[tuple[str, Shift]]:
    """Each column's share of the counts."""
    old_total, new_total = sum(old.values()), sum(new.values())
    for name in term.columns:
        before, after = (
            {True: counts.get(name, 0), False: _rest(total, counts.get(name, 0))}
            for counts, total in ((old, old_total), (new, new_total))
        )
        shift = shifts.of_shares(before, after, samples.old_size, _documents(samples, name))
        yield name, shift._replace(missing=_missing(samples, name))


def _rest(whole: float, part: float) -> float:
    """0 if rounding alone has left any."""
    return whole - part if whole - part > 1e-9 * whole else 0.0
