"""An open sitting, and the thread that brings its results up to date."""

import threading
import time

from raterboard.core.findings import InputError, Problem
from raterboard.core.work import Progress
from raterboard.dashboard.hosting.capacity import Capacity
from raterboard.dashboard.hosting.logs import log_failure
from raterboard.workspace.workspace import NeedsRoom, Superseded, View, Workspace

_UNEXPECTED = Problem(
    "Raterboard",
    "An unexpected error stopped the work.",
    "The server's log says where, and holds none of your marks. Please report it.",
)


class Desk:
    """Every tab that has the sitting open shares it."""

    def __init__(self, workspace: Workspace, capacity: Capacity) -> None:
        self.workspace, self._capacity = workspace, capacity
        self.last_used = time.monotonic()
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None
        self._progress = 0.0, ""

    @property
    def size(self) -> float:
        return self.workspace.size

    def up_to_date(self, progress: Progress) -> View:
        """The work has a thread of its own, so a refresh of the page ends only the watching."""
        self.workspace.follow_store()
        while (view := self.workspace.view()) is None:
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
        self.last_used = time.monotonic()
        return view

    def _work(self) -> None:
        workspace, room = self.workspace, 0.0
        revision = workspace.revision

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
