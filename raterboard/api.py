"""Raterboard from Python. The command calls the same function."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from raterboard.analysis import Analyser, Analysis, Progress, chosen_schemes, silently
from raterboard.exam import Exam
from raterboard.intake.exam_file import exam_settings, parse_exam, read_exam
from raterboard.intake.files import File
from raterboard.intake.opening import open_inputs
from raterboard.report import examinees, raters, seeds, summary, teams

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
        return examinees.scores(self.analysis)

    @cached_property
    def grades(self) -> pd.DataFrame:
        return examinees.grades(self.analysis)

    @cached_property
    def teams(self) -> pd.DataFrame:
        return teams.all_teams(self.analysis.fit)

    @cached_property
    def true_scores(self) -> pd.DataFrame:
        return examinees.true_scores(self.analysis)

    @cached_property
    def seeds(self) -> pd.DataFrame:
        return seeds.all_against_standard(self.analysis.fit)

    def covariance(self, item: str) -> pd.DataFrame:
        """The covariance matrix of an item's `additive` leniencies."""
        return raters.covariance(self.analysis.fit, item)


def analyse(
    marks: Input | Sequence[Input],
    exam: FilePath | Mapping[str, Any] | Exam | None = None,
    schemes: str | Sequence[str] | None = None,
    progress: Progress = silently,
) -> Report:
    """Analyse ratings from files or data frames. Raises `InputError` on input it cannot use.

    `exam` is the path of an exam file, a dictionary of the same shape, or a preset.
    """
    names = chosen_schemes([schemes] if isinstance(schemes, str) else schemes)
    settings = _exam(exam)
    progress(0.0, "Reading the marks")
    given = [marks] if isinstance(marks, str | os.PathLike | pd.DataFrame) else marks
    inputs = [each if isinstance(each, pd.DataFrame) else File.at(Path(each)) for each in given]
    return Report(Analyser(open_inputs(inputs), names).run(settings, progress))


def _exam(exam: FilePath | Mapping[str, Any] | Exam | None) -> Exam:
    if isinstance(exam, str | os.PathLike):
        return read_exam(File.at(Path(exam)))
    return parse_exam(exam_settings(exam) if isinstance(exam, Exam) else exam or {})
