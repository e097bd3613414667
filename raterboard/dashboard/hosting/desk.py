"""One user's place on the server. It outlives a refresh, and all their tabs share it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from raterboard.core.findings import InputError, Problem
from raterboard.core.work import Progress
from raterboard.dashboard import footprint
from raterboard.dashboard.hosting import internals
from raterboard.dashboard.hosting.capacity import Capacity
from raterboard.dashboard.hosting.downloads import Downloads
from raterboard.dashboard.hosting.logs import log_failure
from raterboard.dashboard.hosting.visitors import Visitor
from raterboard.dashboard.workspace import NeedsRoom, Superseded, Workspace

_UNEXPECTED = Problem(
    "Raterboard",
    "An unexpected error stopped the work.",
    "The server's log says where, and holds none of your marks. Please report it.",
)
_OUTDATED = Problem(
    "Your last change was not made",
    "Another tab had changed this sitting.",
    "This page now shows it as it stands.",
)
_BUSY = Problem("Download", "The server is busy with other large sittings.", "Try again later.")
_DOWNLOAD_SECONDS = 170  # the browser gives up after three minutes


@dataclass(eq=False)
class Tab:
    """One browser tab at a desk. `session` is Streamlit's id for it."""

    session: str
    visitor: Visitor
    seen: int  # the revision that it shows
    last_connected: float = field(default_factory=time.monotonic)
    drawing: list[object] = field(default_factory=list)  # runs of its page can overlap
    notices: tuple[Problem, ...] = ()  # for its next page
    resting: bool = False  # its next page is to do without the results


class Desk:
    """A user's workspace, downloads and tabs by session, and the thread that runs their fit."""

    def __init__(self, capacity: Capacity, redraw: Callable[[str], None]) -> None:
        self.workspace = Workspace(may_change=self._may_change)
        self.downloads = Downloads()
        self.tabs: dict[str, Tab] = {}
        self.last_used = time.monotonic()
        self._capacity, self._redraw = capacity, redraw
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None
        self._progress = 0.0, ""
        self._announced = 0

    @property
    def files_size(self) -> float:
        return self.workspace.files_size + self.downloads.size

    @property
    def results_size(self) -> float:
        return self.workspace.results_size

    @contextmanager
    def drawing(self, session: str, visitor: Visitor) -> Iterator[Tab]:
        """While a tab's page is drawn. The other tabs follow any change that it has made."""
        revision, run = self.workspace.revision, object()
        tab = self.tabs.setdefault(session, Tab(session, visitor, revision))
        tab.visitor = visitor
        if not tab.resting:
            self.last_used = time.monotonic()
        if self._announced < revision:
            self._announced = revision
            for other in list(self.tabs.values()):
                if other is not tab and other.seen < revision:
                    self._redraw(other.session)
        tab.drawing.append(run)
        try:
            yield tab
            tab.seen = max(tab.seen, revision)
        finally:
            tab.drawing.remove(run)

    def bring_up_to_date(self, progress: Progress) -> None:
        """The work has a thread of its own, so a refresh ends only the watching."""
        while self.workspace.stale:
            with self._lock:
                if self._worker is None or not self._worker.is_alive():
                    self._progress = 0.0, "Starting"
                    self._worker = threading.Thread(target=self._work, daemon=True)
                    self._worker.start()
                worker = self._worker
            worker.join(0.25)
            self.last_used = time.monotonic()
            if worker.is_alive():
                progress(*self._progress)

    def build_download(self, key: str, tab: Tab) -> str:
        """Builds the offered file when the machine has room, and returns its address."""
        while tab.drawing:  # the click is for the page that is on its way
            time.sleep(0.05)
        offer = self.downloads.offer(key)
        if offer is None:
            raise LookupError("the page no longer offers this file")
        marks = self.workspace.marks
        need = footprint.to_export(marks, offer.name) if marks else 0
        self.last_used = asked = time.monotonic()

        def waiting(_: str) -> None:
            if time.monotonic() - asked > _DOWNLOAD_SECONDS:
                raise InputError(_BUSY)

        try:
            with offer.lock:  # a second click collects the file of the first
                if not self.downloads.built(offer.address):
                    with self._capacity.turn(self, need, waiting, uses_results=True):
                        self.downloads.build(offer)
        except InputError as error:
            tab.notices = error.problems
            self._redraw(tab.session)
            raise
        return offer.address

    def put_results_away(self) -> None:
        """Frees memory for someone else. The files stay, so the results can be worked out again."""
        self.workspace.forget_results()
        self.downloads.withdraw()
        for tab in list(self.tabs.values()):
            if not tab.drawing:  # Streamlit holds on to whatever the last page used
                tab.resting = True
                self._redraw(tab.session)

    def dismiss(self, tab: Tab) -> None:
        self.tabs.pop(tab.session, None)
        self.downloads.withdraw(tab.session)
        self._redraw(tab.session)

    def close(self) -> None:
        self.workspace.discard()
        self.downloads = Downloads()
        for tab in list(self.tabs.values()):
            self.dismiss(tab)

    def _may_change(self, revision: int) -> bool:
        """A tab that shows an older revision would approve, or undo, what its user has not seen."""
        tab = self.tabs.get(internals.session_id() or "")
        if tab is None:
            return False
        if tab.seen < revision:
            tab.notices = (_OUTDATED,)
            return False
        tab.seen = revision + 1
        return True

    def _work(self) -> None:
        workspace, room = self.workspace, 0.0
        revision = workspace.revision
        self.downloads.withdraw()

        def report(share: float, doing: str) -> None:
            self._progress = share, doing

        def waiting(why: str) -> None:
            if workspace.revision != revision:
                raise Superseded
            report(0.0, why)

        while True:
            try:
                with self._capacity.turn(self, room, waiting):
                    workspace.refresh(report, room)
            except NeedsRoom as more:
                room = more.size
                continue
            except Superseded:
                pass
            except InputError as error:
                workspace.give_up(revision, error.problems)
            except Exception as error:
                log_failure(error)
                workspace.give_up(revision, (_UNEXPECTED,))
            return
