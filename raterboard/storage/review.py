"""A review, how one is taken from an analysis, and how it becomes an input again."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import date

from raterboard.analysis import Analysis
from raterboard.core.decisions import Checksum, Decisions
from raterboard.core.exam import Exam
from raterboard.core.findings import InputError, Problem
from raterboard.grading.approval import making
from raterboard.intake.groups import lasting_names
from raterboard.intake.opening import Opened
from raterboard.intake.record import Record
from raterboard.intake.saved import SavedTable
from raterboard.report.final import recorded_raters
from raterboard.report.verdict import headline
from raterboard.storage.replacing import without_sources
from raterboard.storage.saved_marks import SavedMarks, saved_marks


@dataclass(frozen=True, eq=False)
class Review:
    marks: SavedMarks
    exam: Exam
    decisions: Decisions

    @property
    def inputs(self) -> tuple[Checksum, ...]:
        """Those of the files that the marks first came from."""
        return tuple(dict.fromkeys(each for source in self.marks.sources for each in source))

    def opened(self, name: str) -> Opened:
        """Its first table is always that of the ratings, even if there are none."""
        marks = self.marks
        ratings = SavedTable.of(marks.ratings, f"{name}, ratings")
        others = (
            SavedTable.of(marks.examinees, f"{name}, examinees", marks.details),
            SavedTable.of(marks.set_aside, f"{name}, set aside", settled=False),
        )
        tables = ratings, *(table for table in others if len(table.body))
        record = Record(
            notes=marks.notes,
            sources=marks.sources,
            found_in=marks.findings,
            outdone=(marks.outdone,),
        )
        return Opened(tables, tuple(marks.findings), self.inputs, self.exam, record)

    def without(self, inputs: Collection[Checksum]) -> "Review":
        """Without all that came from these inputs, so that a newer export can take their place.

        The marks behind released grades stay, and so do the checksums of their inputs.
        """
        gone = [n for n, source in enumerate(self.marks.sources) if set(source) & set(inputs)]
        if not gone:
            return self
        approval = self.decisions.approval
        released = approval.released["examinee"] if approval else None
        return replace(self, marks=without_sources(self.marks, gone, released))


def review_of(analysis: Analysis) -> Review:
    """What it takes to come back to this analysis: the marks, settings and decisions."""
    exam = replace(analysis.stated, groups=lasting_names(analysis.stated, analysis.marks))
    return Review(saved_marks(analysis), exam, analysis.decisions)


def approved(analysis: Analysis, name: str, day: date) -> Review:
    """The review of an analysis whose grades are approved as they stand."""
    final, advice = analysis.final, (headline(analysis), analysis.verdict.reason)
    outcomes, raters = analysis.fit.outcomes, recorded_raters(analysis)
    decisions = making.approve(
        final, analysis.decisions, outcomes, name, day, advice, raters, analysis.fit.digest
    )
    review = review_of(analysis)
    exam = replace(final.grader.exam, policy=final.policy, groups=review.exam.groups)
    return replace(review, exam=exam, decisions=decisions)


def with_late_grades_released(analysis: Analysis) -> Review:
    decisions = making.release_late(analysis.final, analysis.decisions)
    return replace(review_of(analysis), decisions=decisions)


def only_review(reviews: Mapping[str, Review]) -> Review:
    """Raises `InputError` if there are several."""
    if len(reviews) > 1:
        raise InputError(Problem(", ".join(reviews), "Reviews cannot be merged.", "Open one."))
    return next(iter(reviews.values()))
