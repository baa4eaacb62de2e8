"""From the user's options and the rows, to what a model will count."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sqlnb.columns import Column
from sqlnb.errors import SqlnbError, listing
from sqlnb.kinds import Binned, Categorical, Counts, Gaussian, Term, Text
from sqlnb.labelled import Labelled
from sqlnb.limits import MAX_COLUMNS
from sqlnb.profile import profile
from sqlnb.source import Source
from sqlnb.spec import Spec, parse_priors
from sqlnb.tokens import tokenise
from sqlnb.types import NUMERIC, Family, Reading

TARGET_NAMES = ("label", "class", "target", "y")

#: A list of column names, or one string of them with commas.
Names = str | Sequence[str] | None

#: For each option that names a kind, how a file is to read its columns.
_KIND_OPTIONS: Mapping[str, Reading | str] = {
    "categorical": "category",
    "gaussian": Reading.NUMBER,
    "binned": Reading.NUMBER,
    "text": "category",
    "counts": Reading.NUMBER,
}


@dataclass(frozen=True)
class Options:
    """The keywords of `train` that shape a model."""

    target: str | None = None
    alpha: float = 1.0
    priors: str | Mapping[Any, float] = "smoothed"
    weight: str | None = None
    live: bool = False
    auto: bool = False
    features: Names = None
    exclude: Names = None
    categorical: Names = None
    gaussian: Names = None
    binned: Names = None
    text: Names = None
    counts: Names = None
    text_model: str = "multinomial"
    ngrams: int = 1
    min_count: float = 0
    stop_words: str | os.PathLike[str] | Sequence[str] | None = None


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


def design(source: Source, options: Options, *, guess: bool = False) -> Design:
    """With `guess`, spare a pass over the rows by leaving some kinds for the counts to confirm."""
    tune = _tuner(options) if options.auto else None
    target = source.match(options.target) if options.target is not None else _usual_target(source)
    weight = source.match(options.weight) if options.weight is not None else None
    named, others = _candidates(source, options, target, weight)
    wanted = {name: _KIND_OPTIONS[kind] for name, kind in named.items()} | dict.fromkeys(others)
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
    assert rows.classes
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
        terms=_terms({name: kinds[name] for name in source.types if name in kinds}, rows, options),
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
    if find_spec("scipy") is None:
        raise SqlnbError("--auto needs SciPy.", "Install it with: pip install 'sqlnb[auto]'")
    from sqlnb.auto.tuning import tune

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
    claims |= {kind: column_names(source, getattr(options, kind)) for kind in _KIND_OPTIONS}
    for role, names in claims.items():
        for name in names:
            if roles.setdefault(name, role) != role and role != "exclude":
                raise SqlnbError(
                    f"Column {name!r} is named as both --{roles[name]} and --{role}.", "Choose one."
                )
    listed = list(source.types) if options.features is None else column_names(source, options.features)
    if options.features is not None and target in listed:
        raise SqlnbError(f"The target {target!r} cannot also be a feature.", "Take it out of --features.")
    named = {name: role for name, role in roles.items() if role in _KIND_OPTIONS}
    named |= {name: "categorical" for name in listed if name in source.categories and name not in roles}
    others = [name for name in listed if name not in roles and name not in named]
    if len(named) + len(others) > MAX_COLUMNS:
        raise SqlnbError(f"A model takes at most {MAX_COLUMNS:,} columns.", "Choose some with --features.")
    return named, others


def _terms(kinds: Mapping[str, str], rows: Labelled, options: Options) -> tuple[Term, ...]:
    text = Text("", Reading.TEXT, options.text_model, options.ngrams, options.min_count, _stop_words(options))
    if "text" not in kinds.values() and text != Text(""):
        raise SqlnbError(
            "--text-model, --ngrams, --min-count and --stop-words apply to text, and no column was taken as text.",
            "Name one with --text.",
        )
    terms: list[Term] = []
    cuts = _cuts(rows, [] if options.auto else [name for name, kind in kinds.items() if kind == "binned"])
    for name, kind in kinds.items():
        column = rows.columns[name]
        if kind == "text":
            reading = Reading.LIST if column.reading is Reading.LIST else Reading.TEXT
            terms.append(replace(text, column=name, reading=reading))
        elif kind == "categorical":
            column = column.as_reading(Reading.TEXT) if column.reading is Reading.LIST else column
            terms.append(Categorical(name, column.reading))
        else:
            _check_numbers(rows, name, kind)
            terms += [Gaussian(name)] if kind == "gaussian" else []
            terms += [Binned(name, cuts.get(name, ()))] if kind == "binned" else []
    counts = tuple(name for name, kind in kinds.items() if kind == "counts")
    return (*terms, Counts(counts)) if counts else tuple(terms)


def _cuts(rows: Labelled, names: Sequence[str]) -> Mapping[str, tuple[float, ...]]:
    if not names:
        return {}
    from sqlnb.auto.binning import choose_cuts

    return choose_cuts(rows, names)


def _check_numbers(rows: Labelled, name: str, kind: str) -> None:
    """A column of words that is named as numbers would otherwise be all missing."""
    if rows.columns[name].type.family not in NUMERIC and not rows.sample[name]:
        raise SqlnbError(f"Column {name!r} does not hold numbers.", f"Take it out of --{kind}.")


def _stop_words(options: Options) -> tuple[str, ...]:
    words = options.stop_words or ()
    if isinstance(words, str | os.PathLike):
        try:
            words = Path(words).read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise SqlnbError(
                f"The stop words cannot be read: {error}.", "Give a UTF-8 file of words."
            ) from None
    # Ready tokens are compared as they are, so each line counts as typed too.
    return tuple(sorted({word for line in words for word in (line.strip(), *tokenise(line)) if word}))
