"""The Marking page, in a browser."""

import io
import re
import zipfile
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from raterboard.intake.exam_file import exam_toml
from raterboard.simulate.marked_once import as_csv
from raterboard.simulate.samples import SAMPLES, SEED
from raterboard.simulate.week import EXAM


def test_the_week_opens_with_who_needs_attention(visit):
    user = visit("checkout")
    user.click("A marking week")
    user.sees("A simulated sample")
    user.go("Marking")
    expect(user.page.locator(".rb-lead").first).to_contain_text('"R0007" (severe since 4 June')
    user.sees("83% are done")
    user.sees("outside the tolerance of 3 points")
    user.page.get_by_text("Every alert:").click()
    user.sees("Back in line since")
    user.go("Summary")
    user.sees("1 rater has an open alert")


@pytest.mark.slow
def test_a_week_from_daily_exports_to_grades_that_carry_no_stopped_mark(visit):
    marks = SAMPLES["week"].ratings(SEED).dropna(subset="score")
    marks = marks[["examinee", "rater", "role", "date", "score"]]
    days = sorted(marks["date"].unique())
    user = visit()
    exam = exam_toml(replace(EXAM, groups=()))  # these exports come with no list of entries
    user.upload(day3_csv=as_csv(marks[marks["date"] <= days[2]]), exam_toml=exam)
    user.sees("ratings of")
    user.go("Marking")
    expect(user.page.locator(".rb-lead").first).not_to_contain_text("R0007")

    def next_export(day):
        user.go("Marks")
        user.upload(**{f"day{day}_csv": as_csv(marks[marks["date"] <= days[day - 1]])})
        user.click("Replace the older export")
        user.sees(f'the upload of "day{day}.csv"')
        user.go("Marking")

    next_export(4)
    expect(user.page.locator(".rb-lead").first).to_contain_text('"R0007" (severe since 4 June')
    card = user.page.get_by_test_id("stLayoutWrapper").filter(
        has_text=re.compile(r"R0007\s*: severe")
    )
    card.get_by_text("Stop them", exact=True).first.click()
    card.get_by_role("button", name="Stop this rater").first.click()
    user.sees("Of the 30 scripts that lost a mark, 0 have another mark by now")
    next_export(5)  # in which that rater has gone on marking
    user.sees("60 examinees are waiting")
    user.go("Decide")
    user.tab("Overrides and approval")
    user.sees("If you approve now")

    user.go("Marking")
    filled, new = {}, {}
    with zipfile.ZipFile(io.BytesIO(user.download("Download the blind worksheets"))) as archive:
        for name in archive.namelist():
            book = openpyxl.load_workbook(io.BytesIO(archive.read(name)))
            for examinee, _, rater, _, score in book.active.iter_rows(min_row=4):
                assert (score.value, rater.value == "R0007") == (None, False)
                score.value = new[examinee.value] = 15 + len(new) % 14
            book.save(out := io.BytesIO())
            filled[name] = out.getvalue()
    first, *rest = filled
    user.upload(**{first: filled[first]})
    user.sees("graded for the first time")
    user.upload(**{name: filled[name] for name in rest})
    user.sees("60 have another mark by now, and none is waiting")

    def composites():
        user.go("Decide")
        user.tab("Downloads")
        with zipfile.ZipFile(io.BytesIO(user.download("All the CSV files"))) as archive:
            return pd.read_csv(archive.open("final_grades.csv"), index_col=0)["composite"].to_dict()

    as_given = marks[marks["role"] == "operational"].set_index("examinee")["score"].to_dict()
    assert composites() == as_given | new
    user.go("Marking")
    user.click("Lift the stop")
    user.sees("Nobody is stopped")
    assert composites() == as_given | {who: (as_given[who] + new[who]) / 2 for who in new}
