import io
import tomllib

import pandas as pd
from playwright.sync_api import expect

from tests.dashboard.driver import DOUBTFUL


def test_every_question_is_answered_with_one_button(visit):
    user = visit()
    name = "![b](b.png)"
    user.upload(marks_csv=DOUBTFUL.replace("Bob", name).replace("penalty", f"penalty {name}"))
    user.sees("these marks raise 2 questions")
    user.sees(f'Examinee "{name}" has a composite of 43')
    user.answer(2, "Keep the first")
    user.click("Accept these answers")
    user.sees("6 ratings of 3 examinees")
    user.page.get_by_text("One examinee, from row to total").click()
    user.sees(f'Examinee "{name}" has a composite of 43')
    user.go("Settings")
    saved = tomllib.loads(user.download("Download the settings").decode())
    assert (saved["repeats"], saved["columns"][f"Late penalty {name}"]) == ("first", "deduction")
    assert not [url for url in user.requests if "b.png" in url]


def test_the_form_leaves_a_sheet_out_of_one_workbook_only(visit):
    def workbook(*examinees):
        data = io.BytesIO()
        pd.DataFrame({"examinee": examinees, "rater": "P", "score": 5}).to_excel(data, index=False)
        return data.getvalue()

    user = visit()
    user.upload(a_xlsx=workbook("a", "b", "c"), b_xlsx=workbook("d", "e"))
    user.sees("5 ratings")
    user.page.get_by_text("Correct how the columns are read").click()
    user.choose("Sheets to leave out", "b.xlsx/Sheet1")
    user.page.keyboard.press("Escape")
    user.click("Read them this way")
    expect(user.page.get_by_text("3 ratings of 3 examinees").first).to_be_visible()
