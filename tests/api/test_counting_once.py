"""Rows are added once and taken out once, and only counts of one unit are added up."""

import pytest

import sqlnb
from sqlnb import SqlnbError

COLUMNS = {"id": "INTEGER", "a": "VARCHAR", "y": "VARCHAR"}
ROWS = [(i, "uvw"[i % 3], "pq"[i % 2]) for i in range(60)]


@pytest.fixture
def model(box):
    box.create("t", COLUMNS, ROWS)
    box.create("b", COLUMNS, ROWS[:5])
    return sqlnb.train(box.db, table="t", model="m", exclude="id")


def size(model):
    return sum(model.class_counts.values())


def test_a_batch_is_forgotten_once(box, model):
    model.forget(table="b")
    with pytest.raises(SqlnbError, match=r"(?s)has forgotten the rows of table 'b' already.*--again"):
        sqlnb.load(box.db, "m").forget(table="b")
    assert size(sqlnb.load(box.db, "m")) == 55
    assert size(model.forget(table="b", again=True)) == 50


def test_a_batch_is_forgotten_as_often_as_it_was_counted(model):
    model.forget(table="b").update(table="b").update(table="b", again=True)
    assert size(model.forget(table="b").forget(table="b")) == 55
    with pytest.raises(SqlnbError, match="already"):
        model.forget(table="b")
    assert size(model.refresh().forget(table="b")) == 55
    assert size(model.forget(row={"a": "u", "y": "p"}).forget(row={"a": "u", "y": "p"})) == 53


@pytest.mark.engines("duckdb")
def test_an_export_a_copy_and_a_merge_remember_what_was_forgotten(box, model, tmp_path):
    model.forget(table="b").export(output=tmp_path / "m.json")
    other = sqlnb.train(box.db, query="SELECT * FROM t LIMIT 9", model="other", exclude="id")
    imported = sqlnb.import_model(box.db, tmp_path / "m.json", model="imported")
    for later in (imported, model.copy("copied"), sqlnb.merge([other, model], model="both")):
        with pytest.raises(SqlnbError, match="already"):
            later.forget(table="b")


@pytest.mark.everywhere
@pytest.mark.parametrize("updated", [False, True])
def test_the_models_own_table_is_not_added_once_it_has_grown(box, model, updated):
    if updated:
        model.update(row={"a": "x", "y": "p"})
    box.insert("t", [(60, "u", "q")])
    with pytest.raises(SqlnbError, match=r"(?s)trained on table 't'.*sqlnb refresh.*--again"):
        model.update(table="t")
    assert size(model) == 60 + updated
    assert size(model.update(table="t", again=True)) == 121 + updated


def test_the_models_own_table_is_added_if_it_was_loaded_afresh(box, model):
    box.sql("DELETE FROM t WHERE a = 'u'")
    box.insert("t", [(i, "x", "p") for i in range(30)])
    assert size(model.update(table="t")) == 130


def test_nor_is_its_own_file_or_query_added_once_it_has_grown(cli, duck, tmp_path):
    (tmp_path / "t.csv").write_text("a,y\nu,p\nv,q\n")
    cli("train", "t.csv")
    (tmp_path / "t.csv").write_text("a,y\nu,p\nv,q\nv,p\n")
    assert "refresh" in cli("update", "t.csv", status=1).stderr
    cli("update", "t.csv", "--again")
    (tmp_path / "b.csv").write_text("a,y\nu,p\n")
    cli("forget", "b.csv")
    assert "--again" in cli("forget", "b.csv", status=1).stderr
    assert "3 rows" in cli("forget", "b.csv", "--again").output

    duck.create("t", COLUMNS, ROWS)
    model = sqlnb.train(duck.db, query="SELECT a, y FROM t")
    duck.insert("t", ROWS[:1])
    with pytest.raises(SqlnbError, match="refresh"):
        model.update(query="SELECT a, y FROM t")


def test_a_row_to_count_may_have_the_columns_that_a_row_to_score_may(model):
    row = {"id": 99, "a": "u", "y": "p"}
    assert model.predict_one(row).prediction
    assert size(model.update(row=row)) == 61
    assert size(model.forget(row=row)) == 60
    with pytest.raises(SqlnbError, match="no column 'ids'"):
        model.update(row={"ids": 99, "a": "u", "y": "p"})


def weighed(folder, name, unit):
    lines = [f"{len(name) + i}.5{unit},{'pq'[i % 2]}" for i in range(6)]
    (folder / f"{name}.csv").write_text("\n".join(["mass,y", *lines]))
    return folder / f"{name}.csv"


def test_amounts_in_two_units_are_never_added_up(duck, tmp_path):
    bare, kilos, pounds = (
        sqlnb.train(duck.db, file=weighed(tmp_path, name, unit))
        for name, unit in (("bare", ""), ("kilos", " kg"), ("pounds", " lb"))
    )
    for models in ([kilos, pounds], [bare, kilos, pounds], [sqlnb.merge([bare, kilos], model="two"), pounds]):
        with pytest.raises(SqlnbError, match="'mass' in different units, 'kg' and 'lb'"):
            sqlnb.merge(models, model="all")
    bare.update(file=tmp_path / "kilos.csv")
    with pytest.raises(SqlnbError, match="is in 'lb', but the model's is in 'kg'"):
        bare.update(file=tmp_path / "pounds.csv")


def test_a_unit_is_not_found_in_another(tmp_path):
    model = sqlnb.train(file=weighed(tmp_path, "metres", " m"))
    assert model.predict_one({"mass": "7 m"}) == model.predict_one({"mass": 7})
    with pytest.raises(SqlnbError, match="takes number values"):
        model.predict_one({"mass": "7 mm"})


def test_models_of_two_orders_of_day_and_month_do_not_merge(duck):
    models = []
    for name, days in (("uk", ["31/05/2024", "01/06/2024"]), ("us", ["07/29/2024", "08/01/2024"])):
        duck.create(name, {"day": "VARCHAR", "y": "VARCHAR"}, zip(days, "pq", strict=True))
        models.append(sqlnb.train(duck.db, table=name, dates="day"))
    with pytest.raises(SqlnbError, match="day and the month of 'day' in different orders"):
        sqlnb.merge(models, model="both")


def test_a_file_of_the_same_name_elsewhere_is_not_the_models_own(tmp_path):
    for month, rows in (("jan", 1), ("feb", 3)):
        (tmp_path / month).mkdir()
        (tmp_path / month / "data.csv").write_text("a,y\n" + "u,p\nv,q\n" * rows)
    assert size(sqlnb.train(file=tmp_path / "jan/data.csv").update(file=tmp_path / "feb/data.csv")) == 8


def test_placeholders_that_training_skipped_are_skipped_when_some_rows_are_forgotten(tmp_path):
    (tmp_path / "t.csv").write_text("a,y\n" + "u,p\nv,q\n" * 100 + "u,?\n" * 5)
    (tmp_path / "part.csv").write_text("a,y\n" + "u,p\nv,q\n" * 5 + "u,?\n" * 5)
    with pytest.warns(sqlnb.SqlnbWarning, match="read as no label"):
        model = sqlnb.train(file=tmp_path / "t.csv").forget(file=tmp_path / "part.csv")
    assert model.class_counts == {"p": 95, "q": 95}
    with pytest.warns(sqlnb.SqlnbWarning, match="read as a class, which the model lacks"):
        assert model.update(file=tmp_path / "part.csv").class_counts == {"?": 5, "p": 100, "q": 100}
