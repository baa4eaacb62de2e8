"""The statements that make up a stored model."""

from collections.abc import Collection, Mapping
from functools import lru_cache

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import render, spell
from sqlnb.core.types import ColumnType, Family, Name
from sqlnb.method.kinds import KINDS
from sqlnb.method.schema import COUNTS, PUBLIC_VIEWS, STATE, ModelNames
from sqlnb.method.spec import Spec


def contents_sql(dialect: Dialect, spec: Spec, header: Mapping[str, str], counts: Sql) -> Sql:
    """A SELECT of a model's whole state, given a relation of its counts."""
    rows = [
        *({"part": "model", "feature": key, "value": value} for key, value in header.items()),
        *spec.settings(),
    ]
    settings = dialect.rows(STATE, [[row.get(name) for name in STATE] for row in rows])
    return render(dialect, "store/contents", settings=settings, counts=counts, columns=STATE, counted=COUNTS)


def state_sql(dialect: Dialect, store: Name) -> Sql:
    return render(
        dialect, "select", columns=[Sql(f"src.{name}") for name in STATE], relation=dialect.table(store)
    )


def counts_sql(dialect: Dialect, state: Sql) -> Sql:
    """A SELECT of the counts in a state, without the settings."""
    columns = [Sql(f"src.{name}") for name in COUNTS]
    where = Sql("src.part IN ('class', 'count', 'skipped')")
    return render(dialect, "select", columns=columns, relation=state, where=where)


def weights_sql(dialect: Dialect, state: Sql, spec: Spec, terms: Collection[int]) -> Sql:
    """What <model>__weights holds for the prior and some terms, without the work for the others."""
    if len(terms) < len(spec.terms):
        state = render(dialect, "some_terms", state=state, terms=terms)
    methods = sorted({spec.numbered[number].method for number in terms})
    return render(dialect, "smooth/weights", state=state, methods=methods)


@lru_cache(maxsize=16)
def views_sql(
    dialect: Dialect, names: ModelNames, label: Family, methods: tuple[str, ...]
) -> dict[Name, Sql]:
    """The views on the state. Alpha, the priors and the features are rows there, so no view names them."""
    state, weights = dialect.table(names.state), dialect.table(names.weights)
    typed = spell(dialect, "label_as", Sql("r.label"), ColumnType(label))
    return {names.weights: render(dialect, "smooth/weights", state=state, methods=methods)} | {
        names.public(view): render(dialect, f"views/{view}", state=state, weights=weights, label=typed)
        for view in PUBLIC_VIEWS
    }


def untyped_views_sql(dialect: Dialect, names: ModelNames) -> dict[Name, Sql]:
    """Views that suit any model, for an engine that cannot replace them together with the counts."""
    methods = sorted({method for kind in KINDS.values() for method in kind.methods})
    return views_sql(dialect, names, Family.TEXT, tuple(methods))
