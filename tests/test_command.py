import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pyarrow as pa
import pytest

import raterboard
from raterboard.cli import main
from tests.helpers import ROOT, refusal

MARKS = "examinee,rater,score\na,P,7\na,Q,6\nb,P,5\nb,Q,5\n"


@pytest.fixture
def marks(tmp_path):
    (tmp_path / "scores.csv").write_text(MARKS)
    return tmp_path / "scores.csv"


def run(*arguments):
    return main([str(argument) for argument in arguments])


def test_by_default_it_writes_csv_and_prints_the_verdict(marks, tmp_path, capsys):
    assert run("analyse", marks, "--out", tmp_path / "out") == 0
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written >= {"summary.json", "raters.csv", "scores.csv", "grades.csv"}
    assert "report.xlsx" not in written
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert (summary["examinees"], summary["raters"], summary["ratings"]) == (2, 2, 4)
    assert summary["reason"] in " ".join(capsys.readouterr().out.split())


def test_schemes_can_be_chosen(marks, tmp_path):
    assert run("analyse", marks, "--out", tmp_path / "out", "--scheme", "additive") == 0
    header = (tmp_path / "out/scores.csv").read_text().splitlines()[0]
    assert header == "examinee,item,operational,additive"


@pytest.mark.parametrize(
    ("row", "options", "words"),
    [("c,P,x\n", [], "row 6, column score"), ("", ["--scheme", "sajd"], 'Did you mean "sadj"?')],
)
def test_bad_input_exits_2_and_writes_nothing(marks, tmp_path, capsys, row, options, words):
    marks.write_text(MARKS + row)
    assert run("analyse", marks, "--out", tmp_path / "out", *options) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_an_input_is_never_overwritten(marks, tmp_path):
    assert run("analyse", marks, "--out", tmp_path) == 2
    assert marks.read_text() == MARKS


def test_an_unusable_folder_is_a_message(marks, capsys):
    assert run("analyse", marks, "--out", marks / "inside") == 2
    assert "cannot be written" in capsys.readouterr().err


def test_the_record_the_sheets_and_the_review_come_from_the_command(tmp_path):
    sample, out = ROOT / "sample_data/de-gruijter", tmp_path / "out"
    given = sample.with_suffix(".csv"), "--exam", sample.with_suffix(".toml"), "--out", out
    extras = "--remarks", 12, "--appeal", "E001", "--feedback"
    assert run("analyse", *given, "--format", "pdf", "--format", "review", *extras) == 0
    assert pd.read_csv(out / "remarks.csv").columns.tolist()[:3] == ["examinee", "item", "risk"]
    assert len(pd.read_csv(out / "remarks.csv")) == 12
    assert len(zipfile.ZipFile(out / "feedback.zip").namelist()) == 8
    assert len(list(out.glob("*.pdf"))) == 2
    assert run("analyse", out / "review.raterboard", "--out", tmp_path / "again") == 0
    assert len(pd.read_csv(tmp_path / "again/final_grades.csv")) == 949


def test_every_problem_can_be_listed(marks, tmp_path):
    marks.write_text(MARKS + "".join(f"e{n},P,x{n}\n" for n in range(30)) + ",P,1\na,P,2\n")
    listing = tmp_path / "problems.csv"
    assert run("analyse", marks, "--out", tmp_path / "out", "--problems", listing) == 2
    table = pd.read_csv(listing)
    assert table["row"].tolist() == [*range(6, 37), 2, 37]
    assert table["column"].tolist()[29:32] == ["score", "examinee", "score"]


def content(path):
    if path.suffix != ".xlsx":
        return path.read_text("utf-8")
    with zipfile.ZipFile(path) as book:
        return {name: book.read(name) for name in book.namelist()}


def test_sample_data_is_what_the_command_writes(tmp_path):
    assert run("samples", "--out", tmp_path) == 0
    for path in tmp_path.iterdir():
        same = content(path) == content(ROOT / "sample_data" / path.name)
        assert same, f"{path.name}: run `raterboard samples --out sample_data`"


def test_a_reader_that_stops_early_gets_the_files_and_no_traceback(marks, tmp_path):
    command = [sys.executable, "-m", "raterboard", "analyse", marks, "--out", tmp_path / "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        (said,) = process.stderr.read().splitlines()
    assert said.startswith(b"The files were written, but their summary could not be printed")
    assert process.returncode == 0
    assert (tmp_path / "out/scores.csv").exists()


def test_with_no_output_at_all_the_files_are_still_written(marks, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdout", None)
    monkeypatch.setattr("sys.stderr", None)
    assert main(["analyse", str(marks), "--out", str(tmp_path / "out")]) == 0
    assert (tmp_path / "out/scores.csv").exists()


@pytest.mark.parametrize(
    "step", ["raterboard.cli.analyse", "raterboard.export.folder.staging.write"]
)
@pytest.mark.parametrize(
    "error", [MemoryError(), pa.ArrowMemoryError(), RuntimeError("can't start new thread")]
)
def test_running_out_of_memory_is_said_plainly(marks, tmp_path, monkeypatch, capsys, step, error):
    monkeypatch.setattr(step, Mock(side_effect=error))
    assert main(["analyse", str(marks), "--out", str(tmp_path / "new/out")]) == 3
    assert capsys.readouterr().err.startswith("Raterboard ran out of memory")
    assert not (tmp_path / "new").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a program to this limit")
def test_too_little_memory_to_load_the_libraries_is_said_and_does_not_hang(marks, tmp_path):
    command = [sys.executable, "-m", "raterboard", "analyse", marks, "--out", tmp_path / "out"]
    limited = ["sh", "-c", 'ulimit -v 400000; exec "$@"', "sh", *command]
    process = subprocess.run(limited, capture_output=True, text=True, timeout=60)
    assert process.returncode == 3
    assert process.stderr.startswith("Raterboard needs at least 900 MB")


def test_a_file_is_not_called_damaged_for_lack_of_memory(tmp_path, monkeypatch):
    pd.DataFrame({"examinee": ["a"]}).to_parquet(path := tmp_path / "marks.parquet")
    monkeypatch.setattr("pyarrow.parquet.ParquetFile.read", Mock(side_effect=pa.ArrowMemoryError))
    assert main(["analyse", str(path), "--out", str(tmp_path / "out")]) == 3


def test_progress_on_a_terminal_only_rises(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    marks = Path(__file__).parent.parent / "sample_data" / "de-gruijter.csv"
    assert main(["analyse", str(marks), "--out", str(tmp_path), "--scheme", "joint"]) == 0
    shown = capsys.readouterr().err
    shares = [int(share) for share in re.findall(r"(\d+)% ", shown)]
    assert shares == sorted(shares)
    assert "Fitting joint" in shown
    assert "Writing" in shown


def test_a_report_prints_its_verdict_and_lists_its_tables():
    report = raterboard.analyse(ROOT / "sample_data/de-gruijter.csv")
    assert report.summary["reason"] in " ".join(str(report).split())
    assert report.raters is report.raters
    assert {"raters", "final_grades", "summary"} <= set(dir(report))
    with pytest.raises(AttributeError, match="final_grades"):
        _ = report.final_grade


def test_an_exam_file_among_the_marks_is_named_as_one():
    files = [ROOT / f"sample_data/de-gruijter.{suffix}" for suffix in ("csv", "toml")]
    assert "de-gruijter.toml: This is an exam file." in refusal(files)
