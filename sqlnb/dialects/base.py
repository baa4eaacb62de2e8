"""How an engine quotes names and values, and flags for how it behaves. Nothing here runs SQL."""

from sqlnb.errors import SqlnbError


class Sql(str):
    """Text that is known to be SQL. Templates accept no other strings."""

    def __html__(self) -> str:
        # Jinja's mark for text that needs no escaping.
        return self


class Dialect:
    """The defaults. Each engine's subclass sets only what differs."""

    #: Files in sql/dialects/ that are laid over default.sql, in order.
    spellings: tuple[str, ...] = ()

    def name(self, *parts: str) -> Sql:
        """A quoted name, qualified if it has several parts."""
        return Sql(".".join('"' + _without_nul(part).replace('"', '""') + '"' for part in parts))

    def text(self, value: str) -> Sql:
        """A string literal."""
        return Sql("'" + _without_nul(value).replace("'", "''") + "'")


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise SqlnbError(f"{text!r} holds a NUL character.", "Remove it from the data.")
    return text
