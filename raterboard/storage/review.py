"""A review, how one is taken from an analysis, and how it becomes an input again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.decisions import Checksum, Decisions
from raterboard.core.exam import Exam
from raterboard.core.findings import Finding, InputError, Problem
from raterboard.core.sitting import ROLE_NAMES
from raterboard.grading.approval import making
from raterboard.intake.facts import saved_heading
from raterboard.intake.files.frames import frame_grid
from raterboard.intake.layout.header import find_table
from raterboard.intake.opening import Opened
from raterboard.intake.record import Record
from raterboard.report.final import recorded_raters
from raterboard.report.verdict import headline

# A review's own tables give these findings again. Every other one about the marks is saved.
_FOUND_AGAIN = (
    "after-approval", "dates-unused", "ids-alike", "rater-names-alike", "rules-added",
    "rules-overturned", "withheld",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Review:
    """Every cell is text, in the plain form, with repeats and roles already settled."""

    ratings: pd.DataFrame  # examinee, item, rater, score, role, position, date, attempt, letter
    examinees: pd.DataFrame  # examinee, objective, centre, grade and any deduction
    details: pd.DataFrame  # under users' own headings, with the same rows as `examinees`
    set_aside: pd.DataFrame  # like `ratings`: those that came after their grade was released
    exam: Exam
    decisions: Decisions
    inputs: tuple[Checksum, ...]  # of the files that the marks first came from
    findings: tuple[Finding, ...]  # about how those files were read
    notes: pd.DataFrame  # examinee, code and text: what was done to each one's marks

    def opened(self, name: str) -> Opened:
        examinees = self.examinees.join(self.details.rename(columns=saved_heading))
        parts = {"ratings": self.ratings, "examinees": examinees, "set aside": self.set_aside}
        grids = (
            replace(
                frame_grid(frame, f"{name}, {part}"), is_saved=True, is_record=part == "ratings"
            )
            for part, frame in parts.items()
            if len(frame)
        )
        tables = tuple(filter(None, map(find_table, grids)))
        return Opened(tables, self.findings, self.inputs, self.exam, Record(notes=self.notes))


def review_of(analysis: Analysis) -> Review:
    """What it takes to come back to this analysis: the marks, settings and decisions."""
    marks, kept = analysis.marks, analysis.sitting.kept
    ratings = _as_text(marks.ratings.loc[kept.index].assign(role=kept))
    gaps = marks.gaps[["examinee", "item"]].assign(
        score=np.where(marks.gaps["absent"], "absent", "-"),
        role=np.array(ROLE_NAMES)[marks.gaps["role"]],
    )
    # An item that nobody has a mark on yet is still one of the exam's.
    marked = {*ratings["item"].unique(), *gaps["item"].unique()}
    unmarked = pd.DataFrame({"item": sorted(set(marks.items) - marked)})
    unmarked = unmarked.assign(examinee=analysis.sitting.examinees[0], score="-")
    columns = ["objective", "centre", "grade", *marks.details.filter(["deduction"]).columns]
    examinees = marks.details.reindex(columns=columns).astype("str")
    return Review(
        ratings=pd.concat([ratings, gaps.astype("str"), unmarked], ignore_index=True)
        .astype("str")
        .fillna(""),
        examinees=examinees.fillna("").rename_axis("examinee").reset_index(),
        details=marks.facts.fillna("").reset_index(drop=True),
        set_aside=_as_text(marks.ratings.iloc[:0] if marks.held_back is None else marks.held_back),
        exam=analysis.stated,
        decisions=analysis.decisions,
        inputs=analysis.inputs,
        findings=tuple(dict.fromkeys(f for f in marks.findings if f.code not in _FOUND_AGAIN)),
        notes=marks.notes,
    )


def approved(analysis: Analysis, name: str, day: date) -> Review:
    """The review of an analysis whose grades are approved as they stand."""
    final, advice = analysis.final, (headline(analysis), analysis.verdict.reason)
    outcomes, raters = analysis.fit.outcomes, recorded_raters(analysis)
    decisions = making.approve(final, analysis.decisions, outcomes, name, day, advice, raters)
    return replace(review_of(analysis), exam=making.frozen_exam(final), decisions=decisions)


def with_late_grades_released(analysis: Analysis) -> Review:
    decisions = making.release_late(analysis.final, analysis.decisions)
    return replace(review_of(analysis), decisions=decisions)


def _as_text(rows: pd.DataFrame) -> pd.DataFrame:
    when = pd.to_datetime((rows["day"] * 86_400).round(), unit="s").astype("str")
    table = rows[["examinee", "item", "rater", "score", "role", "position"]].assign(
        role=np.array(ROLE_NAMES)[rows["role"]], date=when.where(rows["day"].notna(), rows["date"])
    )
    given = [name for name in ("attempt", "letter") if name in rows and (rows[name] != "").any()]
    return table.join(rows[given]).astype("str")


def only_review(reviews: Mapping[str, Review]) -> Review:
    """Raises `InputError` if there are several."""
    if len(reviews) > 1:
        raise InputError(Problem(", ".join(reviews), "Reviews cannot be merged.", "Open one."))
    return next(iter(reviews.values()))
