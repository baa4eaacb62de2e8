"""The statements that give labels to the rows that have none."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from sqlnb.choose.guesses import PROBABILITY, probability_column
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.render import select_sql
from sqlnb.core.types import Family, Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.mixed import shown
from sqlnb.jobs.predict.prepare import prepared
from sqlnb.jobs.predict.result import Statement, Use
from sqlnb.jobs.predict.statements import keeps_order
from sqlnb.method.label_sets import is_list, json_type, written_in
from sqlnb.method.output import Output
from sqlnb.method.scoring.parts import Parameters, Unscored
from sqlnb.method.scoring.statements import predict_sql
from sqlnb.store.handle import Job

#: What a file's cell gets for an empty prediction. A blank would say that nobody has labelled the row.
NO_LABELS = "[]"


@dataclass(frozen=True)
class Blanks:
    job: Job
    rows: Labelled
    output: Output

    @cached_property
    def _prepared(self) -> tuple[Parameters, Unscored]:
        return prepared(self.job, set())

    @property
    def probability(self) -> str:
        """The column's name. That of an earlier `fill` is used again."""
        return probability_column(self.job.source) or PROBABILITY

    def _scored(self, kept: Mapping[str, Sql]) -> Sql:
        model, rows = self._prepared
        blank = Sql(f"CASE WHEN {self.rows.label.text} IS NULL THEN 1 ELSE 0 END")
        if several := model.spec.multi_label:
            spec = replace(model.spec, multi_label=written_in(several, self.rows.label.type))
            model = replace(model, plan=replace(model.plan, spec=spec))
        rows = replace(rows, kept={**kept, "is_blank": blank})
        return predict_sql(model, rows, self.output, typed=bool(several))

    def guesses(self, columns: list[Sql]) -> Sql:
        """A SELECT over the blank rows `src`, which have a `prediction` as text, its `probability` and any `ordinal`."""
        source = self.job.source
        scored = self._scored({"ordinal": source.position} if source.is_file else {})
        return select_sql(source.db.dialect, columns, Sql(f"({scored})"), where=Sql("src.is_blank = 1"))

    def filled(self, use: Use) -> Statement:
        if use in (Use.VIEW, Use.TEXT):
            raise SqlnbError("fill stores no model, so it has no SQL to keep.", "Use train and predict.")
        source, target, name = self.job.source, self.rows.label.name, self.probability
        columns, kind = list(source.types), source.types[target]
        kept = {f"kept{i}": shown(source, column) for i, column in enumerate(columns)}
        if name in columns:
            kept["earlier"] = source.read({name: Reading.NUMBER})[name].double
        if source.position and keeps_order(self.job, use, few=self._prepared[0].plan.workload.few):
            kept["ordinal"] = source.position
        # A file's given labels stay as they were typed, so its column may be of strings though the classes are not.
        label = Sql("r.prediction")
        if not self.rows.multi_label:
            label = source.db.expand("label_as", source.db.expand("default_collation", label), kind)
        elif is_list(kind) and kind.defined_as:
            label = source.db.expand("label_as", label, kind)
        elif not (is_list(kind) or json_type(kind)):
            if source.is_file:
                label = Sql(f"COALESCE(NULLIF({label}, ''), {source.db.dialect.text(NO_LABELS)})")
            if kind.family is not Family.TEXT or kind.defined_as:  # No number or enum holds several labels.
                cell = f"kept{columns.index(target)}"
                kept[cell] = source.db.expand("as_text", kept[cell])
        select = source.db.render(
            "fill/filled",
            prediction=self._scored(kept),
            columns=columns,
            target=target,
            label=label,
            probability=name,
            ordinal="ordinal" in kept,
        )
        return Statement(select, list(dict.fromkeys([*columns, name])))
