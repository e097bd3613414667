"""Whether uploaded marks belong in this sitting, and whether they take another file's place."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from raterboard.core.decisions import Checksum
from raterboard.core.exam import Exam
from raterboard.core.findings import InputError
from raterboard.core.wording import listed, quoted
from raterboard.intake.opening import Opened
from raterboard.storage.kinship import kinship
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
    successors: dict[Checksum, HeldFile] = field(default_factory=dict)  # of the older inputs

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
    """Only a newer export or a mended copy, of the same name, replaces a file unasked."""
    new = list(arrival.marks.values())
    doubts = _other_name(work, arrival) or _after_removal(work, results, new, open_files, require)
    if not (new and work.files):
        return Belonging(doubts, {}, is_plain=not doubts)

    kin = kinship(new, [opened for _, opened in results.files], work.exam, results.marks)
    doubts = (*kin.doubts, *doubts)
    superseded = {each for inputs in kin.replaces.values() for each in inputs}
    names = set() if upload.joining else {held.name for held in arrival.marks}
    older = {}
    for held, opened in results.files:
        inputs = tuple(c for c in opened.checksums if c in superseded or held.name in names)
        if inputs and can_remove(work, held):
            older[held] = inputs
    mended = {
        held.name
        for held, old in results.files
        for new_held, opened in arrival.marks.items()
        if results.problems and held.name == new_held.name and _is_mended(old, opened)
    }
    is_same = [
        each.name in names and (each in superseded or each.name in mended)
        for inputs in older.values()
        for each in inputs
    ]
    is_newer = any(each in superseded for inputs in older.values() for each in inputs)
    successors = {
        each: held
        for held, opened in arrival.marks.items()
        for each in chain(*older.values())
        if each in kin.replaces.get(opened.checksums[0], ()) or each.name == held.name
    }
    return Belonging(doubts, older, all(is_same) and not doubts, is_newer, successors)


def _is_mended(old: Opened, new: Opened) -> bool:
    """Most of its rows are as they were, but for one cell at most."""
    before, after = (file.tables[0].body for file in (old, new))
    differs = before.astype("str").ne(after.reindex_like(before).astype("str"))
    return bool((differs.sum(axis="columns") <= 1).mean() > 0.5)


def _after_removal(
    work: Work, results: Results, new: list[Opened], open_files: OpenFiles, require: Require
) -> tuple[str, ...]:
    """What was set up for the marks that were taken out must not decide another exam's grades."""
    if not (new and work.gone and (work.exam != Exam() or work.decisions.overrides)):
        return ()
    with suppress(InputError):  # the file is lost from the store
        gone = [open_files.opened(held, require) for held in work.gone]
        remaining = len(results.marks.ratings) if results.marks else 0
        if sum(len(table.body) for file in gone for table in file.tables) < remaining / 2:
            return ()  # the marks that remain are the better guide
        kin = kinship(new, gone, work.exam, None)
        if kin.replaces and not kin.doubts:
            return ()
    left = "settings and overrides" if work.decisions.overrides else "settings"
    names = listed((held.name for held in work.gone), 3, show=quoted)
    return (f"This sitting's {left} were made for other marks, those of {names}.",)


def _other_name(work: Work, arrival: Arrival) -> tuple[str, ...]:
    exam, name = work.exam, arrival.exam[1].name if arrival.exam else ""
    if not (name and (work.files or work.gone)) or exam.name in ("", name):
        return ()
    return (f"Its exam file is for {quoted(name)}, and this sitting is {quoted(exam.name)}.",)
