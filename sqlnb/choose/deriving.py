"""Finds the features that can be derived from columns of JSON and of times."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Any

from sqlnb.core.dialect import SPACES, Sql
from sqlnb.core.errors import listing
from sqlnb.core.limits import MAX_JSON_DEPTH, MAX_JSON_KEYS
from sqlnb.core.notations import NOTATIONS, may_start_with_year
from sqlnb.core.types import Family, Reading
from sqlnb.inputs.labelled import SAMPLE_CHARACTERS, Labelled
from sqlnb.method.columns import Column
from sqlnb.method.derived import (
    TIME_PARTS,
    Derived,
    JsonKey,
    TimePart,
    fits_json_path,
    parse_object,
    parse_time,
    shows_other_order,
)

#: Keys are sought in so many documents of up to so many characters: many short ones, or else a few long ones.
_DOCUMENTS = ((2_000, 10_000), (20, 1_000_000))
#: The share of a column's values, or of a key's, that decides what it holds.
_MOST = 0.9

Path = tuple[str, ...]


def suited_option(column: Column, values: Sequence[Any]) -> str | None:
    """`dates` or `json`, if a column's type or its first values suggest it."""
    if column.type.family is Family.TIME:
        return TimePart.option
    if column.type.family is Family.OTHER:
        return JsonKey.option if _mostly(values, lambda text: text.startswith("{")) else None
    if column.reading is not Reading.TEXT:
        return None
    if any(_mostly(values, partial(parse_time, notation=notation)) for notation in NOTATIONS):
        return TimePart.option
    return JsonKey.option if are_objects(values) else None


def are_objects(values: Sequence[str]) -> bool:
    return _mostly(values, _is_object)


def _mostly(values: Sequence[str], holds: Callable[[str], object]) -> bool:
    filled = [text for text in values[:100] if text.strip()]
    misses = enumerate((text for text in filled if not holds(text)), 1)
    return bool(filled) and all(len(filled) - n >= _MOST * len(filled) for n, _ in misses)


def _is_object(start: str) -> bool:
    return start.lstrip().startswith("{") and (
        len(start) == SAMPLE_CHARACTERS or parse_object(start) is not None
    )


def unique_name(stem: str, taken: Collection[str]) -> str:
    return next(name for n in count(1) if (name := f"{stem} #{n}" if n > 1 else stem) not in taken)


@dataclass
class Deriver:
    """Gathers the features that are derived from some rows' columns."""

    rows: Labelled
    derived: dict[str, Derived] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    #: The reason for each column that gave nothing, and for the keys that were cut.
    left_out: dict[str, str] = field(default_factory=dict)

    def add(self, option: str, name: str) -> list[str]:
        """Derive from a column, or from a feature that was derived before. Gives the new features' names."""
        kind = JsonKey if option == JsonKey.option else TimePart
        if name in self.columns:
            column = self.columns[name].as_reading(kind.reads)
        else:
            column = self.rows.source.read({name: kind.reads})[name]
        names = []
        for suffix, feature in (self._keys if kind is JsonKey else self._parts)(name, column):
            names.append(unique_name(f"{name}.{suffix}", {*self.rows.source.types, *self.derived}))
            self.derived[names[-1]], self.columns[names[-1]] = feature, feature.sql(column)
        return names

    def _parts(self, name: str, column: Column) -> Iterator[tuple[str, Derived]]:
        texts = written_times(self.rows, column)
        notations = best_notations(texts)
        if notations == ["dmy", "mdy"]:
            self.left_out[name] = "its dates could have the day or the month first"
            return iter(())
        if swapped := shows_other_order(Counter(texts), notations[0]):
            self.left_out[name] = (
                f"its dates do not agree on the order of day and month, as {swapped!r} shows"
            )
            return iter(())
        if may_start_with_year(texts):
            self.left_out[name] = "its dates seem to start with a year of two digits"
            return iter(())
        parts = [TimePart(name, part, notations[0]) for part in TIME_PARTS]
        # If a few times show that every part varies, the whole column need not be parsed to find that out.
        times = [time for text in texts[::20] if (time := parse_time(text, notations[0]))]
        if all(len(set(map(part.of, times))) > 1 for part in parts):
            return ((part.part, part) for part in parts)
        cells = {Sql(f"x{i}"): part.sql(column).value for i, part in enumerate(parts)}
        [ranges] = self.rows.ask("ranges", cells)
        varying = [part for i, part in enumerate(parts) if ranges[2 * i] != ranges[2 * i + 1]]
        if ranges[0] is None:
            self.left_out[name] = "it has no time that is written like 2024-05-31, 31/05/2024 or May 31, 2024"
        elif not varying:
            self.left_out[name] = "its hour, weekday, day and month never vary"
        return ((part.part, part) for part in varying)

    def _keys(self, name: str, column: Column) -> Iterator[tuple[str, Derived]]:
        sorts: dict[Path, Counter[Reading | None]] = defaultdict(Counter)
        for document in filter(None, map(parse_object, _spread(self.rows, column))):
            for path, reading in _members(document):
                sorts[path][reading] += 1
        commonest = sorted(sorts, key=lambda path: (-sorts[path].total(), path))
        usable = [path for path in commonest if set(sorts[path]) != {None} and all(map(fits_json_path, path))]
        kept = set(usable[:MAX_JSON_KEYS])
        if cut := [".".join(path) for path in commonest if path not in kept]:
            self.left_out[f"{name}.*"] = (
                f"{listing(cut, 5)}; --json takes the {MAX_JSON_KEYS} commonest keys, up to {MAX_JSON_DEPTH} deep, "
                "that hold scalars or lists of them and have no quote or backslash in their names"
            )
        if not kept:
            self.left_out[name] = "it has no JSON object with a value under a key"
        return ((".".join(path), JsonKey(name, path, _reading(sorts[path]))) for path in sorted(kept))

    def used_by(self, names: Iterable[str]) -> dict[str, Derived]:
        """What these features need, in the order of its making."""
        needed = set(names)
        for name, feature in reversed(self.derived.items()):
            if name in needed:
                needed.add(feature.column)
        return {name: feature for name, feature in self.derived.items() if name in needed}

    def with_features(self, columns: Mapping[str, Column]) -> Labelled:
        """The rows with these columns. They are sampled again only if some of those are new."""
        return self.rows if columns == self.rows.columns else replace(self.rows, columns=columns)


def _spread(rows: Labelled, column: Column) -> list[str]:
    """Some values from all over the table."""
    cells = {Sql("x"): column.text}
    [(present,)] = rows.ask("present", cells)
    for size, length in _DOCUMENTS:
        if texts := rows.ask("spread", cells, rate=size / max(present, 1), length=length):
            return [text for (text,) in texts]
    return []


def written_times(rows: Labelled, column: Column) -> list[str]:
    """A sample from all over a column, unless it has the engine's own type for dates."""
    return [] if column.type.dated else _spread(rows, replace(column, read_as=Reading.TEXT))


def best_notations(texts: Iterable[str]) -> list[str]:
    """The `NOTATIONS` that read the most of these times, simplest first. Dates with points have the day first.

    31/05/2024 gives ["dmy"], and 01/05/2024 gives ["dmy", "mdy"]. If no time can be read, "iso" is first.
    "named" is given only if it reads more than any other.
    """
    distinct, read = set(texts), {}
    for notation in NOTATIONS:
        read[notation] = sum(bool(parse_time(text, notation)) for text in distinct)
        if notation in ("iso", "mdy") and len(distinct) in read.values():
            break
    best = [notation for notation, n in read.items() if n == max(read.values())]
    best = [notation for notation in best if notation != "named"] or best
    return best[:1] if all("." in text.strip(SPACES)[:3] for text in distinct) else best


def _members(document: Mapping[str, Any], outer: Path = ()) -> Iterator[tuple[Path, Reading | None]]:
    """Each value's path, and how it could be read, if at all."""
    for key, member in document.items():
        path = (*outer, key)
        if member is None or member in ([], {}):
            continue
        if isinstance(member, dict):
            yield from _members(member, path) if len(path) < MAX_JSON_DEPTH else [(path, None)]
        elif isinstance(member, list):
            yield path, None if any(isinstance(item, list | dict) for item in member) else Reading.LIST
        elif isinstance(member, bool):
            yield path, Reading.BOOLEAN
        else:
            yield path, Reading.TEXT if isinstance(member, str) else Reading.NUMBER


def _reading(sorts: Counter[Reading | None]) -> Reading:
    readable = {reading: n for reading, n in sorts.items() if reading}
    usual = max(sorted(readable), key=readable.__getitem__)
    return (
        usual if usual is Reading.LIST or readable[usual] >= _MOST * sum(readable.values()) else Reading.TEXT
    )
