import io
import zipfile

import openpyxl
import pandas as pd

import raterboard
from raterboard.export.pdf.feedback import feedback_sheets
from raterboard.intake.exam_file import exam_settings
from raterboard.simulate.samples import SAMPLES, SEED
from tests.helpers import exported, finding_codes, frame, pdf_text

EXAM = {"items": {"essay": {"max": 10}}, "grades": {"labels": ["fail", "pass"], "cuts": [5]}}
OURS = ["examinee", "grade", "composite", "basis", "as_marked"]
MARKS = frame("a P 7; b P 3; c P 6")


def with_details(tables, *headings):
    return raterboard.analyse(tables, EXAM | {"columns": dict.fromkeys(headings, "detail")})


def test_details_follow_the_grade_as_marked_under_their_own_headings():
    names = frame("c Cho 007; a Abe 1E5", "examinee Name Seat")
    final = with_details([MARKS, names], "Name", "Seat").final_grades
    assert list(final.columns) == [*OURS, "Name", "Seat"]
    assert final[["as_marked", "Name", "Seat"]].fillna("").to_numpy().tolist() == [
        ["pass", "Abe", "1E5"],
        ["fail", "", ""],
        ["pass", "Cho", "007"],
    ]


def test_details_that_differ_stop_nothing():
    other = frame("a Smyth; b Bell", "examinee NAME")
    report = with_details([MARKS.assign(Name=["Smith", "", "Cho"]), other], "Name")
    assert report.final_grades["Name"].tolist() == ["Smith", "Bell", "Cho"]
    (finding,) = (f for f in report.summary["findings"] if f["code"] == "details-differ")
    assert 'examinee "a".' in finding["text"]


def test_any_heading_and_any_text_survive_every_export_and_a_review(tmp_path):
    headings = ["Grade", "Grade (detail)", "basis", "n", "=x, y", "detail: z", "centre", "self"]
    report = with_details(MARKS.join(texts(headings)), *headings)
    shown = ["Grade (detail) (detail)", "Grade (detail)", "basis (detail)", *headings[3:]]
    assert list(report.final_grades.columns) == [*OURS, *shown]
    assert report.final_grades["grade"].tolist() == ["pass", "fail", "pass"]

    files = exported(report, ["csv", "xlsx", "review"])
    table = pd.read_csv(io.BytesIO(files["final_grades.csv"]), dtype=str)
    assert table["'=x, y"].tolist() == ["'=1+1", "007", 'a "b", c']
    sheet = openpyxl.load_workbook(io.BytesIO(files["report.xlsx"]))["Final grades"]
    assert [cell.value for cell in sheet[1]][5:] == shown
    assert {(cell.value, cell.data_type) for cell in sheet[2][5:]} == {("=1+1", "s")}
    (path := tmp_path / "sitting.raterboard").write_bytes(files["review.raterboard"])
    again = raterboard.analyse(path)
    pd.testing.assert_frame_equal(again.final_grades, report.final_grades)
    assert "details-differ" not in finding_codes(again)


def texts(headings):
    return pd.DataFrame({heading: ["=1+1", "007", 'a "b", c'] for heading in headings})


def test_no_detail_reaches_a_rater():
    sample = SAMPLES["de-gruijter"]
    marks = sample.ratings(SEED).assign(Name=lambda table: "Secret " + table["examinee"])
    exam = exam_settings(sample.exam) | {"columns": {"Name": "detail"}}
    report = raterboard.analyse(marks, exam, "joint")
    assert report.final_grades["Name"][0] == "Secret E001"
    with zipfile.ZipFile(io.BytesIO(exported(report, [], 20)["worksheets.zip"])) as archive:
        books = [openpyxl.load_workbook(io.BytesIO(archive.read(n))) for n in archive.namelist()]
    seen = [str(list(sheet.values)) for book in books for sheet in book]
    seen += map(pdf_text, feedback_sheets(report.analysis).values())
    assert books
    assert not any("Secret" in text for text in seen)
