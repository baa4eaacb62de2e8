"""From what the search found, to a model's terms."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from sqlnb.choose.auto import candidates
from sqlnb.choose.auto.candidates import Documents, Partition, Sample, Solution
from sqlnb.choose.deriving import unique_name
from sqlnb.core.tokens import Rules
from sqlnb.core.types import Reading
from sqlnb.method import kinds
from sqlnb.method.kinds.axis import Axis
from sqlnb.method.kinds.blend import LabelBlend
from sqlnb.method.kinds.combination import joined
from sqlnb.method.kinds.fallback import PARTIAL


@dataclass(frozen=True)
class TermMaker:
    found: Solution
    sample: Sample
    #: How each column of the sample is read.
    readings: Sequence[Reading]
    rules: Rules
    #: The names of the input's columns and of the derived features.
    columns: Collection[str]
    labels: Sequence[str]

    def terms(self) -> list[kinds.Term]:
        """Texts and gaussians under their columns' names, then the combinations, heaviest first."""
        weights = self.found.weights
        terms: list[kinds.Term] = [*self._blends(), *self._gaussians()]
        for term in sorted(weights, key=weights.__getitem__, reverse=True):
            if isinstance(term, candidates.CombinationCandidate):
                axes = tuple(
                    map(self._axis, (*term.partitions[term.given :], *term.partitions[: term.given]))
                )
                name = unique_name(
                    joined([axis.column for axis in axes], term.given), [t.feature for t in terms]
                )
                terms.append(
                    kinds.Combination(name, axes, term.given, weight=weights[term], alpha=term.smoothing)
                )
        return terms

    def fallbacks(self, terms: Sequence[kinds.Term], often_blank: Collection[str]) -> Iterator[kinds.Term]:
        read, taken = {name for term in terms for name in term.readings}, {term.feature for term in terms}
        costs = tuple(
            (name, round(PARTIAL * x), name not in often_blank)
            for name, x in self.found.costs.items()
            if name in read
        )
        for term, weight in self.found.fallback.items():
            axis = self._axis(term.partitions[0])
            name, tells = unique_name(f"{axis.column} (fallback)", taken), axis.column in often_blank
            yield kinds.Fallback(name, (axis,), 0, costs, tells, weight=weight, alpha=term.smoothing)

    def _axis(self, partition: Partition) -> Axis:
        return Axis(self.sample.features[partition.column], self.readings[partition.column], partition.cuts)

    def _gaussians(self) -> Iterator[kinds.Term]:
        for term, weight in self.found.weights.items():
            if isinstance(term, candidates.GaussianCandidate):
                yield kinds.Gaussian(self.sample.features[term.column], least_variance=True, weight=weight)

    def _blends(self) -> Iterator[kinds.Term]:
        """A column's formulas for words read the same counts, so they make one term. So do those for characters."""
        formulas, own = defaultdict(list), defaultdict(list)
        for term, weight in self.found.weights.items():
            if not isinstance(term, candidates.TokenFormula):
                continue
            if term.label is None:
                formulas[term.settings, term.unit].append((term.formula, term.run, weight))
            else:
                own[term.settings].append((self.labels[term.label], term.formula, term.run, weight))
        for (settings, unit), parts in sorted(formulas.items()):
            total = sum(abs(weight) for *_, weight in parts) or 1.0
            column, form = self.sample.features[settings.column], self.sample.columns[settings.column]
            characters = isinstance(form, Documents) and form.characters
            make: Callable[..., kinds.Term] = kinds.BlendedText
            if self.sample.row_labels:
                # Six digits keep so many shares short.
                shares = tuple(
                    (k, name, run, float(f"{x / total:.6g}")) for k, name, run, x in sorted(own[settings])
                )
                make = partial(LabelBlend, own=shares, row_weight=float(self.sample.sample_weight.mean()))
            yield make(
                column,
                self.readings[settings.column],
                name=unique_name(f"{column}.chars", self.columns) if characters else "",
                characters=characters,
                fold=self.rules.casefold,
                compose=self.rules.compose,
                straighten=characters and self.rules.straighten,
                ngrams=settings.ngrams,
                once=settings.once,
                length_power=settings.length_power,
                formulas=tuple((name, run, weight / total) for name, run, weight in sorted(parts)),
                weight=total,
                alpha=unit,
            )
