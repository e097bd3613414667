"""Each rater over everything that they marked: one standing, one leniency, and the reasons."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.caches import once
from raterboard.core.exam import Stop
from raterboard.core.wording import named
from raterboard.intake.values import squeezed
from raterboard.raters.flags import UNEVEN
from raterboard.raters.habits import too_many_raters
from raterboard.raters.thresholds import LEAST_ESSAYS
from raterboard.report import habits, raters
from raterboard.report.habits import NO_CONCERN, NOT_ENOUGH, OPEN_ALERT
from raterboard.report.rubrics import with_halo
from raterboard.report.scripts import script_leniency, scripts_marked
from raterboard.watching.alerts import Alert
from raterboard.watching.words import in_brief

STOPPED, FLAGGED, DIFFERS, NOT_JUDGED = "Stopped", "Flagged", "Differs, no flag", "Not judged"
STANDINGS = OPEN_ALERT, STOPPED, FLAGGED, DIFFERS, NOT_ENOUGH, NO_CONCERN, NOT_JUDGED  # by urgency
NEED_ACTION = OPEN_ALERT, STOPPED, FLAGGED
CLEARLY = raters.LENIENT, raters.SEVERE


@dataclass
class Standing:
    """What is known of one rater, over all their items."""

    stop: Stop | None = None
    alerts: Sequence[Alert] = ()
    flags: dict[str, list[str]] = field(default_factory=dict)  # the items, by flag
    halo: bool = False
    reading: str = raters.NO_ESTIMATE  # of their leniency on a script
    excludes_zero: bool = False  # that leniency's interval
    pooled: bool = False
    untested: bool = False  # on some item, whose raters are too many
    judged: int = 0  # items
    cleared: int = 0  # items
    most_shared: int = 0  # essays, on any one item

    @property
    def word(self) -> str:
        """One of `STANDINGS`. There is no concern only if there is none on any item."""
        if self.stop:
            return STOPPED
        if self.alerts:
            return OPEN_ALERT
        if self.flags:
            return FLAGGED
        if not self.judged:
            return NOT_JUDGED
        if self.cleared == self.judged and not self.halo:
            return NO_CONCERN
        return DIFFERS if self.halo or self.reading in CLEARLY else NOT_ENOUGH

    def reasons(self, name_items: bool, most_items: int = 3) -> str:
        """Every stop, alert and flag; or else why a difference is none of those."""
        parts = [f"Stopped {self.stop.when}."] if self.stop else []
        if self.alerts:
            parts.append(f"Alert: {in_brief(list(self.alerts))}.")
        for flag, items in self.flags.items():
            where = f" on {named('item', items, most_items)}" if name_items else ""
            parts.append(f"{flag.capitalize()}{' between groups' if flag == UNEVEN else where}.")
        if self.halo:
            parts.append("Halo: scores the criteria too much alike.")
        return " ".join(parts) or self._without_a_flag()

    def _without_a_flag(self) -> str:
        if not self.judged:
            return "A code for several people." if self.pooled else "Gave no blind first marks."
        if self.untested:
            return "Not tested, as there are too many raters to compare."
        if self.reading in CLEARLY:
            if self.word == NO_CONCERN:
                return f"{self.reading}, but by too little to matter."
            where = " on any one item" if self.judged > 1 else ""
            return f"{self.reading}, but not surely by enough{where} for a flag."
        if self.word == NO_CONCERN:
            return ""
        if self.excludes_zero:
            return f"The leniency rests on fewer than {raters.ENOUGH_TO_JUDGE} scripts."
        if self.cleared:
            return f"In line on {self.cleared} of {self.judged} items; the rest are unsure."
        if self.most_shared < LEAST_ESSAYS:
            return f"Fewer than {LEAST_ESSAYS} essays have another mark."
        return "Nothing stands out, but a fault is not ruled out."


@dataclass(frozen=True, eq=False)
class Overview:
    """`table` has a row for each rater, the most urgent first, with the record's leniency."""

    standings: dict[str, Standing]
    table: pd.DataFrame

    def who(self, *words: str) -> list[str]:
        return list(self.table["rater"][self.table["standing"].isin(words)])


@once
def overview(analysis: Analysis) -> Overview:
    """Every named rater, including one who is stopped and has no mark left."""
    leniency = script_leniency(analysis).set_index("rater").drop(columns="scripts")
    standings = _standings(analysis, leniency)
    several = len(analysis.sitting.items) > 1
    table = pd.DataFrame(
        {
            "rater": pd.Series(list(standings), dtype="str"),
            "standing": [each.word for each in standings.values()],
            "text": [each.reasons(several) for each in standings.values()],
        }
    ).join(leniency, on="rater")
    table["scripts"] = table["rater"].map(squeezed).map(scripts_marked(analysis.sitting))
    order = np.lexsort(
        (
            (-table["leniency"].astype(float).abs().fillna(0).round(9)).tolist(),
            [-sum(map(len, each.flags.values())) - each.halo for each in standings.values()],
            [-max((a.strength for a in each.alerts), default=0) for each in standings.values()],
            [STANDINGS.index(each.word) for each in standings.values()],
        )
    )
    return Overview(standings, table.iloc[order].reset_index(drop=True))


def _standings(analysis: Analysis, leniency: pd.DataFrame) -> dict[str, Standing]:
    every: dict[str, Standing] = defaultdict(Standing)
    for item in analysis.sitting.listed_items:
        found = analysis.profiles()[item]
        cleared, untested = habits.cleared(found), too_many_raters(found.marks)
        for code, name in enumerate(found.item.raters):
            own, judged = every[name], bool(found.item.judged[code])
            own.pooled |= bool(found.item.pooled[code])
            own.untested |= untested
            own.judged += judged
            own.cleared += judged and bool(cleared[code])
            own.most_shared = max(own.most_shared, int(found.essays[code]))
        for flag, judgement in found.judgements.items():
            for code in np.flatnonzero(judgement.flagged).tolist():
                every[found.item.raters[code]].flags.setdefault(flag, []).append(item)
    for name, alerts in analysis.fit.watch.open_alerts().items():
        every[name].alerts = alerts
    for name in with_halo(analysis.fit):
        every[name].halo = True
    for stop in analysis.exam.stopped:
        for name in [n for n in every if squeezed(n) == squeezed(stop.rater)] or [stop.rater]:
            every[name].stop = stop
    apart = (leniency["low"] > 0) | (leniency["high"] < 0)
    for name, reading, is_apart in zip(leniency.index, leniency["reading"], apart, strict=True):
        if name in every:  # an approved record may have a rater who has since left the marks
            every[name].reading, every[name].excludes_zero = reading, is_apart
    return {name: every[name] for name in sorted(every) if name}
