"""What someone is typing outlasts a redraw that an earlier click, or another tab, has set off."""

from playwright.sync_api import expect

from raterboard.intake.exam_file import exam_toml
from raterboard.simulate.marked_once import as_csv
from raterboard.simulate.samples import SAMPLES, SEED
from tests.dashboard.driver import GRADED, MARKS


def with_graded_marks(visit):
    user = visit()
    user.upload(marks_csv=MARKS, exam_toml=GRADED)
    user.sees("28 ratings")
    return user


def is_still_there(box):
    """A box that is built anew has lost its focus, and whatever it had not yet sent."""
    return box.evaluate("box => box.isConnected")


def test_the_cuts_outlast_a_change_of_scheme(visit):
    user = with_graded_marks(visit)
    user.go("Grades")
    cuts = user.box("Cuts").element_handle()
    user.choose("Scheme", "(additive)")
    user.sees("This scheme is shown for comparison")
    assert is_still_there(cuts)


def test_applying_one_box_leaves_the_next_one_alone(visit):
    user = with_graded_marks(visit)
    user.go("Settings")
    cuts = user.box("Cuts").element_handle()
    user.box("Highest mark of item 1").fill("12.0")
    user.page.keyboard.press("Enter")
    user.sees("Every page now uses these settings")
    expect(user.box("Highest mark of item 1")).to_have_value("12")
    assert is_still_there(cuts)

    user.box("Weight of item 1").fill("3")
    user.box("Cuts").fill("7")
    user.click("Discard")
    user.sees("Every page now uses these settings")
    expect(user.box("Cuts")).to_have_value("5")
    expect(user.box("Weight of item 1")).to_have_value("1")


def test_the_boxes_of_the_decide_page_outlast_changes_that_are_not_theirs(visit):
    sample, user = SAMPLES["de-gruijter"], visit()
    user.upload(marks_csv=as_csv(sample.ratings(SEED)), exam_toml=exam_toml(sample.exam))
    user.sees("Adjust the marks")
    user.go("Decide")
    user.click("Adopt the recommended scheme")
    user.sees('adjusted by the scheme "All the evidence"')
    cap = user.box("Cap on any adjustment (points)").first
    first_cap = cap.element_handle()
    user.choose("Adjust with", "(additive)")
    user.sees("This scheme is shown for comparison")
    assert is_still_there(first_cap)

    user.box("The board's reason").fill("Half a thought")
    other = user.another_tab("Decide", user.page.url)
    other.tab("Overrides and approval")
    name = other.box("Approved by").element_handle()
    examinee = sample.ratings(SEED)["examinee"].iloc[0]
    other.override(examinee, sample.exam.grades.labels[0], "Plagiarism upheld")
    other.sees("Undo the last override")
    assert is_still_there(name)
    user.sees("The counts allow for 1 overridden grade")
    expect(user.box("The board's reason")).to_have_value("Half a thought")

    cap.fill("2")
    cap.press("Enter")
    expect(user.box("The board's reason").first).to_have_value("")  # it was for another policy
    expect(cap).to_have_value("2")
    user.page.get_by_role("button", name="Adopt", exact=True).first.click()
    expect(cap).to_have_value("")


def test_a_cap_may_have_a_decimal_comma_and_the_reason_may_follow_at_once(visit):
    user = visit()
    user.upload(marks_csv=MARKS, exam_toml=f'{GRADED}\n[policy]\nscheme = "additive"')
    user.sees("28 ratings")
    user.go("Decide")
    cap, reason = user.box("Cap on any adjustment (points)"), user.box("The board's reason")
    cap.fill("half")
    user.page.get_by_test_id("stSidebarNav").get_by_role("link", name="History").click()
    user.sees('"half" cannot be used here')
    expect(user.page.get_by_text("policy.cap")).to_have_count(0)
    reason.fill("No cap is needed.")
    reason.blur()
    expect(user.page.get_by_text('"half" cannot be used here')).to_have_count(0)
    first_reason = reason.element_handle()
    cap.fill("0,125")
    reason.click()
    expect(cap.first).to_have_value("0.125")
    user.sees("(additive), with a cap of 0.125 points")
    user.page.keyboard.type("An eighth of a point is enough.")
    assert is_still_there(first_reason)
    user.go("History")
    user.sees("Changed the policy")
    user.go("Decide")
    expect(reason).to_have_value("An eighth of a point is enough.")


def test_what_is_typed_just_before_leaving_the_page_is_kept_with_a_reminder(visit):
    user = with_graded_marks(visit)
    user.go("Settings")
    user.box("Cuts").fill("7")
    user.go("Summary")
    user.sees("Settings that you typed are not in use")
    user.go("Settings")
    expect(user.box("Cuts")).to_have_value("7")
    user.click("Apply settings")
    user.go("History")
    user.sees("Changed the settings")


def test_an_items_own_box_outranks_the_one_for_all_items(visit):
    user = visit()
    user.upload(marks_csv="examinee,item,rater,score\na,X,P,4\na,Y,P,5\nb,X,Q,6\nb,Y,Q,7\n")
    user.sees("4 ratings")
    user.go("Settings")
    user.box("Weight of every item").fill("2")
    user.box("Weight of item 2").fill("3")
    user.click("Apply settings")
    user.sees("Every page now uses these settings")
    expect(user.box("Weight of item 1")).to_have_value("2")
    expect(user.box("Weight of item 2")).to_have_value("3")
