import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.driver import Dashboard
from tests.helpers import ROOT

STARTS = {
    "command": ["raterboard", "--no-browser", "--port"],
    "checkout": ["streamlit", "run", str(ROOT / "app.py"), "--server.port"],
}


@contextmanager
def running(how, folder):
    """The dashboard, started from a folder that has no Streamlit settings of its own."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-m", *STARTS[how], str(port)]
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        for _ in range(300):
            try:
                urllib.request.urlopen(f"http://127.0.0.1:{port}/_stcore/health").close()
                break
            except OSError:
                time.sleep(0.2)
        yield port
    finally:
        process.kill()
        process.wait()
    assert "Traceback" not in (folder / "log").read_text(), (folder / "log").read_text()


@pytest.fixture(scope="session")
def ports(tmp_path_factory):
    with (
        running("command", tmp_path_factory.mktemp("command")) as command,
        running("checkout", tmp_path_factory.mktemp("checkout")) as checkout,
    ):
        yield {"command": command, "checkout": checkout}


@pytest.fixture(scope="session")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, ports):
    """Opens the dashboard as a new user. Afterwards, checks that no page asked another site."""
    opened = []

    def open_dashboard(how="command"):
        opened.append(Dashboard(browser, ports[how]))
        return opened[-1]

    yield open_dashboard
    for dashboard in opened:
        dashboard.page.context.close()
        assert dashboard.outside_requests == []
