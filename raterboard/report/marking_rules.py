"""The rules on which marks count, as the rules table and an examinee's own sheet give them."""

import numpy as np
import pandas as pd

from raterboard.core.exam import Exam
from raterboard.core.item import ROLE_NAMES
from raterboard.core.sitting import Sitting
from raterboard.core.wording import number
from raterboard.intake.marks import Marks

ATTEMPT_RULES = {"first": "The first counts", "last": "The last counts", "best": "The best counts"}
SELF_MARK_RULES = {"ignore": "They are left out", "count": "They count"}


def stated_rules(exam: Exam) -> dict[str, str]:
    """Only those that the settings state, since most exams need none of them."""
    real = (f"{item}: {', '.join(map(number, marks))}" for item, marks in exam.real_marks.items())
    rules = {
        "An examinee's attempts": ATTEMPT_RULES.get(exam.attempts or "", ""),
        "Order of attempts": ", ".join(label or "(empty)" for label in exam.attempt_order),
        "Marks that examinees gave themselves": SELF_MARK_RULES.get(exam.self_marks or "", ""),
        "Codes for no mark": ", ".join(exam.missing_codes),
        "Points for letters": ", ".join(f"{k} = {number(v)}" for k, v in exam.letters.items()),
        "Percentages among the marks": "55% and 0.55 are 55" if exam.percentages else "",
        "Values confirmed as real marks": "; ".join(real),
    }
    return {setting: value for setting, value in rules.items() if value}


def as_given(marks: Marks, sitting: Sitting, examinee: str, table: pd.DataFrame) -> pd.DataFrame:
    """One examinee's ratings, with the attempt and the letter of each if they have any."""
    ratings, kept = marks.ratings, sitting.kept
    own = ratings[ratings["examinee"] == examinee]
    own = own[own.index.isin(kept.index)]
    extra = [name for name in ("attempt", "letter") if name in own and (own[name] != "").any()]
    if not extra:
        return table
    key = ["item", "rater", "role", "score"]
    own = own.assign(role=np.array(ROLE_NAMES)[kept[own.index]])
    own = own[[*key, *extra]].astype(dict.fromkeys(key[:3], "str")).drop_duplicates(key)
    columns = list(table.columns)
    at = columns.index("score")
    return table.merge(own, "left", key)[[*columns[:at], *extra, *columns[at:]]]


def sentences_about(marks: Marks, examinee: str) -> list[str]:
    """Which attempt counted, and whatever was left out or corrected."""
    notes = marks.notes
    return notes["text"][notes["examinee"] == examinee].drop_duplicates().tolist()
