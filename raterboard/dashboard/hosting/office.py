"""Every user's desk: finding it again, and clearing it in time."""

import math
import time
from collections.abc import Callable

from raterboard.dashboard.hosting import internals
from raterboard.dashboard.hosting.capacity import Capacity, release_memory
from raterboard.dashboard.hosting.desk import Desk
from raterboard.dashboard.hosting.setup import Hosting
from raterboard.dashboard.hosting.visitors import Door, Visitor

# Less than server.disconnectedSessionTTL, after which Streamlit can no longer close a session.
_RECONNECT_SECONDS = 90
_LETTING_GO_SECONDS = 2  # for a closed desk's pages to be drawn again without it


class Office:
    """The desks by owner, the door that lets visitors in, and the capacity that they share.

    Until a server opens it, as under Streamlit's AppTest, it has the default `Hosting`.
    """

    def __init__(self) -> None:
        self._desks: dict[tuple[str, ...], Desk] = {}
        self._release_at = math.inf
        self.open(Hosting(), Door(), redraw=lambda session: None)

    def open(self, hosting: Hosting, door: Door, redraw: Callable[[str], None]) -> None:
        self.hosting, self.door, self._redraw = hosting, door, redraw
        self.capacity = Capacity(hosting.memory, lambda: list(self._desks.values()))

    def desk(self, visitor: Visitor) -> Desk:
        return self._desks.setdefault(visitor.owner, Desk(self.capacity, self._redraw))

    def existing_desk(self, visitor: Visitor) -> Desk | None:
        return self._desks.get(visitor.owner) if self.door.admits(visitor) else None

    def clear(self, visitor: Visitor) -> None:
        self._close(visitor.owner)

    def build_download(self, key: str) -> str:
        """The file's address, at which the gate hands it to its owner alone."""
        session, _, _ = key.partition(" ")
        for desk in list(self._desks.values()):
            if tab := desk.tabs.get(session):
                return f"/media/{desk.build_download(key, tab)}"
        raise LookupError("this tab's work is gone")

    def tidy(self) -> None:
        """Lets go of expired sign-ins and downloads, of closed tabs, and of desks long unused."""
        now = time.monotonic()
        self.door.forget_the_expired()
        if now > self._release_at:
            self._release_at = math.inf
            release_memory()
        for owner, desk in list(self._desks.items()):
            desk.downloads.expire(now)
            for tab in list(desk.tabs.values()):
                if internals.is_connected(tab.session):
                    tab.last_connected = now
                is_gone = now - tab.last_connected > _RECONNECT_SECONDS
                if is_gone or not self.door.admits(tab.visitor):
                    desk.dismiss(tab)
            is_old = now - desk.last_used > self.hosting.keep_hours * 3600
            if is_old and not (desk.workspace.is_empty and desk.tabs):
                self._close(owner)

    def _close(self, owner: tuple[str, ...]) -> None:
        if desk := self._desks.pop(owner, None):
            desk.close()
            self._release_at = time.monotonic() + _LETTING_GO_SECONDS


OFFICE = Office()
