"""What a file's cells meant in training, they mean by every route."""

import csv

import pytest
from oracle import close

import sqlnb
from sqlnb import SqlnbError, SqlnbWarning

pytestmark = pytest.mark.filterwarnings("error::sqlnb.SqlnbWarning")

NUMBERS = [-1200.5, -30.0, -7.25, 999.0, 1234.0, 2500.75]
WRITTEN = {
    "dollars": ["($1,200.50)", "- $30.00", "$7.25-", "999", "$1,234", "$2,500.75"],
    "euros": ["-1.200,50 €", "−30 €", "-7,25€", "999 €", "1.234 €", "2\u202f500,75\xa0€"],
    "grouped": ["-1,200.5", "-30", "-7.25", "999", "1,234", "2,500.75"],
}
#: Mixed, so that no probability is near 0 or 1.
LABELS = list("aababb")


def saved(path, header, *columns):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header, *zip(*columns, strict=True)])
    return path


def p_a(result):
    return [row["p_a"] for row in sorted(result.to_dicts(), key=lambda row: row["id"])]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    model = sqlnb.train(file=saved(tmp_path_factory.mktemp("plain") / "t.csv", ["x", "y"], NUMBERS, LABELS))
    return [model.predict_one({"x": x}).probabilities["a"] for x in NUMBERS]


@pytest.mark.parametrize("notation", WRITTEN)
def test_amounts_in_the_files_notation_are_read_by_every_route(duck, tmp_path, expected, notation):
    cells = WRITTEN[notation]
    model = sqlnb.train(duck.db, file=saved(tmp_path / "m.csv", ["x", "y"], cells, LABELS))
    duck.create("t", {"id": "INTEGER", "x": "VARCHAR"}, list(enumerate(cells)))
    duck.create("plain", {"id": "INTEGER", "x": "DOUBLE"}, list(enumerate(NUMBERS)))
    assert [model.predict_one({"X": x}).probabilities["a"] for x in cells] == close(expected)
    assert model.predict(row={"x": cells[0]}, proba=True).to_dicts()[0]["p_a"] == close(expected[0])
    surest = close([max(p, 1 - p) for p in expected])
    for select in ("FROM m_nb_predict('t')", "FROM m_nb_predict('plain')", model.export("sql", table="t")):
        assert [p for (p,) in duck.sql(f"SELECT probability FROM ({select}) ORDER BY id")] == surest
    model.update(row={"x": cells[0], "y": "b"}).forget(query=f"SELECT '{cells[0]}' AS x, 'b' AS y")
    assert p_a(model.predict(table="t", proba=True)) == close(expected)


def test_a_view_reads_them_on_every_engine(box, tmp_path, expected):
    model = sqlnb.train(box.db, file=saved(tmp_path / "m.csv", ["x", "y"], WRITTEN["euros"], LABELS))
    box.create("t", {"id": "INTEGER", "x": "VARCHAR"}, list(enumerate([*WRITTEN["euros"], "$30", "10-20"])))
    with pytest.warns(SqlnbWarning, match=r"'\$30', '10-20' count as missing"):
        view = model.predict(table="t", proba=True, view="v")
    assert p_a(view) == close([*expected, 0.5, 0.5])


def test_another_unit_is_refused(tmp_path):
    model = sqlnb.train(file=saved(tmp_path / "m.csv", ["x", "y"], WRITTEN["dollars"], LABELS))
    with pytest.raises(SqlnbError, match=r"is in '€', but the model's is in '\$'"):
        model.predict(file=saved(tmp_path / "new.csv", ["X"], WRITTEN["euros"])).fetch()
    with pytest.raises(SqlnbError, match="takes number values"):
        model.predict_one({"x": "30 €"})


def test_later_files_spell_a_class_as_the_model_does(tmp_path):
    with pytest.warns(SqlnbWarning, match="several ways"):
        model = sqlnb.train(
            file=saved(tmp_path / "m.csv", ["x", "y"], "ppqq", ["keep", "KEEP", "drop", "drop"])
        )
    later = saved(tmp_path / "later.csv", ["x", "Y"], "ppq", ["ｋｅｅｐ", "Keep.", "drop"])
    assert model.evaluate(file=later).accuracy == 1
    with pytest.warns(SqlnbWarning, match="'Keep.' as 'keep' in 1 row"):
        assert model.update(file=later).class_counts == {"drop": 3, "keep": 4}
    with pytest.warns(SqlnbWarning, match="'ASK' as 'ask'"):
        model.update(file=saved(tmp_path / "new.csv", ["x", "y"], "rrr", ["ASK", "ask", "ask"]))
    assert model.class_counts["ask"] == 3
