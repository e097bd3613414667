"""Writing files side by side, in a folder where nobody yet looks for them."""

import io
import os
from collections.abc import Mapping
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event
from typing import Any

from raterboard.core.work import Progress, silently
from raterboard.export.contents import Contents, write
from raterboard.export.folder import ledger

_TICK = 0.25  # seconds between reports of progress


class _Stoppable(io.BufferedWriter):
    """A thread cannot be interrupted, so it gives up at its next write."""

    def __init__(self, path: Path, stop: Event) -> None:
        super().__init__(io.FileIO(path, "x"))
        self._stop = stop

    def write(self, data: Any, /) -> int:
        if self._stop.is_set():
            raise CancelledError
        return super().write(data)


def stage(
    files: Mapping[str, Contents], folder: Path, progress: Progress = silently, threads: int = 1
) -> dict[str, str]:
    """Each file's checksum, once all are safely on the disk."""
    folder.mkdir(parents=True)
    stop, pool = Event(), ThreadPoolExecutor(threads)

    def written(name: str) -> str:
        with _Stoppable(folder / name, stop) as out:
            write(files[name], out)
            out.flush()
            os.fsync(out.fileno())
        return ledger.checksum(folder / name)

    try:
        jobs = {name: pool.submit(written, name) for name in files}
        while waiting := [name for name, job in jobs.items() if not job.done()]:
            megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
            share = 1 - len(waiting) / len(jobs)
            progress(share, f"Writing {waiting[0]} ({megabytes:,.0f} MB so far)")
            for job in wait(jobs.values(), _TICK, FIRST_EXCEPTION).done:
                job.result()
        return {name: job.result() for name, job in jobs.items()}
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
