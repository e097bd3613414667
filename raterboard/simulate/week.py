"""A marking week, part-way through: four panels, daily seeds and checks, and three faults."""

from decimal import Decimal

import numpy as np
import pandas as pd

from raterboard.core.exam import Exam, GradeRules, ItemRules
from raterboard.simulate.groups import COLUMN, GROUP, REST
from raterboard.simulate.marked_once import as_csv
from raterboard.simulate.window import FIRST_DAY, Lapse, Window, simulate_window

# R0007 goes wrong on the fourth day. R0018 is lenient on the second and third, and then recovers.
LAPSES = {6: Lapse(since=4, shift=-3.5), 17: Lapse(since=2, shift=3, until=3)}
PLAN = Window(
    raters=24,
    days=6,
    scripts=30,
    seeds=5,
    checks=3,
    top=40,
    mean=22,
    true_sd=5.5,
    error_sd=1.8,
    leniency_sd=0.4,
    school=90,
    school_sd=2.5,
    lapses=LAPSES,
)
UNEVEN_RATER, _BIAS, _GROUP_SHARE = "R0012", -4, 0.35
_DAYS_DONE, _PANEL_SIZE = 5, 6
_ENTRY = ["examinee", "centre", COLUMN]
EXAM = Exam(
    name="A marking week (simulated)",
    allocation="random",
    tolerance=Decimal(3),
    groups=(COLUMN,),
    items={"essay": ItemRules(max=Decimal(PLAN.top))},
    grades=GradeRules(tuple("UCBA"), tuple(map(Decimal, (16, 22, 28)))),
)


def marking(seed: int) -> pd.DataFrame:
    """The plain form at the end of the fifth day. The sixth day's scripts have no mark yet."""
    ratings = _with_languages(simulate_window(PLAN, seed), seed)
    number = pd.to_numeric(ratings["rater"].str[1:])
    panel = ((number - 1) // _PANEL_SIZE + 1).astype("Int64").astype("str")
    ratings["panel"] = ("Panel " + panel).where(number.notna(), "")
    to_come = ratings["date"] >= FIRST_DAY + pd.Timedelta(days=_DAYS_DONE)
    waiting = ratings.loc[to_come & (ratings["role"] == "operational"), _ENTRY]
    marked = ratings[~to_come]
    is_idle = (marked["role"] == "definitive") & ~marked["examinee"].duplicated(keep=False)
    return pd.concat([marked[~is_idle], waiting], ignore_index=True)


def _with_languages(ratings: pd.DataFrame, seed: int) -> pd.DataFrame:
    """One rater is harsher on examinees whose first language is not English."""
    entered = ratings["examinee"][ratings["role"] == "operational"]
    is_other = np.random.default_rng([seed, 1]).random(len(entered)) < _GROUP_SHARE
    language = ratings["examinee"].map(pd.Series(np.where(is_other, GROUP, REST), entered))
    is_wronged = (language == GROUP) & (ratings["rater"] == UNEVEN_RATER)
    score = (ratings["score"] + _BIAS * is_wronged).clip(lower=0)
    return ratings.assign(score=score, **{COLUMN: language})


def saved(ratings: pd.DataFrame) -> dict[str, bytes]:
    """The marking system's export, and the list of entries."""
    marks = ratings.dropna(subset="score")[["examinee", "rater", "panel", "role", "date", "score"]]
    entries = ratings[_ENTRY].dropna().sort_values("examinee")
    return {"week-marks.csv": as_csv(marks), "week-entries.csv": as_csv(entries)}
