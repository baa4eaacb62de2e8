"""Each option has one name everywhere, and a slip in one is refused by name."""

import dataclasses

import pandas as pd
import pytest

import sqlnb
from sqlnb import SqlnbError
from sqlnb.api import TrainKeywords
from sqlnb.core.options import FLAGS, Options
from sqlnb.inputs.source import Input

FRAME = pd.DataFrame({"x": [1.5, 2.5, 7.5, 9.5], "y": list("aabb")})


def test_the_classifier_takes_every_option_that_suits_it():
    from sqlnb.sklearn import NaiveBayesClassifier

    assert {*NaiveBayesClassifier().get_params(), "target", "weight", "live", "multi_label"} == set(FLAGS)


def test_the_keywords_are_the_options_and_the_rows():
    # Only `update` and `forget` set `cells`, from their `label`.
    assert {*TrainKeywords.__annotations__, "cells"} == {
        f.name for kind in (Options, Input) for f in dataclasses.fields(kind)
    }
    with pytest.raises(SqlnbError, match="Did you mean 'target'"):
        sqlnb.train(FRAME, targt="y")


def test_a_traceback_gives_the_keywords_for_the_flags_of_a_remedy():
    with pytest.raises(SqlnbError) as caught:
        sqlnb.train(FRAME, min_count=2, auto=True)
    assert caught.value.__notes__ == ["In Python: min_count=, auto="]
    assert "In Python" not in str(caught.value)


def test_the_calls_behind_the_commands_refuse_slips_by_name():
    model = sqlnb.train(FRAME)
    with pytest.raises(SqlnbError, match="Did you mean 'proba'"):
        model.predict(data=FRAME, probas=True)
    with pytest.raises(SqlnbError, match="not their names"):
        sqlnb.merge(["north", "south"], "all")
