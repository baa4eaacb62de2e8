"""Looks for dates and JSON in new rows that a model would misread, or take for missing."""

from collections import Counter
from collections.abc import Iterator

from sqlnb.core.errors import listing, warn
from sqlnb.core.types import Reading, WrittenTimeType
from sqlnb.inputs.source import Source
from sqlnb.method.columns import Column
from sqlnb.method.derived import TimePart, in_other_order, other_order_error, parse_time, shows_other_order
from sqlnb.method.python_values import NO_VALUE
from sqlnb.method.spec import Spec


def check_derived(source: Source, spec: Spec) -> Source:
    """Refuse rows that have the day and month in the other order, and warn if most cells cannot be read."""
    for name, reading in spec.inputs.items():
        if reading is Reading.JSON:
            _check_json(source, name)
    for name, column, notation in written_times(source, spec):
        _check_dates(source, name, column, notation)
    return source


def written_times(source: Source, spec: Spec) -> Iterator[tuple[str, Column, str]]:
    """The name, column and notation of each time that the model reads, and that is a string here."""
    notations = {part.column: part.notation for part in spec.derived.values() if isinstance(part, TimePart)}
    for name, notation in notations.items():
        column = _as_it_is(source, spec, name)
        if not column.type.dated or isinstance(column.type, WrittenTimeType):
            yield name, column, notation


def _as_it_is(source: Source, spec: Spec, name: str) -> Column:
    """A column, or the key of one, before a file has given it any reading."""
    if feature := spec.derived.get(name):
        return feature.sql(_as_it_is(source, spec, feature.column))
    own = source.match(name)
    if spec.inputs[name] is Reading.TIME and source.has_serial_dates(own):
        return source.read({own: Reading.TIME})[own]
    return Column(source.db.dialect, own, source.types[own], source.kept(own))


def _check_json(source: Source, name: str) -> None:
    own = source.match(name)
    context = {"source": source.relation, "cell": source.kept(own), "type": source.types[own]}
    [(filled, read)] = source.db.query("inputs/unread_json", **context)
    if 2 * read < filled:
        warn(
            f"Most values of {name!r} in {source.description} cannot be read as JSON. They count as missing."
        )


def _check_dates(source: Source, name: str, column: Column, notation: str) -> None:
    cells = Counter[str]()
    for n, *ends in source.db.query("inputs/time_starts", source=source.relation, cell=column.value):
        cells[next((text for text in ends if parse_time(text, notation)), ends[0])] += n
    if swapped := shows_other_order(cells, notation):
        raise other_order_error(name, swapped, notation)
    filled = {text: n for text, n in cells.items() if text.lower() not in NO_VALUE}
    unread = [text for text in filled if not parse_time(text, notation)]
    if 2 * sum(filled[text] for text in unread) > sum(filled.values()):
        warn(
            f"Most values of {name!r} are not dates that the model can read, such as {listing(unread, 3)}. "
            "They count as missing; check how they are written."
        )
    elif strays := [text for text in unread if in_other_order(text, notation)]:
        warn(
            f"A few dates of {name!r} have the day and month in the other order, such as {listing(strays, 3)}. "
            "They count as missing; check how they are written."
        )
