"""Marks that examinees gave themselves."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from raterboard.core.arrays import Mask
from raterboard.core.exam import Exam
from raterboard.core.findings import Answer
from raterboard.core.item import Role
from raterboard.core.wording import counted
from raterboard.intake.layout.words import LEVELS, parse
from raterboard.intake.marks import Marks
from raterboard.intake.values import folded

_SELF = ("self", "self-assessment", "selfassessment", "self-mark")  # as a rater's name
_ANSWERS = (
    Answer("Leave out the marks that examinees gave themselves", {"self_marks": "ignore"}),
    Answer("They count like any other mark", {"self_marks": "count"}),
)
_FEWEST = 3  # self-marks that show a pattern, among ids that may only coincide


def settle_self_marks(marks: Marks, exam: Exam) -> Marks:
    """The marks under the exam's `self_marks`, or with the question if it is not stated."""
    ratings = marks.ratings
    is_own = _own(marks, exam)
    if not is_own.any():
        return marks
    own = ratings[is_own & ~marks.places.settled(ratings) & (ratings["role"] < Role.SEED)]
    if own.empty:
        return marks

    how_many = f"{counted(len(own), 'mark')} that examinees gave themselves"
    if exam.self_marks is None:
        cause = f"The rater is the examinee, in {counted(len(own), 'rating')}."
        remedy = "Do marks that examinees gave themselves count?"
        return marks.failing(marks.places.fault(own, "rater", cause, remedy, _ANSWERS))
    place = marks.places.of(own)
    if exam.self_marks == "count":
        return marks.finding(
            "self-marks", f"Counted {how_many} ({place}), as the settings say.", own
        )
    if len(own) == len(ratings):
        cause = "Every mark is one that the examinee gave themselves."
        return marks.failing(
            marks.places.fault(own, "rater", cause, "Add the other raters' marks.")
        )
    marks = replace(marks, ratings=ratings.drop(own.index))
    marks = marks.finding("self-marks", f"Left out {how_many} ({place}), as the settings say.", own)
    text = "The examinee's own mark for their work does not count."
    return marks.noting("self-marks", text, own.drop_duplicates("examinee"))


def _own(marks: Marks, exam: Exam) -> Mask:
    """The ratings whose rater has the examinee's id or name, or is called "self"."""
    ratings = marks.ratings
    raters = _plain(ratings["rater"].cat.categories)
    rater, examinee = (ratings[who].cat.codes.to_numpy() for who in ("rater", "examinee"))

    def same_as_rater(texts: pd.Index) -> Mask:
        known = pa.array(raters.where(raters != ""))
        found = pc.index_in(pa.array(_plain(texts)), known, skip_nulls=True)
        return np.asarray(found.fill_null(-1).to_numpy()[examinee] == rater)

    ids = ratings["examinee"].cat.categories
    is_own = same_as_rater(ids)
    if exam.files.ids_within_centres:
        ids = ids.str.replace(f"^.*?{LEVELS}", "", regex=True)
        is_own |= same_as_rater(ids)
    if exam.self_marks != "ignore" and is_own.any() and _coincide(ratings, raters, ids, is_own):
        is_own[:] = False
    for heading in map(parse, marks.facts.columns):
        if heading.is_name and heading.bare and heading.kind in (None, "examinee"):
            is_own |= same_as_rater(pd.Index(marks.facts[heading.text], dtype="str"))
    return np.asarray(is_own | raters.isin(_SELF)[rater])


def _plain(ids: pd.Index) -> pd.Index:
    plain: pd.Index = pd.Index(folded(ids))
    return plain


def _coincide(ratings: pd.DataFrame, raters: pd.Index, ids: pd.Index, same_id: Mask) -> bool:
    """Whether raters and examinees are only numbered alike: rater 3 need not be examinee 3."""
    selves = np.unique(ratings["rater"].cat.codes[same_id])
    if not raters[selves].str.fullmatch(r"\d{1,4}|[a-z]").all():
        return False  # names and long numbers do not meet by chance
    pairs = pd.DataFrame({who: ratings[who].cat.codes for who in ("rater", "examinee")})
    pairs = pairs.assign(same=same_id).drop_duplicates(["rater", "examinee"])
    load, readers = (pairs.groupby(who)["same"].transform("size") for who in ("rater", "examinee"))
    examinees = _plain(ids).unique()
    numbered = raters[raters.str.fullmatch(r"\d+|[a-z]")]
    in_both = numbered.isin(examinees).sum()
    overlap = in_both / (len(numbered) + len(examinees) - in_both)
    marks_only_self = (pairs["same"] & (load == 1) & (readers > 1)).sum()
    starts_low = any(ids.str.fullmatch(r"0*\d{1,2}|[a-z]").any() for ids in (raters, examinees))
    if not starts_low:
        return bool(overlap < 0.2 and marks_only_self < in_both / 2)
    if len(selves) < _FEWEST:
        return True
    by_chance = (load * readers)[pairs["same"]].sum() / len(pairs)
    is_a_class = overlap == 1 or (overlap >= 0.8 and len(selves) > 2 * by_chance)
    return not ((is_a_class and len(selves) >= in_both / 2) or marks_only_self >= in_both / 2)
