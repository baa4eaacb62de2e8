"""The addends that look up no value, and so are the same in both shapes: the prior, gaussians, columns of counts."""

from collections.abc import Iterator, Mapping, Sequence

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.method.schema import PRIOR
from sqlnb.method.scoring.parts import Addend, Parameters, Unscored


def prior(model: Parameters) -> Addend:
    join, fields = _constants(model, PRIOR, None, model.fields, alias := Sql("prior"))
    return Addend({}, join, fields, alias if join else None, certain=True)


def addends(model: Parameters, rows: Unscored, *, relative: bool) -> Iterator[Addend]:
    """If they may be `relative`, one amount may be taken from every class's score."""
    formulas = macros(model.dialect, "common/formulas")
    for number, term in model.spec.numbered.items():
        for name, cell, value, density in term.amounts(number, rows.features):
            alias, x = Sql(f"{name}_evidence"), Sql(f"r.{name}")
            if density and relative and (addend := _parabolas(model, number, name, cell)):
                yield addend
                continue
            wanted = ("evidence", "mean", "scale") if density else model.fields
            join, fields = _constants(model, number, value, wanted, alias)
            if density:
                adds = {
                    "evidence": [
                        formulas.log_density(x, *of_class) for of_class in zip(*fields.values(), strict=True)
                    ]
                }
            else:
                adds = {field: [formulas.times(x, y) for y in ys] for field, ys in fields.items()}
            if fields:
                yield Addend({name: cell}, join, adds, alias if join else None)


def _parabolas(model: Parameters, term: int, name: Sql, cell: Sql) -> Addend | None:
    """Log densities less the widest one, multiplied out, which takes half the steps. None if that would round otherwise."""
    if not (entry := model.fetched.entry(term, None)):
        return None
    densities, double = (
        list(zip(entry["scale"], entry["mean"], entry["evidence"], strict=True)),
        model.dialect.double,
    )
    least, centre, low = min(densities)
    near = all(scale * (mean - centre) ** 2 <= 100 for scale, mean, _ in densities)
    if not near or len({f"{scale:.9g}" for scale in entry["scale"]}) < len(densities):
        return None
    parabola, adds = macros(model.dialect, "score/wide").parabola, []
    for scale, mean, peak in densities:
        factors = least - scale, 2 * scale * (mean - centre), peak - low - scale * (mean - centre) ** 2
        adds.append(parabola(Sql(f"r.{name}"), *map(double, factors)) if scale > least else None)
    return Addend({name: Sql(f"{cell} - {double(centre)}")}, None, {"evidence": adds})


def _constants(
    model: Parameters, term: int, value: str | None, fields: Sequence[str], alias: Sql
) -> tuple[Sql | None, Mapping[str, Sequence[Sql]]]:
    """The join that brings them, unless they can be written out, and their expressions. A term may have none."""
    if not model.follows and (value is None or term in model.fetched.terms):
        entry = model.fetched.entry(term, value)
        return None, {name: list(map(model.dialect.double, entry[name])) for name in fields} if entry else {}
    classes = len(model.labels)
    join = macros(model.dialect, "score/wide").constants(model.relation, term, value, fields, classes, alias)
    return Sql(join), {name: [Sql(f"{alias}.{name}{k}") for k in range(classes)] for name in fields}
