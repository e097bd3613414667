"""The Raters page, in a browser."""

from dataclasses import replace

from playwright.sync_api import expect

from raterboard.simulate.rubric import RubricPlan, simulate_rubric


def test_a_rubric_leads_from_everyone_to_one_rater_on_one_item(visit):
    marks, _ = simulate_rubric(replace(RubricPlan(raters=6, scripts=150), halo=0.75), 1)
    user = visit()
    user.upload(marks_csv=marks.to_csv(index=False))
    user.page.locator(".rb-verdict").wait_for()
    user.go("Raters")
    user.sees("Over the whole script")

    chart = user.page.locator(".js-plotly-plot")
    cell = chart.locator(".scatterlayer .point").nth(6)  # the second rater's third item
    cell.scroll_into_view_if_needed()
    box = cell.bounding_box()
    user.page.mouse.move(box["x"] + 40, box["y"])
    expect(chart.locator(".hovertext")).to_contain_text(", item C3")
    rater = chart.locator(".hovertext").text_content().removeprefix("Rater ").split(",")[0]
    user.page.mouse.click(box["x"] + 40, box["y"])
    user.sees("Item by item")
    expect(user.page.get_by_role("combobox", name="Open a rater")).to_have_value(rater)
    expect(user.page.get_by_role("combobox", name="One item in detail")).to_have_value("C3")

    user.choose("Open a rater", "R00")
    user.sees("Halo: scores the criteria too much alike")
    user.click("All raters")
    user.tab("Rubric")
    user.sees('"R00" shows a halo')
    user.tab("By item")
    user.sees('On item "C1" alone')
