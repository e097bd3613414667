"""The store, the sittings that are open in memory, and the tabs that show them."""

import getpass
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from raterboard.core.findings import InputError
from raterboard.dashboard.hosting import internals
from raterboard.dashboard.hosting.capacity import Capacity, release_memory
from raterboard.dashboard.hosting.desk import Desk
from raterboard.dashboard.hosting.downloads import Built, Downloads
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.hosting.setup import Hosting
from raterboard.dashboard.hosting.visitors import Door, Visitor
from raterboard.storage.store.opening import open_store
from raterboard.storage.store.people import ACCOUNT, SIGNED_IN, Access, Person
from raterboard.storage.store.sittings import Store
from raterboard.workspace.workspace import Workspace

# Less than server.disconnectedSessionTTL, after which Streamlit can no longer close a session.
_RECONNECT_SECONDS = 90
_UNUSED_SECONDS = 900  # after which a sitting that no tab shows is left to the store


class Office:
    """Until a server opens it, as under Streamlit's AppTest, it keeps its sittings in memory."""

    def __init__(self) -> None:
        self.seats: dict[str, Seat] = {}  # by session
        self.downloads = Downloads()
        self._desks: dict[str, Desk] = {}  # by sitting
        self._lock = threading.Lock()
        self._has_garbage = False
        self.open(Hosting(), Door(), open_store(None), redraw=lambda session: None)

    def open(
        self, hosting: Hosting, door: Door, store: Store, redraw: Callable[[str], None]
    ) -> None:
        self.hosting, self.door, self.store, self.redraw = hosting, door, store, redraw
        self.capacity = Capacity(hosting.memory, self._all_desks, self._held, self._put_away)

    def person(self, visitor: Visitor) -> Person:
        if visitor.sign_in:
            return Person(SIGNED_IN + visitor.sign_in.email, visitor.sign_in.signature)
        _, name = self.store.browser(visitor.profile)
        if visitor.has_key:
            return Person(ACCOUNT, name or _account_name())
        return Person(visitor.profile, name or "Guest")

    def seat(self, session: str, visitor: Visitor, sitting: str | None) -> Seat:
        """A new tab, at the sitting that its address names or else that its browser last had."""
        person, (last, _) = self.person(visitor), self.store.browser(visitor.profile)
        desk = self.desk(last, person) if last and not sitting else None
        seat = self.seats[session] = Seat(self, session, visitor, desk or self.blank_desk(person))
        if sitting:
            seat.open(sitting)
        return seat

    def own_seat(self, session: str, visitor: Visitor) -> Seat | None:
        seat = self.seats.get(session)
        is_own = seat and seat.visitor.profile == visitor.profile and self.door.admits(visitor)
        return seat if is_own else None

    def desk(self, sitting: str, person: Person) -> Desk | None:
        """None unless the person may see that sitting."""
        with self._lock:
            is_closed = sitting not in self._desks and self.store.access(sitting, person)
            if is_closed and (kept := self.store.load(sitting)):
                self._desks[sitting] = Desk(Workspace(self.store, kept), self.capacity)
            desk = self._desks.get(sitting)
            if desk is None or not desk.workspace.access(person):
                return None
            desk.last_used = time.monotonic()
            return desk

    def blank_desk(self, person: Person) -> Desk:
        desk = Desk(Workspace.blank(self.store, person), self.capacity)
        self._desks[desk.workspace.kept.id] = desk
        return desk

    def delete(self, workspace: Workspace, person: Person) -> None:
        workspace.check(person, Access.OWN)
        self._delete(workspace)

    def announce(self, first: Seat) -> None:
        """Has the sitting's other tabs follow what this one now shows."""
        for seat in self._seats_at(first.desk):
            if seat.is_behind:
                self.redraw(seat.session)

    def build_download(self, key: str) -> str:
        """The file's address, at which the gate hands it to its owner alone."""
        session, _, label = key.partition(" ")
        seat = self.seats[session]
        try:
            return f"/media/{self.downloads.build(seat, label)}"
        except InputError as error:
            seat.notices = error.problems
            self.redraw(session)
            raise

    def download(self, address: str, visitor: Visitor) -> Built | None:
        file = self.downloads.built.get(address)
        if not (file and file.profile == visitor.profile and self.door.admits(visitor)):
            return None
        is_open = not file.sitting or self.store.access(file.sitting, self.person(visitor))
        return file if is_open else None

    def tidy(self) -> None:
        """Lets go of expired sign-ins and downloads, closed tabs, and sittings long unused."""
        now = time.monotonic()
        self.door.forget_the_expired()
        self.downloads.forget()
        if self._has_garbage:  # by now, the pages that held on to it have been drawn again
            self._has_garbage = False
            release_memory()
        for seat in list(self.seats.values()):
            if internals.is_connected(seat.session):
                seat.last_connected = now
            if now - seat.last_connected > _RECONNECT_SECONDS or not self.door.admits(seat.visitor):
                self.seats.pop(seat.session, None)
                self.redraw(seat.session)
            elif seat.is_behind or (not seat.runs and seat.access != seat.access_now()):
                self.redraw(seat.session)
        for desk in self._all_desks():
            self._close_if_unused(desk, now - desk.last_used)

    def _close_if_unused(self, desk: Desk, seconds: float) -> None:
        workspace = desk.workspace
        if self.store.folder is None and not workspace.is_blank:
            if seconds > self.hosting.keep_hours * 3600:
                self._delete(workspace)
        elif seconds > _UNUSED_SECONDS and not self._seats_at(desk):
            self._desks.pop(workspace.kept.id, None)
            self._has_garbage |= not workspace.is_blank

    def _delete(self, workspace: Workspace) -> None:
        workspace.delete()
        self.downloads.forget(workspace.kept.id)
        self._desks.pop(workspace.kept.id, None)
        self._has_garbage = True

    def _put_away(self, desk: Desk) -> None:
        """Frees memory for someone else. The sitting can be worked out again from the store."""
        desk.workspace.put_away()
        for seat in self._seats_at(desk):
            if not seat.runs:  # Streamlit holds on to whatever the last page used
                seat.is_resting = True
                seat.let_go()
                self.redraw(seat.session)

    def _all_desks(self) -> list[Desk]:
        return list(self._desks.values())

    def _seats_at(self, desk: Desk) -> list[Seat]:
        return [seat for seat in list(self.seats.values()) if seat.desk is desk]

    def _held(self) -> float:
        """The bytes that cannot be put away."""
        arriving = sum(desk.workspace.arriving_size for desk in self._all_desks())
        return arriving + self.downloads.size + self.store.shelf.size_in_memory


def _account_name() -> str:
    with suppress(OSError, KeyError):  # a container's user may have no name
        return getpass.getuser()
    return "This computer's user"


OFFICE = Office()
