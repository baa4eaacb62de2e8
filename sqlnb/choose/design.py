"""From the user's options and the rows, to what a model will count."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from sqlnb.choose.makers import make_terms
from sqlnb.choose.profile import Guess, profile
from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.limits import MAX_COLUMNS
from sqlnb.core.options import KIND_OPTIONS, Names, Options
from sqlnb.core.types import Family, Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Source
from sqlnb.method.columns import Column
from sqlnb.method.spec import Spec, parse_priors

TARGET_NAMES = ("label", "class", "target", "y")


@dataclass(frozen=True)
class Design:
    spec: Spec
    rows: Labelled
    #: Columns taken for categorical by their first rows alone.
    guessed: frozenset[str]


def column_names(source: Source, names: Names) -> list[str]:
    """The source's own spelling of each name. A string is one name if it can be, else split at commas."""
    matched: list[str] = []
    for name in [names] if isinstance(names, str) else names or []:
        whole = (
            str(name).lower() in map(str.lower, source.types)
            if "," in str(name)
            else str(name) in source.types
        )
        parts = [str(name)] if whole else [part.strip() for part in str(name).split(",") if part.strip()]
        matched += map(source.match, parts)
    return list(dict.fromkeys(matched))


def design(source: Source, options: Options, *, guess: Guess = False) -> Design:
    """With `guess`, spare a pass over the rows by leaving some kinds for the counts to confirm."""
    tune = _tuner(options) if options.auto else None
    target = source.match(options.target) if options.target is not None else _usual_target(source)
    weight = source.match(options.weight) if options.weight is not None else None
    named, others = _candidates(source, options, target, weight)
    wanted = {name: KIND_OPTIONS[kind].reading for name, kind in named.items()} | dict.fromkeys(others)
    columns = source.read({**wanted, target: "label", **({weight: Reading.NUMBER} if weight else {})})
    label, weights = _label(columns.pop(target)), columns.pop(weight) if weight else None

    insisted = options.features is not None
    left_out = {
        name: f"it holds {'dates or times' if columns[name].type.family is Family.TIME else 'no plain values'}; "
        "--categorical brings it in"
        for name in others
        if columns[name].type.family in (Family.TIME, Family.OTHER) and not insisted
    }
    unnamed = [name for name in others if name in source.unnamed and not insisted]
    left_out |= dict.fromkeys(
        unnamed, "the header gives it no name; --features or --categorical brings it in"
    )
    rows = Labelled(source, label, weights, {name: c for name, c in columns.items() if name not in left_out})
    if rows.empty:
        raise SqlnbError(
            f"There is no row with a label{' and a weight above 0' if weight else ''} in {source.description}.",
            f"Fill it, or check that {target!r} is the right --target.",
        )
    rows.count_classes()
    found = profile(rows, [name for name in others if name not in left_out], insisted=insisted, guess=guess)
    kinds, left_out = named | found.kinds, left_out | found.left_out
    if not kinds:
        reasons = "".join(f" {name!r} is left out: {reason}." for name, reason in list(left_out.items())[:10])
        raise SqlnbError(
            f"No column of {source.description} can be a feature.{reasons}", "Give it at least one."
        )
    spec = Spec(
        target=target,
        label=label.type,
        terms=make_terms({name: kinds[name] for name in source.types if name in kinds}, rows, options),
        alpha=options.alpha,
        priors=parse_priors(options.priors, label.reading),
        weight=weight,
        live=options.live,
        source=source.description,
        source_id=source.identity,
        left_out={name: left_out[name] for name in source.types if name in left_out},
    )
    if tune:
        categorical = [name for name, kind in named.items() if kind == "categorical"]
        tuned = tune(spec, rows, categorical, found.guessed)
        return Design(tuned, rows, frozenset()) if tuned else design(source, options)
    return Design(spec, rows, frozenset(found.guessed))


def _tuner(options: Options) -> Callable[[Spec, Labelled, Collection[str], Collection[str]], Spec | None]:
    for name in ("alpha", "text_model", "ngrams", "min_count", "stop_words"):
        if getattr(options, name) != getattr(Options, name):
            option = "--" + name.replace("_", "-")
            raise SqlnbError(
                f"--auto chooses the smoothing and the text settings itself, so {option} would be ignored.",
                f"Leave out {option} or --auto.",
            )
    from sqlnb.choose.auto.tuning import tune

    return tune


def _usual_target(source: Source) -> str:
    found = [name for name in source.types if name.lower() in TARGET_NAMES]
    if len(found) != 1:
        cause = f"could be any of {listing(found)}" if found else f"is not named {listing(TARGET_NAMES)}"
        raise SqlnbError(
            f"The column to predict {cause}.",
            f"Name it with --target. The columns are {listing(source.types, 60)}.",
        )
    return found[0]


def _label(column: Column) -> Column:
    if column.type.family in (Family.LIST, Family.OTHER):
        raise SqlnbError(
            f"The target {column.name!r} is of type {column.type.native}, which cannot be a class.",
            "Choose another --target, or convert it in a --query.",
        )
    return column


def _candidates(
    source: Source, options: Options, target: str, weight: str | None
) -> tuple[dict[str, str], list[str]]:
    """The columns whose kinds are named, and the others to consider."""
    roles = {target: "target"}
    claims = {"weight": [weight] if weight else [], "exclude": column_names(source, options.exclude)}
    claims |= {kind: column_names(source, getattr(options, kind)) for kind in KIND_OPTIONS}
    for role, names in claims.items():
        for name in names:
            if roles.setdefault(name, role) != role and role != "exclude":
                raise SqlnbError(
                    f"Column {name!r} is named as both --{roles[name]} and --{role}.", "Choose one."
                )
    listed = list(source.types) if options.features is None else column_names(source, options.features)
    if options.features is not None and target in listed:
        raise SqlnbError(f"The target {target!r} cannot also be a feature.", "Take it out of --features.")
    named = {name: role for name, role in roles.items() if role in KIND_OPTIONS}
    named |= {name: "categorical" for name in listed if name in source.categories and name not in roles}
    others = [name for name in listed if name not in roles and name not in named]
    if len(named) + len(others) > MAX_COLUMNS:
        raise SqlnbError(f"A model takes at most {MAX_COLUMNS:,} columns.", "Choose some with --features.")
    return named, others
