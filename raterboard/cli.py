"""The `raterboard` command."""

import argparse
import io
import shutil
import signal
import sys
from collections.abc import Collection, Sequence
from importlib.metadata import version
from pathlib import Path

from raterboard.api import analyse
from raterboard.core import memory
from raterboard.core.console import progress, show, tell
from raterboard.core.findings import InputError, Problem, problem_table
from raterboard.core.signals import Stopped, announce, end_at_once, on_stop, unwind
from raterboard.core.wording import listed
from raterboard.core.work import Progress
from raterboard.export.bundle import FORMATS, report_files, sheet_files
from raterboard.export.folder import Earlier, add_files, write_over, write_results
from raterboard.export.text_files import csv_bytes
from raterboard.intake.exam_file import exam_toml
from raterboard.models.numerics.dense import one_thread
from raterboard.plans.remarking import why_no_risk
from raterboard.report.account import account
from raterboard.schemes import SCHEMES

_NO_MEMORY = (
    "Raterboard ran out of memory, and wrote no results. Close other programs, ask for fewer "
    "schemes with --scheme, or use a computer with more memory."
)


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit status, as docs/using.md lists them."""
    options = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name that the console cannot show
    try:
        # Until files are being written there is nothing to tidy, and so no thread to wait for.
        with on_stop(end_at_once):
            return _shown(options.run(options))
    except InputError as error:
        tell(str(error))
        if path := getattr(options, "problems", None):
            _list_problems(error, path, options)
        return 2
    except (KeyboardInterrupt, Stopped) as stop:
        by = stop.by if isinstance(stop, Stopped) else signal.SIGINT
        announce(by)
        return 128 + by
    except Exception as error:
        if not memory.ran_out(error):
            raise
    tell(_NO_MEMORY)  # only here has the error let go of all that the work held
    return 3


def _shown(lines: Sequence[str]) -> int:
    error = show("\n".join(lines)) if lines else None
    if error:
        tell(f"The files were written, but their summary could not be printed: {error.strerror}.")
    # A reader such as `head` closes the pipe on purpose.
    return 0 if error is None or isinstance(error, BrokenPipeError) else 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="raterboard",
        description="See how lenient each rater is, and whose grade depends on it. "
        "With no command, opens the dashboard.",
    )
    parser.add_argument("--version", action="version", version=version("raterboard"))
    parser.add_argument("--port", type=int, help="the dashboard's port (default: 8501)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run=_dashboard)
    commands = parser.add_subparsers(title="commands")

    command = commands.add_parser("analyse", help="analyse marks and write the report")
    command.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="marks, or a saved review"
    )
    command.add_argument("--out", required=True, type=Path, metavar="DIR", help="for the results")
    command.add_argument("--exam", type=Path, metavar="exam.toml", help="scales, weights and cuts")
    command.add_argument(
        "--scheme",
        action="append",
        metavar="NAME",
        help=f"{', '.join(SCHEMES)}; may be repeated (default: all that the data allow)",
    )
    command.add_argument(
        "--format", action="append", choices=FORMATS, help="may be repeated (default: csv)"
    )
    command.add_argument(
        "--anonymise", action="store_true", help="leave all names out of the pdf and docx reports"
    )
    command.add_argument("--remarks", type=_count, metavar="N", help="list N scripts to re-mark")
    command.add_argument(
        "--appeal", action="append", metavar="ID", help="write an examinee's sheet"
    )
    command.add_argument("--feedback", action="store_true", help="write a sheet for each rater")
    command.add_argument(
        "--problems",
        type=Path,
        metavar="FILE",
        help="if the input is refused, list every fault here",
    )
    command.set_defaults(run=_analyse)

    command = commands.add_parser("samples", help="write the simulated samples, and a template")
    command.add_argument("--out", required=True, type=Path, metavar="DIR", help="for the files")
    command.set_defaults(run=_samples)
    return parser


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number of scripts, such as 200")
    return int(text)


def _list_problems(error: InputError, path: Path, options: argparse.Namespace) -> None:
    try:
        write_over(path, csv_bytes(problem_table(error.problems)), _inputs(options))
    except InputError as failure:
        tell(str(failure))


def _inputs(options: argparse.Namespace) -> list[Path]:
    return [path for path in (*options.files, options.exam) if path]


def _dashboard(options: argparse.Namespace) -> list[str]:
    from raterboard.dashboard.server import serve  # Streamlit is slow to import

    serve(options.port, open_browser=not options.no_browser)
    return []


def _analyse(options: argparse.Namespace) -> list[str]:
    formats = options.format or ["csv"]
    reports = [f"report.{kind}" for kind in ("pdf", "docx") if kind in formats]
    if options.anonymise and not reports:
        cause = "Only the report can be anonymised, and none was asked for."
        raise InputError(Problem("--anonymise", cause, "Add --format pdf or --format docx."))
    memory.claim_for_algebra()
    given, with_profiles = (options.files, options.exam, options.scheme), formats != ["review"]
    analysis = analyse(*given, _stage(0, 0.8), with_profiles).analysis
    files = report_files(analysis, formats, options.remarks, options.anonymise)
    files |= sheet_files(analysis, options.appeal or (), options.feedback, _stage(0.8, 0.85))
    lines = [account(analysis, width=min(shutil.get_terminal_size().columns, 100))]
    if options.remarks is not None and (why := why_no_risk(analysis)):
        lines.append(f"\nThe list of re-marks is empty. {why}")
    with on_stop(unwind), one_thread():
        earlier = write_results(files, options.out, _inputs(options), _stage(0.85, 1), threads=2)
    progress(1, "")
    lines.append(f"\n{_receipt(files, options.out, earlier)}")
    if options.anonymise:
        lines.append(f"Anonymised: {listed(reports)}. Every other file may hold names.")
    return lines


def _samples(options: argparse.Namespace) -> list[str]:
    from raterboard.export.template import template
    from raterboard.simulate.samples import SAMPLES, sample_files

    files = {"template.xlsx": template()}
    for name, sample in SAMPLES.items():
        files |= sample_files(name)
        files[f"{name}.toml"] = exam_toml(sample.exam).encode()
    with on_stop(unwind):
        earlier = add_files(files, options.out)
    return [_receipt(files, options.out, earlier)]


def _receipt(names: Collection[str], folder: Path, earlier: Earlier) -> str:
    lines = [f"Wrote {listed(names, len(names))} to {folder}"]
    if earlier.removed:
        lines.append(f"Removed from an earlier run: {listed(earlier.removed, 12)}")
    if earlier.left:
        lines.append(f"Left from an earlier run, and not up to date: {listed(earlier.left, 12)}")
    if earlier.kept:
        lines.append(f"Moved aside, not written over: {listed(earlier.kept, 12)}")
    return "\n".join(lines)


def _stage(start: float, end: float) -> Progress:
    """Shows one stage's progress as a part of the whole command's."""
    return lambda share, doing: progress(start + share * (end - start), doing)
