"""A folder of documents as rows."""

import gzip

import pytest

import sqlnb
from sqlnb import SqlnbError

pytestmark = pytest.mark.filterwarnings("error::sqlnb.SqlnbWarning")

MAIL = {
    "ham/1.txt": 'See you at home,\r\n"for lunch" today',
    "ham/2024/2": "lunch at home is fine",
    "spam/1.txt": "Win a free prize, café",
    "spam/2.md": "",
    "spam/3.txt": "Total",
}


@pytest.fixture
def mail(tmp_path):
    for name, text in {**MAIL, "ham/.DS_Store": "\0", ".git/HEAD": "main"}.items():
        (path := tmp_path / "mail" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    (tmp_path / "mail/ham/up").symlink_to(tmp_path / "mail")
    return tmp_path / "mail"


def test_each_document_is_a_row_labelled_by_its_folder(mail):
    model = sqlnb.train(file=f"{mail}/")
    assert (model.name, model.features, list(model.left_out)) == ("mail_nb", {"text": "text"}, ["path"])
    assert model.class_counts == {"ham": 2, "spam": 3}
    assert [row[:3] for row in model.predict(file=mail).fetch()[1]] == [
        (str(mail / name), text, name.split("/")[0]) for name, text in MAIL.items()
    ]
    (mail / "spam/4.txt.gz").write_bytes(gzip.compress(b"home for lunch"))
    *_, last = model.predict(file=mail / "spam").to_dicts()
    assert (last["text"], last["label"], last["prediction"]) == ("home for lunch", None, "ham")
    with pytest.raises(SqlnbError, match="an input"):
        model.predict(file=mail, output=mail / "ham/1.txt", format="csv", replace=True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("ham/a.txt", "é".encode("cp1252"), r"a\.txt is not UTF-8.*--encoding"),
        ("ham/a.bin", b"a\0b", r"a\.bin is not plain text"),
        ("ham/a.csv", b"x,y\n", r"a\.csv is a table.*mail/\*/\*\.csv"),
    ],
)
def test_a_file_that_is_no_document_is_named(mail, name, content, message):
    (mail / name).write_bytes(content)
    with pytest.raises(SqlnbError, match=message):
        sqlnb.train(file=mail)


def test_an_empty_folder(tmp_path):
    with pytest.raises(SqlnbError, match="no file in the folder"):
        sqlnb.train(file=tmp_path)
