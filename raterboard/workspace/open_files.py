"""A sitting's stored files, each opened once."""

from collections.abc import Callable, Collection
from dataclasses import replace

from raterboard.core.decisions import NO_DECISIONS, Approval, Checksum
from raterboard.core.findings import InputError, Problem
from raterboard.intake.corrections import corrected
from raterboard.intake.layout.table import Table
from raterboard.intake.opening import Opened, open_input
from raterboard.intake.record import Correction
from raterboard.storage.review import Review
from raterboard.storage.review_file import is_review, read_review
from raterboard.storage.store.sittings import Store
from raterboard.storage.store.work import HeldCorrection, HeldFile, State, Work
from raterboard.workspace import footprint

Require = Callable[[float], None]  # told the bytes that the next step needs, and may raise


class OpenFiles:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._reviews: dict[str, Review] = {}
        self._opened: dict[tuple[str, tuple[Checksum, ...]], Opened] = {}

    @property
    def size(self) -> float:
        return footprint.of_files(list(self._opened.values()))

    def keep(self, held: HeldFile, opened: Opened | Review) -> None:
        """A file that was opened as it was uploaded."""
        if isinstance(opened, Review):
            self._reviews[held.id] = opened
        else:
            self._opened[held.id, ()] = opened

    def keep_only(self, files: Collection[HeldFile]) -> None:
        ids, keys = {file.id for file in files}, {(file.id, file.without) for file in files}
        self._reviews = {key: each for key, each in self._reviews.items() if key in ids}
        self._opened = {key: each for key, each in self._opened.items() if key in keys}

    def opened(self, held: HeldFile, require: Require) -> Opened:
        """With its corrections made."""
        key = held.id, held.without
        if key not in self._opened and held.id not in self._reviews:
            file = self._store.read(held)
            require(footprint.to_open([file]))
            self.keep(held, read_review(file) if is_review(file.name) else open_input(file))
        if key not in self._opened:
            # Inputs are replaced only once any approval is withdrawn, which the review cannot know.
            # Nor does it know which stops still hold.
            review = self._reviews[held.id]
            review = replace(review, exam=replace(review.exam, stopped=()), decisions=NO_DECISIONS)
            left = review.without(held.without).opened(held.name)
            record = replace(left.record, first_sources=review.marks.sources)
            self._opened[key] = replace(left, record=record)
        opened = self._opened[key]
        if held.in_place_of:
            opened = replace(opened, record=replace(opened.record, in_place_of=held.in_place_of))
        return corrected(opened, [_correction(each, opened, held) for each in held.corrections])

    def approval(self, work: Work) -> Approval | None:
        """Once its files are open."""
        is_approved = work.state is State.APPROVED
        return self._reviews[work.files[0].id].decisions.approval if is_approved else None


def _correction(made: HeldCorrection, opened: Opened, held: HeldFile) -> Correction:
    """A later release may read the file otherwise, and must not correct some other cell."""
    for table in opened.tables:
        if made.kind == "release" or _fits(made, table):
            return Correction(
                made.kind, table.grid, made.day, made.row, made.heading, made.was, made.now
            )
    cause = f"The correction of row {made.row} no longer fits the file as it is now read."
    raise InputError(Problem(held.name, cause, "Remove the file, and upload it again."))


def _fits(made: HeldCorrection, table: Table) -> bool:
    if table.place != made.sheet or made.row not in table.body.index:
        return False
    return made.kind != "cell" or str(table.cells(made.row).get(made.heading, "")) == made.was
