"""Whether uploaded marks belong in this sitting, and whether they take another file's place."""

from dataclasses import dataclass

from raterboard.core.decisions import Checksum
from raterboard.core.exam import Exam
from raterboard.core.findings import InputError
from raterboard.core.wording import quoted
from raterboard.intake.opening import Opened
from raterboard.storage.kinship import Kinship, kinship
from raterboard.storage.store.work import HeldFile, Work
from raterboard.workspace.edits import can_remove
from raterboard.workspace.open_files import OpenFiles, Require
from raterboard.workspace.results import Results
from raterboard.workspace.uploads import Arrival, Upload


@dataclass(frozen=True, eq=False)
class Belonging:
    doubts: tuple[str, ...]  # why the marks look like another exam's
    older: dict[HeldFile, tuple[Checksum, ...]]  # the inputs that they may be a newer export of
    is_plain: bool  # so that nobody need be asked
    is_newer: bool = False  # the marks show it, and not only the file's name

    @property
    def older_names(self) -> list[str]:
        return [each.name for inputs in self.older.values() for each in inputs]


def belonging(
    work: Work,
    results: Results,
    upload: Upload,
    arrival: Arrival,
    open_files: OpenFiles,
    require: Require,
) -> Belonging:
    """Only a newer export of the same name replaces a file without a question."""
    new = list(arrival.marks.values())
    if not (new and work.files):
        doubts = _other_name(work, arrival) or _after_removal(work, new, open_files, require)
        return Belonging(doubts, {}, is_plain=not doubts)

    kin = kinship(new, [opened for _, opened in results.files], work.exam, results.marks)
    doubts = (*kin.doubts, *_other_name(work, arrival))
    superseded = {each for inputs in kin.replaces.values() for each in inputs}
    names = set() if upload.joining else {held.name for held in arrival.marks}
    older = {}
    for held, opened in results.files:
        inputs = tuple(c for c in opened.checksums if c in superseded or held.name in names)
        if inputs and can_remove(work, held):
            older[held] = inputs
    # Where there are no results, a file of the same name is the mended one.
    is_same = [
        each.name in names and (each in superseded or not results.analysis)
        for inputs in older.values()
        for each in inputs
    ]
    is_newer = any(each in superseded for inputs in older.values() for each in inputs)
    return Belonging(doubts, older, all(is_same) and not doubts, is_newer)


def _after_removal(
    work: Work, new: list[Opened], open_files: OpenFiles, require: Require
) -> tuple[str, ...]:
    """What was set up for a removed file must not decide another exam's grades."""
    removed = next((step.files for step in reversed(work.steps) if step.files), ())
    if not (new and work.has_had_marks and (work.exam != Exam() or work.decisions.overrides)):
        return ()
    try:
        earlier = [open_files.opened(held, require) for held in removed]
        kin = kinship(new, earlier, work.exam, None) if earlier else Kinship({}, ())
        if kin.replaces and not kin.doubts:
            return ()
    except InputError:  # the removed file is lost from the store
        pass
    left = "settings and overrides" if work.decisions.overrides else "settings"
    return (f"This sitting's {left} were made for other marks, which have been removed.",)


def _other_name(work: Work, arrival: Arrival) -> tuple[str, ...]:
    exam, name = work.exam, arrival.exam[1].name if arrival.exam else ""
    if not (name and work.has_had_marks) or exam.name in ("", name):
        return ()
    return (f"Its exam file is for {quoted(name)}, and this sitting is {quoted(exam.name)}.",)
