"""The `raterboard` command."""

import argparse
import io
import shutil
import sys
import textwrap
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from raterboard.api import Report, analyse
from raterboard.export.bundle import FORMATS, report_files, write_files
from raterboard.findings import InputError
from raterboard.intake.exam_file import exam_toml
from raterboard.report.columns import column
from raterboard.report.summary import objections, scheme_effects, size_sentence
from raterboard.schemes import SCHEMES
from raterboard.simulate.samples import SAMPLES, sample_csv
from raterboard.wording import listed


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name that the console cannot show
    try:
        options.run(options)
    except InputError as error:
        _progress(1, "")
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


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
    command.add_argument("files", nargs="+", type=Path, metavar="FILE", help="CSV or xlsx")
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
    command.set_defaults(run=_analyse)

    command = commands.add_parser("samples", help="write the simulated samples and their settings")
    command.add_argument("--out", required=True, type=Path, metavar="DIR", help="for the files")
    command.set_defaults(run=_samples)
    return parser


def _dashboard(options: argparse.Namespace) -> None:
    from raterboard.dashboard.server import serve  # Streamlit is slow to import

    serve(options.port, open_browser=not options.no_browser)


def _analyse(options: argparse.Namespace) -> None:
    report = analyse(options.files, options.exam, options.scheme, _progress)
    _progress(0.95, "Writing the results")
    files = report_files(report, options.format or ["csv"])
    write_files(files, options.out, keep=filter(None, [*options.files, options.exam]))
    _progress(1, "")
    print(_account(report))
    print(f"\nWrote {listed(files, len(files))} to {options.out}")


def _samples(options: argparse.Namespace) -> None:
    files = {}
    for name, sample in SAMPLES.items():
        files[f"{name}.csv"] = sample_csv(name)
        files[f"{name}.toml"] = exam_toml(sample.exam).encode()
    write_files(files, options.out)
    print(f"Wrote {listed(files, len(files))} to {options.out}")


def _account(report: Report) -> str:
    analysis = report.analysis
    width = min(shutil.get_terminal_size().columns, 100)
    blocks = [size_sentence(analysis), textwrap.fill(analysis.verdict.reason, width)]
    if analysis.fit.outcomes:
        spare = ["title", "up", "down", *(["mean_change"] if analysis.exam.grades else [])]
        table = scheme_effects(analysis).drop(columns=spare, errors="ignore")
        titled = table.rename(columns=lambda name: column(name).title)
        blocks.append(titled.to_string(index=False, float_format="{:.2f}".format, na_rep=""))
    notes = objections(analysis)
    notes += [f"{name} is unavailable. {why}" for name, why in analysis.fit.unavailable.items()]
    notes += [finding.text for finding in analysis.findings]
    if notes:
        bullets = (textwrap.fill(f"- {note}", width, subsequent_indent="  ") for note in notes)
        blocks.append("\n".join(bullets))
    return "\n\n".join(blocks)


def _progress(share: float, doing: str) -> None:
    """One line on a terminal, rewritten in place; an empty `doing` clears it."""
    if sys.stderr.isatty():
        line = f"{share:4.0%} {doing}" if doing else ""
        print(f"\r{line:<50}\r", end="", file=sys.stderr, flush=True)
