import io
import tomllib
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from raterboard.intake.exam_file import exam_toml
from raterboard.simulate.samples import SAMPLES, SEED, sample_files
from tests.dashboard.driver import MARKS, PAGES


def test_from_upload_to_workbook(visit):
    user = visit()
    user.upload(marks_csv=MARKS)
    user.sees("28 ratings of 14 examinees by 2 raters")
    user.click("Set the scale and the grades")
    user.box("Highest mark of item 1").fill("10")
    user.box("Weight of item 1").fill("2")
    user.box("Grades, lowest first").fill("fail, pass")
    user.box("Cuts").fill("10")
    user.click("Apply settings")
    user.sees("Every page now uses these settings")
    for name in PAGES:
        user.go(name)
        if name == "Team fit":
            user.click("P and Q")
        if name in ("Raters", "Linkage", "Team fit", "Grades"):
            expect(user.page.locator(".js-plotly-plot").first).to_be_visible()

    user.go("Grades")
    user.choose("Scheme", "(additive)")
    user.sees('flat shift", 2 of 14 grades would change (14.3%): 1 up and 1 down')
    user.box("Cuts").fill("18")
    user.click("Apply cuts")
    user.sees("1 of 14 grades would change (7.1%): 0 up and 1 down")

    user.go("Decide")
    user.tab("Downloads")
    book = io.BytesIO(user.download("Download the workbook"))
    sheets = pd.read_excel(book, None, dtype=object, engine="openpyxl")
    grades = sheets["All grades"].set_index("Examinee")
    assert grades["Composite as marked (points)"].tolist() == [*range(6, 20, 2), *range(2, 16, 2)]
    assert grades["additive composite (points)"].tolist() == [*range(4, 18, 2)] * 2
    assert grades.index[grades["Grade as marked"] == "pass"].tolist() == ["009"]
    changes = sheets["Grade changes"].query("Scheme == 'additive'")
    assert changes[["Examinee", "Adjusted grade"]].to_numpy().tolist() == [["009", "fail"]]
    raters = sheets["Raters"].query("Scheme == 'additive'")
    assert raters["Leniency (points)"].tolist() == pytest.approx([1, -1])

    assert tomllib.loads(user.download("Download the settings").decode()) == {
        "items": {"essay": {"max": 10, "weight": 2}},
        "grades": {"labels": ["fail", "pass"], "cuts": [18]},
    }
    assert "scores.csv" in zipfile.ZipFile(io.BytesIO(user.download("the CSV files"))).namelist()


@pytest.mark.parametrize(
    "sample",
    [
        pytest.param(sample, id=name, marks=[] if name == "week" else pytest.mark.slow)
        for name, sample in SAMPLES.items()
    ],
)
def test_each_sample_fills_every_page(visit, sample):
    user = visit("checkout")
    user.click(sample.title)
    user.sees("A simulated sample")
    for name in PAGES:
        user.go(name)
        expect(user.page.locator(".rb-lead").first).not_to_contain_text("This page will show")


def test_a_false_claim_of_random_dealing_is_shown_and_mended_in_one_click(visit):
    user = visit()
    exam = 'allocation = "random"\n' + exam_toml(SAMPLES["schools"].exam)
    user.upload(marks_csv=sample_files("schools")["schools.csv"], exam_toml=exam)
    user.sees("but the marks show otherwise")
    user.go("Summary")
    user.click("Treat the allocation as not known")
    user.sees('Adjust with "All the evidence" (joint)')
    user.go("Grades")
    user.choose("Scheme", "(sadj)")
    user.sees("Unsuitable for these marks")


def test_a_department_goes_from_its_workbook_to_classes_with_no_exam_file(visit):
    user = visit()
    user.upload(dissertations_xlsx=sample_files("department")["department.xlsx"])
    user.sees("540 ratings of 180 examinees by 40 raters")
    user.go("Settings")
    user.box("Highest mark of item 1").fill("100")
    user.box("Grades, lowest first").fill("Fail, Third, 2:2, 2:1, First")
    user.box("Cuts").fill("40, 50, 60, 70")
    user.click("Apply settings")
    user.sees("Check the weights, cuts and rounding")
    user.box("Round composites to").fill("1")
    user.page.keyboard.press("Enter")
    expect(user.page.get_by_text("Check the weights, cuts and rounding")).to_have_count(0)
    user.sees("Every page now uses these settings")
    user.go("Marks")
    user.sees("The computed grades equal the file's 180 awarded grades")
    user.sees("These data cannot tell")

    book = io.BytesIO(user.download("Download the workbook"))
    classes = pd.read_excel(book, "All grades", dtype=str, engine="openpyxl")["Grade as marked"]
    agreed = SAMPLES["department"].ratings(SEED).query("role == 'agreed'")["score"]
    bands = [0, 39.5, 49.5, 59.5, 69.5, 101]
    expected = pd.cut(agreed, bands, right=False, labels=["Fail", "Third", "2:2", "2:1", "First"])
    assert classes.tolist() == expected.tolist()


def test_the_reading_of_columns_is_asked_corrected_and_saved(visit):
    user = visit()
    user.upload(marks_csv="Matrikel,Marker,Q1,Q2,Q3\na,P,1,2,7\nb,Q,3,4,8\n")
    user.sees("No column names the examinee")
    user.click("Accept th")
    user.sees("6 ratings of 2 examinees by 2 raters, on 3 items")
    user.page.get_by_text("Correct how the columns are read").click()
    user.choose("Column 5: holds", "Nothing that is needed")
    user.click("Read them this way")
    user.sees("4 ratings of 2 examinees by 2 raters, on 2 items")
    user.go("Settings")
    columns = tomllib.loads(user.download("Download the settings").decode())["columns"]
    assert (columns["Matrikel"], columns["Q3"]) == ("examinee", "ignore")

    user.go("Marks")
    user.upload(more_csv=b"%PDF-1.7")
    user.sees("This is a PDF")
    user.sees("4 ratings of 2 examinees")


def test_on_a_large_sitting_rasch_is_fitted_when_asked_for(visit):
    user = visit()
    user.click("AP Psychology")
    user.sees("A simulated sample")
    user.go("Raters")
    user.tab("Statistics")
    user.page.get_by_text("The many-facet Rasch model").click()
    user.click("Fit Many-facet Rasch model")
    user.sees("Rater separation is")


def test_a_mistake_loses_nothing(visit):
    user = visit()
    user.upload(marks_csv=MARKS + "003,P,4,operational\n", exam_toml="[items.essay]\nmax = 10")
    user.sees("marks.csv, rows 2 and 30")
    user.go("Raters")
    user.sees("once this problem is settled")
    user.go("Marks")
    user.answer(1, "Keep the first")
    user.click("Accept this answer")
    user.sees("28 ratings")
    user.go("Settings")
    expect(user.box("Highest mark of item 1")).to_have_value("10")

    user.box("Grades, lowest first").fill("C, B, A")
    user.box("Cuts").fill("7, 5")
    user.click("Apply settings")
    user.sees("The cuts are out of order: 5 follows 7")
    expect(user.box("Cuts")).to_have_value("7, 5")
    user.go("Marks")
    user.upload(exam_toml="wieght = 2")
    user.sees('"wieght" is not a known key')
    user.sees("28 ratings")


def test_ids_stay_text_on_every_page(visit):
    raters = ["<b>P</b>", "![q](q.png)"]
    user = visit()
    user.upload(marks_csv=MARKS.replace(",P,", f",{raters[0]},").replace(",Q,", f",{raters[1]},"))
    user.sees("28 ratings")
    for name in PAGES:
        user.go(name)
        if name == "Team fit":
            user.click(f"{raters[1]} and {raters[0]}")
        if name in ("Linkage", "Raters", "Team fit"):
            for rater in raters:
                expect(user.page.locator(".js-plotly-plot").first).to_contain_text(rater)
    assert not [url for url in user.requests if "q.png" in url]
