"""Files as people save them, read on a plain DuckDB connection."""

import csv
import datetime
import gzip
import io
import random
import sys
import tempfile
from itertools import zip_longest

import duckdb
import openpyxl
import pytest
from tier import DUCKDB_CONFIG

from sqlnb.core.errors import SqlnbError, SqlnbWarning
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.inputs.files import FileOptions, open_file

pytestmark = pytest.mark.filterwarnings("error::sqlnb.SqlnbWarning")

CLEAN = 'city,income,code,label\nZürich,1234.5,007,yes\n"Paris, TX",-15.25,010,no\nRome,,007,yes\n'
VALUES = {
    "city": ["Zürich", "Paris, TX", "Rome"],
    "income": [1234.5, -15.25, None],
    "code": ["007", "010", "007"],
    "label": ["yes", "no", "yes"],
}
SEMICOLONS = "city;income;code;label\nZürich;{};007;yes\nParis, TX;-15,25;010;no\nRome;;007;yes\n"


@pytest.fixture(scope="module")
def con():
    with duckdb.connect(config=DUCKDB_CONFIG) as con:
        yield con


def values(con, file, wanted=None, expected=("label",), kept=False, **options):
    with open_file(con, file, FileOptions(**options), expected) as table:
        if kept:
            cells = {name: DUCKDB.name("src", name) for name in table.columns.types}
        else:
            read = table.columns.read(
                wanted or {name: "label" if name == "label" else None for name in table.columns.types}, {}
            )
            cells = {name: expression for name, (expression, _) in read.items()}
        relation, position = table.columns.cells.relation, table.columns.cells.position
        query = f"SELECT {', '.join(cells.values())} FROM {relation} AS src ORDER BY {position}"
        rows = con.execute(query).fetchall()
        return {name: [row[index] for row in rows] for index, name in enumerate(cells)}


@pytest.fixture
def read(con, tmp_path):
    def read(content, name="data.csv", **keywords):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return values(con, tmp_path / name, **keywords)

    return read


@pytest.fixture
def column(read):
    def column(cells, family=None, delimiter=","):
        text = f"x{delimiter}label\n" + "".join(f'"{cell}"{delimiter}a\n' for cell in cells)
        return read(text, wanted={"x": family})["x"]

    return column


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "blank first line that ends differently": "\r\n" + CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "no final newline": CLEAN.rstrip(),
    "empty rows": CLEAN.replace("yes\n", "yes\n\n,,,\n  \n"),
    "unnamed empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "delimiter after the data only": CLEAN.replace("yes\n", "yes,\n"),
    "spaces": CLEAN.replace(",0", " ,\xa00").replace("income", " income ").replace("Rome", "\tRome "),
    "spaces before a quote": CLEAN.replace(",010", ',   "010"'),
    "tabs": SEMICOLONS.format("1234.5").replace(";", "\t").replace("15,25", "15.25"),
    "bars": SEMICOLONS.format("1234.5").replace(";", "|").replace("15,25", "15.25"),
    "decimal commas": SEMICOLONS.format("1234,5"),
    "thousands points": SEMICOLONS.format("1.234,5"),
    "thousands spaces": SEMICOLONS.format("1\u202f234,5"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "exponent and minus sign": CLEAN.replace("1234.5", "1.2345E+03").replace("-", "−"),
    "decomposed accent": CLEAN.replace("ü", "u\u0308"),
    "hint for Excel": "sep=;\n" + SEMICOLONS.format("1234,5"),
    "gzip": gzip.compress(CLEAN.encode()),
    "json lines": '{"city": "Zürich", "income": 1234.5, "code": "007", "label": "yes"}\n\n'
    '{"label": "no", "city": " Paris, TX", "income": "-15.25", "code": "010"}\n'
    '{"city": "Rome", "code": "007", "label": "yes"}',
    "xlsx": workbook(
        notes=[["Made in March"]],
        data=[[], [None, *VALUES], *([None, *row] for row in zip(*VALUES.values(), strict=True))],
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_clean_values(read, form):
    assert read(SAVED[form], name="data") == VALUES


@pytest.mark.parametrize(
    "title",
    [
        "Sales, March\n\n",
        "Report,,,\n,,,\n",
        "# a\n# b\n",
        "Who,How much,Which,\n",
        '"Two\nlines"\n',
        "label\n",
    ],
)
def test_text_above_the_header_is_skipped_with_a_warning(read, title):
    with pytest.warns(SqlnbWarning, match="header of .* is on line"):
        assert read(title + CLEAN) == VALUES


def test_a_value_that_is_an_expected_name_does_not_move_the_header(read):
    assert read("a,party\nn,p\ny,q\ny,p\n", expected=["y"])["a"] == ["n", "y", "y"]


def test_awkward_cells_come_through_every_dialect(read):
    for seed in range(40):
        rng = random.Random(seed)
        delimiter = rng.choice(",;\t|")
        pieces = ["a", "é", '"', "\n", "\r\n", "\r", delimiter, "#", "\\", "'", "x y"]
        rows = [["".join(rng.choices(pieces, k=3)) for _ in range(2)] + ["z"] for _ in range(5)]
        lines = []
        for row in [["p", "q", "label"], *rows]:
            csv.writer(line := io.StringIO(), delimiter=delimiter).writerow(row)
            lines.append(line.getvalue()[:-2] + rng.choice(["\n", "\r\n"] if seed % 2 else ["\n"]))
        got = read("".join(lines), kept=True)
        assert [list(row) for row in zip(*got.values(), strict=True)] == rows, seed


@pytest.mark.parametrize("last", ['end"', "end"])
def test_quotes_in_a_plain_tab_file_never_join_rows(read, last):
    got = read(f'ham\t"Hi\nspam\twin\nham\t{last}\n', no_header=True)
    assert got == {"column1": ["ham", "spam", "ham"], "column2": ['"Hi', "win", last]}


def test_a_file_of_one_column_keeps_its_commas(read):
    assert read("text\nhi, you\nso, so\nwell\n", expected=["text"]) == {"text": ["hi, you", "so, so", "well"]}


def test_a_very_long_cell(read):
    assert read(f'x,label\n"{"a " * 1_500_000}b",y\n')["x"] == ["a " * 1_500_000 + "b"]


def test_an_unnamed_column_with_values_is_kept(read):
    assert read("a,label,,\nx,y,,\nx,n,spilt,\n") == {
        "a": ["x", "x"],
        "label": ["y", "n"],
        "column3": [None, "spilt"],
    }


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN + "Oslo,1,2,no,more\n", {}, "Line 5 .* 5 cells where 4"),
        (CLEAN + "\nOslo,1\n", {}, "Line 6 .* 2 cells where 4"),
        (CLEAN + '"Oslo,1,2,no\nBern,1,2,no\n', {}, "Line 5 .* quote that does not close"),
        (CLEAN + CLEAN, {}, "header comes again on line 5"),
        (CLEAN.replace("code", "Income"), {}, "several columns called 'income', and they hold numbers"),
        ("1,a,x\n2,b,x\n", {}, "--no-header"),
        ("a;b,c\nd;e,f\n", {"no_header": True}, "--delimiter"),
        (CLEAN, {"delimiter": "::"}, "one character"),
        (CLEAN.encode("cp1252"), {}, "not UTF-8.*--encoding"),
        (("a,label\n" + "x,y\n" * 9000 + "é,y\n").encode("cp1252"), {}, "not UTF-8.*--encoding"),
        (CLEAN.encode("utf-16"), {}, "--encoding.*utf-16"),
        (CLEAN, {"encoding": "klingon"}, "not an encoding"),
        (CLEAN, {"sheet": "a"}, "not a workbook"),
        (gzip.compress(("a,label\n" + "x,y\n" * 9000).encode())[:-10], {}, "cut short"),
        ("", {}, "nothing in"),
        ("\n , \n", {}, "nothing in"),
        ('{"a": 1}\n\n{"a": 2\n', {}, "Line 3 .* JSON object"),
        (b"PAR1 and no more", {}, "cannot be read as Parquet"),
        (b"PK\x03\x04 and no more", {}, "cannot be read as an xlsx"),
        (b"SQLite format 3\0", {}, "--db"),
        (workbook(a=[["label"], ["x"]], b=[["label"], ["y"]]), {}, "'a', 'b'.*--sheet"),
        (workbook(march=[["label"]]), {"sheet": "marhc"}, "Did you mean 'march'"),
        (workbook(a=[["x", "label"], [1, "y"], [], ["oops", "y"], [2, "y"]]), {}, "row 4 of sheet 'a'"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(read, content, options, message):
    with pytest.raises(SqlnbError, match=message):
        read(content, name="data", **options)


def test_options(read):
    assert read(CLEAN.encode("cp1252"), encoding="cp1252") == VALUES
    assert read(CLEAN.encode("utf-16"), encoding="utf-16") == VALUES
    assert read("a;b,c\n", no_header=True, delimiter=";") == {"column1": ["a"], "column2": ["b,c"]}
    assert read(workbook(a=[["label"], ["x"]], b=[["label"], ["y"]]), sheet="B") == {"label": ["y"]}


#: A column's cells, how it is wanted, and its values.
CELLS = [
    (["1", "NA", "n/a", "NULL", "NaN", "?", " ", "2"], None, [1, *[None] * 6, 2]),
    (["NA", "US", "?", ""], None, ["NA", "US", "?", None]),
    (["007", "7", "8"], None, ["007", "7", "8"]),
    (["9007199254740993", "1"], None, [9007199254740993, 1]),
    (["1" * 25, "1" * 24 + "2"], None, ["1" * 25, "1" * 24 + "2"]),
    (["T", "F", "true"], None, ["T", "F", "true"]),
    (["1,234", "12,345,678"], None, [1234.0, 12345678.0]),
    (["1,234", "0,5"], None, [1.234, 0.5]),
    (
        ["$30.00", "($30.00)", "- $220.00", "$-1.5", "$(2.00)", "$1,200", "7", "NA"],
        None,
        [30.0, -30.0, -220.0, -1.5, -2.0, 1200.0, 7.0, None],
    ),
    (["-4.2 €", "1 000.5€", "−3\xa0€"], None, [-4.2, 1000.5, -3.0]),
    (["1.234,50 €", "3,2 €"], None, [1234.5, 3.2]),
    (["12%", "5 %", "0", "-3%"], None, [12, 5, 0, -3]),
    (["3.5 kg", "4kg", ".5 kg"], None, [3.5, 4.0, 0.5]),
    (["－４３．０４", "1.5"], None, [-43.04, 1.5]),
    (["１", *"1122"], None, [1, 1, 1, 2, 2]),
    (["EUR 3.50", "4.00 EUR"], None, [3.5, 4.0]),
    (["(30.00)", "12.50", "7.25-", "1e-2"], None, [-30.0, 12.5, -7.25, 0.01]),
    (["36 months", "60 months"] * 2, None, ["36 months", "60 months"] * 2),
    (["36 months", "60 months"] * 2, "number", [36, 60] * 2),
    (["12A", "14C", "SKU 12", "(555) 123"], None, ["12A", "14C", "SKU 12", "(555) 123"]),
    (["5 stars", "awful", "fine"], None, ["5 stars", "awful", "fine"]),
    (["$3", "$4"], "category", ["$3", "$4"]),
    (["0", "1", "NA"], "label", [0, 1, None]),
    (["1", "1.0", "0"], "label", [1, 1, 0]),
    (["0.5", "1.0"], "label", [0.5, 1.0]),
    (["1.1", "1.10"], "label", ["1.1", "1.10"]),
    (["+1", "-1"], "label", ["+1", "-1"]),
    (["0", "1", "1", "maybe"], "label", ["0", "1", "1", "maybe"]),
    (["007", "7"], "category", ["007", "7"]),
    (["7", "1.50"], "text", ["7", "1.50"]),
    (["007", "1,5", "?"], "number", [7.0, 1.5, None]),
    (["yes", "F", "TRUE", "0", "NA"], "boolean", [True, False, True, False, None]),
    (["[a, b]", "c d", ""], "list", [["a", "b"], ["c", "d"], None]),
]


@pytest.fixture(scope="module")
def cells_read(con, tmp_path_factory):
    """All of CELLS, side by side in one file. The shorter columns end in blanks."""
    path, wanted = tmp_path_factory.mktemp("cells") / "data.csv", {f"x{i}": c[1] for i, c in enumerate(CELLS)}
    with path.open("w", encoding="utf-8", newline="") as stream:
        rows = zip_longest(*(cells for cells, _, _ in CELLS), fillvalue="")
        csv.writer(stream, quoting=csv.QUOTE_ALL).writerows([wanted, *rows])
    return list(values(con, path, wanted, expected=wanted).values())


@pytest.mark.parametrize("i", range(len(CELLS)), ids=lambda i: f"{CELLS[i][0][0]} as {CELLS[i][1]}")
def test_cells(cells_read, i):
    found, expected = cells_read[i], CELLS[i][2]
    assert repr(found) == repr(expected + [None] * (len(found) - len(expected)))


@pytest.mark.parametrize(
    ("cells", "family", "message"),
    [
        (["1", "2", "two\nlines", "3"], None, "line 4 .* 'two"),
        (["1", "1_000", "3"], None, "line 3 .* '1_000'"),
        ([*range(30), *["unknown"] * 40], None, "line 32 .* 'unknown'.*--categorical"),
        (["$1.50", "$2.50", "free", "$4.00"], None, "line 4 .* 'free'"),
        (["1.5", "2.5", "3.5 kg", "4"], None, "line 4 .* '3.5 kg'"),
        (["$1.50", "$2.50", "€3.00"], "number", r"mixes units: line 2 .* '\$1.50', but line 4 .* '€3.00'"),
        (["12%", "13%", "0.5"], "number", "mixes units"),
        (["many"], "number", "line 2 .* 'many'"),
        (["1.5", "2.5", "3,5"], None, "mixes decimal points and commas: line 4"),
        (["true", "perhaps"], "boolean", "line 3 .* 'perhaps'"),
    ],
)
def test_a_stray_cell_is_named_with_its_line(column, cells, family, message):
    with pytest.raises(SqlnbError, match=message):
        column(cells, family)


def test_a_long_file_is_checked_to_its_last_cell(read):
    rows = "".join(f"{index}.25,{index},word,a\n" for index in range(50_000))
    got = read("x,n,w,label\n" + rows)
    assert (got["x"][-1], got["n"][-1], got["w"][-1]) == (49_999.25, 49_999, "word")
    with pytest.raises(SqlnbError, match=r"line 50003 .* 'oops'"):
        read(f"x,n,w,label\n{rows}\noops,1,word,a\n")


def test_categories_that_are_mostly_numbers_are_text_with_a_warning(column):
    with pytest.warns(SqlnbWarning, match="mixes numbers and text"):
        assert column(["2", "4", "more"] * 3) == ["2", "4", "more"] * 3


def test_amounts_in_several_units_are_text_with_a_warning(column):
    with pytest.warns(SqlnbWarning, match="mixes units: line 2 .* '3.5 kg', but line 4 .* '700 g'"):
        assert column(["3.5 kg", "2 kg", "700 g"]) == ["3.5 kg", "2 kg", "700 g"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN + "Total,1219.25,,\n",
        CLEAN + "Grand total:,1219,3,all\n",
        CLEAN + ",1219.25,-,TOTAL (3 rows)\n",
        CLEAN + "Total,3,,\n",
        SEMICOLONS.format("1.234,50") + "Summe;1.219,25 €;3;alle\n",
        workbook(a=[list(VALUES), *zip(*VALUES.values(), strict=True), ["Sum", 1219.25]]),
    ],
    ids=range(6),
)
def test_a_row_of_totals_is_left_out_with_a_note(read, content):
    with pytest.warns(SqlnbWarning, match="row of totals on (line|row) 5 .* is left out"):
        assert read(content) == VALUES


def test_a_merchant_called_total_is_data(read):
    assert read(CLEAN + "Total,55.10,007,no\n")["city"][-1] == "Total"
    with pytest.warns(SqlnbWarning, match="line 4 .* do not add up"):
        assert read("shop,x,label\na,1,0\nb,2,1\nTotal,9,1\n")["x"] == [1, 2, 9]


def test_a_class_takes_its_commonest_spelling_but_short_codes_stay_apart(column):
    with pytest.warns(SqlnbWarning, match="Counted 'KEEP', 'ｋｅｅｐ', 'keep.' as 'keep'"):
        got = column(["KEEP", "keep", " keep", "ｋｅｅｐ", "keep.", "Co", "CO", "m", "M", ""], "label")
    assert got == [*["keep"] * 5, "Co", "CO", "m", "M", None]


def test_a_class_of_one_row_among_large_ones_is_named_with_its_line(column):
    with pytest.warns(
        SqlnbWarning, match="only one row: line 2 of .* has 'string'; line 3 of .* has 'class'"
    ):
        column(["string", "class", *["spam", "ham"] * 10], "label")
    assert len(column(["rare", *["spam", "ham"] * 3], "label")) == 7


def test_serial_dates_are_read_as_numbers_unless_dates_are_wanted(column):
    assert column(["45306", "45325"]) == [45306, 45325]


def test_a_whole_number_too_large_for_json_readers_keeps_its_digits(read):
    assert read('{"a": 18446744073709551615}\n{"a": 1}', "d.jsonl") == {"a": ["18446744073709551615", "1"]}


def test_a_mark_that_could_be_either_follows_the_file(read, column):
    assert read("a;b;label\n1.234;0,5;x\n")["a"] == [1234]
    assert read("a;b;label\n1.234;0.5;x\n")["a"] == [1.234]
    with pytest.warns(SqlnbWarning, match="start the decimals\\.$"):
        assert column(["1,234"], delimiter=";") == [1.234]
    with pytest.warns(SqlnbWarning, match="separate them"):
        assert column(["1,234"]) == [1234]
    with pytest.raises(SqlnbError, match="decimals or separate the thousands"):
        column(["1,234"], delimiter="\t")


@pytest.mark.parametrize(
    "date",
    [
        "2024-01-31",
        "31/01/2024",
        "1/31/24",
        "31.01.2024",
        "31 Jan 2024",
        "January 31, 2024",
        "2024-01-31T10:00:00Z",
    ],
)
def test_dates_in_any_spelling_are_dates(con, tmp_path, date):
    (tmp_path / "d.csv").write_text(f'day,label\n"{date}",a\n')
    with open_file(con, tmp_path / "d.csv", FileOptions()) as table:
        assert table.columns.read({"day": None}, {})["day"][1] == "DATE"


def test_kept_values_are_untouched(read):
    assert read("a,b,label\n 1.50 ,31/01/2024,T\n", kept=True) == {
        "a": [" 1.50 "],
        "b": ["31/01/2024"],
        "label": ["T"],
    }
    assert read('[{"a": 1, "b": "2024-01-31", "c": ["x"]}]', "d.json", kept=True) == {
        "a": [1],
        "b": ["2024-01-31"],
        "c": [["x"]],
    }
    row = [3, datetime.date(2024, 1, 31), "007"]
    assert read(workbook(a=[["a", "b", "label"], row]), kept=True) == {
        "a": [3],
        "b": [row[1]],
        "label": ["007"],
    }


def test_a_pattern_reads_files_in_order_and_matches_columns_by_name(con, tmp_path):
    (tmp_path / "p-1.csv").write_text("x,label\n1,a\n2,b\n")
    (tmp_path / "p-2.csv").write_text("LABEL;X\nc;3\n")
    assert values(con, tmp_path / "p-*.csv") == {"x": [1, 2, 3], "label": ["a", "b", "c"]}
    (tmp_path / "p-3.csv").write_text("x,label\noops,d\n")
    with pytest.raises(SqlnbError, match=r"line 2 of .*p-3\.csv"):
        values(con, tmp_path / "p-*.csv")
    (tmp_path / "p-3.csv").write_text("z,label\n4,d\n")
    with pytest.raises(SqlnbError, match="different columns"):
        values(con, tmp_path / "p-*.csv")


def test_a_path_that_looks_like_a_pattern_is_that_file(con, tmp_path):
    (tmp_path / "k=v").mkdir()
    (tmp_path / "k=v" / "a1.csv").write_text("label\nwrong\n")
    (tmp_path / "k=v" / "a[1].csv").write_text("label\nright\n")
    assert values(con, tmp_path / "k=v" / "a[1].csv") == {"label": ["right"]}


def test_parquet_is_read_exactly_and_in_order(con, tmp_path):
    for index, label in enumerate("ab"):
        (tmp_path / f"label={label}").mkdir()
        rows = f"SELECT ' 7' AS s, 9 - range - 2 * {index} AS file_row_number FROM range(2)"
        con.execute(f"COPY ({rows}) TO '{tmp_path}/label={label}/0.parquet'")
    assert values(con, tmp_path / "*" / "*.parquet") == {
        "s": [" 7"] * 4,
        "file_row_number": [9, 8, 7, 6],
        "label": ["a", "a", "b", "b"],
    }
    wanted = {"s": "number", "file_row_number": "text"}
    assert values(con, tmp_path / "label=a" / "0.parquet", wanted) == {
        "s": [7, 7],
        "file_row_number": [9, 8],
    }


@pytest.mark.parametrize("form", ["clean", "gzip", "json lines", "xlsx"])
def test_standard_input(con, monkeypatch, form):
    content = SAVED[form].encode() if isinstance(SAVED[form], str) else SAVED[form]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert values(con, "-") == VALUES


def test_the_callers_transaction_survives_and_nothing_is_left(con, read, tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    con.execute("BEGIN")
    assert read(SAVED["mixed line ends"]) == VALUES
    with pytest.raises(SqlnbError):
        read(CLEAN + "too,short\n")
    assert con.execute("SHOW ALL TABLES").fetchall() == []
    con.execute("COMMIT")
    assert list(temporary.iterdir()) == []
