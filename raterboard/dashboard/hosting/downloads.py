"""The files that one user's download buttons offer, and those that have been built."""

import mimetypes
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

_BUILT_SECONDS = 600


@dataclass(frozen=True)
class Built:
    """A file that is ready to fetch, with when it was made."""

    name: str
    data: bytes = field(repr=False)
    time: float = field(default_factory=time.monotonic)

    @property
    def media_type(self) -> str:
        return mimetypes.guess_type(self.name)[0] or "application/octet-stream"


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
        """The same at each rerun, so that a click on the button of a moment ago still counts."""
        return f"{self.session} {self.label} {self.name}"

    def __call__(self) -> bytes:
        return self.make()


class Downloads:
    """Offers by key, and built files by their random address. `size` is the latter's bytes."""

    def __init__(self) -> None:
        self._offers: dict[str, Offer] = {}
        self._built: dict[str, Built] = {}

    @property
    def size(self) -> int:
        return sum(len(file.data) for file in list(self._built.values()))

    def add(self, offer: Offer) -> None:
        self._offers[offer.key] = offer

    def offer(self, key: str) -> Offer | None:
        return self._offers.get(key)

    def build(self, offer: Offer) -> None:
        offer.address = secrets.token_hex(16)
        self._built[offer.address] = Built(offer.name, offer())

    def built(self, address: str) -> Built | None:
        return self._built.get(address)

    def withdraw(self, session: str | None = None) -> None:
        """One tab's offers, or all. Each holds on to the results that it was made from."""
        for key, offer in list(self._offers.items()):
            if session in (None, offer.session):
                self._offers.pop(key, None)

    def expire(self, now: float) -> None:
        for address, file in list(self._built.items()):
            if now - file.time > _BUILT_SECONDS:
                self._built.pop(address, None)
