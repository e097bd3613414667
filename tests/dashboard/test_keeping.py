"""What survives a refresh, for whom, and until when."""

import io
import re
import time
import tomllib

import pandas as pd
import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from benchmarks.servers import free_port, running
from tests.dashboard.driver import GRADED, MARKS, Dashboard
from tests.helpers import ROOT, pdf_text


def test_work_outlives_a_refresh_in_this_browser_alone_until_it_is_deleted(visit):
    user = visit()
    user.upload(marks_csv=MARKS, exam_toml=GRADED)
    user.sees("28 ratings")
    user.go("Decide")
    user.tab("Overrides and approval")
    user.override("003", "pass", "Illness")

    user.page.reload()
    user.tab("Downloads")
    with user.page.expect_response(lambda each: each.request.resource_type == "fetch") as check:
        grades = pd.read_csv(io.BytesIO(user.download("The final grades, as CSV")))
    assert check.value.status == 204  # a body, left unread, would tie a connection up
    assert grades["basis"].tolist().count("override") == 1
    stranger = visit()
    stranger.page.goto(user.page.url)
    stranger.sees("That sitting cannot be opened")
    stranger.sees("once marks are in")
    assert user.status_of(user.download_address) == 200
    assert stranger.status_of(user.download_address) == 403

    user.go("Marks")
    second = user.another_tab("28 ratings")
    second.upload(late_csv="examinee,rater,score\nlate,P,1\n")
    user.sees("29 ratings")

    user.go("Sittings")
    user.more("Delete")
    user.click("Delete it for good")
    user.sees("There are no sittings yet")
    second.sees("It has been deleted")
    assert user.status_of(user.download_address) == 403


def test_a_download_that_is_clicked_as_the_page_reruns_still_arrives(visit):
    user = visit(reuse_tab=False)  # a tab's socket cannot be unrouted
    held, slow = [], []

    def relay(page_side):
        server = page_side.connect_to_server()
        server.on_message(lambda m: held.append(m) if slow else page_side.send(m))
        relay.deliver = page_side.send

    user.page.route_web_socket("**/_stcore/stream", relay)
    user.page.reload()
    user.upload(marks_csv=MARKS, exam_toml=GRADED)
    user.sees("28 ratings")
    user.go("Decide")
    user.tab("Downloads")

    # The server draws new buttons, but the browser has yet to hear of them.
    slow.append(True)
    user.page.get_by_text("Show the raters' names").click()
    while not any(b"Examinee who appeals" in message for message in held):
        user.page.wait_for_timeout(50)
    with user.page.expect_download() as started:
        user.click("The final grades, as CSV")
        slow.clear()
        for message in held:
            relay.deliver(message)
    assert len(pd.read_csv(started.value.path())) == 14
    expect(user.page.get_by_test_id("stDownloadButtonError")).to_have_count(0)


def test_the_script_runs_under_streamlits_own_tester():
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60).run()
    app.file_uploader[0].upload("marks.csv", MARKS.encode()).run()
    assert not app.exception
    assert app.session_state["seat"].results.analysis.sitting.rating_count == 28


@pytest.mark.slow
def test_the_printed_link_opens_the_accounts_sittings_across_a_restart(browser, tmp_path):
    port = free_port()
    with browser.new_context() as context, browser.new_context() as other:
        with running("command", tmp_path, port) as server:
            user = Dashboard(context, port, link=server.link)
            assert "key=" not in user.page.url
            user.upload(marks_csv=MARKS, exam_toml=f'name = "History"\n{GRADED}')
            user.sees("28 ratings")
            lasting = [each for each in context.cookies() if each["name"].startswith("raterboard")]
            assert [each["expires"] > time.time() + 1e7 for each in lasting] == [True, True]
        with running("command", tmp_path, port) as server:
            elsewhere = Dashboard(other, port)
            elsewhere.go("Sittings")
            elsewhere.sees("There are no sittings yet")
            elsewhere.page.goto(server.link)
            elsewhere.sees("Start with your marks")
            elsewhere.go("Sittings")
            elsewhere.click("Open")
            elsewhere.sees("28 ratings")
            elsewhere.upload(late_csv="examinee,rater,score\nlate,P,1\n")
            elsewhere.sees("29 ratings")

            user.sees("29 ratings")  # the tab that was left open catches up by itself
            user.upload(later_csv="examinee,rater,score\nlater,P,1\n")
            user.sees("30 ratings")
            user.another_tab("30 ratings")


def test_one_sittings_settings_and_choices_never_reach_another(visit):
    user = visit()
    user.upload(marks_csv=MARKS, exam_toml=GRADED)
    user.sees("28 ratings")
    first = user.another_tab("28 ratings")
    user.go("Grades")
    user.choose("Scheme", "(choppin)")
    user.go("Settings")
    user.box("Cuts").fill("8")
    user.go("Marks")
    user.page.get_by_role("button", name="marks.csv").dblclick()
    user.sees("This sitting has no marks")
    user.upload(marks_csv=MARKS.replace("P", "Ng").replace("Q", "Roy").replace("\n0", "\nB"))
    user.sees("to this sitting, or start a new one?")
    user.click("Start a new sitting")
    user.sees("28 ratings")
    user.go("Settings")
    expect(user.box("Cuts")).to_have_value("")
    user.go("Grades")
    expect(user.page.get_by_role("combobox", name="Scheme")).not_to_have_value(re.compile("chopp"))

    first.page.reload()
    first.sees("This sitting has no marks")
    first.click("Undo")
    first.sees("28 ratings")
    first.go("Settings")
    expect(first.box("Cuts")).to_have_value("5")


def test_a_double_click_removes_one_file_and_typed_settings_outlast_an_upload(visit):
    user = visit()
    header = "examinee,rater,score\n"
    user.upload(a_csv=header + "a,P,1", b_csv=header + "b,P,2", c_csv=header + "c,P,3")
    user.sees("3 ratings")
    user.go("Settings")
    user.box("Highest mark of item 1").fill("20")
    user.page.keyboard.press("Tab")
    user.sees("Not applied yet")
    user.go("Marks")
    user.page.get_by_role("button", name="a.csv").dblclick(delay=120)
    user.sees("1 mark was removed")
    user.upload(d_csv=header + "d,P,4")
    user.sees("1 mark was added")
    user.sees("3 ratings")
    user.sees("Settings that you typed are not in use")
    user.go("Settings")
    expect(user.box("Highest mark of item 1")).to_have_value("20")


def test_a_download_is_of_what_was_just_typed(visit):
    user = visit()
    user.upload(marks_csv=MARKS, exam_toml=GRADED + '\n[policy]\nscheme = "additive"')
    user.sees("28 ratings")
    user.go("Settings")
    user.box("Cuts").fill("7")
    assert tomllib.loads(user.download("Download the settings").decode())["grades"]["cuts"] == [7]
    user.sees("Every page now uses these settings")
    user.box("Cuts").fill("seven")
    user.click("Download the report")
    user.sees("Nothing was downloaded")

    user.go("Decide")
    user.box("Cap on any adjustment (points)").fill("0.25")
    assert "a mark 0.25 points" in pdf_text(user.download("Download the report"))
    user.tab("Downloads")
    for examinee in "003", "004":
        user.box("Examinee who appeals").fill(examinee)
        assert f"result of {examinee}" in pdf_text(user.download("Download the sheet"))
    user.box("Examinee who appeals").fill("nobody")
    user.click("Download the sheet")
    user.sees('No examinee has the id "nobody"')
