"""Who should re-mark: experienced raters near to the average, who have not seen the script."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Ints
from raterboard.core.item import Item
from raterboard.models.yardstick import Yardstick

NOBODY = -1  # everyone has seen the script, so the board must find another rater
_SCRIPTS_EACH = 25  # re-markers are added once each has about this many
_AS_GOOD = 0.1  # of a mark's inconsistency variance: so much more leniency² hardly lowers a gain


@dataclass(frozen=True, eq=False)
class Remarkers:
    """The raters of one reading. A re-marker is a position among `names`, or `NOBODY`."""

    items: Sequence[Item]
    names: pd.Index  # the best first
    as_good: int  # how many of the first are experienced, and about as good as the best

    @classmethod
    def of(
        cls, items: Sequence[Item], yardstick: Yardstick, alerted: Collection[str]
    ) -> "Remarkers":
        """Nobody who is stopped, or is among those `alerted`, is given scripts."""
        first = items[0]
        names, experience = pd.Index(first.raters, dtype="str"), first.evidence_count * first.judged
        distance = np.zeros(len(names))
        for item in items:
            if fit := yardstick.fits.get(item.name):
                own = pd.Series(fit.leniency**2 + fit.error_variance, item.raters).reindex(names)
                distance += own.fillna(np.inf).to_numpy() / yardstick.inconsistency[item.name]
        distance = (distance / len(items)).round(9)
        novice = experience < np.median(experience[experience > 0].tolist() or [0]) / 2
        best_first = np.lexsort((distance, novice))
        best_first = best_first[
            (first.judged & ~first.stopped & ~names.isin(list(alerted)))[best_first]
        ]
        trusted = distance[best_first[~novice[best_first]]]
        as_good = int(np.sum(trusted <= trusted.min(initial=np.inf) + _AS_GOOD))
        return cls(items, names.take(best_first), as_good)

    def best_for(self, who: Ints) -> Ints:
        """For each examinee, the best rater who has not seen the script."""
        return self._in_turn(who, 1)

    def shared_out(self, who: Ints) -> pd.Index:
        """The names of raters who take these scripts in turn; "" where nobody can."""
        taking_part = min(max(len(who) // _SCRIPTS_EACH, 2), max(self.as_good, 1))
        return self.shared_among(who, taking_part)

    def shared_among(self, who: Ints, taking_part: int) -> pd.Index:
        """The same, where so many of the first raters take turns."""
        return pd.Index([*self.names, ""], dtype="str").take(self._in_turn(who, taking_part))

    def codes_on(self, item: Item, remarker: Ints) -> Ints:
        """Each re-marker's code among the item's raters; `NOBODY` for one who is new to it."""
        codes = pd.Index(item.raters, dtype="str").get_indexer(self.names)
        return np.append(codes, NOBODY)[remarker]

    def _in_turn(self, who: Ints, taking_part: int) -> Ints:
        raters, turn = len(self.names), np.arange(len(who))
        seen = []
        for item in self.items:
            owner, rows = item.rows_of(who)
            rater = self.names.get_indexer(pd.Index(item.raters, dtype="str"))[item.rater[rows]]
            seen.append((owner * raters + rater)[rater >= 0])
        has_seen = pd.Index(np.concatenate(seen)).unique()
        chosen = np.full(len(who), NOBODY)
        for attempt in range(raters):
            waiting = turn[chosen == NOBODY]
            if not len(waiting):
                break
            rater = np.where(attempt < taking_part, (waiting + attempt) % taking_part, attempt)
            fresh = has_seen.get_indexer(pd.Index(waiting * raters + rater)) < 0
            chosen[waiting[fresh]] = rater[fresh]
        return chosen
