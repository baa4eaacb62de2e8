"""A spam filter beside bogofilter, and mail in a table beside scikit-learn: errors and speed.

    python benchmarks/mail.py DATA

Each DATA/mail/*.tar.xz holds mail/train and mail/test, with a folder of .eml files for each of ham and spam.
`bogofilter` has to be on the path.
"""

import argparse
import csv
import shutil
import subprocess
import tarfile
import tempfile
from functools import partial
from pathlib import Path

import duckdb
from common import best, compile_package, header, python, row
from selectolax.lexbor import LexborHTMLParser
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

import sqlnb

TIMES = 10


def bogofilter(*arguments):
    # Its status is the class of the last message, or 3 for an error.
    done = subprocess.run(["bogofilter", "-C", *arguments], capture_output=True, text=True, errors="replace")
    assert done.returncode < 3, done.stderr
    return done.stdout


def bogofilter_train(mail):
    shutil.rmtree(mail / "words", ignore_errors=True)
    for flag, label in (("-n", "ham"), ("-s", "spam")):
        bogofilter("-d", mail / "words", flag, "-B", mail / "train" / label)


def bogofilter_errors(mail):
    """With the cut at 0.5, and nothing unsure."""
    scored = bogofilter("-d", mail / "words", "-TT", "-B", mail / "test/ham", mail / "test/spam")
    scores = [line.split() for line in scored.splitlines()]
    assert len(scores) == len(list(mail.glob("test/*/*")))
    return sum((float(score) > 0.5) != (Path(path).parent.name == "spam") for path, score in scores)


def train(mail, *options):
    python("-m", "sqlnb", "train", "train", "--replace", *options, folder=mail)


def errors(mail):
    scored = python("-m", "sqlnb", "predict", "test", "--keep", "label", folder=mail).decode()
    return sum(each["label"] != each["prediction"] for each in csv.DictReader(scored.splitlines()))


def repeated(mail, copy):
    for path in mail.glob("*/*/*.eml"):
        (folder := copy / path.parent.relative_to(mail)).mkdir(parents=True, exist_ok=True)
        for n in range(TIMES):
            shutil.copy(path, folder / f"{n}-{path.name}")
    return copy


def as_table(mail):
    """The texts of a folder. Each gets a word of its own, so that neither side can gain by their repeats."""
    db = duckdb.connect()
    model = sqlnb.train(db, file=mail / "train")
    for part in ("train", "test"):
        model.predict(file=mail / part, keep=["text", "label"], into=f"read_{part}")
        db.execute(f"CREATE TABLE {part} AS SELECT concat(text, ' ', rowid) AS text, label FROM read_{part}")
    return db


def shown(text):
    """By the fastest parser that was found, and only where there may be a tag."""
    if "</" not in text:
        return text
    page = LexborHTMLParser(text)
    page.strip_tags(["script", "style"])
    return page.text(separator=" ")


def peer(db):
    words = CountVectorizer(token_pattern=r"[^\W_]+")
    texts, labels = db.execute("FROM train").fetchnumpy().values()
    model = MultinomialNB().fit(words.fit_transform(map(shown, texts)), labels)
    return model.predict(
        words.transform(map(shown, db.execute("SELECT text FROM test").fetchnumpy()["text"]))
    )


def ours(db):
    model = sqlnb.train(db, table="train", model="in_table", replace=True)
    return model.predict(table="test", keep=[]).fetch()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()
    timed, wrong = partial(best, repeat=arguments.repeat), {}
    compile_package()
    header("duckdb", "scikit-learn", "selectolax")
    for path in sorted((arguments.data / "mail").glob("*.tar.xz")):
        name = path.name.removesuffix(".tar.xz")
        with tempfile.TemporaryDirectory() as scratch, tarfile.open(path) as archive:
            archive.extractall(scratch, filter="data")
            mail = Path(scratch, "mail")
            large = repeated(mail, Path(scratch, "large"))
            bogofilter_train(mail)
            wrong[name] = [len(list(mail.glob("test/*/*"))), bogofilter_errors(mail)]
            theirs = [timed(partial(job, large))[0] for job in (bogofilter_train, bogofilter_errors)]
            for options in ([], ["--auto"]):
                train(mail, *options)
                wrong[name].append(errors(mail))
                for job, run, seconds in zip(
                    ("train", "predict"),
                    (partial(train, large, *options), partial(errors, large)),
                    theirs,
                    strict=True,
                ):
                    row(
                        " ".join([f"{name} x{TIMES}:", job, *options]),
                        "bogofilter",
                        timed(run)[0],
                        seconds,
                        2,
                    )
            for times, folder in ((1, mail), (TIMES, large)):
                with as_table(folder) as db:
                    seconds = [timed(partial(job, db))[0] for job in (ours, peer)]
                row(f"{name} x{times} in a table: train and predict", "scikit-learn", *seconds, 2)

    print("\n| set | test messages | errors: bogofilter | plain | --auto |\n|---|--:|--:|--:|--:|")
    for name, figures in wrong.items():
        print(f"| {name} | {' | '.join(map(str, figures))} |")


if __name__ == "__main__":
    main()
