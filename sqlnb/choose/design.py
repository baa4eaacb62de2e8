"""From the user's options and the rows, to what a model will count."""

import re
from dataclasses import dataclass, replace

from sqlnb.choose.features import Features
from sqlnb.choose.makers import make_terms
from sqlnb.choose.markup import html_features
from sqlnb.choose.profile import Guess, is_code, profile
from sqlnb.choose.targets import label_counts, target_form
from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.options import Options
from sqlnb.core.types import Family, Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Source
from sqlnb.method.derived import TimePart
from sqlnb.method.kinds import Binned, Combination
from sqlnb.method.own_types import own_types_of
from sqlnb.method.priors import parse_priors
from sqlnb.method.spec import Spec
from sqlnb.method.summary import check_priors

TARGET_NAMES = ("label", "class", "target", "y")
_WHOLE = re.compile(r"-?\d+(\.0*)?")


@dataclass(frozen=True)
class Design:
    spec: Spec
    rows: Labelled
    #: Columns taken for categorical by their first rows alone.
    guessed: frozenset[str]
    features: Features

    def doubting(self, names: frozenset[str], options: Options) -> "Design":
        """The design with these guesses decided from whole columns. The rows are not sampled again."""
        return _of_features(self.features, options, self.guessed - names, search=True)


def design_model(source: Source, options: Options, *, guess: Guess = False, search: bool = True) -> Design:
    """With `guess`, spare a pass over the rows by leaving some kinds for the counts to confirm.

    Without `search`, --auto gives a plain term for each feature that it would try.
    """
    if options.auto:
        _refuse_tuning(options)
    target = target_of(source, options)
    weight = source.match(options.weight) if options.weight is not None else None
    return _of_features(Features(source, options, target, weight), options, guess, search=search)


def _of_features(features: Features, options: Options, guess: Guess, *, search: bool) -> Design:
    rows, named, source = features.rows, features.named, features.rows.source
    parts = [name for name in features.others if isinstance(features.deriver.derived.get(name), TimePart)]
    others = [name for name in features.others if name not in parts]
    found = profile(rows, others, insisted=features.insisted, guess=guess, auto=options.auto)
    if not (named or parts):
        found.take_lone_phrases(rows)
    kinds, left_out = (
        named | dict.fromkeys(parts, "categorical") | found.kinds,
        features.left_out | found.left_out,
    )
    if not kinds:
        reasons = "".join(f" {name!r} is left out: {reason}." for name, reason in list(left_out.items())[:10])
        raise SqlnbError(
            f"No column of {source.description} can be a feature.{reasons}",
            "A model needs at least one feature.",
        )
    source.warn_of_serial_dates([name for name in found.kinds if not is_code(name)])
    derived = features.deriver.used_by(kinds)
    label, multi_label = target_form(rows)
    spec = Spec(
        target=rows.label.name,
        label=label,
        multi_label=multi_label,
        terms=make_terms({name: kinds[name] for name in features.names if name in kinds}, rows, options),
        derived=derived,
        repeated=tuple(name for name in kinds if name in source.repeated),
        html=() if options.keep_markup else html_features(rows, kinds),
        alpha=options.alpha,
        priors=parse_priors(options.priors, Reading.of(label.family)),
        weight=rows.weight.name if rows.weight else None,
        live=options.live,
        source=source.description,
        source_id=source.identity,
        passed_over=tuple(features.passed_over),
        left_out={name: left_out[name] for name in (*source.types, *left_out) if name in left_out},
    )
    if own_types := own_types_of(spec.terms, rows.columns):
        spec = replace(spec, own_types=own_types)
        rows = replace(rows, columns={name: spec.as_written(name, x) for name, x in rows.columns.items()})
    if spec.html:
        rows = rows.read_as(spec.without_markup(rows.columns))
    if options.auto and not isinstance(spec.priors, str):
        # Before the search. The rows of one fold may lack a class, so that is left for later.
        labels = sorted(label_counts(rows, rows.label))
        if not spec.priors.keys() >= set(labels):
            check_priors(spec, labels)
    if not (options.auto and search):
        return Design(_with_whole(spec, rows), rows, frozenset(found.guessed), features)
    from sqlnb.choose.auto.tuning import tune

    tuned = tune(spec, rows, named)
    tuned = replace(
        tuned,
        derived=features.deriver.used_by(tuned.readings),
        own_types=own_types_of(tuned.terms, features.rows.columns),
    )
    return Design(_with_whole(tuned, rows), rows, frozenset(), features)


def _with_whole(spec: Spec, rows: Labelled) -> Spec:
    binned = {term.column for term in spec.of_kind(Binned).values()}
    binned.update(
        axis.column for term in spec.of_kind(Combination).values() for axis in term.axes if axis.cuts
    )
    columns = {
        name: rows.columns[name].as_reading(Reading.NUMBER) for name in spec.readings if name in binned
    }
    whole = {name for name, column in columns.items() if column.type.family is Family.INTEGER}
    # A data frame holds whole numbers as floats if some are missing. All the rows have to bear the sample out.
    likely = [
        name
        for name in columns
        if name not in whole and all(map(_WHOLE.fullmatch, map(str, rows.sample[name])))
    ]
    db = rows.source.db
    for some in chunked(likely, db.dialect.max_joins):
        tests = [db.expand("is_whole", columns[name].double) for name in some]
        [found] = db.select(
            [Sql(f"MAX(CASE WHEN NOT ({x}) THEN 1 END)") for x in tests], rows.source.relation
        )
        whole.update(name for name, has_fraction in zip(some, found, strict=True) if not has_fraction)
    return replace(spec, whole=tuple(name for name in columns if name in whole))


def _refuse_tuning(options: Options) -> None:
    for name in ("alpha", "text_model", "ngrams", "min_count", "stop_words"):
        if getattr(options, name) != getattr(Options, name):
            option = "--" + name.replace("_", "-")
            raise SqlnbError(
                f"--auto chooses the smoothing and the text settings itself, so {option} would be ignored.",
                f"Leave out {option} or --auto.",
            )


def target_of(source: Source, options: Options) -> str:
    if options.target is not None:
        return source.match(options.target)
    found = [name for name in source.types if name.lower() in TARGET_NAMES]
    if len(found) != 1:
        cause = f"could be any of {listing(found)}" if found else "has not been named"
        raise SqlnbError(
            f"The column to predict {cause}.",
            f"Name it with --target. The columns are {listing(source.types, 60)}.",
        )
    return found[0]
