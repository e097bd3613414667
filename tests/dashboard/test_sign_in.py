import io
import json
import zipfile
from types import SimpleNamespace

import pytest
import tomli_w
from playwright.sync_api import expect

from benchmarks.servers import free_port, running
from tests.dashboard.driver import GRADED, MARKS, Dashboard
from tests.dashboard.provider import Provider

CHAIR = {"sub": "1", "name": "The chair", "email": "Chair@example.org", "email_verified": True}
CLERK = {"sub": "2", "name": "The clerk", "email": "clerk@example.org", "email_verified": True}
OUTSIDER = {"sub": "3", "email": "outsider@example.org", "email_verified": True}
IMPOSTOR = {"sub": "4", "email": "chair@example.org", "email_verified": False}
SIGN_IN = "Sign in with your organisation's account"


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("hosted"), free_port()
    with Provider() as provider:
        auth = {
            "redirect_uri": f"http://127.0.0.1:{port}/oauth2callback",
            "cookie_secret": "a test's secret, of more than thirty-two characters",
            "client_id": "raterboard",
            "client_secret": "secret",
            "server_metadata_url": f"{provider.address}/.well-known/openid-configuration",
        }
        secrets = folder / ".streamlit/secrets.toml"
        secrets.parent.mkdir()

        def allow(*emails):
            secrets.write_text(tomli_w.dumps({"auth": auth, "raterboard": {"allowed": emails}}))

        allow("chair@example.org", "clerk@example.org")
        with running("command", folder, port):
            yield SimpleNamespace(port=port, provider=provider, allow=allow)
        provider.shutdown()
    log = (folder / "log").read_text().lower()
    assert not [word for word in ("example.org", "chair", "clerk", "marks.csv") if word in log]


@pytest.fixture
def user(browser, hosted):
    with browser.new_context() as context:
        yield Dashboard(context, hosted.port, SIGN_IN)


def sign_in(user, hosted, person, then):
    hosted.provider.claims = person
    user.click("Sign in")
    user.sees(then)


def sign_out(user):
    user.click("Sign out")
    user.sees(SIGN_IN)


def test_only_listed_and_verified_people_get_past_the_first_page(user, hosted):
    user.page.goto(f"{user.address}/decide")
    user.sees(SIGN_IN)
    for person, refusal in (
        (OUTSIDER, "outsider@example.org is not on the list"),
        (IMPOSTOR, "has not verified chair@example.org"),
    ):
        sign_in(user, hosted, person, refusal)
        expect(user.page.locator("input[type=file], [data-testid=stSidebarNav]")).to_have_count(0)
        upload = user.page.context.request.put(f"{user.address}/_stcore/upload_file/a/b")
        assert "This address is not yours" in upload.text()
        sign_out(user)


def test_work_belongs_to_the_person_who_signs_its_approval(user, hosted):
    sign_in(user, hosted, CHAIR, "Start with your marks")
    user.upload(marks_csv=MARKS, exam_toml=GRADED)
    user.sees("28 ratings")
    user.go("Decide")
    user.tab("Overrides and approval")
    expect(user.box("Approved by")).to_be_disabled()
    user.click("Approve these grades")
    user.sees("14 grades released")
    review = zipfile.ZipFile(io.BytesIO(user.download("Save the review")))
    approval = json.loads(review.read("review.json"))["approval"]
    assert approval["name"] == "The chair (chair@example.org)"
    assert user.status_of(user.download_address) == 200

    left_open = user.another_tab("28 ratings")
    sign_out(user)
    left_open.sees(SIGN_IN)
    assert "28 ratings" not in left_open.page.content()
    assert user.status_of(user.download_address) == 403

    sign_in(user, hosted, CLERK, "Start with your marks")
    assert user.status_of(user.download_address) == 403
    sign_out(user)
    sign_in(user, hosted, CHAIR, "28 ratings")

    hosted.allow("clerk@example.org")
    user.sees("chair@example.org is not on the list")
    assert user.status_of(user.download_address) == 403
