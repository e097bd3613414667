"""One browser tab and its open sitting, which the pages read and change through it."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from raterboard.core.decisions import Event
from raterboard.core.exam import Exam
from raterboard.core.findings import InputError, Problem
from raterboard.core.work import Progress
from raterboard.dashboard.hosting.desk import Desk
from raterboard.dashboard.hosting.downloads import Offer
from raterboard.dashboard.hosting.visitors import Visitor
from raterboard.storage.store.people import Access
from raterboard.storage.store.work import Work
from raterboard.workspace import edits, footprint
from raterboard.workspace.edits import Edit
from raterboard.workspace.results import Results
from raterboard.workspace.workspace import View, Workspace

if TYPE_CHECKING:
    from raterboard.dashboard.hosting.office import Office

GONE = Problem(
    "That sitting cannot be opened",
    "It has been deleted, or it is not yours.",
    "The Sittings page lists those that you can open.",
)


class Seat:
    """`session` is Streamlit's id for the tab, and `view` is what its page is drawn from."""

    def __init__(self, office: "Office", session: str, visitor: Visitor, desk: Desk) -> None:
        self.office, self.session, self.visitor = office, session, visitor
        self.person = office.person(visitor)
        self.last_connected = time.monotonic()
        self.runs: list[object] = []  # of its page, which overlap after a reconnection
        self.notices: tuple[Problem, ...] = ()  # for its next page
        self.is_resting = False  # its next page is to do without the results
        self.offers: dict[str, Offer] = {}  # its download buttons, by label
        self.tables: list[str] = []  # the shapes of those that its page has drawn so far
        self.has_unapplied = False  # its page has typed settings that are not applied yet
        self.must_apply = False  # a download is waiting for them
        self.sit_at(desk)

    @property
    def workspace(self) -> Workspace:
        return self.desk.workspace

    @property
    def work(self) -> Work:
        return self.view.kept.work

    @property
    def results(self) -> Results:
        return self.view.results

    @property
    def can_edit(self) -> bool:
        return self.access >= Access.EDIT

    @property
    def is_behind(self) -> bool:
        """Its page is at rest, and someone has changed the sitting since it was drawn."""
        return not self.runs and self.seen < self.workspace.revision

    def access_now(self) -> Access:
        return self.workspace.access(self.person)

    def sit_at(self, desk: Desk) -> None:
        self.desk = desk
        self.access = self.access_now()
        self.seen = desk.workspace.revision  # the last that it has shown in full, or made itself
        self.news: list[Event] = []  # what other people have changed while it watched
        self.let_go()

    def let_go(self) -> None:
        """Of the results, which the view and each offer hold on to."""
        self.view, self.offers = View(self.workspace.revision, self.workspace.kept), {}

    def open(self, sitting: str) -> None:
        if desk := self.office.desk(sitting, self.person):
            self.sit_at(desk)
        else:
            self.notices = (GONE,)

    def start_new(self) -> None:
        """A sample that was only looked at is not worth keeping."""
        left = self.workspace
        self.sit_at(self.office.blank_desk(self.person))
        with suppress(InputError):
            self.office.store.note_browser(self.visitor.profile, sitting=None)
            if left.is_untouched_sample:
                self.office.delete(left, self.person)

    def apply(self, edit: Edit) -> None:
        self.attempt(lambda: self.workspace.apply(edit, self.person, self.seen))

    def approve(self, edit: Callable[[], Edit], waiting: Callable[[str], object]) -> None:
        """Makes an approval, or a release of late grades, once the machine has room for it."""
        assert self.results.analysis
        need = footprint.to_approve(self.results.analysis.marks)
        with self.office.capacity.turn(self.desk, need, waiting, uses_results=True):
            self.apply(edit())

    def set_exam(self, exam: Exam) -> None:
        self.apply(edits.set_exam(self.workspace.work, exam))

    def amend(self, settings: Mapping[str, Any]) -> None:
        """Raises `InputError` if the settings do not go with those already there."""
        self.apply(edits.amend(self.workspace.work, settings))

    def attempt(self, change: Callable[[], None]) -> None:
        """If the change is refused, or cannot be saved, the `notices` say why."""
        was_current = self.seen == self.workspace.revision
        try:
            change()
        except InputError as error:
            self.notices = error.problems
            return
        if was_current:
            self.seen = self.workspace.revision
        self.news, self.notices = [], ()

    @contextmanager
    def drawing(self, visitor: Visitor) -> Iterator[None]:
        """While the tab's page is drawn. Other tabs follow any change that it has made."""
        self.visitor, self.person = visitor, self.office.person(visitor)
        self.access = self.access_now()
        if not self.access:
            self.sit_at(self.office.blank_desk(self.person))
            self.notices = (GONE,)
        run, must_apply = object(), self.must_apply
        self.runs.append(run)
        self.offers, self.tables, self.has_unapplied = {}, [], False
        try:
            yield
            self.seen = max(self.seen, self.view.revision)
            self.notices, self.must_apply = (), self.must_apply and not must_apply
        except Exception:  # a page that failed would otherwise be drawn again without end
            self.seen = max(self.seen, self.view.revision)
            raise
        finally:
            self.runs.remove(run)

    def catch_up(self, progress: Progress) -> None:
        """Waits for the results, and takes them as the page's view."""
        known = len(self.view.kept.history)
        self.view = View(self.view.revision, self.view.kept)  # or a new fit would be on top of it

        def watching(share: float, doing: str) -> None:
            self._be_remembered()
            progress(share, doing)

        self.view = self.desk.up_to_date(watching)
        self._be_remembered()
        self.office.announce(self)
        if known:
            self.news += _by_others(self.view.kept.history[known:], self.person.name)

    def _be_remembered(self) -> None:
        """A browser that returns opens the sitting that it last showed."""
        store, kept = self.office.store, self.workspace.kept
        if kept.revision and store.browser(self.visitor.profile)[0] != kept.id:
            with suppress(InputError):  # with a full disk, the sitting can still be read
                store.note_browser(self.visitor.profile, sitting=kept.id)


def _by_others(events: Sequence[Event], name: str) -> list[Event]:
    return [event for event in events if event.who not in ("", name)]
