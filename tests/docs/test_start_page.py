"""docs/start.md. .ci/run also follows it from a wheel and from a git URL."""

import pytest
from first_page import follow


@pytest.mark.slow
def test_the_page_ends_in_a_sheet_of_right_predictions(tmp_path):
    follow(tmp_path)
