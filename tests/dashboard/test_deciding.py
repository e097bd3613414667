import io
import zipfile

import openpyxl
import pandas as pd
import pypdf
import pytest

from raterboard.intake.exam_file import exam_toml
from raterboard.simulate.marked_once import as_csv
from raterboard.simulate.samples import SAMPLES, SEED


def text_of(pdf):
    return " ".join(
        " ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(pdf)).pages).split()
    )


def final_grades(user):
    user.tab("Downloads")
    return pd.read_csv(io.BytesIO(user.download("The final grades, as CSV")), index_col="examinee")


def test_the_default_path_is_upload_read_and_download(visit):
    user = visit()
    user.upload(marks_csv=as_csv(SAMPLES["de-gruijter"].ratings(SEED)))
    user.sees("Adjust the marks")
    assert "The raters differ" in text_of(user.download("Download the report"))


def test_from_re_marking_through_approval_to_late_scripts(visit):
    marks = SAMPLES["schools"].ratings(SEED)
    late = marks["examinee"].str.endswith("00")
    user = visit()
    user.upload(marks_csv=as_csv(marks[~late]), exam_toml=exam_toml(SAMPLES["schools"].exam))
    user.sees("of 11,880 grades")
    user.go("Decide")
    user.sees("By grade")  # or the page may still shift under the click
    user.click("Adopt the recommended scheme")
    user.sees('adjusted by the scheme "All the evidence"')

    user.tab("Re-marking")
    user.sees("The 230 scripts listed")
    filled = {}
    with zipfile.ZipFile(io.BytesIO(user.download("Download the blind worksheets"))) as archive:
        for name in archive.namelist():
            book = openpyxl.load_workbook(io.BytesIO(archive.read(name)))
            for *_, score in book.active.iter_rows(min_row=4):
                assert score.value is None
                score.value = 5
            book.save(out := io.BytesIO())
            filled[name] = out.getvalue()
    user.upload(**filled)
    user.sees("With 230 re-marks in")

    user.tab("Policy")
    user.page.get_by_text("Never lower a grade").click()
    user.sees("up and 0 down")

    user.tab("Overrides and approval")
    user.box("Examinee").fill("E00001")
    user.click("Override this grade")
    user.sees("An override needs a reason")
    user.sees("E00001 has grade")
    user.override("E00001", "E", "Plagiarism upheld")
    user.box("Approved by").fill("The chair")
    user.click("Approve these grades")
    user.sees("11,880 grades released")
    review, approved = user.download("Save the review"), final_grades(user)
    record = text_of(user.download("The report, as a PDF"))
    assert all(
        words in record for words in ("Approved by The chair", "Plagiarism upheld", "marks.csv")
    )
    assert approved.loc["E00001"].tolist()[::2] == ["E", "override"]

    later = visit()
    later.upload(review_raterboard=review)
    later.sees("of 11,880 examinees")
    later.upload(late_csv=as_csv(marks[late]))
    later.sees("of 12,000 examinees")
    later.go("Decide")
    later.sees("120 late examinees")
    now = final_grades(later)
    pd.testing.assert_frame_equal(now.loc[approved.index], approved)
    assert now["grade"].notna().sum() == 12_000


def test_a_scale_on_which_low_is_good_from_the_form_to_the_final_grades(visit):
    user = visit()
    user.upload(
        marks_csv="examinee,rater,score,Name,Late\na,P,3.7,**Ann**,0.5\nb,P,3.7,Bo,\n",
        exam_toml='[items.essay]\nmin = 1\nmax = 5\n[columns]\nName = "detail"\nLate = "deduction"',
    )
    user.sees("2 ratings")
    user.go("Settings")
    user.box("Grades, lowest first").fill("pass, fail")
    user.box("Cuts").fill("41")
    user.box("Weight of item 1").fill("100%")
    user.click("Apply settings")
    user.sees('Settings, Weight of item "essay"')
    user.box("Weight of item 1").fill("1")
    user.click("Apply settings")
    user.sees("none can reach the cut of 41")
    user.answer(1, "Leave this open")
    user.answer(2, "Use the cut of 4.1")
    user.click("Accept these answers")
    user.page.get_by_text("none can reach").wait_for(state="detached")
    user.sees("Are low marks good?")
    user.choose("Better marks are", "Lower")
    user.click("Apply settings")
    user.sees("Every page now uses these settings")
    user.go("Examinees")
    user.sees("1 examinee has a deduction of 0.5 points")
    user.box("Find an examinee by id or name").fill("ann")
    user.page.keyboard.press("Enter")
    user.sees("Name: **Ann**")
    user.go("Decide")
    final = final_grades(user)[["grade", "composite", "Name"]]
    assert final.to_numpy().tolist() == [["fail", 4.2, "**Ann**"], ["pass", 3.7, "Bo"]]


@pytest.mark.slow
def test_the_boards_reason_reaches_the_report_unless_it_is_anonymised(visit):
    sample, user = SAMPLES["de-gruijter"], visit()
    user.upload(marks_csv=as_csv(sample.ratings(SEED)), exam_toml=exam_toml(sample.exam))
    user.sees("of 949 grades")
    user.go("Decide")
    user.box("The board's reason").fill("Zqx was away.")
    assert "Zqx was away." in text_of(user.download("Download the report"))
    user.tab("Downloads")
    user.page.get_by_text("Anonymise the report").click()
    with zipfile.ZipFile(io.BytesIO(user.download("The report, for Word"))) as word:
        text = word.read("word/document.xml").decode()
    assert "Keep the marks as they are" in text
    assert "Zqx" not in text + text_of(user.download("Download the report, anonymised"))
    book = openpyxl.load_workbook(io.BytesIO(user.download("The final grades")))
    assert book["Final grades"].max_row == 950
    user.go("Summary")
    assert "Zqx" not in text_of(user.download("Download the report, anonymised"))
    user.go("Decide")
    user.tab("Downloads")
    assert user.page.get_by_role("checkbox", name="Anonymise the report").is_checked()
