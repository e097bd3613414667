"""Raters whom the board has stopped: which marks go, and which essays wait for another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Ints, Mask
from raterboard.core.days import in_words, is_numbered
from raterboard.core.exam import Exam, Stop
from raterboard.core.findings import Answer, Finding, Problem, SettingPlace
from raterboard.core.item import Role
from raterboard.core.wording import counted, named, quoted, suggestion
from raterboard.intake.exam_file import exam_settings
from raterboard.intake.marks import Marks
from raterboard.intake.values import squeezed

# What has become of a stopped mark's essay.
WAITING, REPLACED, NOT_NEEDED = "waiting", "replaced", "not needed"
_ESSAY = ["item", "examinee"]
_ANOTHER_SITTING_DAYS = 90


def stop_problems(marks: Marks, exam: Exam) -> Iterator[Problem]:
    """A stop that misses its marks would leave them counting in silence."""
    place = SettingPlace(exam.source, "stopped")
    for stop in exam.stopped:
        own = marks.ratings[marks.ratings["rater"].isin(marks.raters_among([stop.rater]))]
        others = [each for each in exam.stopped if each is not stop]
        lift = _answer("Lift this stop", others, is_last_resort=True)
        wholly = replace(stop, from_=None, from_day=None)
        stop_all = _answer("Stop all of their marks", [*others, wholly])
        stopped, first = f"Rater {quoted(stop.rater)} is stopped {stop.when}", stop.first_day
        undated = own[own["day"].isna() & (own["role"] == Role.OPERATIONAL)]
        if not marks.raters_among([stop.rater]):
            cause = f"No rater is called {quoted(stop.rater)}."
            remedy = f"{suggestion(stop.rater, marks.raters)}Correct the name, or lift the stop."
            yield place.problem(cause, remedy, (lift,))
        elif first is not None and len(undated):
            cause = f"{stopped}, but there is no usable date for {counted(len(undated), 'mark')}."
            remedy = "Give the dates, or say what is to be stopped."
            yield from marks.date_problems if (undated["date"] != "").any() else ()
            yield Problem(marks.places.of(undated), cause, remedy, (stop_all, lift))
        elif first is not None and own["day"].notna().any():
            began = int(marks.ratings["day"].min())
            cause = f"{stopped}, and these marks begin on {in_words(began)}."
            if is_numbered(began) != is_numbered(first):
                yield place.problem(cause, "Use from for a date, or from_day for a day's number.")
            elif began - first > _ANOTHER_SITTING_DAYS:
                answers = replace(lift, is_last_resort=False), stop_all
                yield place.problem(cause, "Was that stop for an earlier sitting?", answers)


def _answer(label: str, stops: Sequence[Stop], is_last_resort: bool = False) -> Answer:
    return Answer(label, {"stopped": list(map(exam_settings, stops))}, is_last_resort)


def _stopped_rows(ratings: pd.DataFrame, marks: Marks, stops: Sequence[Stop]) -> Mask:
    """A mark with no date, such as one on a worksheet, may have come after the stop."""
    rows = np.zeros(len(ratings), dtype=bool)
    for stop in stops:
        own = ratings["rater"].isin(marks.raters_among([stop.rater])).to_numpy()
        is_earlier = ratings["day"].to_numpy() < (stop.first_day or -np.inf)
        rows |= own & ~is_earlier
    return rows


def _lost(ratings: pd.DataFrame, marks: Marks, exam: Exam) -> pd.DataFrame:
    """The stopped marks that would have counted."""
    is_first = ratings["role"].to_numpy() == Role.OPERATIONAL
    lost: Mask = _stopped_rows(ratings, marks, exam.stopped) & is_first
    return ratings[lost]


def with_unlabelled_as_new(ratings: pd.DataFrame, marks: Marks, exam: Exam) -> pd.DataFrame:
    """A later mark with no role is a check if the settings say so, unless the first is stopped."""
    if not (exam.stopped and exam.second_marks):
        return ratings
    lost = pd.MultiIndex.from_frame(_lost(ratings, marks, exam)[_ESSAY])
    is_new = pd.MultiIndex.from_frame(ratings[_ESSAY]).isin(lost) & ~ratings["role_given"]
    is_new &= ratings["role"] == Role.CHECK
    return ratings.assign(role=ratings["role"].mask(is_new, int(Role.REMARK)))


def with_stopped_attempts_named(marks: Marks, exam: Exam) -> Marks:
    """Where the best attempt counts, a worksheet's mark belongs to the one that lost its own."""
    ratings = marks.ratings
    if not (exam.stopped and exam.attempts == "best"):
        return marks
    lost = _lost(ratings, marks, exam).sort_values("turn").drop_duplicates(_ESSAY, keep="last")
    floating = ratings[ratings["turn"].isna() & (ratings["role"] == Role.REMARK)]
    own = floating[_ESSAY].join(lost.set_index(_ESSAY)[["turn", "attempt"]], _ESSAY, "inner")
    ratings = ratings.copy()
    ratings.loc[own.index, ["turn", "attempt"]] = own[["turn", "attempt"]]
    return replace(marks, ratings=ratings)


def without_stopped(
    ratings: pd.DataFrame, marks: Marks, exam: Exam
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ratings that stay, and the stopped ones with the `state` of each one's essay, and
    whether it has a `spare` new mark.

    A re-mark that takes a stopped mark's place becomes an operational mark. It was not asked for
    because of the result, and must neither be averaged with that mark nor replace a sound one.
    """
    is_stopped = _stopped_rows(ratings, marks, exam.stopped)
    must_wait = _stopped_rows(ratings, marks, [s for s in exam.stopped if not s.grade_from_rest])
    stopped = ratings.loc[is_stopped, [*_ESSAY, "rater", "role", "score", "day"]]
    if stopped.empty:
        return ratings, stopped.assign(state=pd.Series(dtype="str"), spare=False)

    essay = np.asarray(ratings.groupby(_ESSAY, observed=True, sort=False).ngroup(), np.int64)
    role = ratings["role"].to_numpy()

    def on_essay(rows: Mask) -> Ints:
        return np.bincount(essay[rows], minlength=essay.max() + 1)[essay]

    is_first, is_final, is_remark = (role == r for r in (Role.OPERATIONAL, Role.FINAL, Role.REMARK))
    lost, sound = on_essay(is_first & is_stopped), on_essay(is_first & ~is_stopped)
    usual = _usual_marks(ratings["item"], essay, is_first & (lost == 0), lost + sound)
    wanted = np.where(on_essay(is_first & must_wait) > 0, np.minimum(usual, lost + sound), 1)
    has_final = on_essay(is_final & ~is_stopped) > 0
    is_settled = has_final | (on_essay((role == Role.AGREED) & ~is_stopped) > 0)
    short = np.where((lost > 0) & ~is_settled, np.maximum(wanted - sound, 0), 0)

    # The essay's other rater cannot stand in for a second opinion.
    is_own = ratings[is_first | is_remark].duplicated([*_ESSAY, "rater"], keep=False)
    is_fresh = ~is_own.reindex(ratings.index, fill_value=False).to_numpy()
    offered = is_remark & ~is_stopped & (short > 0) & is_fresh
    order = ratings[offered].assign(essay=essay[offered]).sort_values(["day", "rater", "score"])
    takes_place = np.zeros(len(ratings), dtype=bool)
    turn = order.groupby("essay").cumcount().reindex(ratings.index[offered])
    takes_place[offered] = turn.to_numpy() < short[offered]
    state = np.select(
        [
            is_first & (on_essay(takes_place) < short) | is_final & ~has_final,
            is_first & ~is_settled & (sound + on_essay(takes_place) >= usual) | is_final,
        ],
        [WAITING, REPLACED],
        NOT_NEEDED,
    )
    rest = ratings.assign(role=ratings["role"].mask(takes_place, int(Role.OPERATIONAL)))
    spare = on_essay(is_remark & ~is_stopped & ~takes_place) + np.maximum(sound - usual, 0)
    return rest[~is_stopped], stopped.assign(
        state=pd.array(state[is_stopped], dtype="str"), spare=(spare * is_first)[is_stopped] > 0
    )


def _usual_marks(item: pd.Series, essay: Ints, untouched: Mask, count: Ints) -> Ints:
    """For each rating, how many operational marks most of its item's other essays have.

    Where every essay has a stopped mark, it is the essay's own `count`.
    """
    essays = pd.DataFrame({"item": item.cat.codes, "essay": essay, "count": count})[untouched]
    sizes = essays.drop_duplicates("essay").groupby(["item", "count"]).size().reset_index(name="n")
    usual = sizes.sort_values(["n", "count"]).groupby("item")["count"].last()
    known = item.cat.codes.map(usual).to_numpy(float)
    return np.where(np.isnan(known), count, known).astype(np.int64)


def _stray_remarks(stopped: pd.DataFrame, marks: Marks) -> list[str]:
    """The odd re-marks in a file that is mostly of stopped scripts, while some of those wait."""
    remarks = marks.ratings[marks.ratings["role"] == Role.REMARK]
    is_stray = ~remarks["examinee"].isin(stopped["examinee"])
    is_odd = is_stray & (is_stray.groupby(remarks["table"]).transform("mean") < 0.5)
    is_waiting = (stopped["state"] == WAITING).any()
    return list(remarks["examinee"][is_odd].unique()) if is_waiting else []


def about_stops(stopped: pd.DataFrame, marks: Marks, exam: Exam) -> Iterator[Finding]:
    earlier = marks.saved_with.stopped if marks.saved_with else ()
    still_stopped = {squeezed(stop.rater) for stop in exam.stopped}
    if lifted := {stop.rater for stop in earlier if squeezed(stop.rater) not in still_stopped}:
        text = f"The saved review had stopped {named('rater', sorted(lifted))}, but these settings"
        yield Finding("stop-lifted", f"{text} do not, so those marks count again.")
    if not exam.stopped:
        return
    raters = named("rater", dict.fromkeys(stop.rater for stop in exam.stopped))
    text = f"The board has stopped {raters}, which leaves out {counted(len(stopped), 'mark')}."
    for stop in exam.stopped:
        if not stopped["rater"].isin(marks.raters_among([stop.rater])).any():
            idle = f"Rater {quoted(stop.rater)} is stopped {stop.when}, which leaves out no mark."
            yield Finding("stop-idle", f"{idle} Check the day.")
    if len(strays := _stray_remarks(stopped, marks)):
        yield Finding(
            "replacement-strays",
            f"A worksheet of new marks has one for {named('examinee', strays)}, whose mark was not "
            "stopped. It counts as a re-mark, so check that the id is not mistyped.",
        )
    if len(spare := stopped["examinee"][stopped["spare"]].unique()):
        text += (
            f" More new marks came than were needed for {named('examinee', spare)}, and they all "
            "count, as re-marks do."
        )
    if stopped[stopped["state"] == WAITING].duplicated(_ESSAY).any():
        text += " An essay that has lost two marks goes out for the second once the first is back."
    waiting = stopped["examinee"][stopped["state"] == WAITING].drop_duplicates().sort_values()
    if waiting.empty:
        yield Finding("raters-stopped", f"{text} Nobody is waiting for a new one.")
    else:
        text += (
            f" Until their scripts are marked again, there is no grade for "
            f"{counted(len(waiting), 'examinee')}: see {named('examinee', waiting, 3)}."
        )
        yield Finding("waiting-for-marks", text)
