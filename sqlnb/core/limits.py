"""The largest model that sqlnb takes on. docs/limits.md states these."""

from sqlnb.core.errors import SqlnbError

MAX_CLASSES = 2_000
MAX_COLUMNS = 5_000
#: Feature columns times classes: the addends in a scoring statement.
MAX_ADDENDS = 100_000
#: Distinct values and tokens, times classes: the rows of <model>_likelihoods.
MAX_WEIGHTS = 200_000_000
MAX_NGRAMS = 8
MAX_REASONS = 20
#: The features that one column of JSON gives, and how deep their keys lie.
MAX_JSON_KEYS, MAX_JSON_DEPTH = 50, 3
#: How deep the parts of a mail are followed, and how many characters of one header field are read.
MAX_MAIL_DEPTH, MAX_MAIL_HEADER = 20, 20_000
#: No sum or product overflows or underflows on any engine while amounts lie between these.
SMALLEST, LARGEST = 1e-100, 1e100


def too_many_columns() -> SqlnbError:
    return SqlnbError(f"A model takes at most {MAX_COLUMNS:,} columns.", "Choose some with --features.")
