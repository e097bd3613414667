"""De Gruijter's nonlinear model, estimated by Choppin's log ratio (Equation 9)."""

from raterboard.core.item import Item
from raterboard.models.de_gruijter.severity import choppin, choppin_replicates
from raterboard.models.evidence import Evidence
from raterboard.schemes.de_gruijter import adjust_by_severity
from raterboard.schemes.protocol import Adjustment, Scheme


def adjust(evidence: Evidence, item: Item) -> Adjustment:
    return adjust_by_severity(evidence, item, choppin, lambda scores, _: choppin_replicates(scores))


SCHEME = Scheme(
    name="choppin",
    title="Shared essays, quick curve",
    description="A curved correction that leaves the lowest and highest marks as they are, "
    "estimated from a ratio for each team of two raters (de Gruijter, after Choppin).",
    adjust=adjust,
    trusts_second_marks=True,
)
