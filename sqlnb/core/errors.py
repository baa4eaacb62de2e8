"""Refusals and warnings. Each says what is wrong and what to do about it."""

import difflib
import re
import warnings
from collections.abc import Iterable
from pathlib import Path


class SqlnbError(Exception):
    """A refusal: its message is the cause, then the remedy."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy
        # Only a traceback shows a note, so the command line has none.
        if flags := re.findall(r"(?<!\S)--([a-z][a-z-]*)", remedy):
            self.add_note(f"In Python: {', '.join(flag.replace('-', '_') + '=' for flag in flags)}")

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


class ModelChanged(SqlnbError):
    """The model was replaced midway, on an engine that gives a session no snapshot."""

    def __init__(
        self, cause: str = "The model changed while it was being read.", remedy: str = "Try again."
    ) -> None:
        super().__init__(cause, remedy)


class SqlnbWarning(UserWarning):
    """The work went on, but its result may not be what was meant."""


class LeakWarning(SqlnbWarning):
    """One column predicts the target so well that it may have been filled in afterwards."""


def warn(message: str, category: type[SqlnbWarning] = SqlnbWarning) -> None:
    """Warn, naming the caller's line rather than one of ours."""
    import inspect

    package, level, frame = str(Path(__file__).parents[1]), 1, inspect.currentframe()
    while frame and frame.f_code.co_filename.startswith(package):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def listing(items: Iterable[object], most: int = 30) -> str:
    """Some of `items`, quoted, for a message."""
    shown = [repr(item) for item in items]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith("s") else "s")


def counted(n: float, noun: str) -> str:
    return f"{n:,.10g} {noun if n == 1 else plural(noun)}"


def near_names(name: str, known: Iterable[str], plural: str) -> str:
    """A remedy for an unknown name: the close ones, or else all of them."""
    lowered = {candidate.lower(): candidate for candidate in known}
    if close := difflib.get_close_matches(name.lower(), lowered, n=3):
        return f"Did you mean {' or '.join(repr(lowered[match]) for match in close)}?"
    return f"The {plural} are {listing(lowered.values())}." if lowered else f"There are no {plural}."


def engine_failure(engine: str, said: str) -> SqlnbError:
    """The refusal for an engine's error that has no better explanation, or that our own SQL raised."""
    if raised := re.search(r"sqlnb: (.+?\.) (.+?\.) (\[changed\])?\[sqlnb\]", said, re.S):
        return (ModelChanged if raised[3] else SqlnbError)(raised[1], raised[2])
    return SqlnbError(
        f"{engine} could not run the statement: {said[:800].rstrip('.')}.", "Mend that, then try again."
    )


def needs(package: str, extra: str, purpose: str) -> SqlnbError:
    """The refusal for an optional package that is not installed."""
    return SqlnbError(
        f"{purpose} needs {package}, which is not installed.",
        f'Run `pip install "{package}"`, or `pip install ".[{extra}]"` in a clone of sqlnb.',
    )


def raising(error: SqlnbError) -> str:
    """The message for SQL to raise, so that `engine_failure` can tell it for ours."""
    return f"sqlnb: {error} {'[changed]' * isinstance(error, ModelChanged)}[sqlnb]"
