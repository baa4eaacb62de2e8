"""The options that say how a prediction decides, and which columns it adds."""

from dataclasses import dataclass

from sqlnb.jobs.predict.costs import Costs, read_costs
from sqlnb.method.output import Output
from sqlnb.store.revision import Revision


@dataclass(frozen=True)
class Decision:
    """As the user gave them, so they can be applied to any revision. `predict` and `export` take the same ones."""

    proba: bool = False
    scores: bool = False
    prefix: str = ""
    top: int = 1
    min_probability: float | None = None
    costs: Costs | None = None

    def output(self, stored: Revision) -> Output:
        costs = None if self.costs is None else read_costs(self.costs, stored)
        return Output(self.proba, self.scores, self.prefix, self.top, self.min_probability, costs)
