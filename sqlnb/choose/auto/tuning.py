"""--auto: replace a plain model's terms with those that the search finds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from sqlnb.choose.auto import candidates
from sqlnb.choose.auto.candidates import Candidate, Documents, Sample, Solution
from sqlnb.choose.auto.forms import forms
from sqlnb.choose.auto.sampling import Drawn, draw
from sqlnb.choose.auto.search import search
from sqlnb.choose.deriving import unique_name
from sqlnb.choose.makers import token_rules
from sqlnb.core.errors import warn
from sqlnb.core.tokens import Rules
from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.method import kinds
from sqlnb.method.derived import TimePart
from sqlnb.method.kinds.axis import Axis
from sqlnb.method.kinds.combination import joined
from sqlnb.method.kinds.fallback import PARTIAL
from sqlnb.method.spec import Spec

UNUSED = "--auto found that it adds nothing"
#: Where this share of a feature's cells are blank, a blank is a value like any other.
COMMON_BLANKS = 0.05


def tune(spec: Spec, rows: Labelled, named: Mapping[str, str]) -> Spec:
    """`named` are the kinds that the user gave. Any other feature is tried in each form that suits it."""
    columns = {name: rows.columns[name].as_reading(reading) for name, reading in spec.readings.items()}
    texts = {term.column for term in spec.terms if isinstance(term, kinds.Text)}
    codes = {name for name, kind in named.items() if kind == "categorical"}
    drawn = draw(replace(rows, columns=columns), texts=texts, codes=codes)
    if len(drawn.classes) < 2:
        return spec  # which is refused once it has been counted

    rules = token_rules(rows.source.db.dialect)
    tried = [(name, form) for name in columns for form in forms(drawn.values[name], named.get(name), rules)]
    calendar = {name for name, feature in spec.derived.items() if isinstance(feature, TimePart)}
    sample = drawn.sample([form for _, form in tried], [name for name, _ in tried], calendar)
    found = search(sample)
    features = [(name, spec.readings[name]) for name, _ in tried]
    terms = _terms(found.weights, features, sample, rules, {*rows.source.types, *spec.derived})
    if not terms:
        warn(
            "--auto found no column that predicts better than chance, so every row gets the classes' shares."
        )
        terms = [replace(spec.terms[0], weight=0.0)]
    terms += _fallbacks(found, features, drawn, terms)
    offsets = found.offsets
    if spec.priors == "smoothed":
        # The offsets were fitted on top of unsmoothed priors.
        offsets = offsets - np.log1p(spec.alpha / sample.class_totals)
    used = {name for term in terms for name in term.readings}
    needed = set(map(spec.input_of, used))
    unused = tuple(name for name in spec.inputs if name not in needed)
    idle = [name for name in spec.readings if name not in used and spec.input_of(name) in needed]
    return replace(
        spec,
        terms=tuple(terms),
        offsets=dict(zip(drawn.classes, (offsets - offsets.mean()).tolist(), strict=True)),
        left_out={**spec.left_out, **dict.fromkeys([*unused, *idle], UNUSED)},
        unused=unused,
        named=named,
    )


def _terms(
    weights: Mapping[Candidate, float],
    features: Sequence[tuple[str, Reading]],
    sample: Sample,
    rules: Rules,
    columns: set[str],
) -> list[kinds.Term]:
    """Texts and gaussians under their columns' names, then the combinations, heaviest first."""
    terms: list[kinds.Term] = [*_blends(weights, features, sample, rules, columns)]
    # The least variance takes weights for numbers of rows, and would flatten the densities of much smaller ones.
    rows = bool(sample.sample_weight.mean() >= 1)
    terms += [
        kinds.Gaussian(features[t.column][0], least_variance=rows, weight=x)
        for t, x in weights.items()
        if isinstance(t, candidates.Gaussian)
    ]
    taken = {term.feature for term in terms}
    for term in sorted(weights, key=weights.__getitem__, reverse=True):
        if isinstance(term, candidates.Combination):
            in_order = (*term.partitions[term.given :], *term.partitions[: term.given])
            axes = tuple(Axis(*features[partition.column], partition.cuts) for partition in in_order)
            taken.add(name := unique_name(joined([axis.column for axis in axes], term.given), taken))
            terms.append(
                kinds.Combination(name, axes, term.given, weight=weights[term], alpha=term.smoothing)
            )
    return terms


def _fallbacks(
    found: Solution, features: Sequence[tuple[str, Reading]], drawn: Drawn, terms: Sequence[kinds.Term]
) -> list[kinds.Term]:
    tells = {name: values.blank >= COMMON_BLANKS for name, values in drawn.values.items()}
    read, taken = {name for term in terms for name in term.readings}, {term.feature for term in terms}
    costs = tuple(
        (name, round(PARTIAL * x), not tells[name]) for name, x in found.costs.items() if name in read
    )
    fallbacks: list[kinds.Term] = []
    for term, weight in found.fallback.items():
        [(column, cuts)] = term.partitions
        axis = Axis(*features[column], cuts)
        name = unique_name(f"{axis.column} (fallback)", taken)
        fallbacks.append(
            kinds.Fallback(name, (axis,), 0, costs, tells[axis.column], weight=weight, alpha=term.smoothing)
        )
    return fallbacks


def _blends(
    weights: Mapping[Candidate, float],
    features: Sequence[tuple[str, Reading]],
    sample: Sample,
    rules: Rules,
    columns: set[str],
) -> Iterator[kinds.Term]:
    """All of a column's formulas for words read the same counts, so they make one term. So do those for characters."""
    formulas = defaultdict(list)
    for term, weight in weights.items():
        if isinstance(term, candidates.TokenFormula):
            formulas[term.settings, term.unit].append((term.formula, term.run, weight))
    for (settings, unit), parts in sorted(formulas.items()):
        total, (column, reading) = sum(abs(weight) for *_, weight in parts) or 1.0, features[settings.column]
        form = sample.columns[settings.column]
        characters = isinstance(form, Documents) and form.characters
        yield kinds.BlendedText(
            column,
            reading,
            name=unique_name(f"{column}.chars", columns) if characters else "",
            characters=characters,
            fold=rules.fold,
            compose=rules.compose,
            ngrams=settings.ngrams,
            once=settings.once,
            length_power=settings.length_power,
            formulas=tuple((name, run, weight / total) for name, run, weight in sorted(parts)),
            weight=total,
            alpha=unit,
        )
