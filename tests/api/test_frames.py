"""Data frames, and pickles of the models trained on them."""

import pickle

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracle import close

import sqlnb
from sqlnb import SqlnbError, SqlnbWarning

FRAME = pd.DataFrame({"x": [1.5, 2.5, 7.5, 9.5], "y": list("aabb")}, index=[9, 7, 5, 3])


def test_a_stream_is_read_once():
    stream = pa.Table.from_pandas(FRAME).to_reader()
    assert sqlnb.train(FRAME).predict(data=stream).to_arrow()["prediction"].to_pylist() == list("aabb")


def test_pandas_gets_its_index_and_its_keys_back():
    frame = FRAME.assign(key=pd.array([1, None, 2, 2**53 + 1], dtype="Int64"))
    scored = sqlnb.train(FRAME).predict(data=frame).to_pandas()
    pd.testing.assert_frame_equal(scored[["x", "key"]], frame[["x", "key"]])


def test_one_fraction_among_objects_is_not_rounded():
    frame = pd.DataFrame({"x": pd.Series([1] * 1501 + [8.6] + [1] * 1499, dtype=object)})
    assert sqlnb.train(FRAME).predict(data=frame).to_pandas()["x"][1501] == 8.6
    assert frame["x"].dtype == object


def test_categories_ranges_and_numbered_columns():
    frame = pd.DataFrame({0: pd.Categorical([10, 20, 30, 40]), 1: pd.cut([1, 2, 8, 9], 2), 2: list("aabb")})
    assert sqlnb.train(frame, target=2).features == {"0": "categorical", "1": "categorical"}


def test_words_among_numbers_warn():
    with pytest.warns(SqlnbWarning, match="'1,5' count as missing"):
        sqlnb.train(FRAME).predict(query="SELECT '1,5' AS x")


def test_a_data_file_is_no_database(tmp_path):
    FRAME.to_csv(tmp_path / "t.csv")
    with pytest.raises(SqlnbError, match="Give it with --file"):
        sqlnb.train(tmp_path / "t.csv", data=FRAME)


def test_a_second_frame_is_refused():
    for job in (sqlnb.train, sqlnb.cross_validate):
        with pytest.raises(SqlnbError, match="Two data frames"):
            job(FRAME, data=FRAME)


def test_only_a_lazy_polars_frame_is_collected():
    class Remote:
        def collect(self):
            pytest.fail("Every row was fetched.")

    assert sqlnb.train(data=pl.from_pandas(FRAME).lazy()).class_counts == {"a": 2, "b": 2}
    with pytest.raises(SqlnbError, match="A Remote is not a data frame"):
        sqlnb.train(data=Remote())


@pytest.mark.engines("spark")
def test_a_spark_frame_stays_in_spark(box):
    frame = box.db.sql(
        "FROM VALUES ('p', 'a'), ('p', 'a'), ('q', 'b'), ('q', 'b') AS v (x, y) SELECT *"
    ).cache()
    with pytest.raises(SqlnbError, match="Pass its sparkSession"):
        sqlnb.train(data=frame)
    result = sqlnb.train(box.db, data=frame, store=":memory:").predict(data=frame, keep="x")
    assert sorted(result.fetch()[1]) == [close(("p", "a", 0.75))] * 2 + [close(("q", "b", 0.75))] * 2
    with pytest.raises(SqlnbError, match="only while sqlnb runs"):
        _ = result.sql
    assert box.db.sql("SHOW VIEWS LIKE 'sqlnb_*'").collect() == [] and frame.storageLevel.useMemory


def test_a_model_in_memory_is_pickled_whole():
    model = sqlnb.train(FRAME, alpha=0.5)
    copy = pickle.loads(pickle.dumps(model))
    assert copy.predict_one({"x": 5}) == model.predict_one({"x": 5})
    assert (copy.forget(data=FRAME[:1]).class_counts, model.class_counts) == (
        {"a": 1, "b": 2},
        {"a": 2, "b": 2},
    )


@pytest.mark.parametrize("name", ["m.duckdb", "m.sqlite"])
def test_a_model_in_a_file_is_pickled_as_its_address(tmp_path, name):
    model = sqlnb.train(tmp_path / name, data=FRAME)
    saved = pickle.dumps(model)
    model.update(alpha=2)
    assert pickle.loads(saved).alpha == 2


@pytest.mark.engines("postgresql")
def test_a_pickle_holds_nothing_of_a_server(box):
    model = sqlnb.train(box.db, data=FRAME)
    saved = pickle.dumps(model)
    model.drop()
    assert pickle.loads(saved).classes == ["a", "b"] and b"://" not in saved


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_each_librarys_frames(frame):
    data = frame({"colour": ["red", "red", "blue", "blue", "red"], "y": ["A", "A", "A", "B", None]})
    with pytest.warns(SqlnbWarning, match="Skipped 1 row without"):
        model = sqlnb.train(data=data)
    assert (model.name, model.skipped) == ("model_nb", 1)
    assert model.predict(data=data).to_pandas()["probability"][0] == close(18 / 23)
