"""A command's --help: an example, the usual options, and then the others by subject."""

from collections import defaultdict
from dataclasses import fields
from typing import Any, NamedTuple

from typer.core import TyperCommand

from sqlnb.cli.options import Address, DecisionOptions, InputOptions
from sqlnb.core.options import COLUMN_OPTIONS, FLAGS


class Usual(NamedTuple):
    """What follows the command in its example, and the options that most runs need."""

    example: str
    options: str = ""


USUAL = {
    "demo": Usual(""),
    "train": Usual("customers.csv --target churned --auto", "target auto exclude model replace"),
    "fill": Usual(
        "customers.xlsx --target churned --output filled.xlsx", "target output auto min_probability replace"
    ),
    "predict": Usual(
        "customers.csv --reasons 3 --output scored.csv",
        "output into view keep reasons min_probability replace",
    ),
    "models": Usual(""),
    "show": Usual("--top 3"),
    "drop": Usual("customers_nb"),
    "explain": Usual("plan=basic tenure=3", "output into keep terms"),
    "evaluate": Usual(
        "customers.csv --folds 5 --accuracy 0.9 --mistakes wrong.csv",
        "folds accuracy mistakes models target auto",
    ),
    "report": Usual("customers.csv --folds 5 --output churn.html", "folds output replace target auto"),
    "drift": Usual("customers.csv", "model format"),
    "importance": Usual(""),
    "update": Usual("plan=basic tenure=3 churned=yes", "model label again"),
    "forget": Usual("plan=basic tenure=3 churned=yes", "model label again"),
    "refresh": Usual("customers.csv --replace", "model replace"),
    "copy": Usual("customers_nb backup"),
    "merge": Usual("north south --model all"),
    "export": Usual("--output churn.json", "format output replace dialect table"),
    "import": Usual("churn.json --model churn"),
}

_TEXT = ["text_model", "ngrams", "min_count", "stop_words", "keep_markup"]
#: The other options' sections, in order.
_SUBJECTS = {
    "Where the rows and the model are": [f.name for group in (InputOptions, Address) for f in fields(group)],
    "Which rows to hold out, and what to aim for": ["split_by", "group_by", "precision", "recall"],
    "How to predict": [f.name for f in fields(DecisionOptions)],
    "Which columns to learn from, and how": list(COLUMN_OPTIONS),
    "How to count text": _TEXT,
    "How to train": [name for name in FLAGS if name not in (*COLUMN_OPTIONS, *_TEXT)],
}


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        usual = USUAL[str(self.name)]
        with formatter.section("Example"):
            formatter.write(f"  sqlnb {self.name} {usual.example}".rstrip() + "\n")
        params = {param.name: param for param in self.get_params(ctx)}
        subjects = {
            "Arguments": [name for name, param in params.items() if param.param_type_name == "argument"],
            **({"Usual options": usual.options.split(), **_subjects(params)} if usual.options else {}),
            "Other options" if usual.options else "Options": list(params),
        }
        sections = defaultdict(list)
        for title, names in subjects.items():
            for name in names:
                if name in params and (record := params.pop(name).get_help_record(ctx)):
                    sections[title].append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


def _subjects(params: Any) -> dict[str, list[str]]:
    """One option alone gets no section."""
    return {title: names for title, names in _SUBJECTS.items() if len(params.keys() & names) > 1}
