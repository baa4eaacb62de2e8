"""Which rows of a model table change when counts are added, so that the rest need not be written again."""

from sqlnb.core.dialect import Sql
from sqlnb.core.render import render
from sqlnb.engines.base import Database
from sqlnb.method.categories import feature_numbers
from sqlnb.method.matching import aliases
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary
from sqlnb.store.fetching import MOST_NAMED, counted_values
from sqlnb.store.revision import Revision
from sqlnb.store.summarise import summarise

#: A term with fewer values is written whole.
LARGE = 2_000


def changed_rows(db: Database, old: Revision, spec: Spec, summary: Summary, added: Sql) -> Sql | None:
    """A condition that every changed row meets, once the counts `added` have led to `summary`. None for all rows."""
    if not old.has_evidence or spec.alpha != old.spec.alpha or spec.sort(summary.classes) != old.labels:
        return None
    # In a smoothed frequency, the rows of one value do not depend on the counts of any other.
    terms = {
        number: term
        for number, term in spec.numbered.items()
        if term.method == "frequency" and spec.alpha_of(term) and old.summary.size(number).values >= LARGE
    }
    if not terms:
        return None
    sizes = summarise(db, added)
    if sum(sizes.size(number).values for number in terms) > MOST_NAMED:
        return None
    found = counted_values(db, added, terms)
    values = {value for some in found.values() for value in some}
    if any("\0" in value for value in values):
        return None
    numbers = feature_numbers(spec)
    features = {numbers[name]: found[n] for n, term in terms.items() for name in term.matched_features}
    values |= {key for some in features.values() for key, _ in aliases(some) if db.dialect.holds(key)}
    return render(
        db.dialect, "store/changed", terms=list(terms), features=list(features), values=sorted(values)
    )
