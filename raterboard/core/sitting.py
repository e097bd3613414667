"""A checked sitting: every rating as integer codes, in an order that the files cannot affect."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, positions_among
from raterboard.core.caches import cached_property
from raterboard.core.digests import digest
from raterboard.core.findings import Finding
from raterboard.core.item import Item, Role


def raters_of(items: Iterable[Item]) -> list[str]:
    return sorted({rater for item in items for rater in item.raters})


@dataclass(frozen=True, eq=False)
class Sitting:
    """One exam's checked marks.

    `objective` (in points, NaN for none), `centre`, `awarded` and `deduction` have an entry for
    each of the `examinees`, and are None if the files had no such column.
    """

    examinees: pd.Index
    items: tuple[Item, ...]
    listed_items: tuple[str, ...]  # their names in the files' order, in which they are shown
    objective: Floats | None
    centre: Ints | None  # indexes `centres`, whose first is "" for none
    centres: tuple[str, ...]
    awarded: np.typing.NDArray[np.object_] | None  # the grades in the file; "" for none
    deduction: Floats | None  # in the composite's points; 0 for none
    details: pd.DataFrame  # text, such as names: a row for each examinee, under users' headings
    absent: Mapping[str, Ints]  # the examinees marked absent, by item
    withheld: Ints  # those who get no composite, as a row of theirs is in doubt
    waiting: Ints  # those who get none until a stopped rater's mark is replaced
    stopped: (
        pd.DataFrame
    )  # those raters' marks: item, examinee, rater, role, score, day, state, spare
    kept: pd.Series  # the role of each rating that is no repeat, by its index in the marks
    dealt_at_random: bool
    rasch_form: str | None  # "rating-scale" or "partial-credit"; None if not stated
    findings: tuple[Finding, ...]

    @property
    def rating_count(self) -> int:
        return len(self.kept)

    @cached_property
    def _rater_codes(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(raters_of(self.items))}

    @property
    def rater_count(self) -> int:
        return len(self._rater_codes.keys() - {""})

    @property
    def active_raters(self) -> list[str]:
        """The people who have marked, and are not stopped."""
        own = (np.array(i.raters, dtype=object)[~i.pooled & ~i.stopped] for i in self.items)
        return sorted({name for names in own for name in names})

    @property
    def most_raters(self) -> int:
        """On any one item."""
        return max(len(item.raters) for item in self.items)

    def as_listed(self, items: Iterable[str]) -> list[str]:
        """These items' names, in the files' order."""
        return sorted(items, key=self.listed_items.index)

    def positions_of(self, examinees: Sequence[str] | pd.Series) -> Ints:
        """−1 for an id that is not in the sitting."""
        wanted, known = pd.Index(pd.Series(examinees, dtype="str")), self.examinees
        if wanted.equals(known):  # as with an approval's record
            return np.arange(len(known))
        return positions_among(wanted, known)

    def readings(self, item: Item) -> Ints:
        """For each rating, a code for its examinee and rater that is the same on every item."""
        codes = np.array([self._rater_codes[name] for name in item.raters], dtype=np.int64)
        return item.examinee * len(self._rater_codes) + codes[item.rater]

    @cached_property
    def digest(self) -> str:
        """Of all that a fit reads. Approvals store it, and take a new fit if it has changed."""
        of_examinees = self.examinees, self.objective, self.centre, self.centres
        return digest((self.items, *of_examinees, self.dealt_at_random, self.rasch_form))

    def without_remarks(self) -> "Sitting":
        return replace(self, items=tuple(i.only(i.role != Role.REMARK) for i in self.items))

    def item(self, name: str) -> Item:
        return next(item for item in self.items if item.name == name)
