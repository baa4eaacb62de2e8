"""The largest model that sqlnb takes on. docs/limits.md states these."""

MAX_CLASSES = 2_000
MAX_COLUMNS = 5_000
#: Feature columns times classes: the addends in a scoring statement.
MAX_ADDENDS = 100_000
#: Distinct values and tokens, times classes: the rows of <model>_likelihoods.
MAX_WEIGHTS = 200_000_000
MAX_NGRAMS = 8
