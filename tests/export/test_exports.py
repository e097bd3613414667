import csv
import io

import openpyxl
import pandas as pd
import pytest

import raterboard
from raterboard.export import sheets
from raterboard.export.text_files import csv_files
from raterboard.export.workbook import workbook
from raterboard.simulate.samples import SAMPLES
from tests.helpers import long_form

AWKWARD = [
    "=1+1",
    "{=SUM(A1)}",
    "+a",
    "-c",
    "@b",
    "'q",
    "007",
    "<r>x</r>",
    "http://a.b",
    'a,"b"',
    "李",
]


@pytest.fixture(scope="module")
def awkward():
    marks = pd.concat([long_form(AWKWARD, "=P", range(11)), long_form(AWKWARD, "<b>Q</b>", 5)])
    exam = {
        "name": "=name",
        "items": {"essay": {"max": 10}},
        "grades": {"labels": ["-", "+"], "cuts": [5]},
    }
    return raterboard.analyse(marks, exam)


@pytest.fixture(scope="module")
def sample():
    return raterboard.analyse(SAMPLES["de-gruijter"].ratings(1), SAMPLES["de-gruijter"].exam)


def opened(report):
    return openpyxl.load_workbook(io.BytesIO(workbook(report)))


def test_csv_text_is_never_a_formula_and_can_be_recovered(awkward):
    rows = list(csv.DictReader(io.StringIO(csv_files(awkward)["grades.csv"].decode())))
    assert {row["examinee"].removeprefix("'") for row in rows} == set(AWKWARD)
    assert not any(row["examinee"].startswith(tuple("=+-@")) for row in rows)
    assert {row["operational_grade"] for row in rows} == {"'-", "'+"}


def test_csv_files_hold_the_reports_numbers(sample):
    files = csv_files(sample)
    assert files["raters.csv"].startswith(
        b"item,scheme,rater,n,leniency,se,shrinkage,severity_logit"
    )
    for name in ("raters", "scores", "grades", "teams"):
        table = getattr(sample, name).select_dtypes("number")
        written = pd.read_csv(io.BytesIO(files[f"{name}.csv"]))[table.columns]
        pd.testing.assert_frame_equal(written, table, atol=1e-6)


def test_workbook_text_stays_text(awkward):
    book = opened(awkward)
    assert {cell.value for cell in book["All grades"]["A"][1:]} == set(AWKWARD)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert book["Summary"]["A1"].value == "=name"


def test_workbook_layout(sample):
    book = opened(sample)
    assert book.sheetnames[:5] == ["Summary", "Grade changes", "All grades", "Raters", "Settings"]
    for name in ("Grade changes", "All grades", "Raters"):
        assert book[name].freeze_panes.endswith("2")
        assert book[name].auto_filter.ref.endswith(str(book[name].max_row))
    assert book["All grades"]["B2"].number_format == "0.00"
    changed = sum(comparison.changed for comparison in sample.analysis.comparisons.values())
    assert book["Grade changes"].max_row == 1 + changed


def test_a_table_too_long_for_a_sheet_is_continued(sample, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_ROWS", 600)
    book = opened(sample)
    assert (book["All grades"].max_row, book["All grades (2)"].max_row) == (601, 350)
