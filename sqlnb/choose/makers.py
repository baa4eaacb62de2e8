"""From each column's kind, to a model's terms."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sqlnb.choose.rules import token_rules
from sqlnb.core.errors import SqlnbError
from sqlnb.core.options import KIND_OPTIONS, Options
from sqlnb.core.tokens import CHARACTER_RUN, Rules, tokenise
from sqlnb.core.types import NUMERIC, Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.method.kinds import KINDS, Binned, Categorical, Chars, Counts, Gaussian, Term, Text

#: Makes the terms for all the columns of one kind, which may be none.
Maker = Callable[[Sequence[str], Labelled, Options], Sequence[Term]]


def make_terms(kinds: Mapping[str, str], rows: Labelled, options: Options) -> tuple[Term, ...]:
    """In the columns' order, with the counts last."""
    for name, kind in kinds.items():
        if KIND_OPTIONS[kind].reading is Reading.NUMBER:
            _check_numbers(rows, name, kind)
    terms: list[Term] = []
    for kind in KIND_OPTIONS:
        names = [name for name in kinds if kinds[name] == kind]
        if kind in _MAKERS:
            terms += _MAKERS[kind](names, rows, options)
        else:
            terms += (KINDS[kind].from_json({"column": name}) for name in names)
    places = {name: i for i, name in enumerate(kinds)}
    return tuple(
        sorted(terms, key=lambda term: (isinstance(term, Counts), places[next(iter(term.readings))]))
    )


def _categorical(names: Sequence[str], rows: Labelled, options: Options) -> list[Categorical]:
    columns = (rows.columns[name] for name in names)
    # A list is no category, and `as_reading` says so.
    readings = (
        c.as_reading(Reading.TEXT).reading if c.reading is Reading.LIST else c.reading for c in columns
    )
    return list(map(Categorical, names, readings))


def _gaussian(names: Sequence[str], rows: Labelled, options: Options) -> list[Gaussian]:
    return [Gaussian(name, least_variance=True) for name in names]


def _binned(names: Sequence[str], rows: Labelled, options: Options) -> list[Binned]:
    if options.auto or not names:
        return [Binned(name, ()) for name in names]
    from sqlnb.choose.auto.binning import choose_cuts

    cuts = choose_cuts(rows, names)
    return [Binned(name, cuts.get(name, ())) for name in names]


def _text(names: Sequence[str], rows: Labelled, options: Options) -> list[Text]:
    rules, terms = token_rules(rows.source.db.dialect), []
    text = Text(
        "", Reading.TEXT, options.text_model, options.ngrams, options.min_count, _stop_words(options, rules)
    )
    # Characters take all the settings but stop words, and counts take the complement model.
    taken = (
        replace(text, stop_words=())
        if options.chars
        else Text("", model="complement" if options.counts else Text.model)
    )
    if not names and text not in (Text(""), taken):
        raise SqlnbError(
            "--text-model, --ngrams, --min-count and --stop-words apply to text, and no column was taken as text.",
            "Name one with --text.",
        )
    for name in names:
        is_list = rows.columns[name].reading is Reading.LIST
        # The items of a JSON list are in no order.
        ngrams = 1 if is_list and name not in rows.source.types else text.ngrams
        reading = Reading.LIST if is_list else Reading.TEXT
        terms.append(
            replace(
                text, column=name, reading=reading, ngrams=ngrams, fold=rules.casefold, compose=rules.compose
            )
        )
    return terms


def _chars(names: Sequence[str], rows: Labelled, options: Options) -> list[Chars]:
    fold, compose, straighten = token_rules(rows.source.db.dialect)
    run = CHARACTER_RUN if options.ngrams == Options.ngrams else options.ngrams
    return [
        Chars(
            name,
            Reading.TEXT,
            options.text_model,
            run,
            options.min_count,
            fold=fold,
            compose=compose,
            straighten=straighten,
        )
        for name in names
    ]


def _counts(names: Sequence[str], rows: Labelled, options: Options) -> list[Counts]:
    complement = options.text_model == "complement" and not (options.text or options.chars)
    return [Counts(tuple(names), complement=complement)] if names else []


#: The kinds whose terms need more than a column's name.
_MAKERS: Mapping[str, Maker] = {
    "categorical": _categorical,
    "gaussian": _gaussian,
    "binned": _binned,
    "text": _text,
    "chars": _chars,
    "counts": _counts,
}


def _check_numbers(rows: Labelled, name: str, kind: str) -> None:
    """A column of words that is named as numbers would otherwise be all missing."""
    if rows.columns[name].type.family not in NUMERIC and not rows.sample[name]:
        raise SqlnbError(f"Column {name!r} does not hold numbers.", f"Take it out of --{kind}.")


def _stop_words(options: Options, rules: Rules) -> tuple[str, ...]:
    words = options.stop_words or ()
    if isinstance(words, str | os.PathLike):
        try:
            words = Path(words).read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise SqlnbError(
                f"The stop words cannot be read: {error}.", "Give a UTF-8 file of words."
            ) from None
    # Ready tokens are compared as they are, so each line counts as typed too.
    return tuple(
        sorted({word for line in map(str, words) for word in (line.strip(), *tokenise(line, rules)) if word})
    )
