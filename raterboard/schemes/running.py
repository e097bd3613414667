"""Running a scheme on a sitting, under the rules that hold for every scheme."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from raterboard.core.arrays import Floats, Mask, sum_by
from raterboard.core.item import Item, Role
from raterboard.core.wording import named
from raterboard.models.evidence import Evidence
from raterboard.models.support import Unsupported, check_adjustable
from raterboard.schemes.protocol import Adjustment, Scheme


@dataclass(frozen=True, eq=False)
class Outcome:
    """A scheme's adjustments by item, and for each other item why it was left as it is."""

    adjustments: Mapping[str, Adjustment]
    skipped: Mapping[str, str]

    @property
    def why_skipped(self) -> str:
        """The reasons in sentences, naming the items unless one reason covers them all."""
        items: dict[str, list[str]] = {}
        for item, reason in self.skipped.items():
            items.setdefault(reason, []).append(item)
        if len(items) == 1 and not self.adjustments:
            return "".join(f"{reason[0].upper()}{reason[1:]}." for reason in items)
        return " ".join(f"For {named('item', names)}, {why}." for why, names in items.items())


def run_scheme(scheme: Scheme, evidence: Evidence) -> Outcome:
    """Adjusts every item that the scheme can, and keeps its reason for each that it cannot."""
    adjustments, skipped = {}, {}
    for item in evidence.sitting.items:
        try:
            check_adjustable(item)
            adjustments[item.name] = _guarded(item, scheme.adjust(evidence, item))
        except (Unsupported, ArithmeticError, np.linalg.LinAlgError) as reason:
            skipped[item.name] = str(reason)
    return Outcome(adjustments, skipped)


def with_late_ratings(made: Adjustment, earlier: Item, item: Item, is_late: Mask) -> Adjustment:
    """What was `made` for the `earlier` ratings of an item, with the same applied to the rest."""
    shift = np.empty(len(item.score))
    shift[~is_late] = made.shift(earlier)
    # A late rating changes its essay's count, and so perhaps the shift of the ratings before it.
    anew = item.on_same_essay(is_late) > 0 if made.varies_with_count else is_late
    k = item.operational_on_essay()[anew] if made.varies_with_count else 1
    shift[anew] = made.shift_of(item.rater[anew], item.score[anew], k)
    return _guarded(item, replace(made, adjusted=item.score + shift))


def _guarded(item: Item, adjustment: Adjustment) -> Adjustment:
    shift = adjustment.adjusted - item.score
    shift[np.isnan(shift)] = 0
    adjusted = shifted(item, shift)
    rows = np.flatnonzero(adjusted != item.score + shift)
    return replace(adjustment, adjusted=adjusted, guarded=(rows, shift[rows]))


def shifted(item: Item, shift: Floats, full: Mask | None = None) -> Floats:
    """Each rating with its shift, within the scale.

    Final marks, pooled raters and blank answers stay as given. So do full marks, which say only
    that an essay is worth at least that much; `full` says which they are, if not the item's own.
    """
    shift = np.where(item.independent & ~item.pooled[item.rater], shift, 0.0)
    if (agreed := item.role == Role.AGREED).any():
        # An agreed mark moves by the mean shift of the marks behind it.
        shift = np.where(agreed, sum_by(item.examinee, shift * item.share)[item.examinee], shift)
    blank_answer = item.unanswered(item.first_counted) & (item.score == item.worst)
    return np.where(
        blank_answer | (item.full if full is None else full),
        item.score,
        np.clip(item.score + shift, item.low, item.high),
    )
