"""One user's files, settings and results. It lives in memory and nowhere else."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import streamlit as st

from raterboard.analyser import Analyser
from raterboard.analysis import Analysis
from raterboard.core.decisions import NO_DECISIONS, Decisions
from raterboard.core.exam import Exam
from raterboard.core.findings import InputError, Problem
from raterboard.core.work import Progress
from raterboard.dashboard import footprint
from raterboard.grading.approval.frozen import settings_beside
from raterboard.intake.corrections import corrected, with_correction
from raterboard.intake.exam_file import exam_toml, with_settings
from raterboard.intake.files import File
from raterboard.intake.layout.sheets import Layouts
from raterboard.intake.marks import Marks
from raterboard.intake.opening import Opened, open_input
from raterboard.intake.record import Correction
from raterboard.intake.settling import under_item_names
from raterboard.intake.steps import with_layout
from raterboard.proposal import Pick, Proposal
from raterboard.simulate.samples import SAMPLES, sample_files
from raterboard.storage.inputs import open_by_kind
from raterboard.storage.review import Review, only_review

P = ParamSpec("P")


class NeedsRoom(Exception):
    """`refresh` stopped before a step that needs more memory than it was given."""

    def __init__(self, size: float) -> None:
        self.size = size


class Superseded(Exception):
    """`refresh` stopped because the files that it was working on are no longer wanted."""


def _change(
    method: Callable[Concatenate["Workspace", P], None],
) -> Callable[Concatenate["Workspace", P], None]:
    """Something that the user does, perhaps while `refresh` runs in another thread."""

    @wraps(method)
    def change(self: "Workspace", /, *args: P.args, **kwargs: P.kwargs) -> None:
        with self._lock:
            if self.may_change(self.revision):
                try:
                    method(self, *args, **kwargs)
                finally:
                    self.revision += 1

    return change


@dataclass(eq=False)
class Workspace:
    may_change: Callable[[int], bool] = lambda revision: True
    files: tuple[tuple[str, Opened], ...] = ()
    exam: Exam = field(default_factory=Exam)
    decisions: Decisions = NO_DECISIONS
    corrections: tuple[Correction, ...] = ()  # each lasts for as long as its own file is open
    asked_for: tuple[str, ...] = ()  # schemes that do not run by themselves on a sitting this large
    chosen: tuple[Pick, ...] = ()  # answers that are being tried, and are not yet accepted
    is_sample: bool = False
    revision: int = 0  # rises with every change, so that forms start afresh
    refusals: tuple[Problem, ...] = ()  # of the last upload's files that were not taken
    replaced: tuple[str, ...] = ()  # earlier files that it took the place of

    # What `refresh` made of them, as far as it got.
    layouts: Layouts | None = None
    marks: Marks | None = None
    analysis: Analysis | None = None
    problems: tuple[Problem, ...] = ()
    proposal: Proposal | None = None  # if any of the problems is a question
    results_size: float = 0  # in bytes, roughly

    _arriving: tuple[tuple[tuple[File, ...], bool], ...] = ()  # each upload, and if it is joining
    _analyser: Analyser | None = None
    _refreshed: int | None = 0
    _lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def is_empty(self) -> bool:
        return not (self.files or self._arriving) and (self.exam, self.decisions) == _NOTHING

    @property
    def stale(self) -> bool:
        return bool(self._arriving or (self.files and self._refreshed != self.revision))

    @property
    def files_size(self) -> float:
        arriving = sum(len(file.data) for uploads, _ in self._arriving for file in uploads)
        return arriving + footprint.of_files(each for _, each in self.files)

    @_change
    def add(self, uploads: Sequence[File], joining: bool = False) -> None:
        """Files for `refresh` to open. They replace a sample, unless they are `joining` it."""
        self._arriving += ((tuple(uploads), joining),)

    @_change
    def remove(self, position: int) -> None:
        self._set_files(self.files[:position] + self.files[position + 1 :])
        if self.is_sample and not self.files:
            self._start_again()
        self._set_exam(self.exam)

    @_change
    def use_sample(self, name: str) -> None:
        files = sample_files(name).items()
        self._set_files(tuple((n, open_input(File(n, data))) for n, data in files))
        self.is_sample, self.decisions = True, NO_DECISIONS
        self._set_exam(SAMPLES[name].exam)

    @_change
    def set_exam(self, exam: Exam) -> None:
        self._set_exam(exam)

    @_change
    def open_review(self, name: str, review: Review) -> None:
        self._open_review(name, review)

    @_change
    def decide(self, decisions: Decisions) -> None:
        self.decisions = decisions

    @_change
    def correct(self, correction: Correction) -> None:
        self.corrections = with_correction(self.corrections, correction)
        self.forget_results()

    @_change
    def undo(self, correction: Correction) -> None:
        self.corrections = tuple(each for each in self.corrections if each != correction)
        self.forget_results()

    @_change
    def ask_for(self, scheme: str) -> None:
        self.asked_for += (scheme,)

    @_change
    def amend(self, settings: Mapping[str, Any]) -> None:
        self._set_exam(with_settings(self.exam, settings))

    @_change
    def choose(self, pick: Pick) -> None:
        self.chosen += (pick,)

    @_change
    def clear(self) -> None:
        self.discard()

    def discard(self) -> None:
        """Like `clear`, but whoever asks."""
        with self._lock:
            self._arriving = ()
            self._start_again()

    def forget_results(self) -> None:
        """`refresh` can make them again."""
        with self._lock:
            self._analyser, self.results_size, self._refreshed = None, 0, None
            self._clear_results()

    def exam_file(self) -> str:
        """The settings, with how the columns were read, so that next time repeats it."""
        exam = under_item_names(self.exam, self.marks.items) if self.marks else self.exam
        return exam_toml(with_layout(exam, self.layouts) if self.layouts else exam)

    def refresh(self, progress: Progress, room: float = math.inf) -> None:
        """Bring the results up to date. Marks that cannot be used are kept, with their problems."""

        def require(size: float) -> None:
            if size > room:
                raise NeedsRoom(size)

        while arriving := self._arriving:
            require(footprint.to_open(arriving[0][0]))
            self._take(arriving[0], progress)
        self._analyse(progress, require)

    def give_up(self, revision: int, problems: tuple[Problem, ...]) -> None:
        """`refresh` could not finish, for a reason other than the marks."""
        with self._lock:
            if revision != self.revision:
                return
            if self._arriving:
                self._arriving, self.refusals = self._arriving[1:], problems
            else:
                self.analysis, self.problems, self._refreshed = None, problems, revision

    def _analyse(self, progress: Progress, require: Callable[[float], None]) -> None:
        with self._lock:
            if not self.files:
                return
            if self._analyser is None:
                opened = [corrected(each, self.corrections) for _, each in self.files]
                require(footprint.to_read(opened))
                self._analyser = Analyser(opened, with_profiles=True)
            analyser, revision, exam = self._analyser, self.revision, self.exam
            decisions, also, chosen = self.decisions, self.asked_for, self.chosen
            self._clear_results()

        def publish(**results: Any) -> None:
            with self._lock:
                if self._analyser is not analyser:
                    raise Superseded
                vars(self).update(results)

        def fitting(share: float, doing: str) -> None:  # not called if the last fit still serves
            require(to_fit)
            publish()
            progress(share, doing)

        try:
            progress(0.0, "Reading the marks")
            publish(layouts=analyser.intake.layouts(exam))
            marks = analyser.intake.marks(exam)
            publish(marks=marks, results_size=self.results_size or footprint.of_marks(marks))
            to_fit = footprint.to_fit(marks)
            analysis = analyser.run(exam, decisions, also=also, progress=fitting)
            publish(analysis=analysis, results_size=footprint.of_results(marks))
        except InputError as error:
            proposal = analyser.propose(exam, decisions, error.problems, chosen)
            publish(problems=error.problems, proposal=proposal if proposal.picks else None)
        publish(_refreshed=revision)

    def _take(self, upload: tuple[tuple[File, ...], bool], progress: Progress) -> None:
        """A file replaces an earlier one of the same name. One that is refused changes nothing."""
        uploads, joining = upload
        progress(0.0, "Reading the files")
        found = open_by_kind(uploads)
        with self._lock:
            if not self._arriving or self._arriving[0] is not upload:
                raise Superseded
            replaced: tuple[str, ...] = ()
            if (found.marks or found.reviews) and self.is_sample and not joining:
                self._start_again()
            try:
                self._take_review(found.reviews)
                replaced = self._take_marks(found.marks, joining)
                self._take_exam(found.exams)
            except InputError as error:
                found.refusals += error.problems
            self.refusals, self.replaced = tuple(found.refusals), replaced
            self._refreshed, self._arriving = None, self._arriving[1:]

    def _take_review(self, reviews: Mapping[str, Review]) -> None:
        if reviews and self.files:
            cause = "A review is a whole sitting, and other marks are open."
            raise InputError(Problem(", ".join(reviews), cause, "Start again, then open it."))
        if reviews:
            self._open_review(next(iter(reviews)), only_review(reviews))

    def _take_marks(self, opened: Sequence[tuple[str, Opened]], joining: bool) -> tuple[str, ...]:
        # Late scripts and worksheets come in batches, which may well share a name.
        names = set() if joining or self.decisions.approval else {name for name, _ in opened}
        replaced = tuple(name for name, _ in self.files if name in names)
        if opened:
            self._set_files((*(entry for entry in self.files if entry[0] not in names), *opened))
        return replaced

    def _take_exam(self, exams: Mapping[str, Exam]) -> None:
        if len(exams) > 1:
            raise InputError(Problem(", ".join(exams), "A sitting has one exam file.", "Give one."))
        if exams:
            self._set_exam(settings_beside(self.exam, self.decisions, *exams.values()))

    def _open_review(self, name: str, review: Review) -> None:
        self._set_files(((name, review.opened(name)),))
        self.decisions = review.decisions
        self.is_sample = False  # or the next upload would take its place
        self._set_exam(review.exam)

    def _clear_results(self) -> None:
        self.layouts, self.marks, self.analysis, self.proposal = None, None, None, None
        self.problems = ()

    def _start_again(self) -> None:
        self._set_files(())
        self.is_sample, self.decisions, self.asked_for = False, NO_DECISIONS, ()
        self._set_exam(Exam())

    def _set_files(self, files: tuple[tuple[str, Opened], ...]) -> None:
        grids = [table.grid for _, each in files for table in each.tables]
        self.corrections = tuple(each for each in self.corrections if each.grid in grids)
        self.files, self.chosen = files, ()
        self.forget_results()

    def _set_exam(self, exam: Exam) -> None:
        self.exam, self.refusals, self.replaced, self.chosen = exam, (), (), ()


_NOTHING = Exam(), NO_DECISIONS


def current() -> Workspace:
    """That of the page being drawn."""
    workspace: Workspace = st.session_state["workspace"]
    return workspace
