"""Which rows of a model table change when counts are added, so that the rest are neither smoothed nor written again."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.engines.base import Database
from sqlnb.method.categories import feature_numbers
from sqlnb.method.kinds import Counts
from sqlnb.method.kinds.vector import Vector
from sqlnb.method.matching import is_whole, possible_aliases
from sqlnb.method.schema import COUNTS
from sqlnb.method.spec import Spec
from sqlnb.store.catalog import Claim
from sqlnb.store.fetching import MOST_NAMED, MOST_UNUSUAL, counted_values
from sqlnb.store.publish import views_current
from sqlnb.store.revision import Revision
from sqlnb.store.summarise import summarise

#: A term with fewer values is written whole.
LARGE = 500


class Change(NamedTuple):
    #: A relation of the model's counts, in which those of the values that do not change are only totals.
    counts: Sql
    #: A condition that every row of the model table meets which is to differ.
    condition: Sql


def change_by(claim: Claim, old: Revision, spec: Spec, added: Sql) -> Change | None:
    """What adding the counts `added` changes. None if that may be anything."""
    db = claim.db
    # In a smoothed frequency, the rows of one value do not depend on the counts of any other.
    terms = {
        number: term
        for number, term in spec.numbered.items()
        if term.method == "frequency" and spec.alpha_of(term) and old.summary.size(number).values >= LARGE
    }
    if not (terms and db.writes_in_part and old.has_evidence and spec.alpha == old.spec.alpha):
        return None
    batch = summarise(db, added)
    too_many = sum(batch.size(number).values for number in terms) > MOST_NAMED
    if too_many or batch.classes.keys() - old.labels or not views_current(claim, spec):
        return None
    found, state = counted_values(db, added, terms), db.dialect.table(old.names.state)
    values = {value for some in found.values() for value in some}
    if any("\0" in value for value in values):
        return None
    matched = {number: found[number] for number, term in terms.items() if term.matched_features}
    spellings = {
        key for some in matched.values() for key, _ in possible_aliases(some) if db.dialect.holds(key)
    }
    if (rivals := _rivals(db, state, matched, spellings)) is None:
        return None
    # Totals cannot say which values are pruned, nor which of those in the settings were counted.
    totalled = [
        n for n, term in terms.items() if found[n] and not (term.pruned or isinstance(term, Counts | Vector))
    ]
    features = [feature_numbers(spec)[name] for term in terms.values() for name in term.matched_features]
    counts = db.render(
        "store/changing", state=state, columns=COUNTS, terms=totalled, values=sorted(values | rivals)
    )
    context = {
        "terms": list(terms),
        "values": sorted(values),
        "features": features,
        "spellings": sorted(spellings),
    }
    return Change(Sql(f"({counts})"), db.render("store/changed", **context))


def _rivals(
    db: Database, state: Sql, added: Mapping[int, Collection[str]], spellings: Collection[str]
) -> set[str] | None:
    """The known values on which the spellings of the `added` ones depend. None if that may be any of them.

    Those are the ones with one of these normalised spellings, and for each term one that is no whole number.
    """
    if not spellings:
        return set()
    context = {"state": state, "terms": list(added), "spellings": sorted(spellings), "limit": MOST_UNUSUAL}
    rows = db.query("match/rivals", **context)
    not_whole = {term: value for term, value in rows if term is not None}
    # A column of whole numbers that gains another value is no longer matched by value.
    if any(term not in not_whole and not all(map(is_whole, some)) for term, some in added.items()):
        return None
    candidates = [value for term, value in rows if term is None]
    found = {value for key, value in possible_aliases(candidates) if key in spellings} | {*not_whole.values()}
    return None if len(candidates) == MOST_UNUSUAL or "\0" in "".join(found) else found
