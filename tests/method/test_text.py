"""Text: tokens, the four models, and pruning."""

import math
import sys
import unicodedata

import pytest
from oracle import MIXED, close, mixed_rows, probabilities
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

import sqlnb
from sqlnb.core.tokens import tokenise

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
DOCUMENTS = {"id": "INTEGER", "body": "VARCHAR", "y": "VARCHAR"}
PEERS = {
    "multinomial": MultinomialNB,
    "binary": MultinomialNB,
    "bernoulli": BernoulliNB,
    "complement": ComplementNB,
}

TOKENS = {
    "Don't  STOP,\tme_now\n3.14": ["don", "t", "stop", "me", "now", "3", "14"],
    "İSTANBUL ılık ΟΔΟΣ οδός Straße ﬁn": ["istanbul", "ilik", "οδοσ", "οδόσ", "strasse", "fin"],
    "BUSSGELD Bu\xadßen a\u200db": ["bussgeld", "bussen", "ab"],
    "é ٣ x² كَتَبَ שָׁלוֹם": ["é", "٣", "x²", "كتب", "שלום"],
    "ab好吃cdひらカタ 한국어": ["ab", "好", "吃", "cd", "ひ", "ら", "カ", "タ", "한국어"],
    'a😀b\\c"d%e 𐐀𠀀': ["a", "😀", "b", "c", "d", "e", "𐐨", "𠀀"],
    "❤\ufe0f👍🏽🇫🇷🇩🇪": ["❤", "👍", "🇫🇷", "🇩🇪"],
    "okดีมาก5": ["ok", "ดี", "ดีม", "มา", "าก", "ก", "5"],
}


@pytest.mark.everywhere
@pytest.mark.core("spark", "trino")
def test_tokens(box):
    assert {text: tokenise(text) for text in TOKENS} == TOKENS
    box.create("t", DOCUMENTS, [(i, text, str(i)) for i, text in enumerate(TOKENS)])
    sqlnb.train(box.db, table="t", text="body", exclude="id")
    expected = [(str(i), token) for i, tokens in enumerate(TOKENS.values()) for token in tokens]
    assert sorted(box.sql("SELECT label, value FROM t_nb_counts")) == sorted(expected)


def test_decomposed_accents_get_one_answer_by_every_route(box):
    box.create("ask", DOCUMENTS, [(0, "cafe\u0301", "A"), (1, "tea", "B")])
    model = sqlnb.train(box.db, table="ask", text="body", exclude="id")
    assert probabilities(model)[0] == close(2 / 3)
    assert model.predict_one({"body": "cafe\u0301"}).probability == close(2 / 3)
    composes = box.engine not in ("mysql", "mariadb")
    assert model.predict_one({"body": "CAFÉ"}).probability == close(2 / 3 if composes else 1 / 2)


def test_python_and_duckdb_agree_on_every_character(duck):
    # Later versions of Unicode reach each library at different times.
    known = [c for c in map(chr, range(1, sys.maxunicode)) if unicodedata.ucd_3_2_0.category(c)[0] != "C"]
    text = " ".join(f"a{c}" for c in known)
    duck.create("t", DOCUMENTS, [(0, text, "A"), (1, "", "B")])
    sqlnb.train(duck.db, table="t", text="body", exclude="id")
    assert {value for (value,) in duck.sql("SELECT value FROM t_nb_counts")} == set(tokenise(text))


@pytest.mark.parametrize(("ngrams", "alpha"), [(1, 1), (3, 0.2)])
@pytest.mark.parametrize("name", PEERS)
def test_agrees_with_scikit_learn(box, name, ngrams, alpha):
    rows, asked = mixed_rows(45, missing=0), mixed_rows(12, seed=1, labels="ABD", missing=0)
    box.create("t", MIXED, rows)
    box.create("ask", MIXED, asked)
    priors = "uniform" if name == "complement" else "empirical"
    options = {"text_model": name, "ngrams": ngrams, "alpha": alpha, "priors": priors}
    model = sqlnb.train(box.db, table="t", text="body", features="body", **options)

    counter = CountVectorizer(
        tokenizer=tokenise, token_pattern=None, ngram_range=(1, ngrams), binary=name == "binary"
    )
    peer = PEERS[name](alpha=alpha).fit(
        counter.fit_transform(row[4] for row in rows), [row[5] for row in rows]
    )
    expected = close(peer.predict_proba(counter.transform(row[4] for row in asked)).ravel().tolist())
    assert probabilities(model) == expected
    assert [
        p for row in asked for p in model.predict_one({"body": row[4]}).probabilities.values()
    ] == expected


def test_pruning_is_in_the_views(box, tmp_path):
    box.create("t", DOCUMENTS, [(0, "the plum plum fig", "A"), (1, "The nail nail plum", "B")])
    (tmp_path / "stop.txt").write_text("THE\r\n\r\n")
    model = sqlnb.train(
        box.db, table="t", text="body", exclude="id", min_count=2, stop_words=tmp_path / "stop.txt"
    )
    assert {row[0] for row in box.sql("SELECT value FROM t_nb_counts")} == {"the", "plum", "fig", "nail"}
    assert sorted(box.sql("SELECT label, value, probability FROM t_nb_likelihoods")) == [
        ("A", "nail", close(1 / 4)),
        ("A", "plum", close(3 / 4)),
        ("B", "nail", close(3 / 5)),
        ("B", "plum", close(2 / 5)),
    ]
    assert model.predict_one({"body": "the fig"}).probability == close(0.5)


def test_long_documents_that_repeat_or_differ_only_at_the_end(box):
    start = "a " * 1_500
    rows = [
        (start + "b", "x"),
        (start + "c", "x"),
        (start + "b", "x"),
        (start + "B ", "x"),
        ("d", "y"),
        ("e", None),
    ]
    box.create("t", DOCUMENTS, [(i, *row) for i, row in enumerate(rows)])
    sqlnb.train(box.db, table="t", model="m", target="y", text="body", exclude="id", text_model="binary")
    assert sorted(box.sql("SELECT value, n FROM m_counts")) == [("a", 4), ("b", 3), ("c", 1), ("d", 1)]


def test_each_column_has_its_own_vocabulary(box):
    columns = {"id": "INTEGER", "subject": "VARCHAR", "body": "VARCHAR", "y": "VARCHAR"}
    box.create("t", columns, [(0, "win", "a b c", "A"), (1, "hi hi", "win", "B")])
    box.create("ask", columns, [(0, "win", "win", None), (0, "win", "win", None)])
    a, b = 2 / 3 * 1 / 7, 1 / 4 * 2 / 5
    model = sqlnb.train(box.db, table="t", text="subject,body", exclude="id")
    assert probabilities(model) == close([a / (a + b), b / (a + b)] * 2)


def test_bernoulli_by_maximum_likelihood(box):
    box.create(
        "t", DOCUMENTS, [(0, "x y", "A"), (1, "x", "A"), (2, "y", "B"), (3, "x y", "B"), (4, None, "B")]
    )
    box.create("ask", DOCUMENTS, [(0, "x", None), (1, "y", None), (2, "x y", None), (3, None, None)])
    model = sqlnb.train(box.db, table="t", text="body", exclude="id", text_model="bernoulli", alpha=0)
    assert probabilities(model) == close([1, 0, 0, 1, 0.4, 0.6, 0.4, 0.6])


@pytest.mark.engines("duckdb", "postgresql")
def test_a_list_is_ready_tokens(box):
    rows = [(0, ["New York", "x"], "A"), (1, ["new york", None], "B"), (2, [], "B"), (3, None, "A")]
    box.create("ask", {"id": "INTEGER", "tags": "VARCHAR[]", "y": "VARCHAR"}, rows)
    model = sqlnb.train(box.db, table="ask")
    assert model.features == {"tags": "text"}
    a, b = (2 / 5) ** 2, (1 / 4) ** 2
    assert probabilities(model)[::2] == close([a / (a + b), (1 / 5) / (1 / 5 + 2 / 4), 0.5, 0.5])
    assert model.predict_one({"tags": ["New York", "x"]}).probability == close(a / (a + b))
    assert model.predict(row={"tags": ["New York", "x"]}).to_dicts()[0]["probability"] == close(a / (a + b))


@pytest.mark.slow
@pytest.mark.parametrize("ngrams", [1, 2])
def test_a_ten_megabyte_document(duck, ngrams):
    duck.sql(
        "CREATE TABLE t AS SELECT * FROM "
        "(VALUES (repeat('overripeness mirabelle-plumstone ', 310000), 'A'), ('nail', 'B')) v(body, y)"
    )
    model = sqlnb.train(duck.db, table="t", text="body", ngrams=ngrams)
    rows = model.predict(table="t", keep="y", scores=True).to_dicts()
    assert [row["prediction"] for row in rows] == ["A", "B"]
    assert all(math.isfinite(row["score_B"]) for row in rows)


def test_a_vocabulary_too_large_to_write_into_the_statement(duck):
    duck.sql(
        "CREATE TABLE t AS SELECT i AS id, concat('w', i, ' and a k', i % 2) AS body, i % 2 AS y FROM range(120000) t(i)"
    )
    model = sqlnb.train(duck.db, table="t")
    assert model.features == {"body": "text"}
    rows = model.predict(query="SELECT * FROM t WHERE id < 2", keep=[]).fetch()[1]
    odds = 2 * 60001
    assert rows == [(0, close(odds / (odds + 1))), (1, close(odds / (odds + 1)))]
    assert model.predict_one({"body": "w1"}).probabilities == close({0: 1 / 3, 1: 2 / 3})
    assert model.predict_one({"body": "w2"}).probabilities == close({0: 2 / 3, 1: 1 / 3})


def test_telling_tokens(box):
    box.create("t", DOCUMENTS, [(0, "win win the prize", "spam"), (1, "lunch lunch the at", "ham")])
    telling = sqlnb.train(box.db, table="t", text="body", exclude="id").telling(1)
    assert telling == {
        "ham": [("body", "lunch", close(math.log(3)))],
        "spam": [("body", "win", close(math.log(3)))],
    }


@pytest.mark.everywhere
def test_runs_of_characters_take_curly_quotes_for_straight_ones(box):
    box.create("t", DOCUMENTS, [(1, "O'Hara \"Jo\" d'Or", "a"), (2, "O’Hara “Jo” d‘Or", "b")])
    model = sqlnb.train(box.db, table="t", chars="body", exclude="id")
    found = box.sql("SELECT label, value, n FROM t_nb_counts WHERE feature = 'body' AND n > 0")
    a, b = (sorted(row[1:] for row in found if row[0] == label) for label in "ab")
    assert a == b and ("o'ha", 1) in a
    assert model.predict_one({"body": "O’Hara"}) == model.predict_one({"body": "O'Hara"})
