"""One user's files, settings and results. It lives in their session and nowhere else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import streamlit as st

from raterboard.analysis import Analyser, Analysis, Progress
from raterboard.decisions import NO_DECISIONS, Decisions
from raterboard.exam import Exam
from raterboard.findings import InputError, Problem
from raterboard.intake.exam_file import exam_toml, read_exam, with_settings
from raterboard.intake.files import File
from raterboard.intake.layout.sheets import Layouts
from raterboard.intake.marks import Marks
from raterboard.intake.opening import Opened, open_input
from raterboard.intake.settings import under_item_names
from raterboard.intake.steps import with_layout
from raterboard.latest import Latest
from raterboard.simulate.samples import SAMPLES, sample_files
from raterboard.storage.review import Review, only_review, settings_beside
from raterboard.storage.review_file import is_review, read_review


@dataclass
class Workspace:
    files: tuple[tuple[str, Opened], ...] = ()
    exam: Exam = field(default_factory=Exam)
    decisions: Decisions = NO_DECISIONS
    asked_for: tuple[str, ...] = ()  # schemes that do not run by themselves on a sitting this large
    is_sample: bool = False
    revision: int = 0  # rises with every change, so that forms start afresh
    refusals: tuple[Problem, ...] = ()  # of the last upload's files that were not taken
    replaced: tuple[str, ...] = ()  # earlier files that it took the place of

    # What `refresh` made of them, as far as it got.
    layouts: Layouts | None = None
    marks: Marks | None = None
    analysis: Analysis | None = None
    problems: tuple[Problem, ...] = ()

    _arriving: tuple[File, ...] = ()
    _joining: bool = False
    _analyser: Latest[Analyser] = field(default_factory=Latest)
    _refreshed: int = 0

    @property
    def stale(self) -> bool:
        return self._refreshed != self.revision

    def add(self, uploads: Sequence[File], joining: bool = False) -> None:
        """Files for `refresh` to open. They replace a sample, unless they are `joining` it."""
        self._joining = joining
        self._arriving += tuple(uploads)
        self.revision += 1

    def remove(self, position: int) -> None:
        self.files = self.files[:position] + self.files[position + 1 :]
        if self.is_sample and not self.files:
            self.clear()
        self.set_exam(self.exam)

    def use_sample(self, name: str) -> None:
        self.files = tuple((n, open_input(File(n, data))) for n, data in sample_files(name).items())
        self.is_sample, self.decisions = True, NO_DECISIONS
        self.set_exam(SAMPLES[name].exam)

    def set_exam(self, exam: Exam) -> None:
        self.exam, self.refusals, self.replaced = exam, (), ()
        self.revision += 1

    def open_review(self, name: str, review: Review) -> None:
        self.files, self.decisions = ((name, review.opened(name)),), review.decisions
        self.is_sample = False  # or the next upload would take its place
        self.set_exam(review.exam)

    def decide(self, decisions: Decisions) -> None:
        self.decisions = decisions
        self.revision += 1

    def ask_for(self, scheme: str) -> None:
        self.asked_for += (scheme,)
        self.revision += 1

    def amend(self, settings: Mapping[str, Any]) -> None:
        self.set_exam(with_settings(self.exam, settings))

    def clear(self) -> None:
        self.files, self.is_sample, self._analyser = (), False, Latest()
        self.decisions, self.asked_for = NO_DECISIONS, ()
        self.set_exam(Exam())

    def exam_file(self) -> str:
        """The settings, with how the columns were read, so that next time repeats it."""
        exam = under_item_names(self.exam, self.marks.items) if self.marks else self.exam
        return exam_toml(with_layout(exam, self.layouts) if self.layouts else exam)

    def refresh(self, progress: Progress) -> None:
        """Bring the results up to date. Marks that cannot be used are kept, with their problems."""
        if self._arriving:
            self._take(self._arriving, progress)
        revision, files, exam = self.revision, self.files, self.exam
        self.layouts, self.marks, self.analysis, self.problems = None, None, None, ()
        try:
            if files:
                analyser = self._analyser.get(files, lambda: Analyser([each for _, each in files]))
                self.layouts = analyser.intake.layouts(exam)
                self.marks = analyser.intake.marks(exam)
                self.analysis = analyser.run(
                    exam, self.decisions, also=self.asked_for, progress=progress
                )
        except InputError as error:
            self.problems = error.problems
        self._refreshed = revision

    def _take(self, uploads: Sequence[File], progress: Progress) -> None:
        """A file replaces an earlier one of the same name. One that is refused changes nothing."""
        opened, exams, reviews, refusals = [], {}, {}, list[Problem]()
        replaced: tuple[str, ...] = ()
        for file in uploads:
            progress(0.0, "Reading the files")
            try:
                if PurePath(file.name).suffix.lower() == ".toml":
                    exams[file.name] = read_exam(file)
                elif is_review(file.name):
                    reviews[file.name] = read_review(file)
                else:
                    opened.append((file.name, open_input(file)))
            except InputError as error:
                refusals += error.problems
        if (opened or reviews) and self.is_sample and not self._joining:
            self.clear()
        try:
            if reviews:
                if self.files:
                    cause = "A review is a whole sitting, and other marks are open."
                    raise InputError(
                        Problem(", ".join(reviews), cause, "Start again, then open it.")
                    )
                self.open_review(next(iter(reviews)), only_review(reviews))
            # Late scripts and worksheets come in batches, which may well share a name.
            adding = self._joining or self.decisions.approval
            names = set() if adding else {name for name, _ in opened}
            replaced = tuple(name for name, _ in self.files if name in names)
            self.files = (*(entry for entry in self.files if entry[0] not in names), *opened)
            if len(exams) > 1:
                raise InputError(
                    Problem(", ".join(exams), "A sitting has one exam file.", "Give one.")
                )
            if exams:
                self.set_exam(settings_beside(self.exam, self.decisions, *exams.values()))
        except InputError as error:
            refusals += error.problems
        self.refusals, self.replaced, self._arriving = tuple(refusals), replaced, ()


def current() -> Workspace:
    workspace: Workspace = st.session_state.setdefault("workspace", Workspace())
    return workspace
