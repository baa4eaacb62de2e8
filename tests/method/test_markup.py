"""HTML is read as a browser shows it, alike by every route and on every engine."""

import html
import random
from html.parser import HTMLParser

import pytest
from oracle import close
from routes import first_class, from_outside, in_python, in_sql

import sqlnb
from sqlnb import SqlnbError
from sqlnb.core.markup import COMMON_ENTITIES, OTHER_ENTITIES, is_html, without_markup
from sqlnb.core.tokens import tokenise

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
COLUMNS = {"id": "INTEGER", "body": "VARCHAR", "y": "VARCHAR"}

SHOWN = {
    "<P ALIGN=center>One</P><p>two<BR>three<br/>four": "one two three four",
    "V<b>ia</b>g<!-- x <p> -->ra<SPAN class='a'>!</span>": "viagra",
    "<style>p { color: red }</style>a<Script src=x>if (b<c) i-->0</SCRIPT >d": "a d",
    "<style><!-- td {x: y} --></style><!-- <script> -->seen</p>": "seen",
    '<a title="t" HREF="https://me@Shop.example.org:80/p?q=1">buy</a> <a href=/own>it</a>': "shop example org buy it",
    "<a\nhref='//cdn.example'>x</a><img src='http://hidden.example/i.gif'>": "cdn example x",
    '<img alt="a > b" src=x>c</p><a href="http://h/?k=">say "d"</a>': "c h say d",
    '<!DOCTYPE html><?xml a="b"?><o:p>é</o:p><![if !x]>ü<![endif]>': "é ü",
    "caf&eacute; na&#239;ve &#xC9;t&#xE9; a&nbsp;b c&shy;d": "café naïve été a b cd",
    "AT&amp;T &amp;lt; e&bull;f&#8226;g": "at t lt e f g",
    "caf&#xe9; &#x2022;&#169;&#1055;": "café 1055",
    '<p>if x="1 and b> 3 then "ok"</p>': "if x 1 and b 3 then ok",
    "&lt;p&gt;quoted&lt;/p&gt;": "p quoted p",
    "<p>a < b, c > d, <user@example.org>, <http://example.org/x> <3</p>": "a b c d user example org http example org x 3",
    "<p>open <b never closed": "open b never closed",
    "<p>open <!-- never closed": "open",
}
PLAIN = [
    "a < b",
    "<user@example.org>",
    "if x<y and y>z",
    "List<String> <John Smith>",
    "put <!-- before it",
    "R&D; a --> b",
    "<a long way>",
]


def test_what_is_shown():
    assert {text: " ".join(tokenise(without_markup(text))) for text in SHOWN} == SHOWN


@pytest.mark.parametrize("text", PLAIN)
def test_plain_text_loses_nothing(text):
    assert not is_html(text) and without_markup(text) == text


def test_entities_are_decoded_as_the_standard_library_does():
    assert [x for x in COMMON_ENTITIES | OTHER_ENTITIES if without_markup(x) != html.unescape(x)] == []


class Browser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.shown = ""

    def handle_starttag(self, tag, attributes):
        self.shown += " " * (tag not in ("b", "span", "style", "script"))

    def handle_endtag(self, tag):
        self.shown += " " * (tag not in ("b", "span"))

    def handle_data(self, data):
        self.shown += "" if self.cdata_elem else data


def page(rng, depth=3):
    tag = rng.choice(["p", "TD", "div", "b", "span", "style", "script"])
    attributes = rng.choice(["", ' class="a b"', " nowrap", "\n id=x", " title='1 > 0'"])
    leaves = ["win ", "prize", " lunch", "&eacute;", "&amp;", "&#8217;", "<br>", "<!-- <i>no -->", "ж"]
    parts = [page(rng, depth - 1) if depth and rng.random() < 0.4 else rng.choice(leaves) for _ in range(4)]
    return f"<{tag}{attributes}>{'a<b' if tag in ('style', 'script') else ''.join(parts)}</{tag}>"


def test_sound_pages_give_the_words_that_a_parser_finds():
    for text in (page(random.Random(seed)) for seed in range(300)):
        (browser := Browser()).feed(text)
        assert tokenise(without_markup(text)) == tokenise(browser.shown), text


def soup(n):
    pieces = "<|>|</p>|<b|<B>|<!--|-->|<style>|</Style|<a href=|\"|'|//|http:|@|=| |\n|t=|&|;|#|38|amp|&lt;|é|K|ſ|x|\\|$1"
    rng = random.Random(0)
    return ["w " + "".join(rng.choices(pieces.split("|"), k=25)) + " w" for _ in range(n)]


def counts(box, model):
    return sorted(box.sql(f"SELECT label, value, n FROM {model}_counts WHERE feature = 'body' AND n > 0"))


@pytest.mark.everywhere
def test_each_engine_drops_what_python_does(box):
    texts = [*SHOWN, *PLAIN, " x".join(OTHER_ENTITIES), *soup(150)]
    for name, read in (("marked", str), ("clean", without_markup)):
        box.create(name, COLUMNS, [(i, read(text), str(i % 40)) for i, text in enumerate(texts)])
        sqlnb.train(box.db, table=name, text="body", exclude="id", keep_markup=name == "clean")
    assert counts(box, "marked_nb") == counts(box, "clean_nb") != []


def mails(n, seed):
    """Nearly all the spam is HTML, and no other mail is."""
    rng = random.Random(seed)
    words = {"ham": "lunch café meeting notes today", "spam": "prize winner offer free today"}
    for i in range(n):
        y = "spam" if i % 2 else "ham"
        text = " ".join(
            rng.choices(words[y].split(), k=5) + rng.choices(" ".join(words.values()).split(), k=2)
        )
        yield i, in_table(text) if y == "spam" and i % 10 > 1 else text, y


def in_table(text):
    cell = '<tr><td width="1" align="left"><font face="arial">{}</font></td></tr>'
    return f"<table>{''.join(map(cell.format, text.replace('é', '&eacute;').split()))}</table>"


@pytest.mark.everywhere
@pytest.mark.slow(but="duckdb")
@pytest.mark.parametrize(
    "options",
    [
        {},
        pytest.param(
            {"auto": True}, marks=pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb", "mysql")
        ),
    ],
    ids=["plain", "auto"],
)
def test_good_mail_in_html_gets_the_answer_of_its_words_by_every_route(box, tmp_path, options):
    box.create("t", COLUMNS, list(mails(200, 0)))
    model = sqlnb.train(box.db, table="t", exclude="id", **options)
    plain = [text for _, text, y in mails(8, 1) if y == "ham"]
    expected = [model.predict_one({"body": text}).probabilities["ham"] for text in plain]
    rows = [{"body": in_table(text)} for text in plain]
    box.create("ask", {"id": "INTEGER", "body": "VARCHAR"}, [(i, row["body"]) for i, row in enumerate(rows)])

    found = from_outside(model, rows, tmp_path)
    if box.engine in ("sqlite", "spark"):
        found["table"] = first_class(model.predict(table="ask", keep=["id"], proba=True).fetch()[1])
    else:
        found |= in_sql(box, model) | in_python(box, model, rows)
    assert min(expected) > 0.5
    assert found == dict.fromkeys(found, close(expected))
    if box.engine != "spark":
        said = (
            model.explain(table="ask", keep=[]).fetch()[1],
            model.predict(table="ask", keep=[], reasons=3).fetch()[1],
        )
        assert all("lunch" in str(each) and "'arial'" not in str(each) for each in said)


@pytest.mark.engines("duckdb", "postgresql", "mariadb", "mysql")
@pytest.mark.slow(but="duckdb")
def test_a_live_model_and_a_script_count_without_markup(box):
    box.create("t", COLUMNS, list(mails(20, 0)))
    sqlnb.train(box.db, table="t", exclude="id", model="live", live=True)
    model = sqlnb.train(box.db, table="t", exclude="id")
    box.insert("t", [(99, "<p>caf&eacute; <b>ne</b>w</p>", "ham")])
    if box.engine == "duckdb":
        box.sql(model.refresh(sql=True))
    else:
        box.sql("CALL t_nb_refresh()")
    assert counts(box, "live") == counts(box, "t_nb")
    assert ("ham", "new", 1) in counts(box, "live")


@pytest.mark.slow(but="duckdb")
@pytest.mark.parametrize(
    "options", [{}, {"multi_label": True}, {"text_model": "bernoulli", "ngrams": 2}], ids=str
)
def test_a_query_is_counted_and_judged_without_markup(box, options):
    query = "SELECT body, y FROM {} WHERE id >= 0"
    for name, read in (("marked", str), ("clean", without_markup)):
        box.create(name, COLUMNS, [(i, read(text), y) for i, text, y in mails(30, 0)])
    marked, clean = (
        sqlnb.train(box.db, query=query.format(x), model=f"{x}_nb", **options) for x in ("marked", "clean")
    )
    assert counts(box, "marked_nb") == counts(box, "clean_nb") != []
    assert marked.evaluate(query=query.format("marked"), folds=2).rows == 30
    assert marked.importance().fetch()[1] == [close(row) for row in clean.importance().fetch()[1]]
    assert marked.drift(query=query.format("marked")).fetch()[1][0] == close(
        clean.drift(table="clean").fetch()[1][0]
    )


#: Each would take minutes if a pattern searched to the end from every start.
UNCLOSED = ["<a ", "<a href=//x ", "<p ", "<!-- ", "<style ", ' t="', "<", "</", "&", "&#1", "<a href=//x@"]


@pytest.mark.slow
@pytest.mark.everywhere
def test_tags_that_never_close_and_long_pages_are_read(box):
    size = 15_000 if box.engine == "mysql" else 300_000  # MySQL limits the steps of a search.
    texts = [f"<p>ok {start * (size // len(start))}" for start in UNCLOSED]
    texts += [
        f"<p>ok <a {'href=//x ' * (size // 9)}",
        f"<p>ok <img src='data:{'A' * size}'>",
        in_table("é ok " * 400),
    ]
    box.create("t", COLUMNS, [(i, text, str(i % 2)) for i, text in enumerate(texts)])
    sqlnb.train(box.db, table="t", text="body", exclude="id")
    assert sum(n for _, word, n in counts(box, "t_nb") if word == "ok") == len(texts) + 399


def test_a_model_keeps_the_rule_that_it_was_trained_by(duck):
    duck.create("marked", COLUMNS, list(mails(20, 0)))
    duck.create("plain", COLUMNS, [(i, without_markup(text), y) for i, text, y in mails(20, 1)])
    row = {"body": "<p>some lunch</p>", "y": "ham"}
    for name, table, options, has_tag in [
        ("found", "marked", {}, False),
        ("kept", "marked", {"keep_markup": True}, True),
        ("none", "plain", {}, True),
    ]:
        sqlnb.train(duck.db, table=table, exclude="id", model=name, **options)
        copy = sqlnb.load(duck.db, name).update(row=row)
        assert (("ham", "p", 2) in counts(duck, name)) == has_tag
        assert "some" not in str(counts(duck, copy.forget(row=row).name))
    with pytest.raises(SqlnbError, match="only one drops the markup of 'body'"):
        sqlnb.merge([sqlnb.load(duck.db, name) for name in ("found", "none")], "both")


def test_html_is_found_in_the_last_row_and_under_a_key_of_json(duck):
    duck.sql("""CREATE TABLE t AS SELECT i % 2 AS y, to_json({'body': body}) AS j, body FROM (
        SELECT i, if(i < 4999, 'some plain words and ' || i, '<div>last</div>') AS body FROM range(5000) AS r (i))""")
    sqlnb.train(duck.db, table="t", json="j")
    found = duck.sql(
        "SELECT DISTINCT feature, value FROM t_nb_counts WHERE value IN ('div', 'last') ORDER BY 1"
    )
    assert found == [("body", "last"), ("j.body", "last")]


def test_train_says_so(cli, tmp_path):
    (tmp_path / "t.tsv").write_text("body\ty\n" + "".join(f"{text}\t{y}\n" for _, text, y in mails(20, 0)))
    assert "found HTML in 'body'" in cli("train", "t.tsv").stdout
    assert "HTML" not in cli("train", "t.tsv", "--keep-markup", "--replace").stdout
