"""The dashboard's answers on a national sitting: python -m benchmarks.dashboard [random|unknown]

An action lasts from the click until the script has finished and the browser has drawn the page.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks import sittings
from benchmarks.servers import running

_LONGEST = 600  # seconds
_DRAWN = """() => document.querySelector('[data-test-script-state=notRunning]')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
    && [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
        .every(chart => chart.querySelector('.main-svg'))"""


class User:
    def __init__(self, page: Page, address: str) -> None:
        self.page, self._bytes, self._runs = page, 0, 0
        page.on("websocket", lambda link: link.on("framereceived", self._receive))
        page.goto(address)
        self._wait(runs=1)

    def timed(self, title: str, act: Callable[[], object]) -> None:
        runs, sent, start = self._runs, self._bytes, time.perf_counter()
        act()
        self._wait(runs + 1)
        seconds = time.perf_counter() - start
        self.page.wait_for_timeout(500)  # a table asks for its rows once it is drawn
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
        print(f"| {title} | {seconds:.1f} | {(self._bytes - sent) / 1e3:,.0f} |", flush=True)

    def go(self, name: str, title: str = "") -> None:
        link = self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=name)
        self.timed(title or f"Open {name}", link.click)

    def choose(self, title: str, label: str, option: str) -> None:
        box = self.page.get_by_role("combobox", name=label).first
        box.scroll_into_view_if_needed()
        self.page.wait_for_timeout(500)  # the list closes if the page is still moving
        box.fill(option)
        choice = self.page.get_by_role("option", name=option).first
        choice.hover()
        self.timed(title, choice.click)

    def press(self, title: str, text: str) -> None:
        target = self.page.get_by_text(text, exact=True).first
        target.hover()
        self.timed(title, target.click)

    def _receive(self, frame: bytes | str) -> None:
        self._bytes += len(frame)
        if isinstance(frame, bytes):
            message = ForwardMsg.FromString(frame)
            done = message.HasField("script_finished")
            if done and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                self._runs += 1

    def _wait(self, runs: int) -> None:
        deadline = time.monotonic() + _LONGEST
        while self._runs < runs:
            if time.monotonic() > deadline:
                sys.exit("The dashboard did not answer.")
            self.page.wait_for_timeout(20)
        self.page.wait_for_function(_DRAWN)


def tour(user: User, files: list[Path]) -> None:
    upload = user.page.locator("input[type=file]").first
    user.timed("Upload, read and fit", partial(upload.set_input_files, files))
    for name in ("Summary", "Linkage", "Raters"):
        user.go(name)
    user.choose("Raters: open one rater", "Open a rater", "A0777")
    user.press("Raters: back to everyone", "All raters")
    user.press("Raters: open By scheme", "By scheme")
    user.choose("Raters: another scheme", "Scheme", "(uadj)")
    user.press("Raters: open Statistics", "Statistics")
    user.press("Raters: open every rater's habits", "Every rater's habits")
    user.press("Raters: open the agreement", "Agreement between raters")
    user.press("Raters: open the covariances", "Covariances of the additive leniencies")
    user.press("Raters: back to the whole script", "Whole script")
    for name in ("Team fit", "Grades"):
        user.go(name)
    user.choose("Grades: another scheme", "Scheme", "(additive)")
    user.page.get_by_role("textbox", name="Cuts", exact=True).fill("2, 4, 5, 7")
    user.press("Grades: another cut", "Apply cuts")
    user.go("Decide")
    user.choose("Decide: adjust with a scheme", "Adjust with", "(joint)")
    user.press("Decide: never lower a grade", "Never lower a grade")
    user.press("Decide: keep the grade shares", "Re-set the cuts to keep grade shares")
    for tab in ("Re-marking", "Second marks", "Overrides and approval", "Downloads"):
        user.press(f"Decide: open {tab}", tab)
    for name in ("Marking", "Groups", "Examinees", "Sittings", "History", "Settings", "Marks"):
        user.go(name)
    for name in ("Summary", "Linkage", "Raters"):
        user.go(name, f"Open {name} again")


def main(allocation: str = "random") -> None:
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with (
        tempfile.TemporaryDirectory() as name,
        running("command", Path(name)) as server,
        sync_playwright() as driver,
    ):
        folder = Path(name)
        sittings.write("national", folder)
        browser = driver.chromium.launch(executable_path=chromium)
        user = User(browser.new_page(viewport={"width": 1400, "height": 1000}), server.address)
        print("| Action | Seconds | Kilobytes sent |\n|---|---|---|")
        tour(user, [folder / "national.csv", folder / f"national-{allocation}.toml"])


if __name__ == "__main__":
    main(*sys.argv[1:])
