"""What linkage and team fit are shown for: a rubric's criteria as one script, or one item."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from raterboard.analysis import Fit
from raterboard.core.arrays import Floats, Ints, count_by, starts_run
from raterboard.core.caches import once
from raterboard.core.item import Doubt, Item
from raterboard.core.sitting import Sitting
from raterboard.core.wording import counted, listed, named, quoted
from raterboard.models.de_gruijter.overlap import Overlap
from raterboard.report.raters import generosity, schemes_with_leniency
from raterboard.schemes.protocol import Adjustment

WHOLE_SCRIPT = "Whole script"


@dataclass(frozen=True, eq=False)
class Part:
    """One item, or the plain total of the items that a rater scores in one reading."""

    name: str
    items: tuple[Item, ...]
    overlap: Overlap  # of the item, or of one whose scores are the totals
    rows: tuple[Ints, ...] = ()  # of a total: for each item, its rating in each reading
    kept: dict[object, pd.DataFrame] = field(default_factory=dict)  # rankings already worked out

    @property
    def is_total(self) -> bool:
        return len(self.items) > 1

    @property
    def noun(self) -> str:
        return "script" if self.is_total else "essay"

    @property
    def item_name(self) -> str | None:
        return None if self.is_total else self.name

    @property
    def phrase(self) -> str:
        """For after "on"."""
        if not self.is_total:
            return f"item {quoted(self.name)}"
        if self.name == WHOLE_SCRIPT:
            return f"the whole script (the total of its {len(self.items)} items)"
        return f"the total of {listed([item.name for item in self.items], 4, show=quoted)}"

    def schemes(self, fit: Fit) -> list[str]:
        """Those that give a leniency on any of the items."""
        found = {name for item in self.items for name in schemes_with_leniency(fit, item.name)}
        return [name for name in fit.outcomes if name in found]

    def adjusted(self, fit: Fit, scheme: str) -> Floats:
        """For each rating of `overlap.item`. An item that the scheme skips counts as marked."""
        made = (fit.approved or fit).outcomes[scheme].adjustments
        scores = [made[i.name].adjusted if i.name in made else i.score for i in self.items]
        if not self.is_total:
            return scores[0]
        return np.asarray(sum(own[rows] for own, rows in zip(scores, self.rows, strict=True)))

    def leniency(self, fit: Fit, scheme: str) -> Floats:
        """For each rater of `overlap.item`, summed over the items; NaN for no estimate."""
        made = fit.outcomes[scheme].adjustments
        each = [_by_name(item, made[item.name]) for item in self.items if item.name in made]
        total = pd.concat(each, axis="columns").sum(axis="columns", min_count=1)
        return total.reindex(self.overlap.item.raters).to_numpy()


def phrase_for(parts: Sequence[Part]) -> str:
    """For after "on"."""
    if len(parts) == 1 or any(part.is_total for part in parts):
        return listed(part.phrase for part in parts)
    return named("item", [part.name for part in parts], len(parts))


def _by_name(item: Item, adjustment: Adjustment) -> "pd.Series[float]":
    return pd.Series(generosity(item, adjustment), index=item.raters)


@once
def single_items(fit: Fit) -> dict[str, Part]:
    """Each item as a part, by its name."""
    overlaps = [(name, fit.evidence.overlap[name]) for name in fit.sitting.listed_items]
    return {name: Part(name, (overlap.item,), overlap) for name, overlap in overlaps}


@once
def main_parts(fit: Fit) -> list[Part]:
    """The exam's items in order, with each set of criteria as its total."""
    singles, parts = single_items(fit), []
    bundles = [tuple(fit.sitting.as_listed(names)) for names in fit.yardstick.bundles]
    bundle_of = {name: names for names in bundles for name in names}
    for names in dict.fromkeys(bundle_of.get(name, (name,)) for name in singles):
        if len(names) == 1:
            parts.append(singles[names[0]])
            continue
        title = WHOLE_SCRIPT if len(names) == len(singles) else f"Total of {listed(names, 4)}"
        parts.append(_total(fit.sitting, title, tuple(singles[name].items[0] for name in names)))
    return parts


def every_part(fit: Fit) -> list[Part]:
    """The main parts, and then the criteria one by one."""
    return list(dict.fromkeys([*main_parts(fit), *single_items(fit).values()]))


def _total(sitting: Sitting, name: str, items: tuple[Item, ...]) -> Part:
    """Of the readings in which every criterion was scored."""
    by_reading = []
    for item in items:
        rows = np.flatnonzero(item.sampled)
        rows = rows[starts_run(item.examinee[rows], item.rater[rows])]
        by_reading.append(pd.Series(rows, index=sitting.readings(item)[rows]))
    complete = pd.concat(by_reading, axis="columns", join="inner").sort_index()
    own = list(zip(items, complete.to_numpy(np.int64).T, strict=True))
    total = replace(
        items[0].only(own[0][1]),
        name=name,
        low=sum(item.low for item in items),
        high=sum(item.high for item in items),
        score=np.sum([item.score[rows] for item, rows in own], axis=0),
        doubt=np.max([item.doubt[rows] for item, rows in own], axis=0),
    )
    return Part(name, items, Overlap(total), tuple(rows for _, rows in own))


def left_out(part: Part) -> str | None:
    """Which essays have two marks or more and yet are in no team, and why."""
    marked, item, noun = part.items[0], part.overlap.item, part.noun
    several = int((count_by(marked.examinee[marked.independent]) > 1).sum())
    missing = several - part.overlap.teams.pairs.essay_count
    if missing <= 0:
        return None
    usable = item.usable(Doubt.COPIED) & ~item.pooled[item.rater]
    all_zero = item.unanswered(usable) & (item.on_same_essay(usable) > 1)
    unanswered = int(starts_run(item.examinee[all_zero]).sum())
    zero = "every rater gave 0, which is taken as no answer"
    unsound = (
        f"the further mark is a re-mark, a repeat, {'incomplete, ' if part.is_total else ''}"
        "under a pooled code, or in doubt (a probable slip, or asked for because of the result)"
    )
    why = zero if unanswered else unsound
    if 0 < unanswered < missing:
        why = f"on {unanswered:,}, {zero}; on the rest, {unsound}"
    return (
        f"{missing:,} of the {counted(several, noun)} with two marks or more "
        f"{'is' if missing == 1 else 'are'} left out here: {why}."
    )
