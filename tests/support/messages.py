"""Made-up mail."""

import random
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage

WORDS = {"ham": "lunch meeting notes café project review", "spam": "win free prize now offer señor"}


def message(label, number):
    """Its words are mostly those of its class. Charsets, transfer encodings and HTML are of either."""
    rng = random.Random(f"{label}{number}")
    words = rng.choices(WORDS[label].split(), k=8) + rng.choices(" ".join(WORDS.values()).split(), k=2)
    mail = EmailMessage()
    mail["From"], mail["To"] = f"user{rng.randrange(20)}@example.org", "me@example.com"
    mail["Subject"] = " ".join(words[:2])
    mail["Date"] = datetime(2024, 3, 1, tzinfo=UTC) + timedelta(hours=7 * number)
    how = {
        "charset": rng.choice(["utf-8", "latin-1"]),
        "cte": rng.choice(["8bit", "base64", "quoted-printable"]),
    }
    mail.set_content(" ".join(words[2:]), **how)
    if number % 3 == 0:
        mail.add_alternative(f"<html><p>{'</p><p>'.join(words[2:])}</p></html>", subtype="html", **how)
    return mail


def write_folder(folder, numbers):
    for label in WORDS:
        (folder / label).mkdir(parents=True)
        for number in numbers:
            (folder / label / f"{number:03}.eml").write_bytes(bytes(message(label, number)))
    return folder
