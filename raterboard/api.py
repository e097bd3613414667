"""Raterboard from Python. The command calls the same function."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from raterboard.analysis import Analyser, Analysis, Progress, check_schemes, silently
from raterboard.core.blocks import joined
from raterboard.core.caches import cached_property
from raterboard.core.exam import Exam
from raterboard.intake.exam_file import exam_settings, parse_exam, read_exam
from raterboard.intake.files import File
from raterboard.intake.opening import open_inputs
from raterboard.plans.remarking import remark_list
from raterboard.report import agreement, examinees, final, flags, raters, seeds, summary, teams
from raterboard.storage.review import only_review, settings_beside
from raterboard.storage.review_file import is_review, read_review

FilePath = str | os.PathLike[str]
Input = FilePath | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Report:
    """The tables of the CSV files as data frames, and `summary.json` as a dictionary."""

    analysis: Analysis = field(repr=False)

    @cached_property
    def summary(self) -> dict[str, Any]:
        return summary.summary(self.analysis)

    @cached_property
    def raters(self) -> pd.DataFrame:
        return raters.estimates(self.analysis.fit)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return joined(examinees.scores(self.analysis))

    @cached_property
    def grades(self) -> pd.DataFrame:
        return joined(examinees.grades(self.analysis))

    @cached_property
    def teams(self) -> pd.DataFrame:
        return joined(teams.all_teams(self.analysis.fit))

    @cached_property
    def true_scores(self) -> pd.DataFrame:
        return joined(examinees.true_scores(self.analysis))

    @cached_property
    def seeds(self) -> pd.DataFrame:
        return seeds.all_against_standard(self.analysis.fit)

    @cached_property
    def final_grades(self) -> pd.DataFrame:
        return final.final_table(self.analysis)

    def remarks(self, budget: int) -> pd.DataFrame:
        """The scripts most worth re-marking; empty where the risk is not known."""
        return remark_list(self.analysis, budget)

    @cached_property
    def flags(self) -> pd.DataFrame:
        return flags.flag_table(self.analysis.fit)

    @cached_property
    def agreement(self) -> pd.DataFrame:
        return joined(agreement.agreement_blocks(self.analysis))

    def covariance(self, item: str) -> pd.DataFrame:
        """The covariance matrix of an item's `additive` leniencies."""
        return raters.covariance(self.analysis.fit, item)


def analyse(
    marks: Input | Sequence[Input],
    exam: FilePath | Mapping[str, Any] | Exam | None = None,
    schemes: str | Sequence[str] | None = None,
    progress: Progress = silently,
) -> Report:
    """Analyse ratings from files, data frames or a saved review, or raise `InputError`.

    `exam` is the path of an exam file, a dictionary of the same shape, or a preset.
    """
    names = [schemes] if isinstance(schemes, str) else list(schemes or ())
    check_schemes(names)
    settings = _exam(exam)
    progress(0.0, "Reading the marks")
    given = [marks] if isinstance(marks, str | os.PathLike | pd.DataFrame) else marks
    inputs = [each if isinstance(each, pd.DataFrame) else File.at(Path(each)) for each in given]
    saved = [each for each in inputs if isinstance(each, File) and is_review(each.name)]
    if not saved:
        return Report(Analyser(open_inputs(inputs)).run(settings, schemes=names, progress=progress))

    review = only_review({file.name: read_review(file) for file in saved})
    others = [each for each in inputs if each is not saved[0]]
    files = [review.opened(saved[0].name), *(open_inputs(others) if others else [])]
    settings = (
        review.exam if exam is None else settings_beside(review.exam, review.decisions, settings)
    )
    return Report(Analyser(files).run(settings, review.decisions, names, progress=progress))


def _exam(exam: FilePath | Mapping[str, Any] | Exam | None) -> Exam:
    if isinstance(exam, str | os.PathLike):
        return read_exam(File.at(Path(exam)))
    return parse_exam(exam_settings(exam) if isinstance(exam, Exam) else exam or {})
