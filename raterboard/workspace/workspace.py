"""One open sitting. Every change is in the store before anyone is shown it."""

import math
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from weakref import ref

from raterboard.core.decisions import Event
from raterboard.core.findings import InputError, Problem
from raterboard.core.work import Progress
from raterboard.proposal import Pick
from raterboard.report.across import rater_rows
from raterboard.storage.changes import Changes, Snapshot, changes, snapshot
from raterboard.storage.store.people import SIGNED_IN, Access, Person
from raterboard.storage.store.sittings import NOT_MADE, OUTDATED, Kept, Store
from raterboard.storage.store.work import Work, new_id
from raterboard.workspace import footprint, signing
from raterboard.workspace.belonging import Belonging, belonging
from raterboard.workspace.edits import Edit
from raterboard.workspace.open_files import Require
from raterboard.workspace.results import Calculator, Results
from raterboard.workspace.uploads import Answer, Upload, open_upload, taking

_NOT_ALLOWED = Problem(NOT_MADE, "This sitting is not yours to change.", "Ask its owner.")


class NeedsRoom(Exception):
    """`refresh` stopped before a step that needs more memory than it was given."""

    def __init__(self, size: float) -> None:
        self.size = size


class Superseded(Exception):
    """`refresh` stopped because what it was working on is no longer wanted."""


@dataclass(frozen=True, eq=False)
class Question:
    """An upload that waits to be told where it belongs. It is not in the store yet."""

    upload: Upload
    about: Belonging


@dataclass(frozen=True, eq=False)
class View:
    """The sitting at one moment, with results that are up to date."""

    revision: int
    kept: Kept
    results: Results = field(default_factory=Results)
    questions: tuple[Question, ...] = ()
    refusals: tuple[Problem, ...] = ()  # of the last upload's files that were not taken
    changes: Changes | None = None  # that the last upload or removal made
    chosen: tuple[Pick, ...] = ()  # answers that are being tried

    def question_for(self, person: Person) -> Question | None:
        """Until it is answered, an upload is nobody else's to see."""
        return next((each for each in self.questions if each.upload.by.id == person.id), None)


class Workspace:
    """Users' threads change it, while one other thread runs `refresh`."""

    def __init__(self, store: Store, kept: Kept) -> None:
        self.store, self.kept = store, kept
        # It rises with every change, and starts where no page from before a restart has been.
        self.revision = time.time_ns()
        self.results = Results()
        self.questions: tuple[Question, ...] = ()
        self.refusals: tuple[Problem, ...] = ()
        self.changes: Changes | None = None
        self.chosen: tuple[Pick, ...] = ()
        self._asked_for: tuple[str, ...] = ()  # schemes that a sitting this large does not run
        self._arriving: tuple[Upload, ...] = ()
        self._before: Snapshot | None = None  # until the changed files have results
        self._calculator = Calculator(store)
        self._refreshed: object = None
        self._raters_kept: object = None
        self._lock = threading.RLock()

    @classmethod
    def blank(cls, store: Store, owner: Person) -> "Workspace":
        """It is not stored until its first change."""
        return cls(store, Kept(new_id(), owner.id, 0, Work(), ()))

    @property
    def work(self) -> Work:
        return self.kept.work

    @property
    def is_blank(self) -> bool:
        return not (self.kept.revision or self._arriving)

    @property
    def is_untouched_sample(self) -> bool:
        return self.work.is_sample and self.kept.revision == 1

    @property
    def is_stale(self) -> bool:
        return bool(self._arriving) or self._refreshed != self._wanted

    @property
    def size(self) -> float:
        """The bytes that `put_away` would free."""
        return self._calculator.size

    @property
    def arriving_size(self) -> int:
        uploads = *self._arriving, *(question.upload for question in self.questions)
        return sum(len(file.data) for upload in uploads for file in upload.files)

    @property
    def _wanted(self) -> object:
        return self.kept.revision, self._asked_for, self.chosen, self._calculator

    def view(self) -> View | None:
        """None until `refresh` has caught up."""
        with self._lock:
            state = self.results, self.questions, self.refusals, self.changes, self.chosen
            return None if self.is_stale else View(self.revision, self.kept, *state)

    def access(self, person: Person) -> Access:
        if self.kept.revision:
            return self.store.access(self.kept.id, person)
        return Access.OWN if person.owns(self.kept.owner) else Access.NONE

    def check(self, person: Person, needs: Access) -> None:
        if self.access(person) < needs:
            raise InputError(_NOT_ALLOWED)

    def apply(self, edit: Edit, person: Person, seen: int | None = None) -> None:
        """Raises `InputError`, having changed nothing, if the edit is refused or not saved.

        A page that has `seen` an earlier revision would approve, or undo, what its user has not.
        """
        with self._lock:
            self.check(person, edit.needs)
            if edit.before is not self.work or seen not in (None, self.revision):
                raise InputError(OUTDATED)
            self._save(edit, person)
            self.refusals = ()
            self.revision += 1

    def add(self, upload: Upload) -> None:
        """`refresh` opens the files, and saves them unless there is a question."""
        with self._lock:
            self.check(upload.by, Access.EDIT)
            self._arriving += tuple(upload.in_turn())
            self.refusals = ()
            self.revision += 1

    def answer(self, question: Question, answer: Answer | None, person: Person) -> None:
        """With None, the upload is dropped."""
        with self._lock:
            self.check(person, Access.EDIT)
            if question not in self.questions or question.upload.by.id != person.id:
                raise InputError(OUTDATED)
            self._arriving += (replace(question.upload, answer=answer),) if answer else ()
            self.questions = tuple(each for each in self.questions if each is not question)
            self.revision += 1

    def choose(self, pick: Pick) -> None:
        with self._lock:
            self.chosen += (pick,)
            self.revision += 1

    def ask_for(self, scheme: str) -> None:
        with self._lock:
            self._asked_for += (scheme,)
            self.revision += 1

    def share(self, email: str, access: Access, person: Person) -> None:
        texts = {
            Access.NONE: f"Stopped sharing the sitting with {email}.",
            Access.READ: f"Shared the sitting with {email}, to read.",
            Access.EDIT: f"Shared the sitting with {email}, to edit.",
        }
        with self._lock:
            self.check(person, Access.OWN)
            event = Event("sharing", texts[access], person.name, _now())
            self.store.share(self.kept.id, SIGNED_IN + email, access, event)
            self.follow_store()

    def delete(self) -> None:
        with self._lock:
            self.store.delete(self.kept.id)
            self._arriving, self.questions, self.changes = (), (), None
            self.put_away()

    def follow_store(self) -> None:
        """Another process may have the same store open."""
        with self._lock:
            if self.store.revision(self.kept.id) > self.kept.revision:
                self.kept = self.store.load(self.kept.id) or self.kept
                self.revision += 1

    def put_away(self) -> None:
        """Frees the memory. `refresh` can work it all out again from the store."""
        with self._lock:
            self._calculator, self.results = Calculator(self.store), Results()
            self._refreshed = self._raters_kept = self._before = None

    def refresh(self, progress: Progress, room: float = math.inf) -> None:
        """Takes in the uploads, and brings the results up to date."""
        calculator = self._calculator

        def require(size: float) -> None:
            if self._calculator is not calculator:
                raise Superseded
            if size > room:
                raise NeedsRoom(size)

        while self.is_stale:
            require(0)
            if self._refreshed != self._wanted:  # first, as an upload is compared with them
                self._calculate(progress, require)
            elif self._arriving:
                self._take(self._arriving[0], progress, require)

    def give_up(self, revision: int, problems: tuple[Problem, ...]) -> None:
        """`refresh` could not finish, for a reason other than the marks."""
        with self._lock:
            if revision != self.revision:
                return
            if self._refreshed != self._wanted:
                self.results, self._refreshed = Results(problems=problems), self._wanted
                self._before = None
            else:
                self._arriving, self.refusals = self._arriving[1:], problems

    def _save(self, edit: Edit, person: Person) -> None:
        if not edit.lines:
            return
        edit, now = signing.with_review_voided(edit), _now()
        after = edit.after
        if signing.is_preparing(edit) and person.id not in after.preparers:
            after = replace(after, preparers=(*after.preparers, person.id))
        events = [*edit.imported, *(Event(*line, person.name, now) for line in edit.lines)]
        self.kept = self.store.save(self.kept, after, events, edit.files)
        self.chosen = ()
        if after.files != edit.before.files:  # so the questions are worked out afresh
            self._arriving += tuple(question.upload for question in self.questions)
            self.questions = ()
        if signing.is_preparing(edit) or after.files != edit.before.files:
            self.changes = None
        if self.results.analysis and any(kind == "files" for kind, _ in edit.lines):
            self._before = snapshot(self.results.analysis)

    def _calculate(self, progress: Progress, require: Require) -> None:
        with self._lock:
            kept, wanted, before = self.kept, self._wanted, self._before
            also, chosen, self.results = self._asked_for, self.chosen, Results()
        results = self._calculator.results(kept, also, chosen, progress, require)
        analysis = results.analysis
        found = changes(before, analysis) if before and analysis else None
        with self._lock:
            if wanted != self._wanted:
                return
            self.results, self._refreshed = results, wanted
            with suppress(InputError):  # with a full disk, the results can still be read
                if found:
                    self.changes, self._before = found, None
                    effect = Event("effect", f"The effect: {found.sentence}", time=_now())
                    self.kept = self.store.save(kept, kept.work, [effect], {})
                self._keep_raters()

    def _keep_raters(self) -> None:
        analysis = self.results.analysis
        exam = self.work.exam
        # Held weakly, or the last fit would stay in memory all through the next.
        source = analysis and (ref(analysis.fit), exam.policy.scheme, exam.groups, self.work.state)
        if self.kept.revision and (analysis or not self.work.files) and source != self._raters_kept:
            self.store.keep_raters(self.kept.id, rater_rows(analysis))
            self._raters_kept = source

    def _take(self, upload: Upload, progress: Progress, require: Require) -> None:
        with self._lock:
            work, results, open_files = self.work, self.results, self._calculator.open_files
        require(footprint.to_open(upload.files))
        progress(0.0, "Reading the files")
        arrival = open_upload(upload.files, [opened for _, opened in results.files])
        about = belonging(work, results, upload, arrival, open_files, require)
        with self._lock:
            if work is not self.work or self._arriving[:1] != (upload,):
                return
            if not (about.is_plain or upload.answer):
                self.questions += (Question(upload, about),)
                self._arriving = self._arriving[1:]
                return
            older = {} if upload.answer == "add" else about.older
            decisions = replace(work.decisions, approval=results.approval)
            edit = taking(work, decisions, arrival, older, about.successors)
            if upload.is_sample:
                edit = replace(edit, after=replace(edit.after, is_sample=True, steps=()))
            try:
                self.check(upload.by, Access.EDIT)
                self._save(edit, upload.by)
            except InputError as error:
                arrival.refusals += error.problems
            for held, opened in arrival.marks.items():
                open_files.keep(held, opened)
            if arrival.review:
                open_files.keep(*arrival.review)
            self.refusals += tuple(arrival.refusals)
            self._arriving = self._arriving[1:]


def _now() -> datetime:
    return datetime.now().astimezone()
