"""The kinds of feature. A new one is a module here, with its templates in sql/."""

from importlib import import_module
from pkgutil import iter_modules

from sqlnb.method.kinds.base import Term
from sqlnb.method.kinds.binned import Binned
from sqlnb.method.kinds.blend import BlendedText
from sqlnb.method.kinds.categorical import Categorical
from sqlnb.method.kinds.combination import Combination
from sqlnb.method.kinds.counts import Counts
from sqlnb.method.kinds.fallback import Fallback
from sqlnb.method.kinds.gaussian import Gaussian
from sqlnb.method.kinds.lookup import Lookup
from sqlnb.method.kinds.text import Chars, Text

__all__ = [
    "KINDS",
    "Binned",
    "BlendedText",
    "Categorical",
    "Chars",
    "Combination",
    "Counts",
    "Fallback",
    "Gaussian",
    "Lookup",
    "Term",
    "Text",
]

#: Every term in this package that has a `kind`, by that name.
KINDS: dict[str, type[Term]] = {
    found.kind: found
    for module in iter_modules(__path__)
    for found in vars(import_module(f"{__name__}.{module.name}")).values()
    if isinstance(found, type) and issubclass(found, Term) and "kind" in vars(found)
}
