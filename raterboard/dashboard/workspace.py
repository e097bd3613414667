"""One user's files, settings and results. It lives in their session and nowhere else."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from raterboard.analysis import Analyser, Analysis, Progress
from raterboard.exam import Exam
from raterboard.findings import InputError, Problem
from raterboard.intake.exam_file import read_exam
from raterboard.intake.files import File
from raterboard.intake.marks import Marks
from raterboard.intake.reading import read_marks
from raterboard.simulate.samples import SAMPLES, sample_csv


@dataclass
class Workspace:
    files: tuple[File, ...] = ()
    exam: Exam = field(default_factory=Exam)
    is_sample: bool = False
    revision: int = 0  # rises with every change, so that forms start afresh
    analysis: Analysis | None = None
    problems: tuple[Problem, ...] = ()
    exam_file_problems: tuple[Problem, ...] = ()
    _read: tuple[tuple[File, ...], Analyser] | None = None
    _analysed_revision: int = 0

    @property
    def marks(self) -> Marks | None:
        return self._read[1].marks if self._read and self._read[0] == self.files else None

    @property
    def stale(self) -> bool:
        return self._analysed_revision != self.revision

    def add(self, uploads: Sequence[File]) -> None:
        """Take marks and exam files. A file replaces an earlier upload of the same name."""
        settings = [file for file in uploads if PurePath(file.name).suffix.lower() == ".toml"]
        marks = [file for file in uploads if file not in settings]
        if marks and self.is_sample:
            self.clear()
        names = {file.name for file in marks}
        self.files = (*(file for file in self.files if file.name not in names), *marks)
        self.revision += 1
        try:
            if len(settings) > 1:
                place = ", ".join(file.name for file in settings)
                raise InputError(Problem(place, "A sitting has one exam file.", "Upload only one."))
            if settings:
                self.set_exam(read_exam(settings[0]))
        except InputError as error:
            self.exam_file_problems = error.problems

    def remove(self, position: int) -> None:
        if self.is_sample:
            self.clear()
        self.files = self.files[:position] + self.files[position + 1 :]
        self.revision += 1

    def use_sample(self, name: str) -> None:
        self.files = (File(f"{name}.csv", sample_csv(name)),)
        self.is_sample = True
        self.set_exam(SAMPLES[name].exam)

    def set_exam(self, exam: Exam) -> None:
        self.exam, self.exam_file_problems = exam, ()
        self.revision += 1

    def clear(self) -> None:
        self.files, self.is_sample, self._read = (), False, None
        self.set_exam(Exam())

    def refresh(self, progress: Progress) -> None:
        """Bring the results up to date. Input that cannot be used is kept, with its problems."""
        revision, files, exam = self.revision, self.files, self.exam
        self.analysis, self.problems = None, ()
        try:
            if files:
                if self._read is None or self._read[0] != files:
                    progress(0.0, "Reading the marks")
                    self._read = files, Analyser(read_marks(files))
                self.analysis = self._read[1].run(exam, progress)
        except InputError as error:
            self.problems = error.problems
        self._analysed_revision = revision
