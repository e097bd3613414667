"""The files of each format, and putting them in a folder or a zip."""

import io
import tempfile
import zipfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from raterboard.api import Report
from raterboard.export.text_files import csv_files, summary_json
from raterboard.export.workbook import workbook
from raterboard.findings import InputError, Problem, refuse

FORMATS = ("csv", "xlsx")


def report_files(report: Report, formats: Collection[str]) -> dict[str, bytes]:
    files = {"summary.json": summary_json(report)}
    if "csv" in formats:
        files |= csv_files(report)
    if "xlsx" in formats:
        files["report.xlsx"] = workbook(report)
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
                Path(staging, name).write_bytes(data)
            for name in files:
                Path(staging, name).replace(folder / name)
    except OSError as error:
        cause = f"The results cannot be written here: {error.strerror}."
        remedy = "Close any of the files that is open, or choose another folder."
        raise InputError(Problem(str(folder), cause, remedy)) from None
