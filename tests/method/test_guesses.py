"""Without --auto, the guess at a column's kind does not waste it."""

import itertools
import random

import pandas as pd
import pytest

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


def trained(cells, labels, name="x", **options):
    return sqlnb.train(pd.DataFrame({name: cells, "label": labels}), **options)


def predictions(model, cells, name="x"):
    return list(model.predict(data=pd.DataFrame({name: cells})).to_pandas().prediction)


@pytest.mark.filterwarnings("error::sqlnb.SqlnbWarning")
def test_strings_of_json_get_a_hint_unless_an_option_names_them():
    cells, labels = [f'{{"unit": "u{i % 3}", "till": {i}}}' for i in range(30)], ["a", "b"] * 15
    with pytest.warns(sqlnb.SqlnbWarning, match="'x' holds JSON objects.* --json"):
        assert trained(cells, labels).features == {"x": "text"}
    assert trained(cells, labels, text="x").features == {"x": "text"}
    assert "x.unit" in trained(cells, labels, json="x").features
    assert trained([f"{{name}} has paid {i} times" for i in range(30)], labels).features == {"x": "text"}


def test_repeated_strings_are_text_only_if_they_have_words(box):
    kinds = {"spaced": "paid at till {} today", "unspaced": "在收银台付款{}", "code": "a-b-c-d-{}"}
    rows = [(*(x.format(i % 30) for x in kinds.values()), str(i % 7)) for i in range(90)]
    box.create("t", dict.fromkeys([*kinds, "label"], "VARCHAR"), rows)
    features = sqlnb.train(box.db, table="t").features
    assert features == {"spaced": "text", "unspaced": "text", "code": "categorical"}


def test_repeated_descriptions_are_text():
    shops = {"HILLTOP FUEL": "car", "GREEN GROCER": "food", "STREAM BOX": "fun"}

    def rows(branches):
        return zip(
            *((f"CARD PURCHASE {shop} {n} ELMTOWN", k) for shop, k in shops.items() for n in branches),
            strict=True,
        )

    model, (asked, truth) = trained(*rows([*range(100, 110)] * 10)), rows(range(200, 220))
    assert model.features == {"x": "text"}
    assert predictions(model, asked) == list(truth)


def test_titles_of_two_or_three_words_are_text():
    ranks, fields = (
        ["", "senior", "junior", "lead", "chief"],
        "data web sales field plant site cloud test night ward",
    )
    titles = [
        " ".join(words).strip() for words in itertools.product(ranks, fields.split(), ["engineer", "manager"])
    ]
    model = trained(titles, [title.split()[-1] for title in titles])
    assert model.features == {"x": "text"}
    assert predictions(model, ["acting quality manager", "quality engineer"]) == ["manager", "engineer"]


@pytest.mark.parametrize("pattern", ["AB-{:04}", "order {}", "user{}@example.com"])
def test_serials_are_still_identifiers(pattern):
    with pytest.raises(sqlnb.SqlnbError, match="identifier; --chars, --text or --categorical"):
        trained([pattern.format(i) for i in range(100)], [0, 1] * 50)


@pytest.mark.parametrize(
    ("fillers", "marks", "separator"),
    [
        (["อาหาร", "ร้านนี้", "วันนี้", "บริการ", "พนักงาน", "ราคา", "ที่นี่"], ["อร่อยมาก", "แย่ที่สุด"], ""),
        (["so", "today", "well", "this", "again", "work", "home"], ["😀", "😡"], " "),
    ],
    ids=["thai", "emoji"],
)
def test_text_without_spaces_or_with_only_an_emoji_to_go_by(fillers, marks, separator):
    chance = random.Random(0)
    posts = [separator.join([*chance.choices(fillers, k=3), marks[i % 2]]) for i in range(160)]
    assert predictions(trained(posts[:120], [0, 1] * 60), posts[120:]) == [0, 1] * 20


@pytest.mark.parametrize("name", ["zip", "customer_id", "terminalId", "postal_code"])
def test_whole_numbers_that_are_named_like_codes_are_categories(name):
    codes = [10_000 + 7 * (i % 60) for i in range(300)]
    model = trained(codes, [code % 2 for code in codes], name)
    assert model.features == {name: "categorical"}
    assert predictions(model, codes, name) == [code % 2 for code in codes]
    assert trained(codes, [0, 1] * 150, name, gaussian=name).features == {name: "gaussian"}


def test_auto_tries_whole_numbers_as_codes_whatever_their_name():
    chance = random.Random(0)
    truth = {code: chance.randrange(2) for code in range(150)}
    model = trained([*truth] * 6, [*truth.values()] * 6, auto=True)
    assert predictions(model, [*truth]) == [*truth.values()]


def test_times_that_are_strings_name_their_option():
    with pytest.raises(sqlnb.SqlnbError, match="--dates"):
        trained([f"2024-05-01 10:{i:02}:00" for i in range(60)], [0, 1] * 30)


def test_a_class_that_is_always_at_one_price_does_not_overrule_the_rest():
    chance = random.Random(0)
    groceries = [("GROCER", round(chance.uniform(5, 90), 2), "groceries") for _ in range(200)]
    frame = pd.DataFrame(
        [("STREAMBOX", 12.99, "subscription")] * 24 + groceries, columns=["shop", "amount", "label"]
    )
    assert sqlnb.train(frame).predict_one({"shop": "STREAMBOX", "amount": 13.0}).prediction == "subscription"


@pytest.mark.parametrize("option", [{"exclude": "note"}, {"features": "x"}])
def test_one_row_may_still_have_the_columns_that_were_kept_out(option):
    model = sqlnb.train(pd.DataFrame({"x": [*"abab"], "note": [*"pqrs"], "label": [0, 1] * 2}), **option)
    assert model.predict_one({"x": "b", "note": "p", "label": 0}).prediction == 1
    with pytest.raises(sqlnb.SqlnbError, match="no column 'nte'"):
        model.predict_one({"x": "b", "nte": "p"})
