"""The addends that look up no value, and so are the same in the long and wide shapes: the prior, gaussians, counts."""

from collections.abc import Iterator, Sequence

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.method.kinds.base import Amount
from sqlnb.method.scoring.parts import Addend, Parameters, Unscored, read_from


def constants(
    model: Parameters, term: int, alias: Sql, fields: Sequence[str], value: str | None = None
) -> Addend:
    """A term's constants, or the evidence of one value. They are written out if they can be, and may be none."""
    columns = model.columns_of(fields)
    if model.follows or not (value is None or term in model.fetched.terms):
        join = macros(model.dialect, "score/wide").constants(model, term, value, columns, alias)
        return Addend({}, read_from(alias, columns), join, alias)
    entry = model.fetched.entry(term, value)
    return Addend({}, {name: model.dialect.double(entry[f][k]) for name, (f, k) in columns.items() if entry})


def addends(model: Parameters, rows: Unscored, *, relative: bool) -> Iterator[Addend]:
    for number, term in model.spec.numbered.items():
        for amount in term.amounts(number, rows.features):
            if found := addend(model, number, amount, relative=relative):
                yield found


def addend(model: Parameters, term: int, amount: Amount, *, relative: bool) -> Addend | None:
    """If it may be `relative`, one number may be taken from every class's score."""
    formulas, (name, cell, value, density) = macros(model.dialect, "common/formulas"), amount
    if density and relative and (parabolas := _parabolas(model, term, name, cell)):
        return parabolas
    fields, x = model.spec.target_kind.density if density else model.fields, Sql(f"r.{name}")
    found = constants(model, term, Sql(f"{name}_evidence"), fields, value)
    adds = {
        column: formulas.log_density(x, *(found.adds[Sql(f"{f}{k}")] for f in fields))
        if density
        else formulas.times(x, found.adds[column])
        for column, (_, k) in model.columns.items()
        if column in found.adds
    }
    return found._replace(cells={name: cell}, adds=adds) if adds else None


def _parabolas(model: Parameters, term: int, name: Sql, cell: Sql) -> Addend | None:
    """Log densities less the widest one, multiplied out, which takes half the steps. None if that would round otherwise."""
    if not (entry := model.fetched.entry(term, None)):
        return None
    densities = list(zip(entry["scale"], entry["mean"], entry["evidence"], strict=True))
    least, centre, low = min(densities)
    near = all(scale * (mean - centre) ** 2 <= 100 for scale, mean, _ in densities)
    if not near or len({f"{scale:.9g}" for scale in entry["scale"]}) < len(densities):
        return None
    parabola, double, adds = macros(model.dialect, "common/formulas").parabola, model.dialect.double, {}
    for column, (scale, mean, peak) in zip(model.columns, densities, strict=False):
        factors = least - scale, 2 * scale * (mean - centre), peak - low - scale * (mean - centre) ** 2
        if scale > least:
            adds[column] = parabola(Sql(f"r.{name}"), *map(double, factors))
    return Addend({name: Sql(f"{cell} - {double(centre)}")}, adds)
