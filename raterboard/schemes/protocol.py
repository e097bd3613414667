"""What a scheme is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from raterboard.core.arrays import Floats, Ints
from raterboard.core.item import Item
from raterboard.models.evidence import Evidence


@dataclass(frozen=True, eq=False)
class Adjustment:
    """A scheme's result on one item. NaN marks a figure that it does not have for a rater."""

    adjusted: Floats  # for each of the item's ratings; NaN leaves the rating as it is
    n: Ints  # for each rater, the ratings that the estimate rests on
    leniency: Floats
    se: Floats
    df: float = np.inf  # of the standard errors
    within_groups: bool = False  # there are several linked groups, each with its own zero
    columns: Mapping[str, Floats] = field(default_factory=dict)  # more for raters.csv
    # The adjusted score, where it is not the score less the leniency: for any raters and scores,
    # on essays with k operational ratings.
    curve: Callable[[Ints, Floats, Ints | int], Floats] | None = None
    varies_with_count: bool = False  # the curve depends on k
    # Set on running: the ratings that a guard held back, and the shifts that they would have had.
    guarded: tuple[Ints, Floats] = (np.empty(0, np.int64), np.empty(0))

    def shift(self, item: Item) -> Floats:
        """Of each rating, before the guards."""
        shift = self.adjusted - item.score
        np.put(shift, *self.guarded)
        return shift

    def shift_of(self, rater: Ints, score: Floats, k: Ints | int) -> Floats:
        """Of marks that these raters might give later, before the guards."""
        shift = self.curve(rater, score, k) - score if self.curve else -self.leniency[rater]
        return np.nan_to_num(shift)

    @property
    def margin(self) -> Floats:
        """Half the width of each leniency's 95% interval."""
        return np.asarray(stdtrit(self.df, 0.975) * self.se)


@dataclass(frozen=True)
class Scheme:
    """One way of adjusting scores, with what the verdict needs to know of it."""

    name: str
    title: str
    description: str
    adjust: Callable[[Evidence, Item], Adjustment]  # the evidence holds the whole sitting
    main: bool = False  # shown before the others
    assumes_random: Literal["never", "always", "if declared"] = "never"  # of the allocation
    unasked_up_to: float = np.inf  # ratings; on a larger sitting it runs only when asked for
    trusts_second_marks: bool = False  # even where they look copied or untypical
    allows_for_position: bool = False
    pulls_to_middle: bool = False  # changes marks for more than leniency, so is never recommended


def blank(item: Item) -> Floats:
    """No figure for any of the item's raters."""
    return np.full(len(item.raters), np.nan)
