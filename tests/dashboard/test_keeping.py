"""What survives a refresh, for whom, and until when."""

import io

import pandas as pd
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from tests.dashboard.driver import GRADED, MARKS
from tests.helpers import ROOT


def test_work_outlives_a_refresh_in_this_browser_alone_until_it_is_cleared(visit):
    user = visit()
    user.upload(marks_csv=MARKS, exam_toml=GRADED)
    user.sees("28 ratings")
    user.go("Decide")
    user.tab("Overrides and approval")
    user.box("Examinee").fill("003")
    user.box("Reason").fill("Illness")
    user.click("Override this grade")
    user.sees("Undo the last override")

    user.page.reload()
    user.tab("Downloads")
    with user.page.expect_response(lambda each: each.request.resource_type == "fetch") as check:
        grades = pd.read_csv(io.BytesIO(user.download("The final grades")))
    assert check.value.status == 204  # a body, left unread, would tie a connection up
    assert grades["basis"].tolist().count("override") == 1
    stranger = visit()
    stranger.page.goto(user.page.url)
    stranger.sees("once marks are in")
    assert user.status_of(user.download_address) == 200
    assert stranger.status_of(user.download_address) == 403

    user.go("Data")
    second = user.another_tab("28 ratings")
    second.upload(late_csv="examinee,rater,score\nlate,P,1\n")
    user.sees("29 ratings")

    user.click("Clear my work")
    user.click("Clear it now")
    user.sees("Start with your marks")
    second.sees("Start with your marks")
    assert user.status_of(user.download_address) == 403


def test_a_download_that_is_clicked_as_the_page_reruns_still_arrives(visit):
    user = visit()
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
        user.click("The final grades")
        slow.clear()
        for message in held:
            relay.deliver(message)
    assert len(pd.read_csv(started.value.path())) == 14
    expect(user.page.get_by_test_id("stDownloadButtonError")).to_have_count(0)


def test_the_script_runs_under_streamlits_own_tester():
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60).run()
    app.file_uploader[0].upload("marks.csv", MARKS.encode()).run()
    assert not app.exception
    assert app.session_state["workspace"].analysis.sitting.rating_count == 28
