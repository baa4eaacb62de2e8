"""--auto: replace a plain model's terms with those that the search finds."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from sqlnb.choose.auto import plan
from sqlnb.choose.auto.sampling import Role, draw
from sqlnb.choose.auto.search import search
from sqlnb.core.errors import warn
from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.method import kinds
from sqlnb.method.kinds.axis import Axis
from sqlnb.method.kinds.combination import joined
from sqlnb.method.spec import Spec

UNUSED = "--auto found that it adds nothing"


def tune(spec: Spec, rows: Labelled, categorical: Collection[str], guessed: Collection[str]) -> Spec | None:
    """`categorical` are the columns named so by the user. All other numbers are taken to have an order.

    `guessed` were taken for categories by their first rows. None means that the sample casts doubt on one.
    """
    texts = {term.column for term in spec.terms if isinstance(term, kinds.Text)}
    roles = {}
    for name, reading in spec.readings.items():
        ordered = reading is Reading.NUMBER and name not in categorical
        roles[name] = Role.DOCUMENTS if name in texts else Role.NUMBERS if ordered else Role.CATEGORIES
    columns = {name: rows.columns[name].as_reading(reading) for name, reading in spec.readings.items()}
    sample, labels = draw(replace(rows, columns=columns), roles)
    if len(labels) < 2:
        return spec  # which is refused once it has been counted

    for name, column in zip(roles, sample.columns, strict=True):
        if name in guessed and isinstance(column, plan.Categories) and _mostly_distinct(column.codes):
            return None

    found = search(sample)
    terms = _terms(found.weights, list(spec.readings.items()))
    if not terms:
        warn(
            "--auto found no column that predicts better than chance, so every row gets the classes' shares."
        )
        terms = [replace(spec.terms[0], weight=0.0)]
    offsets = found.offsets
    if spec.priors == "smoothed":
        # The offsets were fitted on top of unsmoothed priors.
        offsets = offsets - np.log1p(spec.alpha / sample.class_totals)
    used = {column for term in terms for column in term.readings}
    unused = tuple(name for name in spec.readings if name not in used)
    return replace(
        spec,
        terms=tuple(terms),
        offsets=dict(zip(labels, (offsets - offsets.mean()).tolist(), strict=True)),
        left_out={**spec.left_out, **dict.fromkeys(unused, UNUSED)},
        unused=unused,
    )


def _mostly_distinct(codes: plan.Array) -> bool:
    """The last code is left out, as it may stand for the missing values."""
    return bool(2 * codes.max() > np.count_nonzero(codes < codes.max()))


def _terms(weights: Mapping[plan.Term, float], columns: Sequence[tuple[str, Reading]]) -> list[kinds.Term]:
    """Texts and gaussians under their columns' names, then the combinations, heaviest first."""
    terms: list[kinds.Term] = [*_blends(weights, columns)]
    terms += [
        kinds.Gaussian(columns[t.column][0], weight=x)
        for t, x in weights.items()
        if isinstance(t, plan.Gaussian)
    ]
    taken = {term.feature for term in terms}
    for term in sorted(weights, key=weights.__getitem__, reverse=True):
        if isinstance(term, plan.Combination):
            in_order = (*term.axes[term.given :], *term.axes[: term.given])
            axes = tuple(Axis(*columns[axis.column], axis.cuts) for axis in in_order)
            stem = joined([axis.column for axis in axes], term.given)
            name = next(name for n in count(1) if (name := f"{stem} #{n}" if n > 1 else stem) not in taken)
            taken.add(name)
            terms.append(
                kinds.Combination(name, axes, term.given, weight=weights[term], alpha=term.smoothing)
            )
    return terms


def _blends(
    weights: Mapping[plan.Term, float], columns: Sequence[tuple[str, Reading]]
) -> Iterator[kinds.Term]:
    """All of a column's formulas read the same counts, so they make one term."""
    formulas = defaultdict(list)
    for term, weight in weights.items():
        if isinstance(term, plan.TokenFormula):
            formulas[term.reading, term.unit].append((term.formula, term.run, weight))
    for (reading, unit), parts in formulas.items():
        total = sum(weight for *_, weight in parts)
        yield kinds.BlendedText(
            *columns[reading.column],
            ngrams=reading.ngrams,
            once=reading.once,
            length_power=reading.length_power,
            formulas=tuple((name, run, weight / total) for name, run, weight in sorted(parts)),
            weight=total,
            alpha=unit,
        )
