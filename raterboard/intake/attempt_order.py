"""Putting attempts in order, whether they are numbers, words such as Resit, years or dates."""

import re

import numpy as np
import pandas as pd

from raterboard.core.exam import Exam
from raterboard.core.findings import Answer, Problem
from raterboard.core.item import Role
from raterboard.core.wording import listed, quoted
from raterboard.intake.dates import MONTHS, read_dates
from raterboard.intake.marks import Places
from raterboard.intake.scores import keys_for
from raterboard.intake.values import spellings_of

_FILLER = r"attempt|sitting|submission|session|exam(ination)?|try|sit|take|no\.|[#().:_-]"
_COUNTS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}
_FIRST = r"main|original|initial|normal|regular|ordinary|standard|no|n|false"
_AGAIN = (
    r"re-?(sits?|takes?|submission|submit(ted)?|assessment|exam)|repeat|refer(ral|red)?|supp\w*"
)
_SEASONS = {"spr": 4, "sum": 7, "aut": 10, "fal": 10}
_MOST_LABELS = 1_000  # that are read one by one; so many can only be dates
_COUNT_UP_TO = 99  # a higher number is a year or a day


def name_several(ratings: pd.DataFrame, people: pd.DataFrame) -> bool:
    """Whether the files name more than one attempt. A mark with none may be of another."""
    if not ((ratings["attempt"] != "").any() or (people["attempt"] != "").any()):
        return False
    listed_only = set(people["attempt"].unique()) - {""}
    return len({*ratings["attempt"].unique(), *listed_only}) > 1


def add_turns(
    ratings: pd.DataFrame, people: pd.DataFrame, exam: Exam, places: Places
) -> list[Problem]:
    """Adds `turn` to both: a number that rises from each of an examinee's attempts to the next.

    It is NaN for what goes with whichever attempt counts, such as a re-mark on a worksheet.
    """
    rows = pd.concat([ratings, people[people["attempt"] != ""]], ignore_index=True)
    codes, spellings = spellings_of(rows["attempt"])
    rows = rows.assign(key=keys_for(spellings).array.take(codes), who=rows["examinee"].cat.codes)
    saved = pd.Series(places.settled(rows))
    has_column = rows["table"].isin(rows["table"][(rows["key"] != "") & ~places.saved(rows)])
    is_blank = rows["key"] == ""
    marked = is_blank & ~rows["role"].isin([Role.CHECK, Role.REMARK])
    # A row floats if it belongs to no one attempt, and matters if there are attempts to order.
    floats = is_blank & ~saved & ~marked.groupby([rows["table"], rows["who"]]).transform("any")
    floats |= rows["role"].isin([Role.SEED, Role.DEFINITIVE])
    labels = rows["key"].mask(floats).groupby(rows["who"]).transform("nunique")
    matters = (labels > 1) & ~floats & (~saved).groupby(rows["who"]).transform("any")

    stated = {key: n for n, key in enumerate(keys_for(exam.attempt_order), start=1)}
    named = rows[~is_blank].drop_duplicates("key")
    turn_of = _turns(named, exam)
    needed = rows[matters & ~is_blank].drop_duplicates("key")
    problems = []
    if stated and needed["key"].isin(list(stated)).all():
        turn_of = named["key"].map(stated).set_axis(named["key"])
    elif not _is_evident(turn_of[needed["key"]], rows[matters], stated):
        likely = _in_likely_order(needed, turn_of, stated)
        problems = [_which_first(likely, rows[matters], exam, places)]
        turn_of = pd.Series(np.arange(2.0, len(named) + 2), named["key"])
    turn = rows["key"].map(turn_of.fillna(1)).astype(float)

    # An empty cell is the first attempt only in a column that names nothing but later ones.
    only_later = (is_blank | turn.between(2, _COUNT_UP_TO)).groupby(rows["table"]).transform("all")
    if "" not in stated:
        unclear = matters & is_blank & has_column & ~only_later & rows["score"].notna()
        problems += _empty_cells(rows[unclear], _in_order(needed, turn_of), places)
        turn = turn.mask(unclear, -1)  # meanwhile they are no repeats of another attempt's marks
    is_count = bool((turn_of <= _COUNT_UP_TO).any()) and not stated
    turn = turn.fillna(stated.get("", min(turn_of.min(), 1) if is_count else 0))
    # Marks that join a saved review, and name no attempt, join the one that it holds.
    held = turn.where(saved).groupby(rows["who"]).max()
    joining = is_blank & ~saved & ~has_column & rows["who"].isin(held.dropna().index)
    turn = turn.mask(joining, rows["who"].map(held)).mask(floats)

    ratings["turn"] = turn.to_numpy()[: len(ratings)]
    by_row = turn.groupby([rows["table"], rows["row"]]).max()
    on_row = by_row.reindex(pd.MultiIndex.from_frame(people[["table", "row"]])).to_numpy()
    people["turn"] = np.where(
        places.settled(people), people["examinee"].cat.codes.map(held), on_row
    )
    return problems


def _turns(named: pd.DataFrame, exam: Exam) -> pd.Series:
    """By key: 1, 2 and so on for attempts that are counted, and a day's number for the dated."""
    texts = named["attempt"].reset_index(drop=True)
    read = texts.head(_MOST_LABELS).map(_turn).astype(float).reindex(texts.index)
    days = read_dates(texts.where(read.isna(), ""), exam.files.dates).days
    return read.fillna(pd.Series(days)).set_axis(named["key"])


def _are_comparable(turns: pd.Series) -> bool:
    """Whether all were read, and either all as counts or all as dates."""
    return bool(turns.notna().all()) and (turns <= _COUNT_UP_TO).nunique() <= 1


def _is_evident(turn_of: pd.Series, rows: pd.DataFrame, stated: dict[str, int]) -> bool:
    """Whether the labels' own turns order these rows, in keeping with any part that is stated."""
    if not _are_comparable(turn_of):
        return False
    as_stated = turn_of[[key for key in stated if key in turn_of.index]]
    if (as_stated.diff() <= 0).any():
        return False
    if "" in stated and (rows["key"] == "").any() and (turn_of <= stated[""]).any():
        return False
    # "Resit" and "Retake" both read as the second, but on one essay they may be two attempts.
    words = turn_of.index.to_series().str.extract(f"({_AGAIN})")[0].dropna()
    stems = words.str.replace("-", "").str[:4]
    if stems.nunique() < 2:
        return True
    again = rows.assign(turn=rows["key"].map(turn_of), stem=rows["key"].map(stems))
    return not (again.groupby(["who", "item", "turn"], observed=True)["stem"].nunique() > 1).any()


def _in_likely_order(named: pd.DataFrame, turn_of: pd.Series, stated: dict[str, int]) -> list[str]:
    """The stated labels first. The others go by their turns if they can, or else as they come."""
    turns = turn_of[named["key"]]
    ranks = named.assign(
        stated=named["key"].map(stated), turn=turns.to_numpy() if _are_comparable(turns) else 0
    )
    return ranks.sort_values(["stated", "turn"])["attempt"].tolist()


def _turn(label: str) -> float:
    text = label.lower().replace("–", "-")
    if found := re.fullmatch(r"((?:19|20)\d\d)(?:\.0|[-/](\d\d|\d{4}))?", text):
        year, after = int(found[1]), int(found[2] or 0)
        is_month = 1 <= after <= 12 and after != (year + 1) % 100
        return _day(year, after if is_month else 9 if after else 1)
    if found := re.fullmatch(r"([a-z]{3})[a-z]*[-. ]*((?:19|20)\d\d)", text):
        months = MONTHS | _SEASONS
        return _day(int(found[2]), months[found[1]]) if found[1] in months else np.nan
    text, again = re.subn(rf"\b({_AGAIN})|^(yes|y|true|r)$", " ", text)
    text = re.sub(_FILLER, " ", text.removesuffix(".0")).strip()
    count = re.fullmatch(r"(\d{1,2})(?:st|nd|rd|th)?", _COUNTS.get(text, text))
    if again:
        return int(count[1]) + 1 if count else np.nan if text else 2
    return int(count[1]) if count else 1 if re.fullmatch(_FIRST, text) else np.nan


def later_attempt(label: str) -> int:
    """2 for a resit, 3 for the next and so on; 0 for a first attempt, a date or an unknown word."""
    turn = _turn(label)
    return int(turn) if 2 <= turn <= _COUNT_UP_TO else 0


def _day(year: int, month: int) -> float:
    return float((pd.Timestamp(year, month, 1) - pd.Timestamp(0)).days)


def _in_order(named: pd.DataFrame, turn_of: pd.Series) -> list[str]:
    order = np.argsort(turn_of[named["key"]].to_numpy(), kind="stable")
    return named["attempt"].iloc[order].tolist()


def _which_first(labels: list[str], rows: pd.DataFrame, exam: Exam, places: Places) -> Problem:
    empty = [""] if "" in exam.attempt_order else []  # an empty cell stays the earliest
    answers = [
        Answer(
            f"In this order: {listed(order, 8, 'then', quoted)}",
            {"attempt_order": [*empty, *order]},
        )
        for order in (labels, labels[::-1])
    ]
    if read_dates(pd.Series(labels, dtype="str"), exam.files.dates).ambiguous.any():
        answers = [
            Answer(f"They are dates, and the {first} comes first", {"dates": f"{first} first"})
            for first in ("day", "month")
        ]
    cause = f"The order of these attempts is not evident: {listed(labels, 12, show=quoted)}."
    remedy = "Which came first? Number them, or list them in order (attempt_order)."
    return Problem(places.of(rows), cause, remedy, tuple(answers))


def _empty_cells(rows: pd.DataFrame, labels: list[str], places: Places) -> list[Problem]:
    answer = Answer("An empty cell is the earliest attempt", {"attempt_order": ["", *labels]})
    cause = "The attempt is not given, though it is on the examinee's other rows."
    return places.fault(rows.astype({"column": int}), "attempt", cause, "Fill it in.", (answer,))
