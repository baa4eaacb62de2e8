"""Finds the text features that hold HTML."""

from collections.abc import Mapping

from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import Labelled


def html_features(rows: Labelled, kinds: Mapping[str, str]) -> tuple[str, ...]:
    """Those with HTML in any row. A few such rows are enough to make a class's mark of their tags."""
    source, db = rows.source, rows.source.db

    def has_html(name: str) -> bool:
        column = rows.columns[name]
        # A file's cell is quicker to search before it has been cleaned.
        text = column.text if column.derived else db.expand("as_text", source.kept(column.name))
        return bool(db.query("inputs/has_html", source=source.relation, text=text))

    texts = [name for name, kind in kinds.items() if kind == "text"]
    return tuple(name for name in texts if rows.columns[name].reading is Reading.TEXT and has_html(name))
