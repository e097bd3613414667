"""Who should mark a stopped rater's scripts again."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.item import ROLE_NAMES, Item, Role
from raterboard.intake.stops import NOT_NEEDED, WAITING
from raterboard.intake.values import squeezed
from raterboard.plans.remarking.remarkers import Remarkers

COLUMNS = ["examinee", "item", "rater", "role"]


def replacement_marks(analysis: Analysis, raters: Sequence[str] = ()) -> pd.DataFrame:
    """The marks that are still wanted, as worksheets have them; the rater is "" if nobody can.

    They are shared among these `raters`, or else among sound ones who have no open alert. Scripts
    that are back keep their turn, so that the others stay with the same raters.
    """
    stopped = analysis.sitting.stopped
    out = stopped[stopped["state"] != NOT_NEEDED].sort_values("role")
    out = out.drop_duplicates(["item", "examinee"], keep="last")  # a final mark settles it all
    tables = [pd.DataFrame(columns=COLUMNS, dtype="str")]
    for items in _read_together(analysis):
        own = out[out["item"].isin([item.name for item in items])]
        if (own["state"] == WAITING).any():
            scripts = pd.Series(own["examinee"].unique()).sort_values()
            dealt = _dealt(analysis, items, scripts, raters)
            own = own[own["state"] == WAITING]
            role = np.where(own["role"] == Role.FINAL, Role.FINAL, Role.REMARK)
            own = own.assign(rater=own["examinee"].map(dealt), role=np.array(ROLE_NAMES)[role])
            tables.append(own[COLUMNS].astype("str"))
    return pd.concat(tables).sort_values("examinee", kind="stable", ignore_index=True)


def _read_together(analysis: Analysis) -> list[list[Item]]:
    """One rater scores all the criteria of a script."""
    sitting, bundles = analysis.sitting, analysis.fit.yardstick.bundles
    alone = [(i.name,) for i in sitting.items if not any(i.name in each for each in bundles)]
    return [[sitting.item(name) for name in names] for names in (*bundles, *alone)]


def _dealt(
    analysis: Analysis, items: Sequence[Item], scripts: pd.Series, raters: Sequence[str]
) -> pd.Series:
    """A rater for each script, by the examinee's id."""
    who = analysis.sitting.positions_of(scripts)
    known = {squeezed(name): name for name in analysis.marks.raters}
    stopped = {squeezed(stop.rater) for stop in analysis.exam.stopped}
    named = {squeezed(name): name.strip() for name in raters if squeezed(name) not in stopped}
    if names := [known.get(key, name) for key, name in named.items() if key]:
        able = Remarkers(items, pd.Index(names, dtype="str"), len(names))
        return pd.Series(able.shared_among(who, len(names)), scripts.to_numpy())
    able = Remarkers.of(items, analysis.fit.yardstick, analysis.fit.watch.open_alerts())
    return pd.Series(able.shared_out(who), scripts.to_numpy())
