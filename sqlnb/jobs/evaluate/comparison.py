"""Several models on the same rows, and how sure their differences are."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from statistics import pvariance
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from sqlnb.core.errors import SqlnbError, SqlnbWarning, listing
from sqlnb.inputs.source import Input
from sqlnb.jobs.evaluate import metrics
from sqlnb.jobs.evaluate.folds import BLOCKS, Split
from sqlnb.jobs.evaluate.html import Table, notebook
from sqlnb.jobs.evaluate.judging import judge
from sqlnb.jobs.evaluate.multilabel import MultilabelEvaluation
from sqlnb.jobs.evaluate.request import Request
from sqlnb.jobs.evaluate.result import Evaluation
from sqlnb.jobs.evaluate.settings import options_of
from sqlnb.jobs.evaluate.sums import Bin
from sqlnb.jobs.evaluate.validation import check_rereadable
from sqlnb.store.handle import Handle

CONFIDENCE = 0.95
_LOWER_IS_BETTER = ("log_loss", "brier")


class Difference(NamedTuple):
    """A model's metric less the first model's, and the ends of its confidence interval, if it has one."""

    difference: float
    low: float | None
    high: float | None


@dataclass(frozen=True, repr=False)
class Comparison:
    #: By the model's name, in the order given.
    evaluations: Mapping[str, Evaluation]
    #: For each model but the first, by metric.
    differences: Mapping[str, Mapping[str, Difference]]

    def to_dict(self) -> dict[str, Any]:
        """Lists, dictionaries and scalars, as `--format json` prints them."""
        return {
            "evaluations": {name: found.to_dict() for name, found in self.evaluations.items()},
            "differences": {
                name: {metric: one._asdict() for metric, one in some.items()}
                for name, some in self.differences.items()
            },
        }

    @property
    def headline(self) -> str:
        return next(iter(self.evaluations.values())).headline

    def tables(self) -> list[Table]:
        """For each model but the first, its metrics beside the first's."""
        (first, base), *others = self.evaluations.items()
        columns = ["difference", f"{CONFIDENCE:.0%} interval", "better"]
        tables: list[Table] = []
        for name, found in others:
            rows = []
            for metric, (difference, low, high) in self.differences[name].items():
                numbers = [
                    round(x, 4) + 0.0 for x in (getattr(base, metric), getattr(found, metric), difference)
                ]
                if low is None or high is None:
                    rows.append([base.titles[metric], *numbers, "", ""])
                    continue
                better = name if (difference < 0) == (metric in _LOWER_IS_BETTER) else first
                verdict = "unclear" if low <= 0 <= high else better
                rows.append([base.titles[metric], *numbers, f"{low:+.4f} to {high:+.4f}", verdict])
            tables.append((f"{name} beside {first}", ["metric", first, name, *columns], rows))
        return tables

    def _repr_html_(self) -> str:
        return notebook([self.headline], self.tables())

    def __repr__(self) -> str:
        return f"<sqlnb.Comparison of {listing(self.evaluations)}>"


def compare(
    handles: Sequence[Handle], rows: Input, split: Split, weight: str | None, request: Request
) -> Comparison:
    if len(handles) < 2:
        raise SqlnbError("There is nothing to compare.", "Give two models or more.")
    if len(targets := {handle.revision.spec.target.lower() for handle in handles}) > 1:
        raise SqlnbError(f"The models predict {listing(sorted(targets))}.", "Compare models of one target.")
    if len({handle.revision.spec.target_kind.noun for handle in handles}) > 1:
        raise SqlnbError("Only some of the models give several labels a row.", "Compare models of one kind.")
    check_rereadable(rows, "A comparison")
    for handle in handles[1:] if split else ():
        # Refuses missing columns before the first model's long work.
        with warnings.catch_warnings(action="ignore", category=SqlnbWarning):
            handle.run(rows, lambda job: list(map(job.source.match, job.revision.spec.inputs)))
    found: dict[str, Evaluation] = {}
    request = replace(request, blocks=True)
    for number, handle in enumerate(handles, 1):
        if (name := handle.revision.name) in found:
            name += f" ({number})"
        found[name] = judge(handle, rows, split, weight, request)
        request = replace(request, positive=found[name].positive)
    # A model whose copies of a row were dealt apart would look better for that alone.
    judged = dict(zip(found, handles, strict=True))
    if grouping := next((judged[name] for name, one in found.items() if one.split), None):
        alike = replace(split, copies_of=options_of(grouping.revision.spec))
        for name in [name for name, one in found.items() if not one.split]:
            found[name] = judge(judged[name], rows, alike, weight, request)
    if len(weights := {one.weight for one in found.values()}) > 1:
        raise SqlnbError(
            f"The models do not weigh the rows alike: one uses {next(filter(None, weights))!r}.",
            "Give --weight, or leave that column out with a --query.",
        )
    (_, base), *others = found.items()
    found = {name: replace(one, _why_positive=base._why_positive) for name, one in found.items()}
    return Comparison(found, {name: _differences(base, other) for name, other in others})


def _differences(base: Evaluation, other: Evaluation) -> dict[str, Difference]:
    """Each interval is a paired jackknife: the spread of the difference as one block of rows after another is left out."""
    blocks = base._sums.blocks
    theirs, ours = (_without_each(found, blocks) if len(blocks) > 1 else {} for found in (base, other))
    differences = {}
    for metric in base.titles:
        if metric == "baseline" or None in (getattr(base, metric), getattr(other, metric)):
            continue
        difference = getattr(other, metric) - getattr(base, metric)
        differences[metric] = Difference(difference, None, None)
        if metric in theirs and metric in ours:
            gaps = [x - y for x, y in zip(ours[metric], theirs[metric], strict=True)]
            error = math.sqrt((len(gaps) - 1) * pvariance(gaps))
            margin = error * float(stdtrit(len(gaps) - 1, (1 + CONFIDENCE) / 2))
            differences[metric] = Difference(difference, difference - margin, difference + margin)
    return differences


def _without_each(found: Evaluation, blocks: Sequence[int]) -> dict[str, list[float]]:
    """Each metric that the sums by block can give, with each block left out in turn."""
    if isinstance(found, MultilabelEvaluation):
        return _by_metric([found._sums.without_block(block).overall() for block in blocks])
    cells, classes = found._sums.cells, len(found.classes) - len(found.unseen)
    each = [metrics.overall([c for c in cells if c.block != block], classes) for block in blocks]
    ranked = _ranked_without_each(found._sums.bins, blocks)
    if classes > 2:  # The ROC AUC is then a mean over the classes, not the positive one's.
        ranked.pop("roc_auc", None)
    return _by_metric(each) | ranked


def _by_metric(each: Sequence[metrics.Metrics]) -> dict[str, list[float]]:
    return {metric: [getattr(one, metric) for one in each] for metric in asdict(each[0])}


def _ranked_without_each(bins: Sequence[Bin], blocks: Sequence[int]) -> dict[str, list[float]]:
    """Rows in one bin count as tied. That moves both metrics a little, and their spread much less."""
    steps = {step: i for i, step in enumerate(sorted({one.step for one in bins}, reverse=True))}
    sums = np.zeros((2, BLOCKS, len(steps)))
    for one in bins:
        sums[:, one.block, steps[one.step]] = one.own, one.others
    own, others = sums.sum(axis=1, keepdims=True) - sums[:, blocks]
    all_own, all_others = own.sum(axis=1), others.sum(axis=1)
    if not (all_own.all() and all_others.all()):
        return {}
    above, flagged = own.cumsum(axis=1), (own + others).cumsum(axis=1)
    return {
        "roc_auc": ((others * (above - own / 2)).sum(axis=1) / all_own / all_others).tolist(),
        "average_precision": ((own * above / np.where(flagged, flagged, 1)).sum(axis=1) / all_own).tolist(),
    }
