"""The Marking page, in a browser."""

from playwright.sync_api import expect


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
