"""--auto: replace a plain model's terms with those that the search finds."""

from collections.abc import Mapping
from dataclasses import replace

from sqlnb.choose.auto.forms import forms
from sqlnb.choose.auto.multilabel.search import LabelSearch
from sqlnb.choose.auto.sampling import draw
from sqlnb.choose.auto.search import Search
from sqlnb.choose.auto.terms import TermMaker
from sqlnb.choose.rules import token_rules
from sqlnb.core.errors import warn
from sqlnb.inputs.labelled import Labelled
from sqlnb.method import kinds
from sqlnb.method.derived import TimePart
from sqlnb.method.spec import Spec
from sqlnb.method.summary import check_size

UNUSED = "--auto found that it adds nothing"
#: Where this share of a feature's cells are blank, a blank is a value like any other.
COMMON_BLANKS = 0.05


def tune(spec: Spec, rows: Labelled, named: Mapping[str, str]) -> Spec:
    """`named` are the kinds that the user gave. Any other feature is tried in each form that suits it."""
    check_size(spec, rows.count_classes())
    columns = {name: rows.columns[name].as_reading(reading) for name, reading in spec.readings.items()}
    texts = {term.column for term in spec.terms if isinstance(term, kinds.Text)}
    codes = {name for name, kind in named.items() if kind == "categorical"}
    drawn = draw(replace(rows, columns=columns), texts=texts, codes=codes)
    searcher = LabelSearch if spec.multi_label else Search
    if len(drawn.classes) < searcher.fewest_classes:
        return spec  # which is refused once it has been counted

    rules = token_rules(rows.source.db.dialect)
    tried = [
        (name, form)
        for name in columns
        for form in forms(drawn.values[name], named.get(name), rules, thrifty=searcher.thrifty)
    ]
    calendar = {name for name, feature in spec.derived.items() if isinstance(feature, TimePart)}
    sample = drawn.sample([form for _, form in tried], [name for name, _ in tried], calendar)
    search = searcher(sample)
    found = search.solve()
    readings = [spec.readings[name] for name in sample.features]
    maker = TermMaker(found, sample, readings, rules, {*rows.source.types, *spec.derived}, drawn.classes)
    terms = maker.terms()
    if not terms:
        warn(
            "--auto found no column that predicts better than chance, so every row gets the classes' shares."
        )
        terms = [replace(spec.terms[0], weight=0.0)]
    terms += list(
        maker.fallbacks(terms, {name for name, x in drawn.values.items() if x.blank >= COMMON_BLANKS})
    )
    used = {name for term in terms for name in term.readings}
    needed = set(map(spec.input_of, used))
    unused = tuple(name for name in spec.inputs if name not in needed)
    idle = [name for name in spec.readings if name not in used and spec.input_of(name) in needed]
    return replace(
        spec,
        terms=tuple(terms),
        offsets=search.offsets(found, drawn.classes, spec.alpha if spec.priors == "smoothed" else 0),
        multi_label=spec.multi_label and replace(spec.multi_label, threshold=found.threshold),
        left_out={**spec.left_out, **dict.fromkeys([*unused, *idle], UNUSED)},
        unused=unused,
        named=named,
    )
