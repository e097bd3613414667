"""Shares the machine: large jobs take turns, and all of them stay within the memory budget."""

import ctypes
import gc
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import pyarrow as pa

from raterboard.core import memory
from raterboard.core.findings import InputError, Problem
from raterboard.dashboard.hosting.logs import log_no_memory
from raterboard.dashboard.hosting.setup import GB

LARGE = 0.25 * GB  # a job that needs more than this has the processor for many seconds
IDLE_SECONDS = 120
_SHARE_FOR_LARGE = 0.9  # of the budget, so that small sittings need not wait for them
_HEAD_START_SECONDS = 3
_UPLOAD_COPIES = 3  # that are held while a file is received
NO_MEMORY = Problem(
    "Memory",
    "The computer that runs Raterboard ran out of memory. All that was saved is safe.",
    "Close other programs and start Raterboard again, or use a computer with more memory.",
)


class Sized(Protocol):
    """An open sitting. Its `size` is in bytes, and `last_used` is from `time.monotonic`."""

    last_used: float

    @property
    def size(self) -> float: ...


Tenant = TypeVar("Tenant", bound=Sized)


@dataclass(eq=False)
class _Job:
    tenant: Sized
    need: float  # bytes
    uses_results: bool
    started: float = 0

    @property
    def whole(self) -> float:
        """With the results that have to stay in memory for it."""
        return self.need + (self.tenant.size if self.uses_results else 0)


class Capacity:
    """The jobs that are running and waiting, and a budget in bytes for them and all tenants.

    `put_away` frees all of a tenant's memory. The bytes that are `held` cannot be freed.
    """

    def __init__(
        self,
        budget: float,
        tenants: Callable[[], Sequence[Tenant]],
        held: Callable[[], float],
        put_away: Callable[[Tenant], None],
    ) -> None:
        self._budget, self._held = budget, held
        self._tenants: Callable[[], Sequence[Sized]] = tenants
        self._put_away: Callable[[Any], None] = put_away
        self._changed = threading.Condition()
        self._waiting: list[_Job] = []
        self._running: list[_Job] = []

    def can_receive(self, size: int) -> bool:
        return self._held() + _UPLOAD_COPIES * size <= self._budget

    @contextmanager
    def turn(
        self,
        tenant: Sized,
        need: float,
        waiting: Callable[[str], object],
        uses_results: bool = False,
    ) -> Iterator[None]:
        """Starts once `need` more bytes are free. `waiting` hears why not yet, and may raise."""
        job = _Job(tenant, need, uses_results)
        if need and job.whole > self._limit(need):
            raise self._refusal(job)
        with self._changed:
            self._waiting.append(job)
            try:
                while why := self._why_not_yet(job):
                    waiting(why)
                    self._changed.wait(0.5)
            finally:
                self._waiting.remove(job)
            job.started = time.monotonic()
            self._running.append(job)
        try:
            yield
        except Exception as error:
            if memory.ran_out(error):  # the budget rests on estimates, and other programs take some
                log_no_memory()
                raise InputError(NO_MEMORY) from None
            raise
        finally:
            if need > LARGE:
                release_memory()
            with self._changed:
                self._running.remove(job)
                self._changed.notify_all()

    def _limit(self, need: float) -> float:
        return self._budget * (_SHARE_FOR_LARGE if need > LARGE else 1)

    def _could_fit(self, job: _Job) -> bool:
        """Once everyone else's sittings are put away."""
        return job.whole + self._held() <= self._limit(job.need)

    def _refusal(self, job: _Job, held: float = 0) -> InputError:
        with_files = ", with the files that are being uploaded or downloaded" if held else ""
        cause = (
            f"This needs about {(job.whole + held) / GB:.2f} GB of memory{with_files}, and one "
            f"sitting may use {self._limit(job.need) / GB:.2f} GB."
        )
        remedy = (
            "Have RATERBOARD_MEMORY_GB raised. The `raterboard analyse` command has no such limit."
        )
        return InputError(Problem("Memory", cause, remedy))

    def _why_not_yet(self, job: _Job) -> str | None:
        """What to tell the user, or None once the job may start and room has been made for it."""
        if not job.need:
            return None
        if job.need > LARGE:
            # One that is short of memory does not hold up those behind it.
            earlier = self._waiting[: self._waiting.index(job)]
            ahead = [*self._running, *(each for each in earlier if self._room(each) is not None)]
            if count := sum(each.need > LARGE for each in ahead):
                return f"Waiting for other large sittings: {count} ahead of yours"
        else:
            # Threads that fight for the interpreter all end late, so a rush is let in by pairs.
            lately = time.monotonic() - _HEAD_START_SECONDS
            if sum(0 < each.need <= LARGE and each.started > lately for each in self._running) > 1:
                return "Starting"
        to_put_away = self._room(job)
        if to_put_away is None:
            if not self._running and not any(map(self._could_fit, self._waiting)):
                raise self._refusal(job, self._held())
            return "Waiting for memory that other people's work is using"
        for tenant in to_put_away:
            self._put_away(tenant)
        if to_put_away:
            release_memory()
        return None

    def _room(self, job: _Job) -> list[Sized] | None:
        """Who must be put away for the job to fit; None if those that may go are too few."""
        tenants = self._tenants()
        used = self._held() + sum(tenant.size for tenant in tenants)
        short = used + sum(each.need for each in self._running) + job.need - self._limit(job.need)
        busy = [each.tenant for each in self._running]
        busy += [each.tenant for each in self._waiting if each.uses_results]
        queued = [each.tenant for each in self._waiting]
        long_ago = time.monotonic() - IDLE_SECONDS
        chosen = []
        for tenant in sorted(tenants, key=lambda tenant: tenant.last_used):
            is_spare = tenant not in busy and (tenant in queued or tenant.last_used < long_ago)
            if short > 0 and is_spare and tenant.size:
                chosen.append(tenant)
                short -= tenant.size
        return chosen if short <= 0 else None


def release_memory() -> None:
    """Returns freed memory to the system. Arrow and glibc would otherwise keep it."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux":
        with suppress(AttributeError):  # only glibc has this
            ctypes.CDLL(None).malloc_trim(0)
