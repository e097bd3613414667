"""What an upload does to a sitting, and the question to ask first if that is in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from raterboard.core.decisions import Checksum, Decisions
from raterboard.core.exam import Exam
from raterboard.core.findings import InputError, Problem
from raterboard.core.wording import listed, quoted
from raterboard.grading.approval.frozen import settings_beside
from raterboard.intake.files import File
from raterboard.intake.opening import Opened
from raterboard.storage.inputs import open_by_kind
from raterboard.storage.review import Review
from raterboard.storage.review_file import is_review
from raterboard.storage.store.people import Person
from raterboard.storage.store.work import HeldFile, State, Work
from raterboard.workspace.edits import Edit, Line, about_settings, with_files

Answer = Literal["add", "replace"]


@dataclass(frozen=True, eq=False)
class Upload:
    """Files that came together. Worksheets and late scripts are `joining`: batches of them may
    well share a name, so that none takes another's place for its name alone."""

    files: tuple[File, ...]
    by: Person
    joining: bool = False
    is_sample: bool = False
    answer: Answer | None = None

    def in_turn(self) -> list["Upload"]:
        """A saved review goes first and alone, so that the rest can be compared with it."""
        reviews = tuple(file for file in self.files if is_review(file.name))
        rest = tuple(file for file in self.files if not is_review(file.name))
        return [replace(self, files=files) for files in (reviews, rest) if files]


@dataclass(eq=False)
class Arrival:
    """An upload, opened. A file that is refused changes nothing, and the others are taken."""

    marks: dict[HeldFile, Opened] = field(default_factory=dict)
    review: tuple[HeldFile, Review] | None = None
    exam: tuple[str, Exam] | None = None
    data: dict[str, bytes] = field(default_factory=dict)  # by id
    refusals: list[Problem] = field(default_factory=list)


def open_upload(files: Sequence[File], present: Sequence[Opened]) -> Arrival:
    arrival = Arrival()
    known = {each.sha256: each.name for file in present for each in file.checksums}
    exams: dict[str, Exam] = {}
    for file in files:
        found, held = open_by_kind([file]), HeldFile(file.name)
        arrival.refusals += found.refusals
        exams |= found.exams
        for review in found.reviews.values():
            if arrival.review or present:
                cause = "A saved review is a whole sitting, and cannot join another."
                arrival.refusals.append(Problem(file.name, cause, "Open it on its own."))
            else:
                arrival.review, arrival.data[held.id] = (held, review), file.data
        for _, opened in found.marks:
            if same := known.get(opened.checksums[0].sha256):
                cause = f"This very file is in the sitting already, as {quoted(same)}."
                arrival.refusals.append(Problem(file.name, cause, "There is nothing to add."))
            else:
                arrival.marks[held], arrival.data[held.id] = opened, file.data
    if len(exams) > 1:
        problem = Problem(", ".join(exams), "A sitting has one exam file.", "Give one.")
        arrival.refusals.append(problem)
    elif exams:
        arrival.exam = next(iter(exams.items()))
    return arrival


def taking(
    work: Work,
    decisions: Decisions,
    arrival: Arrival,
    older: dict[HeldFile, tuple[Checksum, ...]],
    successors: dict[Checksum, HeldFile],
) -> Edit:
    """The edit that adds the files, in place of these `older` inputs of these files.

    An exam file that cannot be used joins the arrival's refusals.
    """
    if arrival.review:
        held, review = arrival.review
        line: Line = "files", f"Opened the saved review {quoted(held.name)}."
        history = review.decisions.history
        return Edit(work, _imported(work, held, review), (line,), arrival.data, imported=history)
    lines: list[Line] = []
    exam, names = work.exam, [held.name for held in arrival.marks]
    if arrival.marks:
        added = [f"{quoted(h.name)} ({_sum(o)})" for h, o in arrival.marks.items()]
        gone = [each.name for inputs in older.values() for each in inputs]
        instead = f", in place of {listed(gone, len(gone), show=quoted)}" if gone else ""
        lines.append(("files", f"Added {listed(added, len(added))}{instead}."))
    if arrival.exam and work.state is State.APPROVED and not decisions.approval:
        cause = "This sitting is approved, and its approval cannot be read just now."
        arrival.refusals.append(Problem(arrival.exam[0], cause, "Settle that problem first."))
    elif arrival.exam:
        try:
            exam = settings_beside(exam, decisions, arrival.exam[1])
            exam = replace(exam, stopped=exam.stopped or work.exam.stopped)  # a page lifts those
        except InputError as error:
            arrival.refusals += error.problems
    if exam != work.exam:
        assert arrival.exam
        names.append(arrival.exam[0])
        lines.append(("files", f"Took the settings from {quoted(arrival.exam[0])}."))
        lines += about_settings(work.exam, exam)
    after = work
    if names:
        files = _replaced(work.files, list(arrival.marks), older, successors)
        after = with_files(work, files, f"the upload of {listed(names, 3, show=quoted)}", exam)
        after = replace(after, gone=() if arrival.marks else work.gone)
    return Edit(work, after, tuple(lines), arrival.data)


def _imported(blank: Work, held: HeldFile, review: Review) -> Work:
    decisions, state = review.decisions, State.MARKING
    if decisions.second_signature:
        state = State.UNDER_REVIEW
    if decisions.approval:
        state = State.APPROVED
    decisions = replace(decisions, approval=None, history=())
    return replace(blank, files=(held,), exam=review.exam, decisions=decisions, state=state)


def _replaced(
    present: Sequence[HeldFile],
    new: Sequence[HeldFile],
    older: dict[HeldFile, tuple[Checksum, ...]],
    successors: dict[Checksum, HeldFile],
) -> tuple[HeldFile, ...]:
    """A newer export takes the older one's turn, as the order of the files can decide a grade.

    A review stays, for the sake of its other inputs.
    """
    files: dict[str, HeldFile] = {}
    in_review: dict[HeldFile, tuple[Checksum, ...]] = dict.fromkeys(new, ())
    for file in present:
        inputs = older.get(file, ())
        heirs = {each: successors[each] for each in inputs if each in successors}
        if is_review(file.name) or not inputs:
            files[file.id] = replace(file, without=(*file.without, *inputs))
            for each, heir in heirs.items():
                in_review[heir] += (each,)
        else:
            for heir in heirs.values():
                in_review[heir] += file.in_place_of
                files.setdefault(heir.id, heir)
    files |= {file.id: replace(file, in_place_of=in_review[file]) for file in new}
    return tuple(files.values())


def _sum(opened: Opened) -> str:
    return f"SHA-256 {opened.checksums[0].sha256[:12]}…"
