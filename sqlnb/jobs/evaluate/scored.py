"""Labelled rows beside the models that are to score them: one stored model, or one for each fold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.render import render
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.mixed import shown
from sqlnb.jobs.evaluate.folds import BLOCK
from sqlnb.jobs.predict.result import Statement, Use
from sqlnb.method.label_sets import LabelSets
from sqlnb.method.output import Output
from sqlnb.method.scoring.parts import Parameters, Unscored
from sqlnb.method.scoring.statements import predict_sql
from sqlnb.store.handle import Job


class Part(NamedTuple):
    """The rows that one model scores."""

    model: Parameters
    unscored: Unscored
    rows: Labelled
    fold: int = 0

    def sql(self, labels: Sequence[str], *, blocks: bool = False, columns: Sequence[str] = ()) -> Sql:
        """A SELECT of the very probabilities that `predict` gives, beside each row's label, weight and `columns`."""
        model, rows, output = self.model, self.rows, Output(proba=True)
        dialect, source = model.dialect, rows.source
        kept = {"actual": rows.label.text, "w": rows.weight.double if rows.weight else dialect.double(1)}
        kept |= {"labels": rows.label.labels} if isinstance(rows.label, LabelSets) else {}
        kept |= {"block": source.kept(BLOCK)} if blocks else {}
        kept |= {f"kept{i}": shown(source, name) for i, name in enumerate(columns)}
        unscored = replace(self.unscored, relation=source.relation, kept=kept)
        names = dict(zip(model.labels, output.names(dialect, model.labels).proba, strict=True))
        several = model.spec.multi_label
        return render(
            dialect,
            model.spec.target_kind.template("evaluate/predictions"),
            prediction=predict_sql(model, unscored, output, typed=bool(several)),
            is_list=bool(several and several.form == "list" and dialect.lists),
            never_empty=not model.summary.parts.get("empty"),
            fold=self.fold,
            proba=[names.get(label) for label in labels],
            blocks=blocks,
            columns=columns,
        )


@dataclass(frozen=True, kw_only=True)
class Scored(Job):
    """With folds, the `revision` is the first one's."""

    rows: Labelled
    parts: Sequence[Part]
    #: The weight of each class that any of the models has.
    trained: Mapping[str, float]
    #: A SELECT that the parts read as sqlnb_dealt.
    dealt: Sql | None = None
    #: How the rows were dealt, as a sentence, unless that was one by one.
    how: str = ""

    @property
    def labels(self) -> list[str]:
        return self.revision.spec.sort(self.trained)

    @property
    def commonest(self) -> str:
        return max(self.labels, key=self.trained.__getitem__)

    def mistakes(self, use: Use) -> Statement:
        if use in (Use.VIEW, Use.TEXT):
            raise SqlnbError("The mistakes have no SQL that could be kept.", "Fetch them, or write a file.")
        columns, labels, added = list(self.source.types), self.labels, ["prediction", "probability"]
        while {name.lower() for name in columns}.intersection(added):
            added = [f"new_{name}" for name in added]
        select = self.source.db.render(
            self.revision.spec.target_kind.template("evaluate/mistakes"),
            predictions=[part.sql(labels, columns=columns) for part in self.parts],
            dealt=self.dealt,
            columns=columns,
            added=added,
            labels=labels,
            label_type=self.revision.spec.label,
        )
        return Statement(select, [*columns, *added])
