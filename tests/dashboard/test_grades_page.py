from playwright.sync_api import expect

from tests.dashboard.driver import GRADED, MARKS


def test_a_boundary_changes_only_when_it_is_adopted_and_an_option_with_one_click(visit):
    user = visit()
    user.upload(marks_csv=MARKS, exam_toml=GRADED)
    user.sees("28 ratings")
    user.go("Grades")
    user.tab("Reliability")
    user.sees("until at least 20 examinees have a composite")

    user.tab("Boundaries")
    cut = user.page.get_by_role("spinbutton", name="Cut to try")
    cut.fill("3")
    cut.press("Enter")
    user.sees("Moving the cut from 5 to 3 would take 4 examinees up from fail to pass")
    user.tab("Schemes")
    expect(user.box("Cuts")).to_have_value("5")
    user.tab("Boundaries")
    cut.fill("6")
    cut.press("Enter")
    user.sees("2 examinees down from pass to fail")
    user.click("Adopt this cut")
    user.sees("Change the cut to see who would move")
    user.tab("Schemes")
    expect(user.box("Cuts")).to_have_value("6")

    user.go("Decide")
    user.page.get_by_role("button", name="Adopt", exact=True).nth(-2).click()
    user.sees("up and 0 down")
    expect(user.page.get_by_role("checkbox", name="Never lower a grade")).to_be_checked()
