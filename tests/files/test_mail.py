"""Mail as rows: .eml files, mboxes, Maildirs and standard input."""

import gzip
import mailbox
import random
import warnings
from datetime import datetime
from email.message import EmailMessage

import pytest
from messages import WORDS, message, write_folder

import sqlnb
from sqlnb import SqlnbError
from sqlnb.core.limits import MAX_MAIL_DEPTH
from sqlnb.inputs.files import mail
from sqlnb.inputs.files.message import Mail, read_message

pytestmark = pytest.mark.filterwarnings("error::sqlnb.SqlnbWarning")
COLUMNS = ["subject", "sender", "to", "date", "text"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_folder(tmp_path_factory.mktemp("all") / "mail", range(12))


@pytest.fixture(scope="module")
def model(folder):
    return sqlnb.train(file=folder)


def rows(model, file, keep=COLUMNS):
    return [row[: len(keep)] for row in model.predict(file=file, keep=keep).fetch()[1]]


def write_mbox(path, label, numbers=range(12)):
    box = mailbox.mbox(path)
    for number in numbers:
        box.add(message(label, number))
    box.close()
    return path


def test_a_folder_needs_no_option(model, tmp_path):
    assert model.features == dict.fromkeys(["subject", "sender", "to", "text"], "text")
    words = {row["value"] for row in model.view("counts") if row["feature"] == "text"}
    assert words == {*" ".join(WORDS.values()).split()}
    scored = model.predict(file=write_folder(tmp_path, range(50, 60)), keep=["label"]).fetch()[1]
    assert [row[1] for row in scored] == [row[0] for row in scored] == ["ham"] * 10 + ["spam"] * 10


@pytest.mark.parametrize("form", ["mbox", "gzipped", "no suffix", "maildir", "pattern", "two cores"])
def test_every_form_gives_the_same_rows(model, folder, tmp_path, monkeypatch, form):
    file = tmp_path
    for label in WORDS:
        if form == "maildir":
            box = mailbox.Maildir(tmp_path / label)
            for number in range(12):
                box.add(message(label, number))
            (tmp_path / label / "dovecot.index").write_bytes(b"\0\1")
            (tmp_path / label / "tmp/1").write_text("From: half@example.org")
        else:
            path = write_mbox(tmp_path / (label if form == "no suffix" else f"{label}.mbox"), label)
        if form == "gzipped":
            path.rename(f"{path}.gz").write_bytes(gzip.compress(write_mbox(path, label).read_bytes()))
            path.unlink()
    if form == "pattern":
        file = folder / "*/*.eml"
    expected = sorted(rows(model, folder, [*COLUMNS, "label"]), key=str)
    if form == "two cores":
        monkeypatch.setattr(mail, "_PARALLEL_BYTES", 0)
        monkeypatch.setattr(mail, "_BATCH_BYTES", 1_000)
    assert sorted(rows(model, file, [*COLUMNS, "label"]), key=str) == expected


def test_a_message_has_its_path_and_its_place(model, folder, tmp_path):
    path = write_mbox(tmp_path / "inbox", "ham", range(3))
    assert rows(model, path, ["path", "message"]) == [(str(path), n) for n in (1, 2, 3)]
    one = folder / "spam/001.eml"
    assert rows(model, one, ["path", "message", "date"]) == [(str(one), None, datetime(2024, 3, 1, 7))]


@pytest.mark.parametrize(
    "first_lines",
    ['"a b"@example.org Fri Mar  1 10:00 2024', " 2024-03-01 10:00:00", "-\nTo: a", "a b\nReceived: by c"],
)
def test_an_mbox_may_start_its_messages_in_other_ways(model, tmp_path, first_lines):
    (tmp_path / "a.mbox").write_text(f"From {first_lines}\nSubject: s\n\nFrom 9:30 on.\n\n" * 3)
    assert rows(model, tmp_path / "a.mbox", ["subject", "text"]) == [("s", "From 9:30 on.")] * 3


def test_a_line_of_the_body_that_starts_with_from_starts_no_message(model, tmp_path):
    one = "From a@example.org Fri Mar  1 10:00:00 2024\nSubject: s\n\nHello.\n\nFrom here on,\nPS: more.\n\n"
    (tmp_path / "box").write_text(one * 2)
    assert rows(model, tmp_path / "box", ["text"]) == [("Hello.\n\nFrom here on,\nPS: more.",)] * 2


@pytest.mark.parametrize(
    "layout", ["{}.mbox/mbox", "{}.sbd/inner", "{}/tmp/box", "{}/new/box", "{}.mbox", "{}"], ids=str
)
@pytest.mark.parametrize("padding", [b"", b"\xef\xbb\xbf\r\n"], ids=["clean", "padded"])
def test_mail_programs_layouts(model, tmp_path, layout, padding):
    for label in ("new", "INBOX.old"):
        (path := tmp_path / layout.format(label)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(padding + write_mbox(path, "ham", range(3)).read_bytes())
    for litter, text in {
        "Trash": "",
        "Trash.msf": "// x",
        "msgFilterRules.dat": "v=9",
        "popstate.dat": "#",
    }.items():
        (tmp_path / litter).write_text(text)
    assert rows(model, tmp_path, ["label", "message"]) == [
        (x, n) for x in ("INBOX.old", "new") for n in (1, 2, 3)
    ]


def test_a_maildir_is_known_from_within(model, tmp_path, monkeypatch):
    mailbox.Maildir(tmp_path / "box")
    (tmp_path / "box/new/1").write_bytes(b"From a Fri Mar  1 10:00:00 2024\n" + bytes(message("ham", 1)))
    monkeypatch.chdir(tmp_path / "box/new")
    assert rows(model, ".", ["label", "message"]) == rows(model, "..", ["label", "message"]) == [(None, None)]


def test_a_title_is_no_header_of_mail_and_a_subject_alone_can_be(model, tmp_path):
    (tmp_path / "report").write_text("From: May\nTo: June\n\n" + "x,z,y\n" + "p,q,a\nq,p,b\n" * 3)
    with pytest.warns(sqlnb.SqlnbWarning, match="text above it"):
        assert sqlnb.train(file=tmp_path / "report").classes == ["a", "b"]
    (tmp_path / "short").write_text("Subject: win\n\nfree\n")
    assert rows(model, tmp_path / "short", ["subject", "text"]) == [("win", "free")]


def test_a_model_of_whole_documents_warns_of_mail(folder, tmp_path):
    for path in folder.glob("*/*"):
        (tmp_path / path.parent.name).mkdir(exist_ok=True)
        (tmp_path / path.parent.name / f"{path.stem}.txt").write_text(path.read_text("latin-1"), "utf-8")
    with warnings.catch_warnings(action="ignore"):
        model = sqlnb.train(file=tmp_path)
    with pytest.warns(sqlnb.SqlnbWarning, match="trained on whole documents"):
        rows(model, folder)


def test_an_invitation_keeps_its_text():
    sent = EmailMessage()
    sent.set_content("see you", disposition="inline", filename="body.txt")
    sent.add_alternative("BEGIN:VCALENDAR", subtype="calendar")
    assert read(bytes(sent)).text == "see you"


def test_a_delivery_rule_scores_and_teaches_one_message(cli, folder):
    def counts():
        return sorted(map(str, sqlnb.load("sqlnb.duckdb").view("counts")))

    cli("train", folder)
    before, raw = counts(), b"From a@example.org Fri Mar  1 10:00:00 2024\n" + bytes(message("spam", 99))
    assert "\nstandard input,spam," in cli("predict", "-", "--keep", "path", input=raw).stdout
    assert "25 rows, 2 classes" in cli("update", "-", "--label", "spam", input=raw).stdout
    assert "already" in cli("update", "-", "--label", "spam", input=raw, status=1).stderr
    cli("forget", "-", "--label", "Spam", input=raw)
    assert counts() == before
    assert "--label" in cli("update", "-", input=raw, status=1).stderr
    assert "every row of a file" in cli("update", "text=a", "--label", "spam", status=1).stderr


def read(raw, encoding="utf-8"):
    return read_message(raw, encoding)


def test_headers_are_decoded_and_the_date_is_in_utc():
    raw = (
        "Subject: =?koi8-r?b?8NLJ18XU?= and\n =?iso-8859-1?q?caf=E9?= ü\nFrom: Zoë <z@example.org>\n"
        "To: a@example.org\nTo: b@example.org\nDate: Tue, 5 Mar 2024 00:30:00 +0100 (CET)\n\nbody\n"
    )
    expected = "Привет and café ü", "Zoë <z@example.org>", "a@example.org, b@example.org"
    assert read(raw.encode()) == Mail(*expected, datetime(2024, 3, 4, 23, 30), "body")


def test_attachments_give_only_their_names():
    sent = EmailMessage()
    sent.set_content("plain")
    sent.add_alternative("<p>shown</p>", subtype="html")
    sent.add_attachment("secret words", filename="notes é.txt")
    sent.add_attachment(b"\0\1", maintype="application", subtype="pdf", filename="bill.pdf")
    sent.add_attachment(b"\0\1", maintype="image", subtype="gif")
    assert read(bytes(sent)).text.split() == ["<p>shown</p>", "notes", "é.txt", "bill.pdf"]


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (b"Content-Type: text/plain; charset=utf-8\n\ncaf\xe9 ok", "caf\ufffd ok"),
        (b"Content-Type: text/plain; charset=nonsense\n\ncaf\xc3\xa9", "café"),
        (b"Content-Type: text/plain; charset=ISO-8859-1\n\nc\x9cur", "cœur"),
        (b"Content-Type: text/plain; charset=gb2312\n\n\xb0l\xc6\xb1", "發票"),
        (b"Content-Type: text/plain; charset=base64\n\nok", "ok"),
        (b"Content-Type: text/plain; charset=us-ascii\n\ncaf\xc3\xa9", "café"),
        (b"Content-Type: text/plain; charset=utf-7\n\n+2AA-ok", "?ok"),
        (b"Content-Type: text/plain; name*=a; name*0=b\n\nok", "ok"),
        (b"To: a\nContent-Transfer-Encoding: Base64 \n\nb2sgbm93IQ", "ok now!"),
        (b"Content-Type: multipart/mixed; boundary=x\n\nno parts", "no parts"),
        (b"Content-Type: multipart/mixed; boundary=x\n\n--x\n\ncut sho", "cut sho"),
        (b"Subject: =?utf-8?b?a?=\nDate: 99 Foo 99999 25:61\n\na\0b", "ab"),
        (b"Note: this has no header", "Note: this has no header"),
        (b"", None),
    ],
)
def test_a_damaged_message_gives_what_can_be_read(raw, text):
    assert read(raw).text == text


def test_encoding_is_for_what_states_no_charset():
    assert read(b"Subject: caf\xe9\n\nna\xefve", "cp1252")[::4] == ("café", "naïve")


def test_no_damage_stops_the_reading(model, tmp_path):
    rng, pieces = (
        random.Random(0),
        [b"\xff", b"\0", b"=?", b"\n", b"*", b"*0*=", b";", b'"', b"''", b"--", b"\r"],
    )
    for number in range(300):
        raw = bytearray(bytes(message("ham", 3 * number)))
        for _ in range(rng.randint(1, 12)):
            at = rng.randrange(len(raw))
            raw[at : at + rng.randrange(4)] = rng.choice(pieces)
        (tmp_path / f"{number}.eml").write_bytes(raw)
    assert len(rows(model, tmp_path)) == 300


def test_nesting_past_the_limit_is_not_followed():
    level = "Content-Type: multipart/mixed; boundary=b{0}x\n\n--b{0}x\n\nlevel{0}\n--b{0}x\n"
    found = read("".join(map(level.format, range(1, 5_000))).encode())
    assert found.text.split() == [f"level{n}" for n in range(1, MAX_MAIL_DEPTH + 1)]


def test_auto_does_not_learn_for_how_long_a_folder_keeps_its_mail(tmp_path):
    for label, start in (("ham", 0), ("spam", 240)):
        write_mbox(tmp_path / label, "ham", range(start, start + 60))
    with pytest.warns(sqlnb.SqlnbWarning, match="no column that predicts"):
        assert "date.month" in sqlnb.train(file=tmp_path, auto=True, features=["date"]).left_out


def test_options_of_a_table_are_refused(folder):
    with pytest.raises(SqlnbError, match="is mail, which has no header"):
        sqlnb.train(file=folder, delimiter=";")
