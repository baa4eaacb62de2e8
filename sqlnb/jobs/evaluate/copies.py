"""Finds whether some rows are copies of others: rows that a model would read alike."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from operator import mul

from sqlnb.choose.design import Design
from sqlnb.choose.profile import FEW_VALUES, MOSTLY
from sqlnb.choose.rules import token_rules
from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import NUMERIC, Reading
from sqlnb.inputs.source import Source
from sqlnb.method.columns import Column
from sqlnb.method.kinds import Text

#: So few different rows are taken to repeat by nature, whatever their columns.
FEW_ROWS = 20


def repeats(source: Source, keys: Sequence[Sql], label: Sql) -> Sequence[int]:
    """How many rows have a label, how many differ in `keys`, and how many differ in these or in the label."""
    return source.db.query("evaluate/repeats", source=source.relation, keys=keys, label=label)[0]


def copies(design: Design, folds: int, *, auto: bool) -> tuple[int, list[Sql]]:
    """How many rows or groups there are to deal, and the values in which copies of a row are equal, if it has any.

    A copy in another fold would give its label away. But where repeats are natural, new rows will repeat too, and
    keeping them together would test the model only on what it cannot know. They are natural if they often differ
    in their label, or if the rows cover half of the combinations that the columns' values allow.
    """
    source, keys = design.rows.source, _keys(design, auto)
    rows, different, with_label = repeats(source, keys, design.rows.label.text)
    if different == rows or different < max(folds, FEW_ROWS) or with_label > 1.2 * different:
        return rows, []
    if design.spec.of_kind(Text):
        return different, keys
    if any(allowed > 2 * different for allowed in accumulate(_sizes(source, keys), mul)):
        return different, keys
    # Strings that mostly differ as they are written are names, and no more repeat by nature than text does.
    strings = [column.group for column in design.rows.columns.values() if column.reading is Reading.TEXT]
    if any(size > MOSTLY * rows for size in _sizes(source, [x for x in strings if x not in keys])):
        return different, keys
    return rows, []


def _sizes(source: Source, cells: Sequence[Sql]) -> Iterator[int]:
    """How many different values each has."""
    for some in chunked(cells, 8):
        yield from map(int, source.db.query("evaluate/variety", source=source.relation, keys=some)[0])


def _keys(design: Design, auto: bool) -> list[Sql]:
    """For each feature, an expression that is equal where the model reads two cells alike."""
    rows, dialect = design.rows, design.rows.source.db.dialect
    columns = {name: rows.columns[name].as_reading(how) for name, how in design.spec.readings.items()}
    sql, keys = macros(dialect, "evaluate/keys"), dict[str, Sql]()
    for term in design.spec.of_kind(Text).values():
        keys[term.column] = _text_key(term, columns)
    strings = {n: c for n, c in columns.items() if c.reading is Reading.TEXT and n not in keys}
    for name in list(strings):
        # The search may read any column of many strings as words or characters.
        if auto and name not in design.features.named and rows.distinct(name) > FEW_VALUES:
            keys[name] = Sql(sql.words(strings.pop(name).text, token_rules(dialect)))
    keys |= {name: Sql(sql.any_spelling(strings[name].text)) for name in _respelled(rows.source, strings)}
    return [keys.get(name) or _value_key(column) for name, column in columns.items()]


def _text_key(term: Text, columns: Mapping[str, Column]) -> Sql:
    """Runs of characters would tell `Anna!` from `Anna`, but share so many that either gives the other away."""
    dialect, document = columns[term.column].dialect, term.document(columns)
    if term.reading is Reading.TEXT and (term.characters or term.ngrams > 1):
        return Sql(macros(dialect, "evaluate/keys").words(document, term.rules))
    return expand(dialect, "bag", term.tokens(dialect, document), term.stop_words)


def _value_key(column: Column) -> Sql:
    """Strings that are read as numbers, truths or times may be written in several ways."""
    as_it_is = column.reading is Reading.TEXT or column.type.family in NUMERIC
    return column.group if as_it_is else column.text


def _respelled(source: Source, columns: Mapping[str, Column]) -> list[str]:
    """The columns that spell some value in several ways. Normalising the cells of all the others would be slow."""
    found = []
    for names in chunked(columns, source.db.dialect.max_joins):
        cells = [columns[name].text for name in names]
        found += [
            names[i] for (i,) in source.db.query("evaluate/respelled", source=source.relation, cells=cells)
        ]
    return found
