"""What Python and SQL tell each other in a model's header, so that SQL can count the model's rows again by itself.

Python writes the spec, and the rows of `header` that sum it up. SQL never changes the spec. It adds the time at which
it counted, and Python reads the spec in that light until its own next write.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

from sqlnb.core.fingerprint import fingerprint
from sqlnb.method.spec import Spec

#: A fingerprint of the settings that decide how rows are counted.
COUNTING = "counting"
#: The text of the model's query.
QUERY = "query"
#: It is there while the model has, or may have, counts that did not come from its own table or query.
ELSEWHERE = "elsewhere"
#: When SQL counted, if SQL wrote this revision.
COUNTED = "counted"


def counting_signature(spec: Spec) -> str:
    history = spec.history
    source = history.table, history.query, history.column_types
    return fingerprint(repr((spec.signature, spec.target, spec.weight, *source)))


def header(spec: Spec) -> dict[str, str]:
    history = spec.history
    if spec.live or not history.column_types:
        return {}
    elsewhere = "yes" if history.added or history.unlisted else ""
    rows = {COUNTING: counting_signature(spec), QUERY: history.query, ELSEWHERE: elsewhere}
    return {key: value for key, value in rows.items() if value}


def as_counted(spec: Spec, time: str, labels: Collection[str]) -> Spec:
    """The spec of a revision that SQL wrote. `labels` are those that it has left a prior or an offset."""
    return replace(without_lost_classes(spec, labels), history=spec.history.recounted(time))


def without_lost_classes(spec: Spec, labels: Collection[str]) -> Spec:
    def kept(by_label: Mapping[str, float]) -> dict[str, float]:
        return {
            label: x
            for label, x in by_label.items()
            if label in labels or label == spec.target_kind.every_row
        }

    priors = spec.priors if isinstance(spec.priors, str) else kept(spec.priors)
    return replace(spec, offsets=kept(spec.offsets), priors=priors)
