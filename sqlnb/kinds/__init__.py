"""The kinds of feature. A new one is a module here, its templates in sql/, and an entry in KINDS."""

from sqlnb.kinds.base import Term
from sqlnb.kinds.binned import Binned
from sqlnb.kinds.blend import BlendedText
from sqlnb.kinds.categorical import Categorical
from sqlnb.kinds.combination import Combination
from sqlnb.kinds.counts import Counts
from sqlnb.kinds.gaussian import Gaussian
from sqlnb.kinds.text import Text

__all__ = [
    "KINDS",
    "Binned",
    "BlendedText",
    "Categorical",
    "Combination",
    "Counts",
    "Gaussian",
    "Term",
    "Text",
]

_CLASSES: tuple[type[Term], ...] = (Categorical, Gaussian, Text, Counts, Binned, Combination, BlendedText)
KINDS = {kind.kind: kind for kind in _CLASSES}
