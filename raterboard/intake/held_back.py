"""What arrives for an examinee whose grade is out. It is kept, but reaches no grade."""

from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Mask
from raterboard.core.findings import Finding
from raterboard.core.wording import counted, named
from raterboard.intake.details import emptied, read_detail, with_people
from raterboard.intake.joining import one_under_another, unsettled
from raterboard.intake.marks import Marks
from raterboard.intake.record import WITHHELD
from raterboard.intake.unpivot import DETAILS
from raterboard.intake.values import codes_of, is_among

_POINTS = ("objective", "deduction")


def hold_back(marks: Marks, released: pd.Series) -> Marks:
    """The marks as they were when these examinees' grades were released, with `held_back`."""
    marks, notes = replace(marks, released=is_among(marks.details.index, released)), marks.notes
    too_late = (notes["code"] == WITHHELD) & is_among(notes["examinee"], released)
    if too_late.any():
        marks = replace(marks, notes=notes[~too_late])
    tables = marks.ratings, marks.gaps, marks.people
    is_new = [~marks.places.settled(rows) for rows in tables]
    if not any(own.any() for own in is_new):
        return marks
    rated, gap, listed = (
        own & marks.are_released(rows) for rows, own in zip(tables, is_new, strict=True)
    )
    if not (rated.any() or gap.any() or listed.any()):
        return marks

    arrived, people = marks.ratings[rated], marks.people
    is_known = _are_known(arrived, marks.ratings[~rated])
    absences = marks.gaps[gap & marks.gaps["absent"]]
    absences = absences[~_are_known(absences, marks.absences[~gap[marks.gaps["absent"]]])]
    new = arrived[~is_known]
    differs = {what: _differs(marks, listed, what) for what in _POINTS}
    # With other marks as well as another centre, this may be someone else, and so is asked about.
    is_same_script = ~np.isin(codes_of(people["examinee"]), codes_of(new["examinee"]))
    differs["centre"] = _is_renamed(marks, listed & is_same_script, "centre")
    differs["grade"] = _is_renamed(marks, listed, "grade")
    on_new_row = _are_known(people[["table", "row"]][listed], new[["table", "row"]])
    is_held = differs["objective"] | differs["deduction"]
    is_held[np.flatnonzero(listed)[on_new_row]] = True
    held = unsettled(one_under_another([new, absences]), people[is_held])

    # Another attempt's centre or awarded grade may differ too.
    spared = dict.fromkeys(DETAILS, listed) if marks.has_attempts else differs
    findings = (
        *_about_ratings(len(arrived) + len(absences), held[held["item"].notna()]),
        *_about_points(people, differs),
    )
    marks = _noting_names(marks, differs)
    return replace(
        with_people(marks, emptied(people, spared)),
        ratings=marks.ratings[~rated],
        gaps=marks.gaps[~gap],
        held_back=held,
        outdone=(*marks.outdone, unsettled(arrived[is_known], people.head(0)).assign(repeat=True)),
        findings=(*findings, *marks.findings),
    )


def _are_known(rows: pd.DataFrame, among: pd.DataFrame) -> Mask:
    """A rating is known by its essay, rater, score and any attempt; an absence by its essay."""

    def keys(frame: pd.DataFrame, names: list[str]) -> pd.MultiIndex:
        columns = (frame[name] for name in names)
        return pd.MultiIndex.from_arrays(
            [own.cat.codes if own.dtype == "category" else own for own in columns]
        )

    same = list(among.filter(["examinee", "item", "rater", "score"]).columns) or ["table", "row"]
    if "examinee" in same:
        among = among[np.isin(among["examinee"].cat.codes, rows["examinee"].cat.codes)]
    known = keys(rows, same).isin(keys(among, same))
    if "turn" in among:
        same.append("turn")
        known &= rows["turn"].isna().to_numpy() | keys(rows, same).isin(keys(among, same))
    return np.asarray(known)


def _differs(marks: Marks, listed: Mask, what: str) -> Mask:
    """The `listed` rows whose objective score or deduction is not the one that was approved."""
    people = marks.people
    who, value = people["examinee"].cat.codes.to_numpy(), people[what].to_numpy()
    approved = np.full(len(marks.details), 0.0 if what == "deduction" else np.nan)
    settled = marks.places.settled(people) & ~np.isnan(value)
    approved[who[settled]] = value[settled]
    return np.asarray(listed & ~np.isnan(value) & (value != approved[who]))


def _is_renamed(marks: Marks, listed: Mask, what: str) -> Mask:
    """The `listed` rows that give another centre or awarded grade than the approved marks do."""
    people = marks.people
    if what in marks.details or marks.has_attempts:  # then no two rows clash
        return np.zeros(len(people), dtype=bool)
    is_settled, is_named = marks.places.settled(people), (people[what] != "").to_numpy()
    who, name = codes_of(people["examinee"]), read_detail(people[what], is_settled).codes
    approved = np.full(len(marks.details), -1)
    approved[who[is_settled & is_named]] = name[is_settled & is_named]
    return np.asarray(listed & is_named & (approved[who] >= 0) & (name != approved[who]))


def _about_ratings(count: int, new: pd.DataFrame) -> list[Finding]:
    text = f"Set aside {counted(count, 'rating')} of examinees whose grades are approved"
    if len(new):
        text += (
            f", of which {len(new):,} {'is' if len(new) == 1 else 'are'} new or changed: see "
            f"{named('examinee', new['examinee'].unique())}. To act on those, make an override"
        )
    return [Finding("after-approval", f"{text}.")] if count else []


def _about_points(people: pd.DataFrame, differs: dict[str, Mask]) -> list[Finding]:
    kinds = {
        "objective": ("after-approval", "objective score"),
        "deduction": ("deduction-after-approval", "deduction"),
    }
    return [
        Finding(
            code,
            f"A new or changed {noun} was set aside for "
            f"{named('examinee', people['examinee'][differs[what]].unique())}, as the grade was "
            "approved before it came. To act on it, make an override.",
        )
        for what, (code, noun) in kinds.items()
        if differs[what].any()
    ]


def _noting_names(marks: Marks, differs: dict[str, Mask]) -> Marks:
    """A review keeps the finding and not the new names, which would clash after a withdrawal."""
    for what, noun in ("centre", "centre"), ("grade", "awarded grade in the files"):
        if len(rows := marks.people[differs[what]]):
            text = (
                f"Another {noun} was set aside for {named('examinee', rows['examinee'].unique())}, "
                "as the grade was approved before it came."
            )
            marks = marks.finding("after-approval", text, rows)
    return marks
