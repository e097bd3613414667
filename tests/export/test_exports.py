import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import raterboard
from raterboard.core import blocks
from raterboard.export import sheets
from raterboard.export.decimals import six_decimals
from raterboard.intake.exam_file import exam_settings
from raterboard.report import final
from raterboard.report.tables import TABLES
from raterboard.simulate.samples import SAMPLES, SEED
from tests.helpers import exported, frame, long_form, random_ratings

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
    return openpyxl.load_workbook(io.BytesIO(exported(report, ["xlsx"])["report.xlsx"]))


def test_csv_text_is_never_a_formula_and_can_be_recovered(awkward):
    rows = list(csv.DictReader(io.StringIO(exported(awkward)["grades.csv"].decode())))
    assert {row["examinee"].removeprefix("'") for row in rows} == set(AWKWARD)
    assert not any(row["examinee"].startswith(tuple("=+-@")) for row in rows)
    assert {row["operational_grade"] for row in rows} == {"'-", "'+"}


def test_csv_files_hold_the_reports_numbers(sample):
    files = exported(sample)
    assert files["raters.csv"].startswith(
        b"item,scheme,rater,n,leniency,se,shrinkage,severity_logit"
    )
    for name in ("raters", "scores", "grades", "teams"):
        table = getattr(sample, name).select_dtypes("number")
        written = pd.read_csv(io.BytesIO(files[f"{name}.csv"]))[table.columns]
        pd.testing.assert_frame_equal(written, table, atol=1e-6)


@pytest.mark.parametrize("reach", [1e-5, 9, 11, 99_999, 1e9])
@pytest.mark.parametrize("lowest", [0, -1])
def test_numbers_are_written_as_python_rounds_them(reach, lowest):
    values = np.random.default_rng(1).uniform(lowest, 1, 3000) * reach
    halves = values.round(6) + 5e-7
    values = np.concatenate([values, halves, [1 / 128, 3 / 128, 9.9999996, -0.0, np.nan]])
    expected = [f"{value:z.6f}" for value in values[:-1]]
    assert six_decimals(values).to_pylist() == [*expected, None]


def test_the_size_of_a_block_changes_no_table(monkeypatch):
    rng = np.random.default_rng(2)
    essays = [random_ratings(rng, essays).assign(item=f"i{essays}") for essays in (60, 45)]
    marks = pd.concat(essays).replace({"examinee": {"e50": 'e50,"x"'}})
    exam = {
        "combine": "mean",
        "items": {"i60": {"max": 10}, "i45": {"max": 10}},
        "grades": {"labels": ["fail", "pass"], "cuts": [10]},
    }
    report = raterboard.analyse(marks, exam, ["additive", "joint"])

    def tables():
        files = exported(report)
        return {
            name: list(csv.reader(io.StringIO(files[f"{name}.csv"].decode()))) for name in TABLES
        }

    whole = tables()
    monkeypatch.setattr(blocks, "ROWS", 15)
    assert tables() == whole
    assert [len(whole[name]) for name in ("grades", "scores")] == [61, 121]


def test_text_in_the_data_frames_is_text(sample):
    for name in TABLES:
        kinds = {str(kind) for kind in getattr(sample, name).dtypes}
        assert kinds <= {"str", "int64", "float64"}, name


def test_workbook_text_stays_text(awkward):
    book = opened(awkward)
    assert {cell.value for cell in book["All grades"]["A"][1:]} == set(AWKWARD)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert book["Summary"]["A1"].value == "=name"


def test_workbook_layout(sample):
    book = opened(sample)
    assert book.sheetnames[:4] == ["Summary", "Final grades", "Who moves", "Comparisons"]
    assert {"Settings", "Evidence", "Reliability", "Boundaries"} < set(book.sheetnames)
    for name in ("Grade changes", "All grades", "Raters"):
        assert book[name].freeze_panes.endswith("2")
        assert book[name].auto_filter.ref.endswith(str(book[name].max_row))
    assert book["All grades"]["B2"].number_format == "0.00"
    changed = sum(comparison.changed for comparison in sample.analysis.comparisons.values())
    assert book["Grade changes"].max_row == 1 + changed


@pytest.mark.parametrize(
    ("most", "lengths"), [(400, [400, 400, 149]), (949, [949]), (948, [948, 1])]
)
def test_a_table_too_long_for_a_sheet_is_continued(sample, monkeypatch, most, lengths):
    monkeypatch.setattr(sheets, "MOST_ROWS", most)
    monkeypatch.setattr(blocks, "ROWS", 300)
    with sheets.new_book(out := io.BytesIO()) as book:
        book.table_sheet("Final", lambda: final.final_blocks(sample.analysis))
    parts = pd.read_excel(out, sheet_name=None, engine="openpyxl", dtype={"Grade": "str"})
    assert list(parts) == ["Final", "Final (2)", "Final (3)"][: len(lengths)]
    whole = pd.concat(parts.values(), ignore_index=True).set_axis(
        sample.final_grades.columns, axis=1
    )
    pd.testing.assert_frame_equal(whole, sample.final_grades, check_dtype=False)
    assert [sheet.max_row - 1 for sheet in openpyxl.load_workbook(out, read_only=True)] == lengths
    filters = [sheet.auto_filter.ref for sheet in openpyxl.load_workbook(out)]
    assert filters == [f"A1:E{length + 1}" for length in lengths]


def test_any_text_comes_back_from_a_long_sheet():
    texts = [
        *AWKWARD,
        " a ",
        "a&amp;b",
        "a\x01b",
        "a\rb",
        "a\nb",
        "_x0041_",
        "_x0041_x0042_",
        "1e3",
    ]
    table = pd.DataFrame({"text": [*texts, "", None], "n": [np.nan, *range(len(texts) + 1)]})
    with sheets.new_book(out := io.BytesIO()) as book:
        book.table_sheet("Text", table)
    out.seek(0)
    rows = (
        CalamineWorkbook.from_filelike(out)
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()[1:]
    )
    assert rows == [list(row) for row in table.astype(object).fillna("").itertuples(index=False)]


def test_a_missing_part_is_named_beside_its_own_examinee(monkeypatch):
    monkeypatch.setattr(blocks, "ROWS", 2)
    marks = frame("a A P 1; a B P 2; b A P 3; b B P 4; c B P 5", "examinee item rater score")
    rows = list(opened(raterboard.analyse(marks))["All grades"].values)[1:]
    assert rows == [("a", 3, None), ("b", 7, None), ("c", None, "A (no mark)")]


def test_only_the_grades_that_the_policy_moves_are_listed_as_moving_and_with_names():
    sample = SAMPLES["de-gruijter"]
    marks = sample.ratings(SEED).assign(Name=lambda table: "Name of " + table["examinee"])
    policy = {"scheme": "additive", "never_lower": True}
    report = raterboard.analyse(marks, exam_settings(sample.exam) | {"policy": policy}, "additive")
    data = exported(report, ["xlsx"])["report.xlsx"]
    book = pd.read_excel(io.BytesIO(data), sheet_name=None, engine="openpyxl")
    moved = report.final_grades.query("grade != as_marked")
    assert book["Who moves"]["Name"].tolist() == ("Name of " + moved["examinee"]).tolist()
    compared, awarded = book["Grade changes"], report.final_grades.set_index("examinee")["grade"]
    assert len(compared) > len(moved) > 0
    for table in compared, book["All grades"]:
        assert table["Grade to be awarded"].tolist() == awarded[table["Examinee"]].tolist()
    assert "For comparison only" in opened(report)["Grade changes"].oddHeader.left.text


def test_a_list_as_a_workbook_keeps_what_excel_would_misread_in_a_csv_file():
    table = pd.DataFrame({"examinee": ["007"], "grade": ["2:1"]})
    row = openpyxl.load_workbook(io.BytesIO(sheets.table_workbook("List", table))).active[2]
    assert [(cell.value, cell.data_type) for cell in row] == [("007", "s"), ("2:1", "s")]
