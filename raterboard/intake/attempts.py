"""Which of an examinee's attempts counts. The others are no second marks, and are left out.

A resit may cover only some parts, so an attempt takes any part that it lacks from an earlier one.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.core.exam import Exam
from raterboard.core.findings import Answer, Problem
from raterboard.core.item import Role
from raterboard.core.wording import counted, listed, named, quoted
from raterboard.intake.details import emptied, says, with_people
from raterboard.intake.joining import unsettled
from raterboard.intake.marks import Marks
from raterboard.intake.stops import with_stopped_attempts_named
from raterboard.intake.unpivot import DETAILS

Composites = Callable[[Marks, Exam], pd.Series]  # as marked, by examinee; NaN for none

_ANSWERS = tuple(
    Answer(f"The {which} attempt counts", {"attempts": which})
    for which in ("last", "best", "first")
)


def settle_attempts(marks: Marks, exam: Exam, composites: Composites) -> Marks:
    """The marks of the attempts that count; with the question, if the settings do not say."""
    if not marks.has_attempts:
        return marks
    marks = with_stopped_attempts_named(marks, exam)
    made = _attempts_made(marks)
    turns = made.groupby("who")["turn"]
    counting_turn = turns.min() if exam.attempts == "first" else turns.max()
    several = made[made["is_open"] & (turns.transform("size") > 1)]
    if exam.attempts == "best" and len(several) and not marks.problems:
        best = _best(marks, several, counting_turn, exam, composites)
        counting_turn = best.reindex(counting_turn.index).fillna(counting_turn)
    chosen = _as_at(marks, counting_turn, exam)
    if len(several) and exam.attempts is None:
        return chosen.failing([_question(marks, several)])
    if len(several):
        chosen = _recorded(chosen, several, counting_turn, exam)
    if len(dropped := marks.ratings.drop(chosen.ratings.index)):
        text = (
            f"Set aside {counted(len(dropped), 'rating')} of attempts that do not count "
            f"({marks.places.of(dropped)}). They are not used to compare raters."
        )
        chosen = chosen.finding("attempts", text, dropped)
    return replace(chosen, outdone=(*marks.outdone, _outdone(dropped, marks.people, chosen.people)))


def _outdone(ratings: pd.DataFrame, people: pd.DataFrame, counting: pd.DataFrame) -> pd.DataFrame:
    """The attempts that do not count, with the details that were left out with them."""
    lost = [says(people, what) & ~says(counting, what) for what in DETAILS]
    return unsettled(ratings, people[np.any(lost, axis=0)]).assign(repeat=False)


def _who(rows: pd.DataFrame) -> pd.Series:
    return rows["examinee"].cat.codes


def _attempts_made(marks: Marks) -> pd.DataFrame:
    """A row for each attempt that has a mark. It is open unless a saved review settled it."""
    ratings = marks.ratings[marks.ratings["role"] != Role.CHECK]
    scored = marks.people[marks.people["has_objective"] & marks.people["examinee"].notna()]
    columns = ["table", "row", "source", "examinee", "attempt", "turn"]
    rows = pd.concat([ratings[columns], scored[columns]], ignore_index=True).dropna(subset="turn")
    rows = rows.assign(who=_who(rows), is_open=~marks.places.settled(rows))
    rows["is_open"] = rows.groupby("who")["is_open"].transform("any")
    return rows.drop_duplicates(["who", "turn"]).sort_values(["who", "turn"])


def _best(
    marks: Marks, several: pd.DataFrame, last: pd.Series, exam: Exam, composites: Composites
) -> pd.Series:
    """By examinee, the turn with the best composite as marked. Of equal ones, the earliest."""
    place = several.groupby("who").cumcount()
    merit = pd.Series(np.nan, several.index)
    for n in range(place.max() + 1):
        own = several[place == n]
        upto = own.set_index("who")["turn"].reindex(last.index).fillna(last)
        found = composites(_as_at(marks, upto, exam), exam)
        merit[own.index] = found.reindex(own["examinee"].astype("str")).to_numpy()
    ranked = several.assign(merit=-merit if exam.low_is_good else merit).dropna(subset="merit")
    ranked = ranked.sort_values(["merit", "turn"], ascending=[False, True])
    return ranked.drop_duplicates("who").set_index("who")["turn"]


def _as_at(marks: Marks, counting_turn: pd.Series, exam: Exam) -> Marks:
    """The marks and details as they stand if these attempts count, one for each examinee."""
    ratings = marks.ratings
    who, claim = _who(ratings), _claim(ratings, counting_turn, exam)
    scoring = claim.where(ratings["role"] != Role.CHECK)
    strongest = scoring.groupby([who, ratings["item"]], observed=True).transform("max")
    kept = claim == strongest
    for choice in exam.choices:  # an attempt with enough optional items replaces them all
        optional = ratings["item"].isin(choice.items) & scoring.notna()
        answered = ratings["item"].where(optional).groupby([who, claim]).transform("nunique")
        whole = claim.where(answered >= choice.best).groupby(who).transform("max")
        kept &= ~(ratings["item"].isin(choice.items) & (claim < whole))
    is_open = who.isin(who[~marks.places.settled(ratings)])
    has_several = ratings["turn"].groupby(who).transform("nunique") > 1
    kept |= ratings["turn"].isna() | ~(is_open & has_several)
    people = _own_details(marks, kept, counting_turn, exam)
    return replace(with_people(marks, people.drop(columns="turn")), ratings=ratings[kept])


def _claim(rows: pd.DataFrame, counting_turn: pd.Series, exam: Exam) -> pd.Series:
    """Highest for the attempt that counts, lower for those that may fill its gaps, else NaN."""
    behind = rows["turn"] - _who(rows).map(counting_turn)
    return -behind if exam.attempts == "first" else behind.where(behind <= 0)


def _own_details(
    marks: Marks, kept: pd.Series, counting_turn: pd.Series, exam: Exam
) -> pd.DataFrame:
    """The rows about examinees, emptied of what belongs to an attempt that does not count."""
    ratings, people = marks.ratings, marks.people
    who = _who(people)
    counting_turn = counting_turn.reindex(who.unique()).fillna(people["turn"].groupby(who).max())
    claim = _claim(people, counting_turn, exam)
    claim = claim.where(claim <= 0)
    for_any, in_review = people["turn"].isna(), marks.places.settled(people)
    # A review's details are those of the attempt that counted when it was saved.
    saved = ratings[kept & marks.places.settled(ratings)]
    still_counts = _who(saved)[saved["turn"] == _who(saved).map(counting_turn)]
    claim = claim.mask(in_review & who.isin(still_counts), 0)
    lost = {}
    for what in ("objective", "centre", "grade"):
        given = claim.mask(for_any, -np.inf).where(says(people, what))
        lost[what] = given != given.groupby(who).transform("max")
    lost["grade"] |= ~for_any & (claim != 0)

    # A deduction stands for as long as a mark on its row does.
    by_row = kept.groupby([ratings["table"], ratings["row"]]).any().astype(float)
    row_counts = by_row.reindex(pd.MultiIndex.from_frame(people[["table", "row"]])).to_numpy()
    stands = for_any | (row_counts == 1) | (np.isnan(row_counts) & (claim == 0))
    stands |= in_review & who.isin(_who(saved))
    amount = people["deduction"].where(stands)
    mixed = people["turn"].where(stands).groupby(who).transform("nunique") > 1
    outdone = mixed & (amount == 0) & (amount.groupby(who).transform("max") > 0)
    return emptied(people, lost | {"deduction": ~stands | outdone})


def _question(marks: Marks, several: pd.DataFrame) -> Problem:
    first = several[several["who"] == several["who"].iloc[0]]
    count = several["who"].nunique()
    cause = (
        f"{counted(count, 'examinee')} made more than one attempt. Examinee "
        f"{quoted(first['examinee'].iloc[0])} has {listed(first['attempt'], show=quoted)}."
    )
    return Problem(marks.places.of(first), cause, "Which attempt counts?", _ANSWERS)


def _recorded(chosen: Marks, several: pd.DataFrame, counting_turn: pd.Series, exam: Exam) -> Marks:
    text = (
        f"As the settings say, the {exam.attempts} attempt counts for "
        f"{named('examinee', several['examinee'].drop_duplicates())}."
    )
    made = several.assign(count=several.groupby("who")["turn"].transform("size"))
    own = made[made["turn"] == made["who"].map(counting_turn)]
    turns_used = chosen.ratings["turn"].groupby(_who(chosen.ratings)).nunique()
    which = ('attempt "' + own["attempt"] + '"').where(own["attempt"] != "", "the first attempt")
    rule = f" attempts, the {exam.attempts} counts, which is "
    notes = "Of " + own["count"].astype("str") + rule + which + "."
    borrows = own["who"].map(turns_used) > 1
    notes = notes.mask(borrows, notes + " A part that it lacks comes from another attempt.")
    return chosen.finding("attempts", text, own).noting("attempts", notes, own)
