import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.servers import running
from tests.dashboard.driver import Dashboard


@pytest.fixture(scope="session")
def ports(tmp_path_factory):
    with (
        running("command", tmp_path_factory.mktemp("command")) as command,
        running("checkout", tmp_path_factory.mktemp("checkout")) as checkout,
    ):
        yield {"command": command.port, "checkout": checkout.port}


@pytest.fixture(scope="session")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        # Emulating a graphics card, and animating, only take time from the tests.
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, ports):
    """Opens the dashboard as a new user. Afterwards, checks that no page asked another site."""
    opened = []

    def open_dashboard(how="command"):
        opened.append(Dashboard(browser.new_context(reduced_motion="reduce"), ports[how]))
        return opened[-1]

    yield open_dashboard
    for dashboard in opened:
        dashboard.page.context.close()
        assert dashboard.outside_requests == []
