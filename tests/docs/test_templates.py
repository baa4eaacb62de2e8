"""The templates in sql/ fit a screen, and the code names only templates that exist."""

import re

from pages import ROOT

TEMPLATES = sorted((ROOT / "sql").rglob("*.sql"))
#: A template's name in a call of `render` or `macros`, and in another template.
CALLED = re.compile(r'\b(?:render|macros)\(\s*[^\s,"]+,\s*"([\w/]+)"')
INCLUDED = re.compile(r'\{%-? (?:from|import|include) "([\w/]+)\.sql"')


def found(pattern, paths):
    return {name for path in paths for name in pattern.findall(path.read_text(encoding="utf-8"))}


def test_no_line_is_over_120_characters():
    lengths = {
        f"{path.relative_to(ROOT)}:{number}": len(line)
        for path in TEMPLATES
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    }
    assert lengths
    assert [line for line, length in lengths.items() if length > 120] == []


def test_every_template_that_is_named_exists():
    """Some are rendered only on an engine that few test runs have."""
    paths = {path.relative_to(ROOT / "sql").with_suffix("").as_posix() for path in TEMPLATES}
    names = paths | {re.sub(r"^dialects/\w+/", "", path) for path in paths}
    called, included = found(CALLED, (ROOT / "sqlnb").rglob("*.py")), found(INCLUDED, TEMPLATES)
    assert called and included
    assert (called | included) - names == set()
