"""The checks that come before any fit, in the order in which each needs the last."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from raterboard.assumptions.ceiling import check_ceiling
from raterboard.assumptions.checks import Check
from raterboard.assumptions.chosen import check_second_raters, chosen_essays, set_chosen_aside
from raterboard.assumptions.constant import check_constant
from raterboard.assumptions.copied import check_copying
from raterboard.assumptions.coverage import check_coverage
from raterboard.assumptions.rough_error import rough_error
from raterboard.assumptions.slips import NO_SLIPS, find_slips
from raterboard.core.arrays import Mask
from raterboard.core.item import Item
from raterboard.core.sitting import Sitting
from raterboard.models.joint.bundles import totals
from raterboard.models.support import is_adjustable


@dataclass(frozen=True, eq=False)
class Screening:
    given: Sitting
    sitting: Sitting  # with each rating's doubt
    checks: tuple[Check, ...]
    slips: Mapping[str, pd.DataFrame]  # by item, as `find_slips` gives them
    understated: Mapping[str, float]  # by item: true inconsistency over that in its second marks
    rough_error: Mapping[str, float]  # by item: a mark's error variance, from marks set aside

    @property
    def failed(self) -> set[tuple[str, str]]:
        """Each check that failed, by its code and item. Slips are left out."""
        checks = (check for check in self.checks if check.assumption is not NO_SLIPS)
        return {(check.assumption.code, check.item) for check in checks if check.seen}


def screen(sitting: Sitting) -> Screening:
    """Slips come first, since one would upset every other check."""
    items, slips = {}, {}
    checks: list[Check] = []
    for item in sitting.items:
        items[item.name], found, slips[item.name] = find_slips(item)
        checks += found

    adjustable, understated = [item for item in items.values() if is_adjustable(item)], {}
    for item, chosen in zip(adjustable, _chosen(sitting, adjustable), strict=True):
        item, of_choice = set_chosen_aside(item, chosen)
        item, of_raters = check_second_raters(item)
        item, of_copying = check_copying(item)
        item, of_coverage = check_coverage(item)
        of_ceiling, understated[item.name] = check_ceiling(item)
        items[item.name] = item
        checks += [*of_choice, *of_raters, *of_copying, *of_coverage, *of_ceiling]
        checks += check_constant(item)
    errors = {name: rough_error(items[name], slips[name]["row"]) for name in understated}
    rough = {name: error for name, error in errors.items() if error is not None}
    screened = replace(sitting, items=tuple(items.values()))
    return Screening(sitting, screened, tuple(checks), slips, understated, rough)


def _chosen(sitting: Sitting, items: list[Item]) -> list[Mask | None]:
    """A script that is scored on several criteria is chosen by its total, so that is tested too."""
    chosen = {item.name: chosen_essays(item) for item in items}
    tested = [item for item in items if chosen[item.name] is not None]
    for names, total in totals(sitting, tested).items():
        essays = chosen_essays(total)
        if essays is not None and essays.any():
            for name in names:
                chosen[name] = np.isin(sitting.item(name).examinee, total.examinee[essays])
    return list(chosen.values())
