"""What a view was made from. It is kept in the view's own definition, so it goes wherever the view goes."""

import base64
import json
import re
import shlex
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from sqlnb.core.dialect import Dialect
from sqlnb.core.types import Name
from sqlnb.engines.base import Database
from sqlnb.engines.session import PREDICTION_MARK
from sqlnb.inputs.source import look_up
from sqlnb.jobs.predict.decision import Decision
from sqlnb.method.output import Output
from sqlnb.method.scoring.plan import Access, Task, Workload
from sqlnb.store.handle import Job
from sqlnb.store.parameters import can_follow, plan_for
from sqlnb.store.revision import Revision
from sqlnb.store.stamp import stamp

_START = "sqlnb:recipe:"
_ENCODED = re.compile(rf"'{_START}([\w=-]+)'")

#: A view of release 0.1.0 has no recipe, but the message of its guard names the command that made it.
_OLD_START = "sqlnb: The model has other classes or features than when this was made. Run `sqlnb predict "
_COMMAND = re.compile(rf"'{re.escape(_OLD_START)}(.*?)`\. \[sqlnb\]", re.S)
_SWITCHES = ("--replace", "--proba", "--scores")


@dataclass(frozen=True)
class Recipe:
    """The columns that it keeps are not here, since the view's own columns tell them."""

    #: The parts of a name. One in the view's own schema has only one, so the database may be restored as another.
    model: tuple[str, ...]
    table: tuple[str, ...] = ()
    query: str = ""
    explains: bool = False
    #: The fields of an `Output`, with the costs as rows of actual, predicted and cost.
    options: Mapping[str, Any] = field(default_factory=dict)
    #: What the view was written for. Empty in the formats before 3.
    stamp: str = ""
    #: Whether all of its options are known.
    whole: bool = True

    @classmethod
    def of(cls, job: Job, view: Name, output: Output, *, explains: bool) -> "Recipe":
        table, costs = job.source.table, output.costs
        rows = None if costs is None else [[*pair, cost] for pair, cost in costs.items()]
        return cls(
            model=relative(job.revision.names.model, view),
            table=relative(table.name, view) if table else (),
            query="" if table else job.source.relation[1:-1].strip(),
            explains=explains,
            options={key: x for key, x in {**vars(output), "costs": rows}.items() if x is not None},
        )

    @property
    def workload(self) -> Workload:
        return Workload(
            in_view=True,
            task=Task.EXPLAIN if self.explains else Task.PREDICT,
            class_columns=bool(self.options.get("proba") or self.options.get("scores")),
            reasons=bool(self.options.get("reasons")),
        )

    @property
    def costs(self) -> dict[tuple[str, str], float]:
        return {(actual, predicted): cost for actual, predicted, cost in self.options.get("costs") or ()}

    def stamp_for(self, dialect: Dialect, revision: Revision) -> str:
        """Even a view that names no class has no more ranks than classes, and needs its positive class."""
        plan, labels = plan_for(dialect, revision, self.workload, Access.FOLLOWING), revision.labels
        # Without LATERAL, it sums as many classes in a pass as there were, so it is slow once they are far more.
        scale = 0 if dialect.lateral else len(labels).bit_length()
        also = min(self.options.get("top", 1), len(labels)), self.options.get("positive") in labels, scale
        return stamp(
            revision, classes=plan.names_classes, counts=not can_follow(dialect, revision), also=also
        )

    def decision(self, labels: Collection[str]) -> Decision:
        """The costs of a class that is gone are passed over. They apply again if it comes back."""
        costs = {(a, b): cost for (a, b), cost in self.costs.items() if a in labels and b in labels}
        return Decision(**{**self.options, "costs": costs or None})

    def __str__(self) -> str:
        """In characters that no engine escapes."""
        return _START + base64.urlsafe_b64encode(json.dumps(asdict(self)).encode()).decode()


def relative(name: Name, view: Name) -> tuple[str, ...]:
    return (name.name,) if name.schema == view.schema else (*name.schema, name.name)


def absolute(parts: tuple[str, ...], view: Name) -> Name:
    """The qualifiers that `parts` lack are the view's."""
    return Name((*view.schema[: max(len(view.schema) + 1 - len(parts), 0)], *parts[:-1]), parts[-1])


def read_recipe(db: Database, view: Name, definition: str) -> Recipe | None:
    """None if there is none to be read. The view's guard still keeps it from giving a stale answer."""
    encoded, commands = _ENCODED.findall(definition), _COMMAND.findall(definition)
    # A definition also holds labels and values. One that is written like a recipe must never be taken for it.
    starts = definition.count(_START) + definition.count(_OLD_START)
    if len({*encoded, *commands}) != 1 or len(encoded) + len(commands) != starts:
        return None
    # The engines whose definitions end in this alias write a quote after a backslash.
    escaped = definition.endswith(f"`{PREDICTION_MARK}`")
    try:
        return _decoded(encoded[0]) if encoded else _of_command(db, view, commands[0], escaped=escaped)
    except (KeyError, StopIteration, TypeError, ValueError):
        return None


def is_of_first_release(definition: str) -> bool:
    return _START not in definition


def _decoded(encoded: str) -> Recipe:
    fields = json.loads(base64.urlsafe_b64decode(encoded))
    *schema, name = map(str, fields["model"])
    return Recipe(
        model=(*schema, name),
        table=tuple(map(str, fields["table"])),
        query=str(fields["query"]),
        explains=bool(fields["explains"]),
        options=dict(fields["options"]),
        stamp=str(fields.get("stamp", "")),
    )


def _of_command(db: Database, view: Name, literal: str, *, escaped: bool) -> Recipe:
    """An input that cannot be recovered is left out. The costs were never recorded."""
    if escaped:
        text = re.sub(r"\\(.)|'(')", lambda found: found[1] or found[2], literal)
    else:
        text = re.sub(
            r"(?:', )?chr\((\d+)\)(?:, '|, )|'(')", lambda found: found[2] or chr(int(found[1])), literal
        )
    words = iter(shlex.split(text))
    given = {word: "yes" if word in _SWITCHES else next(words) for word in words}
    least = given.get("--min-probability")
    options = {
        "proba": "--proba" in given,
        "scores": "--scores" in given,
        "prefix": given.get("--prefix", ""),
        "top": int(given.get("--top", 1)),
        "min_probability": least and float(least),
    }
    model, query = Name.parse(given["--model"]), given.get("--query", "")
    table = look_up(db, given["--table"])[0] if "--table" in given else None
    return Recipe(
        relative(db.qualify(model), view),
        relative(table.name, view) if table else (),
        # There, a question mark may stand for a character that the message could not hold.
        "" if escaped and "?" in query else query,
        options=options,
        whole="--costs" not in given,
    )
