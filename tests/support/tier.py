"""What differs between the tiers of tests."""

import os

SLOW = os.environ.get("SQLNB_TEST_SLOW", "") not in ("", "0")
#: The full tier, but only part of it on the engines that the default tier leaves out.
CI = os.environ.get("SQLNB_TEST_SLOW") == "ci"
#: On a few rows, one thread is quickest. Several show a statement that depends on the order of rows or groups.
DUCKDB_CONFIG = {"threads": 4 if SLOW else 1}
