"""De Gruijter's nonlinear model, estimated by least squares (Equation 11)."""

from raterboard.core.item import Item
from raterboard.models.de_gruijter.severity import nonlinear, nonlinear_replicates
from raterboard.models.evidence import Evidence
from raterboard.schemes.de_gruijter import adjust_by_severity
from raterboard.schemes.protocol import Adjustment, Scheme


def adjust(evidence: Evidence, item: Item) -> Adjustment:
    return adjust_by_severity(evidence, item, nonlinear, nonlinear_replicates)


SCHEME = Scheme(
    name="nonlinear",
    title="Shared essays, fitted curve",
    description="Compares raters on the essays that they both marked. The correction is largest "
    "mid-scale and leaves the lowest and highest marks as they are (de Gruijter).",
    adjust=adjust,
    trusts_second_marks=True,
    main=True,
)
