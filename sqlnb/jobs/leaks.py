"""Finds a column that predicts the target so well by itself that it was probably filled in afterwards.

Every training does this, so it reads only the counts and, to settle a doubt, some thousands of rows.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import LeakWarning, listing, warn
from sqlnb.core.render import render
from sqlnb.engines.base import Database
from sqlnb.inputs.labelled import Labelled
from sqlnb.jobs.importance import Moments, moments
from sqlnb.method.kinds import BlendedText, Gaussian, Lookup, Text
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary
from sqlnb.method.target import EVERY_ROW

#: Such a column makes at most this share of the errors of always predicting the largest class.
_ERRORS = 0.03
#: Fewer rows can be told apart by chance.
_FEWEST_ROWS = 100
#: For up to this many gaussians, this many first rows are read, and as many are drawn for a text.
#: So many must be outside their largest class.
_SUSPECTS, _FIRST_ROWS, _WITNESSES = 5, 5_000, 10
_FIRST_LOOK = 400
#: A marker is a token that this share of a class's rows have, and whose count is almost all that class's.
_MARKED, _PURITY, _MOST_MARKERS = 0.2, 0.98, 1_000


def warn_of_leaks(store: Database, counts: Sql, spec: Spec, summary: Summary, rows: Labelled) -> None:
    if summary.rows < _FEWEST_ROWS:
        return
    found = (_of_labels if spec.multi_label else _of_classes)(store, counts, spec, summary, rows)
    if names := list(
        dict.fromkeys(spec.input_of(name) for n in sorted(found) for name in spec.numbered[n].readings)
    ):
        warn(
            f"{'Each of ' * (len(names) > 1)}{listing(names, 5)} alone predicts {spec.target!r} almost "
            "perfectly. If it is filled in only once the outcome is known, leave it out with --exclude.",
            LeakWarning,
        )


def _single_columns(spec: Spec) -> list[int]:
    return [number for number, term in spec.of_kind(Lookup).items() if len(term.readings) == 1]


def _of_labels(store: Database, counts: Sql, spec: Spec, summary: Summary, rows: Labelled) -> list[int]:
    """The terms of categories or bins that give nearly all of a row's labels."""
    context = {"terms": _single_columns(spec), "total": sum(summary.classes.values()), "every_row": EVERY_ROW}
    by_chance = sum(map(min, spec.target_kind.problems(summary.classes, summary.rows)))
    errors = store.query("multilabel/errors", counts=counts, **context) if context["terms"] else []
    return [number for number, n in errors if n <= _ERRORS * by_chance]


def _of_classes(store: Database, counts: Sql, spec: Spec, summary: Summary, rows: Labelled) -> list[int]:
    """The terms that give nearly every row's class."""
    total = summary.rows
    enough, found = total - _ERRORS * _errors(summary.classes), []
    if alone := _single_columns(spec):
        hits = store.fetch(render(store.dialect, "evaluate/hits", counts=counts, terms=alone))
        found += [number for number, n in hits if n >= enough]
    if gaussians := spec.of_kind(Gaussian):
        by_term = moments(store, counts)
        found += [number for number, classes in by_term.items() if _normal_hits(classes.values()) >= enough]
        suspects = [
            n for n, classes in by_term.items() if n not in found and _may_not_overlap(classes.values())
        ]
        found += [n for n in suspects[:_SUSPECTS] if _sorts_first_rows(rows, gaussians[n].column, by_term[n])]
    if texts := spec.of_kind(Text):
        size = rows.source.count_rows() if rows.weight else total
        for number, term in texts.items():
            markers = _markers(store, counts, number, term, summary.classes, total / size)
            found += [number] if markers and _marks_rows(rows, term, markers, size) else []
    return found


def _markers(
    store: Database, counts: Sql, number: int, term: Text, classes: Mapping[str, float], mean_weight: float
) -> dict[str, str]:
    """The class of each marker. Empty if they were counted too seldom to be in the rows of all classes but one."""
    # A blend counts a token as a fraction of its row.
    scale = term.alpha / mean_weight if isinstance(term, BlendedText) and term.alpha else 1.0
    least = {label: scale * max(_MARKED * n, _WITNESSES * mean_weight) for label, n in classes.items()}
    context = {"term": number, "least": min(least.values()), "purity": _PURITY, "limit": _MOST_MARKERS}
    markers, unmarked = {}, dict(classes)
    for token, label, n in store.query("evaluate/markers", counts=counts, **context):
        if n >= least[label]:
            markers[token] = label
            # Twice, since that fraction varies with the length of the row's text.
            unmarked[label] = max(0.0, unmarked[label] - 2 * n / scale)
    return markers if _errors(unmarked) <= _ERRORS * _errors(classes) else {}


def _marks_rows(rows: Labelled, term: Text, markers: Mapping[str, str], size: float) -> bool:
    """Whether, in rows from all over the table, a marker tells a row's class, and the lack of one does too.

    A first look at a few rows clears most texts. It allows for chance by three standard deviations.
    """
    errors, by_chance = _marker_errors(rows, term, markers, _FIRST_LOOK / size)
    if errors > _ERRORS * by_chance + 3 * math.sqrt(_ERRORS * by_chance + 1):
        return False
    if size > _FIRST_LOOK:
        errors, by_chance = _marker_errors(rows, term, markers, _FIRST_ROWS / size)
    return by_chance >= _WITNESSES and errors <= _ERRORS * by_chance


def _marker_errors(
    rows: Labelled, term: Text, markers: Mapping[str, str], rate: float
) -> tuple[float, float]:
    """In a share of the rows, the errors of the markers, and those of always predicting the largest class."""
    db, labels = rows.source.db, sorted(set(markers.values()))
    cells = {Sql("x"): term.document(rows.columns)}
    found = db.query(
        "evaluate/marked",
        rows=rows.rows(cells, rows.share([term.column], rate), rows.label.text),
        tokens=term.tokens(db.dialect, Sql("r.x"), repeats=True),
        markers={token: labels.index(label) for token, label in markers.items()},
    )
    drawn = {label: n for label, marked, n in found if marked < 0}
    unmarked, wrong = dict(drawn), 0
    for label, marked, n in found:
        if marked >= 0:
            unmarked[label] -= n
            wrong += n * (labels[marked] != label)
    return wrong + _errors(unmarked), _errors(drawn)


def _errors(classes: Mapping[str, float]) -> float:
    """Those of always predicting the largest."""
    return sum(classes.values()) - max(classes.values(), default=0)


def _neighbours(classes: Collection[Moments]) -> Iterator[tuple[Moments, Moments, float]]:
    """Each class with the next, and how many of their deviations a cut between them can be from both."""
    for low, high in pairwise(sorted(classes, key=lambda one: one.mean)):
        yield (
            low,
            high,
            (high.mean - low.mean) / (math.sqrt(low.variance) + math.sqrt(high.variance) + 1e-100),
        )


def _normal_hits(classes: Collection[Moments]) -> float:
    """The rows on the right side of those cuts, if each class is normal."""
    errors = ((low.n + high.n) * math.erfc(z / math.sqrt(2)) / 2 for low, high, z in _neighbours(classes))
    return sum(one.n for one in classes) - sum(errors)


def _may_not_overlap(classes: Collection[Moments]) -> bool:
    """As when the label was cut from the column, or when one class is constant and the other has a long tail."""
    return all(z > (1 if low.variance and high.variance else 1 / 3) for low, high, z in _neighbours(classes))


def _sorts_first_rows(rows: Labelled, feature: str, classes: Mapping[str, Moments]) -> bool:
    """Whether sorting the first rows by the feature sorts them by class. Ties are taken to be out of order."""
    first = rows.ask("head", {Sql("x"): rows.columns[feature].double}, limit=_FIRST_ROWS, present=True)
    by_value = sorted((x, -classes[str(label)].mean) for label, x in first if str(label) in classes)
    means = [-mean for _, mean in by_value]
    others = len(means) - max(Counter(means).values(), default=0)
    swapped = sum(mean != due for mean, due in zip(means, sorted(means), strict=True)) / 2
    return others >= _WITNESSES and swapped <= _ERRORS * others
