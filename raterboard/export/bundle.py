"""The files of each format, and putting them in a folder or a zip."""

import io
import os
import tempfile
import zipfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from raterboard.api import Report
from raterboard.export.pdf.record import record
from raterboard.export.text_files import csv_bytes, csv_files, summary_json
from raterboard.export.workbook import workbook
from raterboard.export.worksheets import worksheets
from raterboard.findings import InputError, Problem, refuse
from raterboard.storage.review import review_of
from raterboard.storage.review_file import SUFFIX, review_bytes

FORMATS = ("csv", "xlsx", "pdf", "review")


def report_files(
    report: Report, formats: Collection[str], remarks: int | None = None
) -> dict[str, bytes]:
    files = {"summary.json": summary_json(report)}
    if "csv" in formats:
        files |= csv_files(report)
    if "xlsx" in formats:
        files["report.xlsx"] = workbook(report)
    if "pdf" in formats:
        files["report.pdf"] = record(report.analysis)
    if "review" in formats:
        files[f"review{SUFFIX}"] = review_bytes(review_of(report.analysis))
    if remarks is not None:
        listing = report.remarks(remarks)
        files["remarks.csv"] = csv_bytes(listing)
        sheets = worksheets(listing.assign(role="remark"), report.analysis.sitting)
        files["worksheets.zip"] = zipped(sheets)
    return files


def zipped(files: Mapping[str, bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def write_files(files: Mapping[str, bytes], folder: Path, keep: Iterable[Path] = ()) -> None:
    """Write the files, each whole or not at all, and never over one of those to `keep`."""
    refuse(
        Problem(str(path), "A result would be written over this input.", "Choose another folder.")
        for path in keep
        if any((folder / name).exists() and (folder / name).samefile(path) for name in files)
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".raterboard-") as staging:
            for name, data in files.items():
                with Path(staging, name).open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
            for name in files:
                Path(staging, name).replace(folder / name)
    except OSError as error:
        cause = f"The results cannot be written here: {error.strerror}."
        remedy = "Close any of the files that is open, or choose another folder."
        raise InputError(Problem(str(folder), cause, remedy)) from None
