"""Fetches a revision's evidence, or the part of it that some values need."""

from array import array
from collections.abc import Collection, Mapping
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import ModelChanged
from sqlnb.core.render import render
from sqlnb.core.types import Float32, number_text
from sqlnb.engines.base import Database
from sqlnb.engines.session import Row
from sqlnb.method import matching
from sqlnb.method.categories import categories, matched_features, spelling_numbers, spelling_sources
from sqlnb.method.evidence import Evidence
from sqlnb.method.kinds import Combination
from sqlnb.method.schema import SCORED, SPELLINGS, STATE
from sqlnb.method.scoring.parts import UNSTORED
from sqlnb.method.smoothing import Aliases, alias_rows, whole_sql
from sqlnb.method.spec import Spec
from sqlnb.store.revision import Revision

#: The most values that a statement asks for by name. For more, it fetches all of their terms'.
MOST_NAMED = 5_000
#: The most values beyond ASCII that get aliases. The commonest do.
_MOST_ALIASED = 50_000


def counted_values(
    db: Database, counts: Sql, terms: Collection[int], limit: int | None = None
) -> dict[int, list[str]]:
    """The values that `terms` have in a relation of counts. With a `limit`, only the commonest beyond ASCII."""
    found: dict[int, list[str]] = {number: [] for number in terms}
    for term, value in db.query("match/values", counts=counts, terms=terms, limit=limit) if terms else ():
        found[term].append(value)
    return found


def aliases_of(db: Database, spec: Spec, counts: Sql) -> Aliases:
    """The spellings of categories beyond ASCII, which some engines cannot work out."""
    terms = sorted({term for term, _ in spelling_sources(spec).values()})
    found = categories(spec, counted_values(db, counts, terms, _MOST_ALIASED))
    return {name: set(matching.partial_aliases(known)) for name, known in found.items()}


def evidence_relation(
    db: Database, revision: Revision, state: Sql, *, spellings: bool, aliases: bool = True, kept: bool = False
) -> tuple[Sql, Sql | None]:
    """What a statement calls the evidence of a model's `state` and, if that is not stored, its definition."""
    dialect, spec = db.dialect, revision.spec
    if revision.has_evidence:
        return state, None
    aliased = None
    may_hold_values = spellings and aliases and not (kept and dialect.public_definitions)
    if may_hold_values and (rows := alias_rows(dialect, spec, aliases_of(db, spec, state))):
        aliased = (
            Sql(f"({dialect.rows(SPELLINGS, rows)})")
            if kept
            else db.rows_relation(SPELLINGS, rows, revision.names.table)
        )
    return UNSTORED, whole_sql(
        dialect,
        spec,
        SCORED,
        settings=state,
        counts=state,
        spellings=spellings,
        aliases=aliased,
        counting=spec.live,
    )


def _state_at_hand(db: Database, revision: Revision) -> tuple[Database, Sql]:
    state = db.dialect.table(revision.names.state)
    return (db, state) if revision.has_evidence else db.at_hand(state, STATE, small=False)


def evidence_rows(db: Database, revision: Revision) -> list[Row]:
    """All that scoring reads, as rows of `schema.SCORED`."""
    work, state = _state_at_hand(db, revision)
    relation, definition = evidence_relation(work, revision, state, spellings=True)
    columns, relation = (
        [Sql(f"src.{name}") for name in SCORED],
        Sql(f"({definition})") if definition else relation,
    )
    rows = work.select(columns, relation, where=Sql("src.evidence IS NOT NULL OR src.normalised IS NOT NULL"))
    fetch(db, revision)  # This fails if the model has been replaced meanwhile.
    return rows


def fetch(
    db: Database,
    revision: Revision,
    terms: Collection[int] = (),
    vocabularies: Collection[int] = (),
    features: Collection[int] = (),
    among: Collection[str] | None = None,
) -> Evidence:
    """The constants and what else is asked for. With `among`, at least what concerns those values."""
    db, state = _state_at_hand(db, revision)
    evidence, definition = evidence_relation(db, revision, state, spellings=bool(features))
    named = among is not None and len(among) <= MOST_NAMED and not any("\0" in value for value in among)
    rows = db.fetch(
        render(
            db.dialect,
            "store/evidence",
            evidence=evidence,
            definition=definition,
            state=state,
            terms=sorted(terms),
            counted=sorted(revision.spec.of_kind(Combination).keys() & terms),
            vocabularies=sorted(vocabularies),
            features=sorted(features),
            among=sorted(among or ()) if named else None,
        )
    )
    current = {value for part, _, value, *_ in rows if part in ("model", "class")}
    if current != {revision.id, *revision.labels}:
        raise ModelChanged
    return Evidence.of(rows, terms, vocabularies)


def load(
    db: Database, revision: Revision, terms: Collection[int] = (), vocabularies: Collection[int] = ()
) -> Evidence:
    """`fetch`, but only once for a revision."""
    have = revision.fetched
    new_terms = set(terms) - have.terms.keys()
    new_vocabularies = set(vocabularies) - have.vocabularies.keys() - new_terms
    if new_terms or new_vocabularies or not have.constants:
        have.update(fetch(db, revision, new_terms, new_vocabularies))
    known = {number: have.vocabularies[number] for number in (*terms, *vocabularies)}
    return Evidence(have.constants, {number: have.terms[number] for number in terms}, known)


def corrections(
    db: Database, revision: Revision, cells: Mapping[str, Collection[str]]
) -> dict[str, dict[str, str]]:
    """By feature, the known value for each of these cells that is spelled another way."""
    spec, fetched = revision.spec, revision.fetched.vocabularies
    features = matched_features(spec, revision.summary)
    numbers, asked = spelling_numbers(spec), [name for name in features if cells.get(name)]
    known = categories(spec, {n: fetched[n] for n in fetched.keys() & features.values()})
    far = [name for name in asked if name not in known]
    normalised = {key for name in far for key, _ in matching.possible_aliases({*cells[name]})}
    normalised = {key for key in (*normalised, matching.BY_VALUE) if db.dialect.holds(key)}
    found = (
        fetch(db, revision, features=[numbers[name] for name in far], among=normalised).spellings
        if far
        else {}
    )
    result = {}
    for name in asked:
        if name in far:
            pairs = found.get(numbers[name], [])
            exact = {value for key, value in pairs if key != matching.BY_VALUE}
            inexact = [cell for cell in cells[name] if cell not in exact]
            result[name] = matching.corrections(inexact, matching.unambiguous(pairs))
        elif unknown := set(cells[name]) - known[name]:
            result[name] = matching.corrections(unknown, matching.spellings_of(known[name]))
    return {name: pairs for name, pairs in result.items() if pairs}


def row_corrections(db: Database, revision: Revision, row: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    return corrections(db, revision, {name: [cell] for name, cell in row.items() if isinstance(cell, str)})


def for_row(
    db: Database, revision: Revision, row: Mapping[str, Any], found: Mapping[str, Mapping[str, str]]
) -> Evidence:
    """The evidence that one row's features need, given their corrections."""
    row = {name: found[name].get(cell, cell) if name in found else cell for name, cell in row.items()}
    values = {value for term in revision.spec.terms for value, _ in term.keys(row)}
    values |= {
        number_text(Float32(cell))
        for cell in row.values()
        if type(cell) is float and array("f", [cell])[0] == cell
    }
    return fetch(db, revision, revision.spec.numbered, among=[value for value in values if value is not None])
