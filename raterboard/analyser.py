"""Walking the path of `analysis.py` for one set of files, with no step repeated needlessly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from raterboard.analysis import Analysis, Compared, Fit, compare, decide, fit
from raterboard.assumptions.screening import Screening, screen
from raterboard.core.caches import Latest
from raterboard.core.decisions import NO_DECISIONS, Approval, Decisions
from raterboard.core.exam import Exam, Policy
from raterboard.core.findings import InputError, Problem, refuse
from raterboard.core.sitting import Sitting
from raterboard.core.work import HUGE, Progress, silently
from raterboard.extending import extended
from raterboard.grading.approval.frozen import without_changes_to_released
from raterboard.grading.approval.late import few_late_marks
from raterboard.grading.doubts import question_settings
from raterboard.grading.results import Grader
from raterboard.intake.assemble import assemble
from raterboard.intake.groups import group_problems
from raterboard.intake.marks import Marks
from raterboard.intake.opening import Opened
from raterboard.intake.rules import for_rules, under_rules
from raterboard.intake.settling import Settled, for_fitting, settle
from raterboard.intake.steps import Intake
from raterboard.models.numerics.dense import one_thread, threads_for
from raterboard.proposal import Pick, Proposal, Reading, propose
from raterboard.schemes import SCHEMES, usual_schemes

Schemes = tuple[list[str], list[str]]  # those to run, and those that were not asked for


@dataclass(frozen=True, eq=False)
class LastFit:
    schemes: Schemes
    fit: Fit


class Analyser:
    """Keeps each step's latest result, and repeats a step only if what it needs has changed."""

    def __init__(
        self, files: Sequence[Opened], with_profiles: bool = False, last_fit: LastFit | None = None
    ) -> None:
        """The raters' profiles are worked out with the fit, or else when they are first read.

        The `last_fit` of other files serves again if they held the same ratings, as on approval.
        """
        self.last_fit = last_fit
        self.intake, self._with_profiles = Intake(files), with_profiles
        self._inputs = tuple(dict.fromkeys(each for file in files for each in file.checksums))
        self._saved = [file.saved_with for file in files if file.saved_with]
        self._marks: Latest[Marks] = Latest()
        self._ruled: Latest[Marks] = Latest()
        self._settled: Latest[Settled] = Latest()
        self._fit: Latest[Fit] = Latest()
        self._compared: Latest[Compared] = Latest()

    def run(
        self,
        exam: Exam,
        decisions: Decisions = NO_DECISIONS,
        schemes: Sequence[str] = (),
        also: Sequence[str] = (),
        progress: Progress = silently,
    ) -> Analysis:
        """Runs the `schemes` named, or else the usual ones; and `also` those in any case."""
        marks, settled = self._settle(exam, decisions)
        wanted = {*(schemes or usual_schemes(len(marks.ratings))), *also, exam.policy.scheme}
        names = [name for name in SCHEMES if name in wanted]
        unasked = [] if schemes else [name for name in SCHEMES if name not in wanted]

        approval = decisions.approval
        fitted = self._fit.get(
            (marks, for_fitting(settled.exam), names, approval),
            lambda: self._fitted(marks, settled, approval, (names, unasked), progress),
        )
        refuse(settled.problems)
        with one_thread():
            compared = self._compared.get(
                (fitted, settled.exam, approval), lambda: compare(fitted, settled, approval)
            )
        if warnings := question_settings(compared.grader, exam, self._saved):
            compared = replace(compared, findings=(*warnings, *compared.findings))
        return decide(compared, marks, self._inputs, exam, decisions)

    def propose(
        self,
        exam: Exam,
        decisions: Decisions,
        problems: Sequence[Problem],
        chosen: Sequence[Pick] = (),
    ) -> Proposal:
        """The questions among the `problems` that `run` raised, with those that would follow."""
        return propose(exam, problems, lambda supposed: self._read(supposed, decisions), chosen)

    def _read(self, exam: Exam, decisions: Decisions) -> Reading:
        layouts, problems = self.intake.layouts(exam), tuple[Problem, ...]()
        try:
            marks, settled = self._settle(exam, decisions)
            problems = settled.problems
            sitting = assemble(marks, for_fitting(settled.exam))
        except InputError as error:
            return Reading(layouts, problems=(*error.problems, *problems))
        # With a question still open, a total would rest on an answer that nobody gave.
        is_open = any(problem.answers for problem in problems)
        return Reading(layouts, marks, None if is_open else Grader(sitting, settled.exam), problems)

    def _settle(self, exam: Exam, decisions: Decisions) -> tuple[Marks, Settled]:
        marks, approval = self.intake.marks(exam), decisions.approval
        if approval:
            key = marks, approval
            marks = self._marks.get(key, lambda: without_changes_to_released(*key))
        marks = self._under_rules(marks, exam)
        rules = replace(exam, policy=Policy(), groups=())
        settled = self._settled.get((marks, rules), lambda: settle(rules, marks))
        return marks, replace(settled, problems=(*settled.problems, *group_problems(exam, marks)))

    def _under_rules(self, marks: Marks, exam: Exam) -> Marks:
        rules = for_rules(exam, marks)
        return self._ruled.get((marks, rules), lambda: under_rules(marks, rules, _as_marked))

    def _fitted(
        self,
        marks: Marks,
        settled: Settled,
        approval: Approval | None,
        schemes: Schemes,
        progress: Progress,
    ) -> Fit:
        progress(0.0, "Checking the marks")
        try:
            sitting = assemble(marks, for_fitting(settled.exam))
        except InputError as error:
            raise InputError(*error.problems, *settled.problems) from None
        refuse(settled.problems)
        if late := few_late_marks(sitting, approval):
            screening = self._screening_of(sitting)
            # Otherwise the approved fit would contradict what the checks now find.
            if screening.failed == self._screening_of(late.approved).failed:
                approved = self._fit_of(late.approved, schemes, progress)
                with one_thread():
                    return extended(approved, screening, late)
            del screening, late
        return self._fit_of(sitting, schemes, progress)

    def _screening_of(self, sitting: Sitting) -> Screening:
        if self.last_fit and self.last_fit.fit.digest == sitting.digest:
            return self.last_fit.fit.of_same_ratings(sitting).screening
        with one_thread():
            return screen(sitting)

    def _fit_of(self, sitting: Sitting, schemes: Schemes, progress: Progress) -> Fit:
        last, self.last_fit = self.last_fit, None
        if last and last.schemes == schemes and last.fit.digest == sitting.digest:
            fitted = last.fit.of_same_ratings(sitting)
        else:
            del last
            # Later, a huge sitting's profiles would be worked out on top of every scheme's results.
            with_profiles = self._with_profiles or sitting.rating_count > HUGE
            with threads_for(sitting.most_raters):
                fitted = fit(sitting, *schemes, progress, with_profiles)
        self.last_fit = LastFit(schemes, fitted)
        return fitted


def _as_marked(marks: Marks, exam: Exam) -> pd.Series:
    """Each examinee's composite with nothing adjusted, by which the best attempt is chosen."""
    settled = settle(exam, marks).exam
    sitting = assemble(marks, for_fitting(settled))
    composites = pd.Series(
        Grader(sitting, settled).operational.composites.values, sitting.examinees
    )
    composites.iloc[sitting.waiting] = settled.sign * math.inf  # it may yet prove the best
    return composites
