"""One examinee's essays: which of their marks make each score, as marked and as adjusted."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Mask
from raterboard.core.item import ROLE_NAMES, Item, Role
from raterboard.core.ticks import TICKS
from raterboard.grading.combining import averaged
from raterboard.grading.parts import Part
from raterboard.grading.results import Grader, Results

_PASSED_OVER = {
    "highest": "not the best mark",
    "median": "not the middle mark",
    "closest-two": "not one of the closest two",
}


@dataclass(frozen=True, eq=False)
class Essay:
    """One examinee's ratings on one item."""

    part: Part
    item: Item  # with those ratings alone
    adjusted: Floats

    @property
    def is_adjusted(self) -> bool:
        return bool(((self.adjusted != self.item.score) & self.item.counted).any())

    def used(self, as_adjusted: bool) -> Mask:
        """The ratings that go into the essay's score."""
        scores = self.adjusted if as_adjusted and self.is_adjusted else self.item.score
        used = np.zeros(len(scores), dtype=bool)
        if self.item.counted.any():
            used[averaged(self.item, scores, self.part.rule, self.part.step / TICKS)] = True
        return used


def listed_parts(grader: Grader) -> dict[int, Part]:
    """By their position among the grader's: the items in the files' order, then the objective."""
    place = {name: n for n, name in enumerate(grader.sitting.listed_items)}
    shown = [place[part.name] if part.item else len(place) for part in grader.parts]
    return {n: grader.parts[n] for n in np.argsort(shown).tolist()}


def essays_of(grader: Grader, adjusted: Mapping[str, Floats], who: int) -> list[Essay]:
    """In the order of the grader's parts."""
    essays = []
    for part in grader.parts:
        if part.item:
            own = part.item.examinee == who
            scores = adjusted.get(part.name, part.item.score)[own]
            essays.append(Essay(part, part.item.only(own), scores))
    return essays


def ratings_table(grader: Grader, essays: list[Essay], results: Results, who: int) -> pd.DataFrame:
    """Every rating, whether it counts towards the composite, and if it does not, why."""
    tables, marked = [], grader.operational
    for n in (n for n, part in listed_parts(grader).items() if part.item):
        essay, item = essays[n], essays[n].item
        before = essay.used(as_adjusted=False) & marked.counting[n][who]
        after = essay.used(as_adjusted=True) & results.counting[n][who]
        shown = item.counted | item.carried  # an agreed mark moves by the mean of those behind it
        adjusted = np.where(shown, essay.adjusted, np.nan)
        table = {
            "item": item.name,
            "rater": pd.Index(item.raters, dtype="str").take(item.rater),
            "role": np.array(ROLE_NAMES)[item.role],
            "score": item.score,
            "adjustment": adjusted - item.score,
            "adjusted_score": adjusted,
            "counts": np.select(
                [before & after, before, after], ["yes", "only as marked", "only as adjusted"], "no"
            ),
            "why_not": np.where(before & after, "", _why_not(essay)),
        }
        tables.append(pd.DataFrame(table))
    ratings = pd.concat(tables, ignore_index=True)
    return ratings if (ratings["why_not"] != "").any() else ratings.drop(columns="why_not")


def _why_not(essay: Essay) -> np.typing.NDArray[np.str_]:
    item, replaced = essay.item, ~essay.item.counted
    settling = item.role[item.counted]
    reasons = {
        "only a check on the marking": item.role == Role.CHECK,
        "the final mark replaces it": replaced & (Role.FINAL in settling),
        "the agreed mark replaces it": replaced & (Role.AGREED in settling),
        "the re-mark replaces it": replaced & (Role.REMARK in settling),
        "set aside": replaced,
    }
    if passed_over := _PASSED_OVER.get(essay.part.rule or ""):
        reasons[passed_over] = ~(essay.used(as_adjusted=False) & essay.used(as_adjusted=True))
    return np.select(list(reasons.values()), list(reasons), "not among the best items")
