"""The files that a user gives, opened and sorted by kind."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

import pandas as pd

from raterboard.core.exam import Exam
from raterboard.core.findings import InputError, Problem
from raterboard.intake.exam_file import read_exam
from raterboard.intake.files import File
from raterboard.intake.opening import Opened, open_input
from raterboard.storage.review import Review
from raterboard.storage.review_file import is_review, read_review


@dataclass
class Inputs:
    """Each kind under the files' names. A file that could not be opened is among the refusals."""

    marks: list[tuple[str, Opened]] = field(default_factory=list)
    exams: dict[str, Exam] = field(default_factory=dict)
    reviews: dict[str, Review] = field(default_factory=dict)
    refusals: list[Problem] = field(default_factory=list)


def is_exam(name: str) -> bool:
    return PurePath(name).suffix.lower() == ".toml"


def open_by_kind(sources: Sequence[File | pd.DataFrame]) -> Inputs:
    """An exam file and a review go by their suffix; anything else is taken for marks."""
    found = Inputs()
    for count, source in enumerate(sources, start=1):
        try:
            if not isinstance(source, File):
                found.marks.append(("", open_input(source, count)))
            elif is_exam(source.name):
                found.exams[source.name] = read_exam(source)
            elif is_review(source.name):
                found.reviews[source.name] = read_review(source)
            else:
                found.marks.append((source.name, open_input(source)))
        except InputError as error:
            found.refusals += error.problems
    return found
