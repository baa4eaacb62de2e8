"""A column of documents, or of lists of ready tokens."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Self

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.limits import MAX_NGRAMS
from sqlnb.core.render import expand, macros, render
from sqlnb.core.tokens import Rules, character_runs, grams, tokenise
from sqlnb.core.types import Reading
from sqlnb.method.columns import Column
from sqlnb.method.kinds.base import Amount, Counting, Term, Values, cell_name, cell_of

TEXT_MODELS = ("multinomial", "binary", "bernoulli", "complement")
#: A column that seems to have fewer different documents than this is taken to repeat them.
_FEW = 3_000


@dataclass(frozen=True)
class Text(Term):
    kind = "text"
    methods: ClassVar[tuple[str, ...]] = ("frequency", "bernoulli", "complement")
    #: Whether a token adds anything to a class that it has no row of evidence for.
    has_bases: ClassVar[bool] = True

    column: str
    reading: Reading = Reading.TEXT
    model: str = "multinomial"
    ngrams: int = 1
    min_count: float = 0
    stop_words: tuple[str, ...] = ()
    #: Count a token once a document, whatever the model.
    once: bool = False
    #: Each token counts 1 / length ** length_power, in training and in prediction.
    length_power: float = 0.0
    #: Its tokens are runs of 1 to `ngrams` characters.
    characters: bool = False
    #: The `Rules` that it was trained by. Format 1 had neither.
    fold: bool = False
    #: This one depends on the engine, so terms that differ only in it are equal, and merge.
    compose: bool = field(default=False, compare=False)
    #: This one is only for characters.
    straighten: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model not in TEXT_MODELS:
            raise SqlnbError(f"There is no text model {self.model!r}.", f"Use one of {listing(TEXT_MODELS)}.")
        if type(self.ngrams) is not int or not 1 <= self.ngrams <= MAX_NGRAMS:
            raise SqlnbError(
                f"--ngrams cannot be {self.ngrams!r}.", f"Use a whole number from 1 to {MAX_NGRAMS}."
            )
        if not (isinstance(self.min_count, int | float) and 0 <= self.min_count < math.inf):
            raise SqlnbError(f"--min-count cannot be {self.min_count!r}.", "Use 0 or more.")

    @property
    def feature(self) -> str:
        return self.column

    @property
    def readings(self) -> Mapping[str, Reading]:
        return {self.column: self.reading}

    @property
    def method(self) -> str:
        return self.model if self.model in self.methods else "frequency"

    @property
    def pruned(self) -> bool:
        return bool(self.min_count or self.stop_words)

    @property
    def rules(self) -> Rules:
        return Rules(bool(self.fold), bool(self.compose), bool(self.straighten))

    @property
    def distinct(self) -> bool:
        return self.once or self.model in ("binary", "bernoulli")

    def settings(self) -> Iterator[dict[str, Any]]:
        yield next(super().settings()) | {"min_count": self.min_count}
        yield from ({"part": "stop", "value": word} for word in self.stop_words)

    def document(self, columns: Mapping[str, Column]) -> Sql:
        column = columns[self.column]
        return column.value if self.reading is Reading.LIST else column.text

    def tokens(self, dialect: Dialect, document: Sql, *, repeats: bool = False) -> Sql:
        """With `repeats`, a token that counts only once is still listed each time."""
        if self.characters:
            tokens = expand(dialect, "character_runs", document, self.ngrams, self.rules)
        elif self.reading is Reading.LIST:
            tokens = expand(dialect, "list_items", document)
        else:
            tokens = expand(dialect, "tokens", document, self.rules)
        if self.ngrams > 1 and not self.characters:
            tokens = expand(dialect, "grams", tokens, self.ngrams)
        return expand(dialect, "distinct_items", tokens) if self.distinct and not repeats else tokens

    def splits_at_spaces(self, dialect: Dialect) -> bool:
        """Whether to tokenise each distinct word once, and not each document."""
        by_word = (
            self.reading is Reading.TEXT
            and not self.characters
            and self.ngrams == 1
            and not (self.distinct or self.length_power)
        )
        return by_word and dialect.splits_before_tokenising

    @classmethod
    def count(cls, terms: Mapping[int, Self], counting: Counting) -> list[Sql]:
        selects = []
        for number, term in terms.items():
            cells = {cell_name(number): term.document(counting.columns)}
            by_words = term.splits_at_spaces(counting.dialect)
            repeated = term.reading is Reading.TEXT and counting.distinct[term.column] < _FEW
            listed_rows = None if by_words or repeated else counting.listed_rows
            select = partial(render, counting.dialect, number=number, document=cell_of(number))
            selects.append(
                select(
                    "count/tokens",
                    rows=(listed_rows or counting.rows)(cells),
                    term=term,
                    in_view=counting.in_view,
                    by_words=by_words,
                    repeated=repeated,
                    listed=listed_rows is not None,
                    long=term.column in counting.long,
                )
            )
            if term.model == "bernoulli":
                selects.append(select("count/documents", rows=counting.rows(cells)))
        return selects

    def amounts(self, number: int, columns: Mapping[str, Column]) -> list[Amount]:
        """The Bernoulli model adds its score for absent tokens once for each document."""
        if self.model != "bernoulli":
            return []
        dialect = columns[self.column].dialect
        present = macros(dialect, "common/formulas").if_present(self.document(columns), dialect.double(1))
        return [Amount(cell_name(number, "present"), present)]

    def split(self, document: Any) -> list[str]:
        """`tokens` in Python."""
        if self.characters:
            tokens = character_runs(document, self.ngrams, self.rules)
        else:
            words = document if self.reading is Reading.LIST else tokenise(document, self.rules)
            tokens = grams(words, self.ngrams)
        return list(dict.fromkeys(tokens)) if self.distinct else tokens

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        document = row.get(self.column)
        if document is None:
            return []
        tokens = self.split(document)
        amount = max(len(tokens), 1) ** -self.length_power
        keys: list[tuple[str | None, float]] = [(token, amount) for token in tokens]
        return [(None, 1), *keys] if self.model == "bernoulli" else keys


@dataclass(frozen=True)
class Chars(Text):
    """A column of short strings, such as names or codes."""

    kind = "chars"

    characters: bool = True
