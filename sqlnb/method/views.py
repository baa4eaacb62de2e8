"""The statements that make up a stored model."""

from collections.abc import Callable, Collection, Mapping
from functools import lru_cache

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import expand, render, select_sql
from sqlnb.core.types import ColumnType, Family, Name
from sqlnb.method.schema import COUNTS, EVIDENCE, PUBLIC_VIEWS, SETTINGS, STATE, ModelNames
from sqlnb.method.smoothing import ANY_SMOOTHING, Smoothing
from sqlnb.method.spec import Spec

#: Makes the SELECT of a model's evidence from a relation of its counts, and one of its state.
Smoother = Callable[..., Sql]


def contents_sql(
    dialect: Dialect, spec: Spec, header: Mapping[str, str], counts: Sql, evidence: Smoother | None
) -> Sql:
    """A SELECT of a model's whole state, given a relation of its counts."""
    rows = [{"part": "model", "feature": key, "value": value} for key, value in header.items()]
    settings = [[row.get(name) for name in SETTINGS] for row in (*rows, *spec.settings())]
    # The evidence reads the counts several times, so a query of them is run once.
    counting = counts if evidence and counts.lstrip().startswith("(") else None
    counts = Sql("sqlnb_counts") if counting else counts
    return render(
        dialect,
        "store/contents",
        settings=as_state(dialect, Sql(f"({dialect.rows(SETTINGS, settings)})"), SETTINGS),
        counts=as_state(dialect, counts, COUNTS),
        counting=counting,
        evidence=evidence
        and as_state(dialect, Sql(f"({evidence(counts=counts, state=Sql('sqlnb_state'))})"), EVIDENCE),
    )


def as_state(dialect: Dialect, relation: Sql, columns: Collection[str]) -> Sql:
    """A SELECT of STATE from a relation `r` that has only some of its columns."""
    return render(dialect, "store/as_state", relation=relation, present=columns, columns=STATE)


def state_sql(dialect: Dialect, table: Name) -> Sql:
    return select_sql(dialect, [Sql(f"src.{name}") for name in STATE], dialect.table(table))


def counts_sql(dialect: Dialect, state: Sql) -> Sql:
    """A SELECT of the counts in a state, without the settings."""
    columns = [Sql(f"src.{name}") for name in COUNTS]
    where = Sql("src.part IN ('class', 'count', 'skipped', 'shortfall')")
    return select_sql(dialect, columns, state, where=where)


@lru_cache(maxsize=16)
def views_sql(
    dialect: Dialect,
    names: ModelNames,
    label: Family,
    smoothing: Smoothing,
    zeros: ColumnType = ColumnType(Family.INTEGER),  # noqa: B008
    uncollated: bool = False,
) -> dict[Name, Sql]:
    """The views on the state. Alpha, the priors and the features are rows there, so no view names them."""
    state, weights = dialect.table(names.state), dialect.table(names.weights)
    typed = expand(dialect, "label_as", Sql("r.label"), ColumnType(label))
    grid = render(
        dialect,
        "views/weights",
        counts=state,
        state=state,
        zeros_type=zeros,
        uncollated=uncollated,
        **smoothing._asdict(),
    )
    return {names.weights: grid} | {
        names.public(view): render(dialect, f"views/{view}", state=state, weights=weights, label=typed)
        for view in PUBLIC_VIEWS
    }


def untyped_views_sql(dialect: Dialect, names: ModelNames) -> dict[Name, Sql]:
    """Views that suit any model, for an engine that cannot replace them together with the counts."""
    return views_sql(dialect, names, Family.TEXT, ANY_SMOOTHING)
