"""The command line, as a user runs it."""

import contextlib
import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec

import duckdb
import pandas as pd
import pytest
import typer.main
from oracle import close

import sqlnb
from sqlnb.cli import app
from sqlnb.cli.app import COMMANDS
from sqlnb.cli.estimate import quick_estimate
from sqlnb.cli.help import USUAL
from sqlnb.cli.terminal import print_table


@pytest.fixture
def run(cli, tmp_path):
    """`cli`, with fruit.csv beside it."""
    (tmp_path / "fruit.csv").write_text("id,colour,label\n1,red,A\n2,red,A\n3,blue,A\n4,blue,B\n")
    return cli


def on_terminal(*arguments):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "sqlnb", *arguments],
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(theirs)
    screen = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 4096):
            screen += chunk
    os.close(ours)
    assert process.wait() == 0, screen
    return screen.decode()


def test_the_demo_runs_twice_and_its_suggestions_work(run, monkeypatch):
    monkeypatch.setenv("SQLNB_DB", "other.duckdb")
    first = run("demo").stdout
    assert first == run("demo").stdout
    for answer in ("0.066667 = 1/15", "0.022222 = 1/45", "0.061002 = 28/459", "0.032680 = 5/153"):
        assert answer in first
    assert first.count("The prediction is class 0") == 2
    assert not os.path.exists("other.duckdb")
    for line in first.split("Try next:\n")[1].splitlines()[:-1]:
        assert run(*line.split()[1:]).stdout


def test_the_demo_leaves_a_users_table_alone(run):
    with duckdb.connect("mine.duckdb") as db:
        db.execute("CREATE TABLE textbook AS SELECT 1 AS mine")
    assert "another table" in run("demo", "--db", "mine.duckdb", status=1).stderr


def test_from_a_file_to_predictions(run):
    summary = run("train", "--file", "fruit.csv").stdout
    assert all(
        words in summary
        for words in ("fruit_nb", "categorical", "left out: it looks like an identifier", "--auto")
    )
    lines = run("predict", "--file", "fruit.csv").stdout.splitlines()
    assert [line.rsplit(",", 1)[0] for line in lines[:2]] == ["id,colour,label,prediction", "1,red,A,A"]
    [row] = json.loads(run("predict", "Colour=red", "--proba", "--format", "json").stdout)
    assert row == close(
        {"colour": "red", "prediction": "A", "probability": 18 / 23, "p_A": 18 / 23, "p_B": 5 / 23}
    )
    assert run("predict", "--file", "fruit.csv", "--into", "scored").stdout == ""
    assert "JOIN" in run("predict", "--table", "scored", "--keep", "id", "--sql").stdout
    run("predict", "--table", "scored", "--keep", "id,colour", "--output", "out.parquet")
    assert duckdb.sql("SELECT count(*) FROM 'out.parquet'").fetchall() == [(4,)]
    assert "red" in run("show").stdout
    assert run("models").stdout.splitlines()[1].startswith("fruit_nb,label,2,1,4,")


def test_people_see_their_own_columns_unless_they_ask_for_the_terms(run, tmp_path):
    rows = (f"{i % 2},2024-01-{i % 3 + 1:02},{i % 2 == (i % 3 > 0)}" for i in range(120))
    (tmp_path / "sums.csv").write_text("\n".join(["a,day,label", *rows]))
    trained = run("train", "sums.csv", "--auto").stdout
    assert trained.splitlines()[0].endswith("2 columns.") and re.search(r"^day +dates +a$", trained, re.M)
    model = sqlnb.load("sqlnb.duckdb")
    combined = next(name for name in model.features if " | " in name or " & " in name)
    assert combined not in trained + run("show").stdout + model._repr_html_()
    assert combined in run("show", "--terms").stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_that_runs_and_each_option_once(cli, tmp_path, name):
    text, params = cli(name, "--help").stdout, typer.main.get_command(app).get_command(None, name).params
    options = [param.opts[0] for param in params if param.param_type_name == "option"]
    listed = re.findall(r"^  (?:-h, )?(--[\w-]+)", text, re.M)
    assert sorted(listed) == sorted([*options, "--help"])
    assert {*USUAL[name].options.split()} <= {param.name for param in params}
    assert max(section.count("\n  --") for section in text.split("\n\n")) <= 10
    rows = pd.DataFrame({"plan": ["basic", "plus"] * 30, "tenure": [i % 7 for i in range(60)]})
    rows["churned"] = [None if i % 5 == 0 else "yes" if i % 7 < 4 else "no" for i in range(60)]
    rows.to_csv(tmp_path / "customers.csv", index=False)
    rows.to_excel(tmp_path / "customers.xlsx", index=False)
    for i, model in enumerate({"train": [], "merge": ["north", "south"]}.get(name, ["customers_nb"])):
        sqlnb.train("sqlnb.duckdb", data=rows[i:], target="churned", model=model)
    if name == "import":
        cli("export", "--output", "churn.json")
    if name == "forget":
        cli("update", *USUAL["update"].example.split())
    cli(*re.search(r"^Example:\n  sqlnb (.*)", text, re.M)[1].split())


def test_a_models_life(run):
    run("train", "fruit.csv")
    assert "8 rows" in run("update", "--file", "fruit.csv", "--alpha", "2", "--again").stdout
    assert "9 rows, 3 classes" in run("update", "label=plum").stdout
    assert "8 rows" in run("forget", "label=plum").stdout
    assert "4 rows" in run("forget", "--file", "fruit.csv").stdout
    run("export", "--output", "m.json")
    run("import", "m.json", "--db", "other.sqlite")
    homes = "--from", "sqlnb.duckdb", "--from", "other.sqlite"
    merged = run("merge", "fruit_nb", "fruit_nb", *homes, "--model", "both", "--again")
    assert "8 rows" in merged.stdout
    run("drop", "fruit_nb")
    assert "alpha 2" in run("show").stdout


def test_exit_statuses(run):
    assert "no database" in run("models", status=1).stderr
    run("train", status=2)
    run("train", "--file", "fruit.csv")
    run("predict", "colour=dark", "red", status=2)
    run("evaluate", "fruit.csv", "--table", "t", status=2)
    run("drop", "fruit_nb", "--model", "other", status=2)
    run("predict", "colour=red", "--table", "t", status=2)
    run("predict", "--table", "t", "--into", "a", "--view", "b", status=2)
    refusal = run("predict", "color=red", status=1)
    assert (refusal.stdout, "Did you mean 'colour'" in refusal.stderr) == ("", True)
    for protected in ("fruit.csv", "sqlnb.duckdb"):
        run("predict", "--file", "fruit.csv", "--output", protected, "--replace", "--format", "csv", status=1)
    assert "does not know 'teal' in 'colour'" in run("predict", "colour=teal").stderr


def test_a_file_needs_no_option(run):
    run("train", "fruit.csv")
    for command in ("predict", "explain", "evaluate", "drift", "refresh"):
        assert run(command, "fruit.csv").stdout == run(command, "--file", "fruit.csv").stdout != ""


def test_ctrl_c_skips_the_estimate_and_keeps_the_model(run, monkeypatch, capsys):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("sqlnb.jobs.evaluate.samples.estimate", interrupted)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert not app(["train", "fruit.csv"], standalone_mode=False)
    assert "To measure its accuracy, run" in capsys.readouterr().out
    assert "fruit_nb" in run("models").stdout


@pytest.mark.slow(but="duckdb")
def test_an_estimate_that_takes_too_long_is_stopped(box, monkeypatch):
    def endless(handle, _):
        with handle.databases.tables.session() as db:
            db.fetch("SELECT MAX(a.x + b.x + c.x + d.x + e.x) FROM t AS a, t AS b, t AS c, t AS d, t AS e")

    box.create("t", {"x": "INTEGER", "label": "INTEGER"}, [(i, i % 2) for i in range(500)])
    monkeypatch.setattr("sqlnb.jobs.evaluate.samples.estimate", endless)
    monkeypatch.setattr("sqlnb.cli.estimate.SECONDS", 0.2)
    model = sqlnb.train(box.db, table="t", gaussian="x")
    assert quick_estimate(model, {"table": "t"}, 0, learned=False) is None
    assert len(model.predict(table="t").fetch()[1]) == 500


def test_a_terminal_gets_tables_bars_and_no_escape_codes_from_data(run):
    run("train", "--file", "fruit.csv")
    screen = on_terminal("predict", "--query", "SELECT 'red' AS colour, chr(27) || '[2J[red]' AS note")
    assert all(words in screen for words in ("───", "0.782609", r"\x1b[2J[red]"))
    drawn = on_terminal("explain", "colour=blue")
    assert all(words in drawn for words in ("for A", "(prior)", "against A", "colour = blue", "█"))


def test_a_terminal_gets_a_progress_bar(run):
    run("train", "--file", "fruit.csv")
    assert "Working" in on_terminal("predict", "--query", "SELECT 'red' AS colour, sleep_ms(1000) AS slow")


def imported(*arguments):
    program = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import sqlnb.__main__"
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


def test_help_imports_no_engine():
    modules = imported("--help")
    assert "typer" in modules
    assert not modules & {"duckdb", "sqlalchemy", "jinja2", "numpy", "pyspark"}


def test_train_and_predict_import_only_what_they_need(run):
    with duckdb.connect("sqlnb.duckdb") as db:
        db.execute(
            "CREATE TABLE t AS SELECT 'v' || i % 3 AS c, i / 7 AS x, i % 2 AS label FROM range(1000) AS r(i)"
        )
    others = {"rich", "regex", "numpy", "pandas", "pyarrow", "sqlalchemy"}
    others |= {
        f"sqlnb.{name}"
        for name in ("choose.auto", "jobs.evaluate", "jobs.export", "jobs.update", "cli.manage")
    }
    assert all(map(find_spec, {*others, "sqlnb.inputs.files"}))
    # The oldest Typer imports Rich by itself.
    own = [sys.executable, "-c", "import sys, typer; print(*sys.modules)"]
    others -= set(subprocess.run(own, capture_output=True, text=True, check=True).stdout.split())
    assert not imported("train", "--table", "t") & {*others, "sqlnb.inputs.files"}
    assert not imported("predict", "--table", "t") & others


def test_a_mistyped_command_gets_a_suggestion(run):
    assert "'train'" in run("trian", status=2).stderr


def test_tables_align_wide_characters_and_wrap_long_cells(capsys):
    print_table(["word", "n"], [("好吃", 1.5), ("a" * 100 + " b", None), ("", 10)])
    assert capsys.readouterr().out.splitlines() == [
        "word" + " " * 101 + "n",
        "─" * 106,
        "好吃" + " " * 99 + "1.5",
        "a" * 100,
        "b",
        " " * 104 + "10",
    ]


def test_a_model_of_bins_alone_is_cross_validated(run):
    rows = ("--query", "SELECT i / 7 AS x, i < 30 AS label FROM range(60) AS t(i)")
    run("train", "--file", "fruit.csv")
    run("train", *rows, "--binned", "x", "--model", "bins")
    found = run("evaluate", *rows, "--model", "bins", "--folds", "3", "--format", "json")
    assert json.loads(found.stdout)["accuracy"] > 0.9
