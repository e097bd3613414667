"""Putting a run's files in a folder: all of them or none, and at the cost of nobody's work."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from raterboard.core.findings import InputError, Problem, refuse
from raterboard.core.work import Progress, silently
from raterboard.export.contents import Contents
from raterboard.export.folder import ledger
from raterboard.export.folder.lock import locked
from raterboard.export.folder.staging import stage
from raterboard.export.folder.swap import Swap
from raterboard.storage.review_file import is_review


@dataclass(frozen=True)
class Earlier:
    """What became of files that were in the folder, other than being replaced."""

    kept: list[Path]  # where those that were in the way, and may be someone's work, have gone
    removed: Collection[str] = ()  # an earlier run's, which this one does not write
    left: Collection[str] = ()  # likewise, but changed since, or a review, or an input


def write_results(
    files: Mapping[str, Contents],
    folder: Path,
    inputs: Collection[Path] = (),
    progress: Progress = silently,
    threads: int = 2,
) -> Earlier:
    """These files take the place of the last run's."""
    with _swapping(files, folder, inputs) as swap:
        written = stage(files, swap.new, progress, threads)
        present = {path.name for path in folder.iterdir()}
        recorded = ledger.read(folder / ledger.NAME)
        earlier = recorded.keys() & present
        unchanged = {name for name in earlier if ledger.holds(folder / name, recorded[name])}
        spare = {n for n in unchanged if not is_review(n) and not _among(folder / n, inputs)}
        stale = earlier - written.keys()
        left = {name: recorded[name] for name in sorted(stale - spare)}
        written[ledger.NAME] = ledger.write(swap.new / ledger.NAME, written | left)
        swap.commit(written, {*spare, ledger.NAME})
    return Earlier(swap.kept, sorted(stale & spare), list(left))


def add_files(files: Mapping[str, Contents], folder: Path) -> Earlier:
    """Files that are no run's results, and so are never removed by a later one."""
    with _swapping(files, folder, ()) as swap:
        swap.commit(stage(files, swap.new), ())
    return Earlier(swap.kept)


def write_over(path: Path, contents: Contents, inputs: Collection[Path]) -> None:
    """One file, which the user has named."""
    files = {path.name: contents}
    with _swapping(files, path.parent, inputs) as swap:
        swap.commit(stage(files, swap.new), [] if is_review(path.name) else files)


@contextmanager
def _swapping(names: Collection[str], folder: Path, inputs: Collection[Path]) -> Iterator[Swap]:
    try:
        refuse(_clashes(names, folder, inputs))
        with _made(folder), locked(folder), Swap(folder) as swap:
            yield swap
    except OSError as error:
        cause = f"The results cannot be written here: {error.strerror or error}."
        remedy = "Close any of the files that is open, free some space, or choose another folder."
        raise InputError(Problem(str(folder), cause, remedy)) from None


def _clashes(names: Collection[str], folder: Path, inputs: Collection[Path]) -> Iterator[Problem]:
    for name in names:
        path = folder / name
        if path.is_dir() or _among(path, inputs):
            cause = f"A result would be written over this {'folder' if path.is_dir() else 'input'}."
            yield Problem(str(path), cause, "Choose another folder.")


def _among(path: Path, inputs: Collection[Path]) -> bool:
    return path.exists() and any(each.exists() and path.samefile(each) for each in inputs)


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """A run that fails leaves no empty folder of its own making."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        with suppress(OSError):
            for path in missing:
                path.rmdir()
        raise
