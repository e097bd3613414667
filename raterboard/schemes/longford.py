"""What Longford's four schemes share."""

from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats, Ints, count_by, starts_run
from raterboard.core.item import Item
from raterboard.models.evidence import Evidence
from raterboard.models.longford.components import averaged
from raterboard.models.longford.shrinkage import Shrinkage
from raterboard.models.support import Unsupported
from raterboard.schemes.protocol import Adjustment, blank


@dataclass(frozen=True, eq=False)
class Operational:
    """The operational ratings of one item, summarised by rater."""

    item: Item
    shrinkage: Shrinkage
    mean: float  # ȳ
    z: Floats
    inconsistency_known: bool

    @property
    def n(self) -> Ints:
        return count_by(self.item.rater[averaged(self.item)], len(self.item.raters))

    def by_rater(self, values: Floats) -> Floats:
        """The figures of the item's own raters; a pooled code has none."""
        values = np.broadcast_to(values, self.shrinkage.n.shape)[: len(self.z)]
        return np.where(np.isnan(self.z), np.nan, values)

    def score_mse(self, values: Floats) -> Floats:
        """The formulas hold for one operational rating an essay, and need σe²."""
        essays = self.item.examinee[self.item.operational]
        holds = self.inconsistency_known and starts_run(essays).all()
        return self.by_rater(values) if holds else blank(self.item)

    def shifted_by(self, coefficient: Floats, se: Floats) -> Adjustment:
        """y − coefficient × (z − ȳ)."""
        leniency = self.by_rater(coefficient) * (self.z - self.mean)
        columns = {
            "shrinkage": self.by_rater(coefficient),
            "score_mse": self.score_mse(self.shrinkage.shifted_mse(coefficient)),
        }
        adjusted = self.item.score - leniency[self.item.rater]
        return Adjustment(adjusted, self.n, leniency, se, columns=columns)


def operational_of(evidence: Evidence, item: Item, needs_inconsistency: bool) -> Operational:
    """Raises `Unsupported` if the variances that the scheme needs cannot be estimated."""
    components = evidence.components[item.name]
    if components.operational is None:
        raise Unsupported("there are not two operational raters, one of them with several marks")
    if needs_inconsistency and components.origin is None:
        raise Unsupported(
            "too few essays were marked twice to measure inconsistency, and the settings give "
            "no inconsistency variance from an earlier study"
        )
    averages = evidence.averages[item.name]
    return Operational(
        item=item,
        shrinkage=Shrinkage(components.operational, averages.n, averages.Q),
        mean=averages.mean,
        z=averages.z[: len(item.raters)],
        inconsistency_known=components.origin is not None,
    )
