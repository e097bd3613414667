"""Building the file that a download button offers, and keeping it for its owner to fetch."""

import mimetypes
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from raterboard.core.findings import InputError, Problem
from raterboard.dashboard.hosting import internals
from raterboard.workspace import footprint

if TYPE_CHECKING:
    from raterboard.dashboard.hosting.seat import Seat

_BUILT_SECONDS = 600
_PATIENCE_SECONDS = 170  # the browser gives up after three minutes
_TYPING_SECONDS = 0.3  # for what was typed just before the click to arrive too
_BUSY = Problem("Download", "The server is busy with other large sittings.", "Try again later.")
_GONE = Problem("Nothing was downloaded", "The page changed first.", "Ask for it again.")
_UNAPPLIED = Problem(
    "Nothing was downloaded",
    "The settings that you have typed on this page cannot be applied as they are.",
    "Put them right, or press Discard beside them.",
)


@dataclass(eq=False)
class Offer:
    """A download button in one tab: its label, its file's name, and how to make that file."""

    session: str
    label: str
    name: str
    make: Callable[[], bytes]
    lock: threading.Lock = field(default_factory=threading.Lock)
    address: str = ""  # of the file, once it is built

    @property
    def key(self) -> str:
        """The same at each rerun, so that a click is always for the page as it now stands."""
        return f"{self.session} {self.label}"

    def __call__(self) -> bytes:
        return self.make()


@dataclass(frozen=True)
class Built:
    """A file that is ready to fetch, for one browser and while its user may read the sitting."""

    name: str
    data: bytes = field(repr=False)
    profile: str
    sitting: str | None  # None if nothing is stored yet
    time: float = field(default_factory=time.monotonic)

    @property
    def media_type(self) -> str:
        return mimetypes.guess_type(self.name)[0] or "application/octet-stream"


class Downloads:
    """The built files, by their random address."""

    def __init__(self) -> None:
        self.built: dict[str, Built] = {}

    @property
    def size(self) -> int:
        return sum(len(file.data) for file in list(self.built.values()))

    def build(self, seat: "Seat", label: str) -> str:
        """Builds the offered file when the machine has room, and returns its address."""
        deadline = time.monotonic() + _PATIENCE_SECONDS

        def waiting(_: str = "") -> None:
            if time.monotonic() > deadline:
                raise InputError(_BUSY)

        _let_the_page_settle(seat, waiting)
        offer, results, kept = seat.offers.get(label), seat.results, seat.view.kept
        if offer is None:
            raise InputError(_GONE)
        marks = results.analysis.marks if results.analysis else results.marks  # with no repeats
        need = footprint.to_export(marks, offer.name) if marks else 0
        seat.desk.last_used = time.monotonic()
        with offer.lock:  # a second click collects the file of the first
            if offer.address not in self.built:
                with seat.office.capacity.turn(seat.desk, need, waiting, uses_results=True):
                    data, offer.address = offer(), secrets.token_hex(16)
                sitting = kept.id if kept.revision else None
                self.built[offer.address] = Built(offer.name, data, seat.visitor.profile, sitting)
        return offer.address

    def forget(self, sitting: str = "") -> None:
        """Those that have expired, and any of this sitting."""
        for address, file in list(self.built.items()):
            if time.monotonic() - file.time > _BUILT_SECONDS or file.sitting == sitting:
                self.built.pop(address, None)


def _let_the_page_settle(seat: "Seat", waiting: Callable[[], None]) -> None:
    """A download is of what the page shows, which includes what has only just been typed."""

    def wait() -> None:
        while seat.runs or seat.must_apply or internals.is_running(seat.session):
            waiting()
            time.sleep(0.05)

    time.sleep(_TYPING_SECONDS)
    wait()
    if seat.has_unapplied:
        seat.must_apply = True
        seat.office.redraw(seat.session)
        wait()
    if seat.has_unapplied:
        raise InputError(_UNAPPLIED)
