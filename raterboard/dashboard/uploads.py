"""The files of one upload, opened and sorted by kind."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from raterboard.core.exam import Exam
from raterboard.core.findings import InputError, Problem
from raterboard.intake.exam_file import read_exam
from raterboard.intake.files import File
from raterboard.intake.opening import Opened, open_input
from raterboard.storage.review import Review
from raterboard.storage.review_file import is_review, read_review


@dataclass
class Sorted:
    marks: list[tuple[str, Opened]] = field(default_factory=list)
    exams: dict[str, Exam] = field(default_factory=dict)
    reviews: dict[str, Review] = field(default_factory=dict)
    refusals: list[Problem] = field(default_factory=list)


def open_upload(files: Sequence[File]) -> Sorted:
    found = Sorted()
    for file in files:
        try:
            if PurePath(file.name).suffix.lower() == ".toml":
                found.exams[file.name] = read_exam(file)
            elif is_review(file.name):
                found.reviews[file.name] = read_review(file)
            else:
                found.marks.append((file.name, open_input(file)))
        except InputError as error:
            found.refusals += error.problems
    return found
