"""Which rows of a model table change when counts are added, so that the rest are neither smoothed nor written again."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.engines.base import Database
from sqlnb.method.kinds import Counts, Term
from sqlnb.method.kinds.vector import Vector
from sqlnb.method.matching import BY_VALUE, is_whole
from sqlnb.method.recounting import COUNTED
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary, TermSize
from sqlnb.method.views import counts_sql
from sqlnb.store.catalog import Claim
from sqlnb.store.fetching import MOST_NAMED, counted_values, fetch
from sqlnb.store.publish import views_current
from sqlnb.store.revision import Revision
from sqlnb.store.summarise import summarise

#: A term with fewer values is written whole.
LARGE = 500


class Change(NamedTuple):
    #: A relation of the model's counts that are replaced.
    counts: Sql
    #: A condition on the rows of the model table that are replaced.
    condition: Sql
    #: For each term that keeps some rows, the most values that it can have afterwards.
    sizes: Mapping[int, TermSize]

    def whole(self, replaced: Summary) -> Summary:
        """The model's summary, given that of the counts that replace `counts`."""
        return replace(replaced, terms={**replaced.terms, **self.sizes})


def change_by(claim: Claim, old: Revision, spec: Spec, added: Sql) -> Change | None:
    """What adding the counts `added` changes. None if that may be anything."""
    db = claim.db
    terms = [
        number
        for number, term in spec.numbered.items()
        if _by_value(spec, term) and old.summary.size(number).values >= LARGE
    ]
    if not (terms and db.writes_in_part and old.has_evidence and spec.alpha == old.spec.alpha):
        return None
    # If SQL wrote the last revision, it left the aliases of its new values to this one.
    if COUNTED in claim.header:
        return None
    batch = summarise(db, spec, added)
    too_many = sum(batch.size(number).values for number in terms) > MOST_NAMED
    if too_many or batch.classes.keys() - old.labels or not views_current(claim, spec):
        return None
    found = counted_values(db, added, terms)
    values = sorted({value for some in found.values() for value in some})
    if "\0" in "".join(values) or _ends_matching_by_value(db, old, found):
        return None
    condition = db.render("store/changed", terms=terms, values=values)
    counts = counts_sql(db.dialect, db.dialect.table(old.names.state))
    sizes = {n: TermSize(old.summary.size(n).values + batch.size(n).values) for n in terms}
    return Change(Sql(f"({counts} AND {condition})"), condition, sizes)


def _by_value(spec: Spec, term: Term) -> bool:
    """Whether each value's rows follow from its own counts alone."""
    smoothed = term.method in ("frequency", "complement") and not spec.zeros
    return smoothed and not isinstance(term, Counts | Vector)


def _ends_matching_by_value(db: Database, old: Revision, added: Mapping[int, Collection[str]]) -> bool:
    """Whether a column of whole numbers gains another value, which changes the spellings of them all."""
    others = [
        number
        for number, values in added.items()
        if old.spec.numbered[number].matched_features and not all(map(is_whole, values))
    ]
    return bool(others and fetch(db, old, features=others, among=[BY_VALUE]).spellings)
