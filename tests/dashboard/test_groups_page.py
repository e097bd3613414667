"""The Groups page, in a browser."""

from playwright.sync_api import expect


def test_the_week_names_its_uneven_rater_and_a_further_column_can_be_chosen(visit):
    user = visit("checkout")
    user.click("A marking week")
    user.sees("A simulated sample")
    user.go("Groups")
    expect(user.page.locator(".rb-lead").first).to_contain_text('"R0012" is 3.8 points harsher')
    user.choose("columns to test", "Centre")
    user.sees('By "Centre", ')
    user.go("Raters")
    user.sees("for treating a group differently")
