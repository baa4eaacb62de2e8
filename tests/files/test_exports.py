"""Exports as people have them: repeated headers, serial dates, a few phrases, and a query of the file."""

import warnings
from datetime import datetime, timedelta

import openpyxl
import pytest
from oracle import close

import sqlnb
from sqlnb import SqlnbError, SqlnbWarning

pytestmark = pytest.mark.filterwarnings("error::sqlnb.SqlnbWarning")

JIRA = """\
Summary,Sprint,Sprint,Labels,labels,Points,Points,Type
the app crashes on start,Sprint 1,Sprint 2,bug,ios,1,2,bug
please add a dark theme,Sprint 2,,ui,,3,,story
the export crashes every time,,Sprint 1,bug,,5,8,bug
add a way to share,,,ui,ios,,,story
"""


@pytest.fixture
def save(tmp_path):
    def save(name, text):
        path = tmp_path / name
        if path.suffix == ".xlsx":
            book = openpyxl.Workbook()
            for row in [line.split(",") for line in text.splitlines()] if isinstance(text, str) else text:
                book.active.append(row)
            book.save(path)
        else:
            path.write_text(text, encoding="utf-8")
        return path

    return save


def counts(model, feature=None):
    found = [row for row in model.view("counts") if row["n"] and feature in (None, row["feature"])]
    return {(row["feature"], row["value"], row["label"]): row["n"] for row in found}


def answers(model, **rows):
    return [row[2] for row in model.predict(keep=[], proba=True, **rows).fetch()[1]]


@pytest.mark.parametrize("name", ["jira.csv", "jira.xlsx"])
def test_columns_of_one_name_are_one_list(save, name):
    model = sqlnb.train(file=save(name, JIRA), target="Type", exclude="Points")
    assert list(model.features) == ["Summary", "Sprint", "Labels"]
    assert counts(model, "Sprint") == {
        ("Sprint", "Sprint 1", "bug"): 2,
        ("Sprint", "Sprint 2", "bug"): 1,
        ("Sprint", "Sprint 2", "story"): 1,
    }


def test_a_later_export_may_repeat_a_column_more_or_less_often(save):
    model = sqlnb.train(file=save("jira.csv", JIRA), target="Type", features="Sprint")
    expected = model.predict_one({"Sprint": ["Sprint 1"]}).probabilities["bug"]
    files = [
        save("new1.csv", "Sprint,Id\nSprint 1,1\n"),
        save("new2.csv", "Sprint,Id,Sprint,Sprint\n,1,,Sprint 1\n"),
    ]
    assert [answers(model, file=file) for file in files] == [close([expected])] * 2
    assert answers(model, file=files[0].with_name("new*.csv")) == close([expected] * 2)


def test_repeated_prose_is_one_text_however_often_it_repeats(save):
    one, two = "it crashes when I start", "please add this to it"
    model = sqlnb.train(file=save("a.csv", f"Comment,Comment,y\n{one},{one},bug\n,{two},story\n"))
    single = sqlnb.train(file=save("b.csv", f"Comment,y\n{one} {one},bug\n{two},story\n"))
    assert counts(model) == counts(single)
    assert answers(single, file=save("c.csv", "Comment,Comment\nadd,start\n")) == close(
        [model.predict_one({"Comment": "add start"}).probabilities["bug"]]
    )


def test_repeated_numbers_are_refused_only_if_they_are_used(save):
    file = save("jira.csv", JIRA)
    assert list(sqlnb.train(file=file, target="Type", features="Summary").features) == ["Summary"]
    for options in ({}, {"gaussian": "Points"}, {"weight": "Points"}):
        with pytest.raises(SqlnbError, match="several columns called 'Points'"):
            sqlnb.train(file=file, target="Type", **options)


def test_a_repeated_target_needs_multi_label(save):
    options = {"file": save("jira.csv", JIRA), "target": "Labels", "features": "Summary"}
    with pytest.raises(SqlnbError, match="Add --multi-label"):
        sqlnb.train(**options)
    assert sqlnb.train(**options, multi_label=True).classes == ["bug", "ios", "ui"]


def test_fill_gives_a_repeated_target_back_as_one_column(save, tmp_path):
    file = save("jira.xlsx", JIRA + "the app crashes,,,,,,,bug\n")
    with warnings.catch_warnings(action="ignore"):
        sqlnb.fill(
            file=file, target="Labels", features="Summary", multi_label=True, output=tmp_path / "out.xlsx"
        )
    header, *_, last = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert header[:4] == ("Summary", "Sprint", "Labels", "Points") and "bug" in last[2]


PHRASES = [
    "reset password",
    "forgot password",
    "refund please",
    "refund status",
    "late parcel",
    "lost parcel",
    "hello",
]


def test_the_only_feature_is_text_if_each_value_is_another_phrase(save):
    rows = [(i, phrase, phrase[0] == "r") for i, phrase in enumerate(PHRASES)]
    alone = "id,text,y\n" + "".join(f"{i},{text},{y}\n" for i, text, y in rows)
    assert sqlnb.train(file=save("a.csv", alone)).features == {"text": "text"}
    twice = alone + "9,hello,False\n"
    assert sqlnb.train(file=save("b.csv", twice)).features == {"text": "categorical"}


TIMES = [datetime(2024, 1, 15, 6) + timedelta(hours=31 * i, minutes=20) for i in range(30)]


def dated(write, separator=","):
    return "".join(
        f"{a}{separator}{b}\n" for a, b in [("when", "y"), *((write(t), t.day % 2) for t in TIMES)]
    )


def serial(time):
    return (time - datetime(1899, 12, 30)) / timedelta(days=1)


def test_dates_reads_serial_numbers(save):
    model = sqlnb.train(file=(iso := save("iso.csv", dated(str))), dates="when")
    for file in (
        save("point.csv", dated(serial)),
        save("comma.csv", dated(lambda time: str(serial(time)).replace(".", ","), ";")),
        save("some.csv", dated(lambda time: serial(time) if time.day % 3 else time)),
        save("sheet.xlsx", [("when", "y"), *((serial(time), time.day % 2) for time in TIMES)]),
    ):
        assert counts(sqlnb.train(file=file, dates="when")) == counts(model)
        assert answers(model, file=file) == close(answers(model, file=iso))


def test_only_a_feature_is_said_to_look_like_serial_dates(save):
    file = save(
        "t.csv",
        "CustomerID,x,y\n" + "".join(f"{40_000 + i},{45_000 + i * i % 50},{i % 2}\n" for i in range(60)),
    )
    with pytest.warns(SqlnbWarning, match="^The numbers in 'x' could be .* --dates") as caught:
        assert "CustomerID" in sqlnb.train(file=file).left_out
    assert len(caught) == 1


SALES = "amount,code,y\n$5.50,007,a\n$90,1,a\n$100,007,b\n$250,1,b\n$300,2,a\n"


@pytest.mark.parametrize("name", ["sales.csv", "sales.xlsx"])
@pytest.mark.parametrize("query", ["SELECT * FROM file WHERE amount >= 90; -- large", "FROM Sales OFFSET 1"])
def test_a_query_filters_a_file(save, name, query):
    filtered = sqlnb.train(file=save("large.csv", SALES.replace("$5.50,007,a\n", "")))
    model = sqlnb.train(file=save(name, SALES), query=query)
    assert counts(model) == counts(filtered) and model.view("gaussians") == filtered.view("gaussians")
    assert model.predict_one({"amount": "$95"}) == filtered.predict_one({"amount": "$95"})


def test_a_query_reads_numbers_as_the_models_file_wrote_them(save):
    model = sqlnb.train(file=save("t.csv", "x;y\n1.234,5;a\n1.300,5;a\n2,5;b\n900,5;b\n"))
    found = answers(model, file=save("new.csv", "x,z\n1.234,q\n"), query="SELECT x FROM file")
    assert found == close([model.predict_one({"x": 1234}).probabilities["a"]])


@pytest.mark.parametrize(
    "query", ["SELECT x, y FROM file WHERE y IS NOT NULL", "FROM file WHERE y <> '4' AND x < 9"]
)
def test_what_a_query_only_passes_on_keeps_its_spelling(save, query):
    file = save("t.csv", "x,y\n1,3.1\n2,3.10\n1,3.1\n2,3.10\n")
    assert sqlnb.train(file=file, query=query).classes == ["3.1", "3.10"]


@pytest.mark.parametrize("where", ["", "WHERE w > 0", "WHERE weight > 0"])
def test_a_renamed_column_keeps_its_notation_and_a_converted_one_has_none(save, where):
    query = f"SELECT w AS weight, y FROM file {where}"
    model = sqlnb.train(
        file=save("t.csv", "w;y\n1.234,5 kg;a\n1.300,5 kg;a\n2,5 kg;b\n900,5 kg;b\n"), query=query
    )
    expected = close([model.predict_one({"weight": 1234}).probabilities["a"]])
    assert answers(model, file=save("kg.csv", "w,y\n1.234 kg,a\n"), query=query) == expected
    pounds = save("lb.csv", "w,y\n2468 lb,a\n")
    assert answers(model, file=pounds, query="SELECT w / 2 AS weight FROM file") == expected
    with pytest.raises(SqlnbError, match="is in 'lb'"):
        answers(model, file=pounds, query=query)


def test_a_query_can_take_one_of_repeated_columns(save):
    query = "SELECT Sprint[1] AS Sprint, Type AS y FROM file"
    assert sqlnb.train(file=save("jira.csv", JIRA), query=query).features == {"Sprint": "categorical"}


def test_a_query_does_not_order_dates_as_text(save):
    file = save("t.csv", dated(lambda time: time.strftime("%d/%m/%Y")))
    with pytest.raises(SqlnbError, match="wrong order"):
        sqlnb.train(file=file, query="FROM file WHERE \"when\" >= '2024-02-01'", dates="when")
    query = "FROM file WHERE strptime(\"when\", '%d/%m/%Y') >= '2024-02-01'"
    model = sqlnb.train(file=file, query=query, dates="when")
    assert sum(counts(model, "when.day").values()) == sum(time.month == 2 for time in TIMES)


def test_a_query_of_a_file_on_the_command_line(cli, save):
    save("sales.csv", SALES)
    assert "4 rows" in cli("train", "sales.csv", "--query", "FROM file WHERE amount > 6").stdout
    assert "5 rows" in cli("update", "sales.csv", "--query", "FROM file WHERE amount < 6").stdout
    scored = cli(
        "predict", "--file", "sales.csv", "--query", "FROM file WHERE y = 'b' ORDER BY amount DESC"
    ).stdout
    assert [line.split(",")[1] for line in scored.splitlines()] == ["code", "1", "007"]
    assert "FROM file" in cli("predict", "sales.csv", "--query", "FROM nothing", status=1).stderr
    assert "file" in cli("refresh", status=1).stderr
