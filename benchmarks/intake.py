"""How fast files load, and how fast unusable ones are refused: python -m benchmarks.intake

Each file is tried in a process of its own, under a cap on memory and time.
"""

import io
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from raterboard import InputError
from raterboard.core.exam import Exam
from raterboard.intake.assemble import assemble
from raterboard.intake.files import File
from raterboard.intake.opening import open_input
from raterboard.intake.settling import settle
from raterboard.intake.steps import Intake
from raterboard.simulate import national

CAP_BYTES, CAP_SECONDS = 3 << 30, 60


def load(path: Path) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    start = time.perf_counter()
    try:
        marks = Intake([open_input(File.at(path))]).marks(Exam())
        outcome = f"{assemble(marks, settle(Exam(), marks).exam).rating_count:,} ratings checked"
    except InputError as error:
        outcome = f"Refused: {error.problems[0].cause}"
    print(f"{time.perf_counter() - start:.1f} s | {outcome}")


def _with_stray_cell(row: int, column: int) -> bytes:
    with Workbook(out := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["examinee", "rater", "score"])
        sheet.write(row, column, "x")
    return out.getvalue()


def files() -> Iterator[tuple[str, str, bytes]]:
    ratings = national.marking(1, times=20).ratings
    yield "A million rows of CSV", "csv", national.saved(ratings)["national-marks.csv"]
    wide = pd.DataFrame(np.random.default_rng(1).integers(0, 20, (4, 5_000)), list("PQRS"))
    text = wide.add_prefix("S").to_csv(index_label="rater")
    yield "Four rows, with 5,000 examinees in columns", "csv", text.encode()
    ratings.head(200_000).drop(columns="centre").to_excel(
        out := io.BytesIO(), index=False, engine="xlsxwriter"
    )
    yield "200,000 rows of xlsx", "xlsx", out.getvalue()
    yield "Half of that workbook", "xlsx", out.getvalue()[: out.tell() // 2]

    out = io.BytesIO(_with_stray_cell(1, 1))
    with (
        zipfile.ZipFile(out, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet2.xml", "w", force_zip64=True) as part,
    ):
        for _ in range(40):
            part.write(b" " * 100_000_000)
    yield "A workbook that unpacks to 4 GB", "xlsx", out.getvalue()
    yield "A stray cell in the far corner", "xlsx", _with_stray_cell(1_048_575, 16_383)
    yield "A stray cell in the last row", "xlsx", _with_stray_cell(1_048_575, 90)
    yield "One line of 300 MB", "csv", b"a,1," * 75_000_000
    rows = [b"examinee,rater,score", *(b"%d,P,5" % n for n in range(10_000))]
    rows[5_000] += b"," * 16_000
    yield "One row of 16,000 commas", "csv", b"\n".join(rows)
    yield "A PDF", "csv", b"%PDF-1.7\n" + bytes(range(256)) * 1000


def main() -> None:
    print("| File | Time | Outcome |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for title, suffix, data in files():
            (path := Path(folder, f"marks.{suffix}")).write_bytes(data)
            command = [sys.executable, "-m", "benchmarks.intake", str(path)]
            result = subprocess.check_output(command, timeout=CAP_SECONDS, text=True)
            print(f"| {title} | {result.strip()} |", flush=True)


if __name__ == "__main__":
    load(Path(sys.argv[1])) if sys.argv[1:] else main()
