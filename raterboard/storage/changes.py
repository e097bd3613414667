"""What an upload changed: the marks, and the grades that moved with them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import Ints, Mask
from raterboard.core.wording import counted, listed
from raterboard.grading.cuts import NO_GRADE, Grades
from raterboard.storage.mark_lists import Codes, MarkList, counting, differences, held_back


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Enough of an analysis to tell what the next one changes. It keeps no fit alive."""

    marks: MarkList
    held_back: MarkList
    grade: Grades  # as awarded
    labels: Sequence[str]


@dataclass(frozen=True, eq=False)
class Changes:
    """Marks have an examinee, item, rater, role and score, and `changed` also has `was`.

    A score of NaN is "absent". Objective scores and deductions have the items "objective" and
    "deduction", and no rater or role.
    """

    added: pd.DataFrame
    changed: pd.DataFrame
    removed: pd.DataFrame
    set_aside: pd.DataFrame  # they came for grades that are released
    moved: pd.DataFrame  # examinee, was, grade ("" if it was lost) and own_marks_changed
    first_grades: int  # examinees who have a grade, and had none

    @property
    def sentence(self) -> str:
        """Counts alone, so that it can go in a history that names no examinee."""
        kinds = {"added": self.added, "changed": self.changed, "removed": self.removed}
        done = [f"{_were(len(rows), 'mark')} {verb}" for verb, rows in kinds.items() if len(rows)]
        parts = [f"{listed(done)}." if done else "No mark that counts changed."]
        if len(self.set_aside):
            parts.append(f"{_were(len(self.set_aside), 'mark')} set aside, for approved grades.")
        moved = (
            f"{counted(len(self.moved), 'grade')} moved" if len(self.moved) else "No grade moved"
        )
        if others := int((~self.moved["own_marks_changed"]).sum()):
            moved += f", {others:,} with no change to the examinee's own marks"
        parts.append(f"{moved}.")
        if self.first_grades:
            parts.append(f"{_were(self.first_grades, 'examinee')} graded for the first time.")
        return " ".join(parts)


def _were(count: int, noun: str) -> str:
    return f"{counted(count, noun)} {'was' if count == 1 else 'were'}"


def snapshot(analysis: Analysis) -> Snapshot:
    return Snapshot(
        marks=counting(analysis.marks, analysis.sitting.kept),
        held_back=held_back(analysis.marks),
        grade=analysis.final.grade,
        labels=analysis.final.grader.labels,
    )


def changes(before: Snapshot, after: Analysis) -> Changes:
    """An exact duplicate is no change, and nor is another spelling of a rater or an item."""
    now = snapshot(after)
    codes = Codes.of(before.marks, now.marks)
    added, changed, removed = differences(before.marks, now.marks, codes)
    new, other, _ = differences(
        before.held_back, now.held_back, Codes.of(before.held_back, now.held_back)
    )
    set_aside = pd.concat([new, other.drop(columns="was")], ignore_index=True)

    labels = pd.Index([*dict.fromkeys([*now.labels, *before.labels]), ""], dtype="str")
    was, grade = np.full((2, len(codes.examinees)), NO_GRADE)
    was[codes.old_examinee[before.marks.graded]] = _among(labels, before)
    grade[np.flatnonzero(now.marks.graded)] = _among(labels, now)
    has_moved: Mask = (was != grade) & (was != NO_GRADE)
    moved = pd.DataFrame(
        {
            "examinee": codes.examinees[has_moved],
            "was": labels.take(was[has_moved]),
            "grade": labels.take(grade[has_moved]),
            "own_marks_changed": np.isin(
                np.flatnonzero(has_moved),
                np.concatenate([t.index for t in (added, changed, removed)]),
            ),
        }
    )
    first_grades = int(np.sum((was == NO_GRADE) & (grade != NO_GRADE)))
    added, changed, removed = (t.reset_index(drop=True) for t in (added, changed, removed))
    return Changes(added, changed, removed, set_aside, moved, first_grades)


def _among(labels: pd.Index, taken: Snapshot) -> Ints:
    """The grades as positions in `labels`, since an upload may bring other settings."""
    positions = labels.get_indexer(pd.Index(list(taken.labels), dtype="str"))
    return np.asarray(np.append(positions, NO_GRADE)[taken.grade])
