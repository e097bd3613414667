"""Whether to adjust, and by which scheme."""

from dataclasses import dataclass

from raterboard.grading.results import OPERATIONAL


@dataclass(frozen=True)
class Verdict:
    recommended: str
    reason: str


KEEP_OPERATIONAL = Verdict(
    OPERATIONAL,
    "Keep the operational grades. The adjusted ones are for comparison: Raterboard does not test "
    "whether adjusting would make these grades fairer.",
)
